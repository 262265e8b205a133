//! JASC, GIMP, paint.net and hex palettes, and telling palettes apart by their content.

use super::limits::check_color_count;
use super::{Remarks, binary_palette, decode_art, file::numbered_lines, to_indices};
use crate::error::{quoted, refuse};
use crate::{Error, Palette};

type Line<'a> = (usize, &'a str);

impl Palette<'static> {
    /// Reads a JASC or RIFF `.pal`, a GIMP `.gpl`, an Adobe `.act`, a paint.net `.txt` or a Lospec `.hex`
    /// palette, or takes a picture's. The content says which it is.
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        decode_palette(bytes, &mut Remarks::default())
    }
}

pub(crate) fn decode_palette(
    bytes: &[u8],
    remarks: &mut Remarks,
) -> Result<Palette<'static>, Error> {
    if binary_palette::is_riff(bytes) {
        return binary_palette::riff(bytes);
    }
    let palette = match image::guess_format(bytes) {
        Ok(_) => decode_art(bytes).map(|picture| to_indices(&picture, &mut Vec::new()).1),
        Err(_) => text(bytes, remarks),
    };
    // A colour table is known only by its length, and its first colour may spell a short signature.
    let signatures: [&[u8]; 6] = [
        b"\x89PNG",
        b"GIF8",
        b"RIFF",
        b"\xFF\xD8\xFF\xE0",
        b"JASC",
        b"GIMP",
    ];
    let is_signed = signatures
        .iter()
        .any(|signature| bytes.starts_with(signature));
    palette.or_else(|error| match binary_palette::act(bytes) {
        Some(table) if !is_signed && !is_text(bytes) => Ok(table),
        None if image::guess_format(bytes).is_err() && !is_signed && !is_text(bytes) => refuse!(
            "this is not a palette, or it is cut off: an Adobe colour table has 768 or 772 bytes, and the other kinds are RIFF, text and pictures"
        ),
        _ => Err(error),
    })
}

fn is_text(bytes: &[u8]) -> bool {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    // A table that starts with FF FE passes for UTF-16, but not for lines of it.
    let is_plain = |mark: char| !mark.is_control() || mark.is_ascii_whitespace();
    !has_errors && text.chars().all(is_plain) && (text.is_ascii() || text.contains(['\n', '\r']))
}

fn text(bytes: &[u8], remarks: &mut Remarks) -> Result<Palette<'static>, Error> {
    let lines = numbered_lines(bytes);
    let lines = lines.iter().map(|(number, line)| (*number, line.trim()));
    let lines: Vec<Line> = lines.filter(|(_, line)| !line.is_empty()).collect();
    let ends_mid_line = !encoding_rs::UTF_8.decode(bytes).0.ends_with(['\n', '\r']);
    let colors = match lines.as_slice() {
        [] => refuse!("the file is empty"),
        [(_, first), rest @ ..] if first.eq_ignore_ascii_case("JASC-PAL") => jasc(rest)?,
        [(_, first), rest @ ..] if first.eq_ignore_ascii_case("GIMP Palette") => {
            let colors = gimp(rest)?;
            if let [.., (_, before), (number, last)] = rest
                && ends_mid_line
                && colors.len() > 1
                && !last.starts_with('#')
                && fields(last).count() == 3
                && fields(before).count() > 3
            {
                remarks.warn(format!(
                    "the palette may be cut off: line {number} has no name and no end"
                ));
            }
            colors
        }
        lines => hex(lines)?,
    };
    if let Some(count) = stated_count(&lines).filter(|&count| count > colors.len()) {
        let counts = format!(
            "its header says {count} colours, and {} follow",
            colors.len()
        );
        // After a whole line, colours may as well have been taken out by hand.
        if ends_mid_line {
            refuse!("the palette is cut off: {counts}");
        }
        remarks.warn(format!("the palette may be cut off: {counts}"));
    }
    check_color_count(colors.len())?;
    let transparent = colors.iter().position(|color| color[3] == 0);
    Ok(Palette::from_colors(
        colors.iter().map(|&[color @ .., _]| color).collect(),
        transparent.map(|index| index as u8),
    ))
}

/// Lospec's comment, as in `#Colors: 16`.
fn stated_count(lines: &[Line]) -> Option<usize> {
    lines.iter().find_map(|(_, line)| {
        let (key, count) = line.strip_prefix(['#', ';'])?.split_once(':')?;
        count
            .trim()
            .parse()
            .ok()
            .filter(|_| key.trim().eq_ignore_ascii_case("colors"))
    })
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

/// RRGGBB on each line, or paint.net's AARRGGBB with comments after a semicolon.
fn hex(lines: &[Line]) -> Result<Vec<[u8; 4]>, Error> {
    let entries = lines
        .iter()
        .map(|&(number, line)| (number, line.split(';').next().unwrap_or_default().trim()));
    let entries: Vec<Line> = entries.filter(|(_, entry)| !entry.is_empty()).collect();
    let is_long =
        |entry: &str| entry.len() == 8 && entry.bytes().all(|digit| digit.is_ascii_hexdigit());
    let has_alpha = entries.first().is_some_and(|(_, entry)| is_long(entry));
    let color = |&(number, entry): &Line| match (
        u32::from_str_radix(entry, 16),
        crate::parse_hex_color(entry),
    ) {
        (Ok(argb), _) if has_alpha && is_long(entry) => Ok(argb.rotate_left(8).to_be_bytes()),
        _ if has_alpha => refuse!(
            "line {number}: {} is not AARRGGBB like the first colour; the file may be cut off",
            quoted(entry)
        ),
        (_, Some([red, green, blue])) => Ok([red, green, blue, 255]),
        _ => refuse!(
            "line {number}: {} is not a colour; a palette starts with JASC-PAL or GIMP Palette, or has RRGGBB or AARRGGBB on each line",
            quoted(entry)
        ),
    };
    let colors = entries.iter().map(color).collect::<Result<Vec<_>, _>>()?;
    let is_full = |channel: usize| colors.iter().all(|color| color[channel] == 255);
    if is_full(2) && !is_full(3) && !lines[0].1.starts_with(';') {
        refuse!("the colours look like RRGGBBAA; write them as RRGGBB, or as paint.net's AARRGGBB");
    }
    Ok(colors)
}
