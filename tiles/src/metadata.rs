//! What a pyramid says about itself.

use serde_json::{Map, Value};

use crate::error::Result;

#[derive(Default)]
pub struct Metadata {
    pub encoding: Option<String>,
    pub attribution: Option<String>,
    pub scheme: Option<String>,
    pub format: Option<String>,
}

impl Metadata {
    /// Takes one entry, unless it is blank or already known.
    pub fn add(&mut self, name: &str, value: &str) {
        let (field, text) = match name {
            "encoding" => (&mut self.encoding, one_line(value).to_lowercase()),
            "scheme" => (&mut self.scheme, one_line(value).to_lowercase()),
            "format" => (&mut self.format, one_line(value).to_lowercase()),
            "attribution" => (&mut self.attribution, plain_text(value)),
            _ => return,
        };
        if !text.is_empty() {
            field.get_or_insert(text);
        }
    }

    pub fn add_json(&mut self, json: &[u8]) -> Result<()> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        for (name, value) in serde_json::from_slice::<Map<String, Value>>(json)? {
            if let Value::String(value) = value {
                self.add(&name, &value);
            }
        }
        Ok(())
    }
}

fn plain_text(html: &str) -> String {
    let mut text = String::new();
    let mut rest = html;
    while let Some((before, after)) = rest.split_once('<') {
        text += before;
        rest = after;
        if !after.starts_with(|c: char| c.is_ascii_alphabetic() || "/!".contains(c)) {
            text.push('<');
            continue;
        }
        let tag;
        (tag, rest) = after.split_once('>').unwrap_or((after, ""));
        let name = tag
            .trim_start_matches('/')
            .split([' ', '/'])
            .next()
            .unwrap_or_default();
        if ["br", "p", "div", "li"]
            .iter()
            .any(|breaks| name.eq_ignore_ascii_case(breaks))
        {
            text.push(' ');
        }
    }
    one_line(&html_escape::decode_html_entities(&(text + rest)))
}

fn one_line(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || reorders(c));
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn html_becomes_one_plain_line() {
        for (html, text) in [
            (
                "<a href=\"x\">&copy; Map</a>,&nbsp;B &amp; C",
                "© Map, B & C",
            ),
            ("one<BR/>two\r\n three&#10;four", "one two three four"),
            ("a\u{1b}\u{7}\u{202e}b", "a b"),
            ("cells < 5 m <a href=", "cells < 5 m"),
        ] {
            assert_eq!(plain_text(html), text);
        }
    }
}
