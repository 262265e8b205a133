//! The statements of Wavefront's text files, and the materials in an MTL file.

use std::collections::HashMap;
use std::path::Path;

use glam::{Affine2, Vec2};

use crate::error::{quoted, refuse};
use crate::read::read_file;
use crate::{Error, Wrap};

/// Gives `take` each statement's keyword, in lower case, and the rest of it. An error gets its line.
pub(super) fn statements(
    bytes: &[u8],
    mut take: impl FnMut(&str, &str) -> Result<(), Error>,
) -> Result<(), Error> {
    let (text, mut joined) = (
        encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n"),
        String::new(),
    );
    for (line, number) in text.split(['\n', '\r']).zip(1..) {
        // A name may have a # in it.
        let is_comment = |&(place, _): &(usize, &str)| {
            place == 0
                || line[..place].ends_with([' ', '\t'])
                    && !line
                        .trim_start()
                        .to_ascii_lowercase()
                        .starts_with(['u', 'n', 'm'])
        };
        let line = line[..line
            .match_indices('#')
            .find(is_comment)
            .map_or(line.len(), |found| found.0)]
            .trim();
        if let Some(start) = line.strip_suffix('\\') {
            joined.extend([start, " "]);
            continue;
        }
        joined += line;
        let (keyword, rest) = joined
            .split_once(char::is_whitespace)
            .unwrap_or((&joined, ""));
        take(&keyword.to_ascii_lowercase(), rest.trim())
            .map_err(|error| Error::new(format_args!("line {number}: {error}")))?;
        joined.clear();
    }
    Ok(())
}

/// The first `N` numbers of a statement, and how many of them it has, which is at least `least`.
pub(super) fn numbers<const N: usize>(
    text: &str,
    least: usize,
) -> Result<([f32; N], usize), Error> {
    let (mut numbers, mut count) = ([0.0; N], 0);
    for (number, word) in numbers.iter_mut().zip(text.split_whitespace()) {
        let Ok(value) = word.parse() else {
            refuse!(
                "{} is not a number{}",
                quoted(word),
                if word.contains(',') {
                    "; write decimals with a point, and spaces between numbers"
                } else {
                    ""
                }
            );
        };
        (*number, count) = (value, count + 1);
    }
    if count < least {
        refuse!("it has {count} of {least} numbers; the file may be cut off");
    }
    Ok((numbers, count))
}

/// A picture's name, and how it lies.
#[derive(Clone)]
pub(super) struct Map {
    pub name: String,
    pub transform: Affine2,
    pub wrap: Wrap,
}

impl Map {
    fn new(mut text: &str) -> Self {
        fn split(text: &str) -> (&str, &str) {
            text.split_once(char::is_whitespace)
                .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
        }
        let (mut scale, mut offset, mut wrap) = (Vec2::ONE, Vec2::ZERO, Wrap::Repeat);
        while let (option, mut rest) = split(text)
            && option.starts_with('-')
            && !rest.is_empty()
        {
            // Each option has one argument, and some have more numbers.
            for place in 0..3 {
                let (word, after) = split(rest);
                match (option, word.parse::<f32>()) {
                    (_, Err(_)) if place > 0 => break,
                    ("-s", Ok(number)) if place < 2 => scale[place] = number,
                    ("-o", Ok(number)) if place < 2 => offset[place] = number,
                    ("-clamp", _) if word == "on" => wrap = Wrap::Clamp,
                    _ => {}
                }
                rest = after;
            }
            text = rest;
        }
        Self {
            name: text.trim_matches('"').into(),
            transform: Affine2::from_scale_angle_translation(scale, 0.0, offset),
            wrap,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Material {
    pub color: Option<[u8; 3]>,
    pub glow: [u8; 3],
    pub map: Option<Map>,
    pub glow_map: Option<Map>,
    pub is_translucent: bool,
}

pub(super) fn read(path: &Path, materials: &mut HashMap<String, Material>) -> Result<(), Error> {
    let mut name = String::new();
    let color = |text: &str| {
        numbers::<3>(text, 1).map(|(color, count)| {
            (if count < 3 { [color[0]; 3] } else { color })
                .map(|channel| (channel * 255.0).round() as u8)
        })
    };
    let take = |keyword: &str, text: &str| {
        if keyword == "newmtl" {
            name = text.into();
        }
        let material = materials.entry(name.clone()).or_default();
        match keyword {
            "kd" => material.color = Some(color(text)?),
            "ke" => material.glow = color(text)?,
            "map_kd" if !text.is_empty() => material.map = Some(Map::new(text)),
            "map_ke" if !text.is_empty() => material.glow_map = Some(Map::new(text)),
            "d" => material.is_translucent = text.parse().is_ok_and(|opacity: f32| opacity < 1.0),
            _ => {}
        }
        Ok(())
    };
    read_file(path, |bytes| statements(bytes, take))
        .map_err(|error| Error::new(format_args!("its materials {error}")))
}
