//! Whether an answer is a whole picture, as far as can be told without decoding it.

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

#[derive(Debug, PartialEq)]
pub enum Body {
    Picture,
    Empty,
    Damaged,
    Text,
    Unknown,
}

pub fn inspect(bytes: &[u8]) -> Body {
    let starts_as = |signature: &[u8]| signature.iter().zip(bytes).all(|(a, b)| a == b);
    let is_whole = if bytes.is_empty() {
        return Body::Empty;
    } else if starts_as(PNG) {
        png_end(bytes).is_some()
    } else if starts_as(b"RIFF") {
        is_whole_webp(bytes)
    } else if starts_as(b"\xff\xd8\xff") {
        jpeg_end(bytes).is_some()
    } else if bytes
        .iter()
        .take(64)
        .all(|c| !c.is_ascii_control() || c.is_ascii_whitespace())
    {
        return Body::Text;
    } else {
        return Body::Unknown;
    };
    if is_whole {
        Body::Picture
    } else {
        Body::Damaged
    }
}

/// Reaches the last chunk, if every checksum on the way is right.
fn png_end(bytes: &[u8]) -> Option<()> {
    let mut rest = bytes.strip_prefix(PNG)?;
    let mut has_pixels = false;
    loop {
        let (length, after) = rest.split_first_chunk()?;
        let length = (u32::from_be_bytes(*length) as usize).checked_add(4)?;
        let (chunk, after) = after.split_at_checked(length)?;
        let (checksum, after) = after.split_first_chunk()?;
        if crc32fast::hash(chunk) != u32::from_be_bytes(*checksum) {
            return None;
        }
        has_pixels |= chunk.starts_with(b"IDAT");
        if chunk.starts_with(b"IEND") {
            return has_pixels.then_some(());
        }
        rest = after;
    }
}

fn is_whole_webp(bytes: &[u8]) -> bool {
    let ([_, length, form, _, ..], _) = bytes.as_chunks() else {
        return false;
    };
    form == b"WEBP" && u32::from_le_bytes(*length) as usize <= bytes.len() - 8
}

/// Finds the end marker after the first scan. One before it would be a thumbnail's.
fn jpeg_end(bytes: &[u8]) -> Option<usize> {
    let mut rest = bytes.get(2..)?;
    loop {
        rest = match *rest {
            [0xff, 0xda, ..] => return rest.windows(2).rposition(|pair| pair == [0xff, 0xd9]),
            [0xff, 0xff, ..] => &rest[1..],
            [0xff, _, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..)?
            }
            _ => return None,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::tests::server::png;

    #[test]
    fn a_picture_that_is_cut_anywhere_is_damaged() {
        let webp = b"RIFF\x0e\0\0\0WEBPVP8L\x02\0\0\0ab";
        let jpeg = b"\xff\xd8\xff\xe1\0\x06\xff\xd8\xff\xd9\xff\xda\0\x02scan\xff\xd9";
        for whole in [&png("pixels")[..], webp, jpeg] {
            assert_eq!(inspect(whole), Body::Picture);
            for length in 1..whole.len() {
                assert_eq!(
                    inspect(&whole[..length]),
                    Body::Damaged,
                    "{length} of {whole:?}"
                );
            }
        }
    }

    #[test]
    fn any_changed_bit_of_a_png_shows() {
        for bit in 0..png("pixels").len() * 8 {
            let mut bytes = png("pixels");
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert_ne!(inspect(&bytes), Body::Picture, "bit {bit}");
        }
    }
}
