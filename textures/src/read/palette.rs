//! JASC, GIMP and hex palettes.

use super::{decode_art, file::numbered_lines, to_indices};
use crate::error::refuse;
use crate::{Error, Palette};

type Line<'a> = (usize, &'a str);

impl Palette<'static> {
    /// Reads a JASC `.pal`, a GIMP `.gpl` or a Lospec `.hex` palette, or takes a picture's. The content
    /// says which it is.
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        if image::guess_format(bytes).is_ok() {
            return Ok(to_indices(&decode_art(bytes)?, &mut Vec::new()).1);
        }
        let lines = numbered_lines(bytes);
        let lines = lines.iter().map(|(number, line)| (*number, line.trim()));
        let lines: Vec<Line> = lines.filter(|(_, line)| !line.is_empty()).collect();
        let colors = match lines.as_slice() {
            [] => refuse!("the file is empty"),
            [(_, first), rest @ ..] if first.eq_ignore_ascii_case("JASC-PAL") => jasc(rest)?,
            [(_, first), rest @ ..] if first.eq_ignore_ascii_case("GIMP Palette") => gimp(rest)?,
            lines => lines
                .iter()
                .copied()
                .map(hex_color)
                .collect::<Result<_, _>>()?,
        };
        if !(1..=256).contains(&colors.len()) {
            refuse!(
                "the file has {} colours, and a palette has 1 to 256",
                colors.len()
            );
        }
        let transparent = colors
            .iter()
            .position(|color| color[3] == 0)
            .map(|index| index as u8);
        Ok(Self::from_colors(
            colors
                .iter()
                .map(|&[red, green, blue, _]| [red, green, blue])
                .collect(),
            transparent,
        ))
    }
}

fn jasc(lines: &[Line]) -> Result<Vec<[u8; 4]>, Error> {
    let [(version_line, version), (count_line, count), entries @ ..] = lines else {
        refuse!("the palette is cut off: JASC-PAL is followed by 0100, the count and the colours");
    };
    if *version != "0100" {
        refuse!(
            "line {version_line}: expected the version, 0100, but found {}",
            quoted(version)
        );
    }
    let Ok(count) = count.parse::<usize>() else {
        refuse!(
            "line {count_line}: expected the number of colours, but found {}",
            quoted(count)
        );
    };
    let color = |&line: &Line| match fields(line.1).count() {
        4 => decimal_color(line, 4),
        ..4 => decimal_color(line, 3),
        _ => refuse!(
            "line {}: expected R G B, but found {}",
            line.0,
            quoted(line.1)
        ),
    };
    let mut colors = entries.iter().map(color).collect::<Result<Vec<_>, _>>()?;
    // Some editors count the colours in use, and pad the file with black.
    if colors.len() < count || colors[count..].iter().any(|color| color[..3] != [0; 3]) {
        refuse!(
            "line {count_line}: the count is {count}, but {} colours follow",
            colors.len()
        );
    }
    colors.truncate(count);
    Ok(colors)
}

fn gimp(lines: &[Line]) -> Result<Vec<[u8; 4]>, Error> {
    let (mut colors, mut channels) = (Vec::new(), 3);
    for &(number, line) in lines {
        match line.to_ascii_lowercase().split_once(':') {
            Some(("name" | "columns", _)) => {}
            // Aseprite's extension.
            Some(("channels", value)) => channels = if value.trim() == "rgba" { 4 } else { 3 },
            _ if line.starts_with('#') => {}
            _ => colors.push(decimal_color((number, line), channels)?),
        }
    }
    Ok(colors)
}

fn fields(line: &str) -> impl Iterator<Item = &str> {
    line.split(|character: char| character.is_whitespace() || matches!(character, ',' | ';'))
        .filter(|field| !field.is_empty())
}

fn decimal_color((number, line): Line, channels: usize) -> Result<[u8; 4], Error> {
    let mut color = [255; 4];
    let mut fields = fields(line);
    for channel in &mut color[..channels] {
        let Some(field) = fields.next() else {
            refuse!("line {number}: expected R G B, but found {}", quoted(line));
        };
        let Ok(value) = field.parse() else {
            refuse!(
                "line {number}: {} is not a whole number from 0 to 255",
                quoted(field)
            );
        };
        *channel = value;
    }
    Ok(color)
}

fn hex_color((number, line): Line) -> Result<[u8; 4], Error> {
    match crate::parse_hex_color(line) {
        Some([red, green, blue]) => Ok([red, green, blue, 255]),
        _ => refuse!(
            "line {number}: {} is not a colour; a palette starts with JASC-PAL or GIMP Palette, or has RRGGBB on each line",
            quoted(line)
        ),
    }
}

/// Short and printable, since the file may not be text at all.
fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(24).collect::<String>())
}
