//! Parsers for the values of flags.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use skyridge::renderer::Renderer;

/// One of several values, each with its name and, unless that is empty, its help.
pub fn choice<T: Copy + Send + Sync>(
    choices: &'static [(&str, T, &str)],
) -> impl TypedValueParser<Value = T> {
    let names = choices.iter().map(|&(name, _, help)| match help {
        "" => PossibleValue::new(name),
        _ => PossibleValue::new(name).help(help),
    });
    PossibleValuesParser::new(names).map(|name| {
        let chosen = (choices.iter()).find(|choice| choice.0.eq_ignore_ascii_case(&name));
        chosen.expect("clap has checked the name").1
    })
}

/// Exactly `N` finite numbers with commas between them.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let number = |part: &str| match part.trim().parse::<f64>() {
        Ok(number) if (number as f32).is_finite() => Ok(number),
        _ => Err(format!("{:?} is not a finite number", part.trim())),
    };
    let numbers = text.split(',').map(number).collect::<Result<Vec<_>, _>>()?;
    numbers.try_into().map_err(|_| match N {
        1 => "expected one number, with a point before any decimals".into(),
        _ => format!("expected {N} numbers with commas between them"),
    })
}

/// Two numbers, and perhaps an altitude.
pub type Place = ([f64; 2], Option<f64>);

pub fn place(text: &str) -> Result<Place, String> {
    match text.split(',').count() {
        2 => Ok((numbers(text)?, None)),
        3 => numbers(text).map(|[first, second, altitude]| ([first, second], Some(altitude))),
        _ => Err("expected 2 or 3 numbers with commas between them".into()),
    }
}

/// One finite number.
pub fn number(text: &str) -> Result<f64, String> {
    numbers(text).map(|[number]| number)
}

/// A finite number above 0.
pub fn positive(text: &str) -> Result<f32, String> {
    let [number] = numbers(text)?.map(|number| number as f32);
    if number > 0.0 {
        Ok(number)
    } else {
        Err("expected a number above 0".into())
    }
}

/// A number from 0 to 1.
pub fn share(text: &str) -> Result<f32, String> {
    match numbers(text)? {
        [number @ 0.0..=1.0] => Ok(number as f32),
        _ => Err("expected a number from 0 to 1".into()),
    }
}

/// A number between two whole ones.
pub fn within<const LOW: i16, const HIGH: i16>(text: &str) -> Result<f32, String> {
    let number = Some(number(text)? as f32)
        .filter(|number| (f32::from(LOW)..=f32::from(HIGH)).contains(number));
    number.ok_or_else(|| format!("expected a number from {LOW} to {HIGH}"))
}

/// Samples per pixel.
pub fn samples(text: &str) -> Result<u32, String> {
    match text.trim().parse() {
        Ok(samples @ 1..=Renderer::MAX_SAMPLES) => Ok(samples),
        _ => Err(format!(
            "expected a whole number from 1 to {}",
            Renderer::MAX_SAMPLES
        )),
    }
}

/// `WIDTHxHEIGHT`, both above 0.
pub fn size(text: &str) -> Result<(u32, u32), String> {
    let side = |side: &str| side.trim().parse().ok().filter(|&side| side > 0);
    text.split_once(['x', 'X', '×'])
        .and_then(|(width, height)| side(width).zip(side(height)))
        .ok_or_else(|| "expected a width and a height above 0, such as 1024x512".into())
}
