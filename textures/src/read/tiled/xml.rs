//! TMX, TSX and TX files to elements.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::element::{Element, MAX_GROUP_DEPTH, too_deep};
use crate::Error;
use crate::error::refuse;

/// An element takes many times the memory of its text.
const MAX_ELEMENTS: usize = 1 << 21;

/// The text, in the encoding that a byte order mark or the declaration names.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let declared = || match Reader::from_reader(bytes).read_event() {
        Ok(Event::Decl(declaration)) => Encoding::for_label(&declaration.encoding()?.ok()?),
        _ => None,
    };
    let encoding = match bytes {
        [b'<', 0, ..] => UTF_16LE,
        [0, b'<', ..] => UTF_16BE,
        _ => declared().map_or(UTF_8, Encoding::output_encoding),
    };
    encoding.decode(bytes).0
}

fn element(tag: &BytesStart) -> Result<Element, quick_xml::Error> {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let mut attributes = Vec::new();
    for attribute in tag.attributes() {
        let attribute = attribute?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
        attributes.push((text(attribute.key.into_inner()), value.into_owned()));
    }
    Ok(Element {
        name: text(tag.name().into_inner()),
        attributes,
        ..Element::default()
    })
}

pub(super) fn parse(bytes: &[u8], format: &str) -> Result<Element, Error> {
    let text = decode(bytes);
    let mut reader = Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut count) = (Vec::<Element>::new(), 0);
    loop {
        let start = reader.buffer_position() as usize;
        let damaged = |cause: &dyn std::fmt::Display| {
            let line = 1 + text
                .bytes()
                .take(start)
                .filter(|&byte| byte == b'\n')
                .count();
            Error::damaged(format, format_args!("line {line}: {cause}"))
        };
        let mut add_text = |bytes: &[u8]| {
            if let Some(parent) = open.last_mut().filter(|parent| holds_cells(parent)) {
                parent.text += &String::from_utf8_lossy(bytes);
            }
        };
        match reader.read_event().map_err(|cause| damaged(&cause))? {
            Event::Text(text) => add_text(&text),
            Event::CData(text) => add_text(&text),
            Event::GeneralRef(reference) => {
                let character = reference.resolve_char_ref().ok().flatten().unwrap_or('&');
                add_text(character.to_string().as_bytes());
            }
            // Twice the groups' limit leaves room for what the innermost holds.
            Event::Start(_) if open.len() > 2 * MAX_GROUP_DEPTH => return Err(too_deep()),
            Event::Start(tag) => open.push(element(&tag).map_err(|cause| damaged(&cause))?),
            Event::End(_) => {
                let closed = open.pop().ok_or_else(|| damaged(&"nothing is open"))?;
                match open.last_mut() {
                    None => return Ok(closed),
                    // The oldest layer format has an element for each cell, which is kept as CSV.
                    Some(parent) if holds_cells(parent) && closed.name == "tile" => {
                        parent.text.extend([closed.get("gid").unwrap_or("0"), ","]);
                    }
                    Some(_) if count == MAX_ELEMENTS => {
                        refuse!("the file is too large: the limit is 2^21 elements")
                    }
                    Some(parent) => {
                        count += 1;
                        parent.children.push(closed);
                    }
                }
            }
            Event::Eof => return Err(damaged(&"it ends early")),
            _ => {}
        }
    }
}

fn holds_cells(element: &Element) -> bool {
    matches!(element.name.as_str(), "data" | "chunk")
}
