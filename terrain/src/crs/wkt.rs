//! Well-known text as a tree: OGC's first and second version, and Esri's dialect.

use std::ops::Range;

const DEEPEST: usize = 16;

/// A keyword and what stands in its brackets.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// In upper case.
    pub keyword: String,
    /// Names, numbers and bare words, in order.
    pub values: Vec<String>,
    pub children: Vec<Node>,
    /// Where it stands in the text.
    pub span: Range<usize>,
}

impl Node {
    /// A node without a keyword, whose children are all that the text lists.
    pub fn parse(mut text: &str) -> Option<Self> {
        let (mut open, length) = (vec![Self::default()], text.len());
        loop {
            text = text.trim_start_matches(|letter: char| letter.is_whitespace() || letter == ',');
            if let Some(quoted) = text.strip_prefix('"') {
                let name;
                (name, text) = quoted.split_once('"')?;
                // A doubled quote goes on with the same name.
                while let Some(rest) = text.strip_prefix('"') {
                    text = rest.split_once('"')?.1;
                }
                open.last_mut()?.values.push(name.into());
            } else if let Some(rest) = text.strip_prefix([']', ')']) {
                let mut node = open.pop()?;
                node.span.end = length - rest.len();
                open.last_mut()?.children.push(node);
                text = rest;
            } else if text.is_empty() {
                return open.pop().filter(|_| open.is_empty());
            } else {
                let end = text.find(['[', '(', ']', ')', ',', '"']);
                let start = length - text.len();
                let word;
                (word, text) = text.split_at(end.unwrap_or(text.len()));
                match text.strip_prefix(['[', '(']) {
                    Some(_) if open.len() > DEEPEST => return None,
                    Some(rest) => {
                        text = rest;
                        open.push(Self {
                            keyword: word.trim().to_ascii_uppercase(),
                            span: start..length,
                            ..Self::default()
                        });
                    }
                    None => open.last_mut()?.values.push(word.trim().into()),
                }
            }
        }
    }

    /// The children that have one of these keywords.
    pub fn all(&self, keywords: &[&str]) -> impl Iterator<Item = &Self> {
        (self.children.iter()).filter(|child| keywords.contains(&child.keyword.as_str()))
    }

    pub fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.all(keywords).next()
    }

    /// The first such node at any depth.
    pub fn find(&self, keywords: &[&str]) -> Option<&Self> {
        self.search(&|node| keywords.contains(&node.keyword.as_str()))
    }

    pub fn search(&self, fits: &dyn Fn(&Self) -> bool) -> Option<&Self> {
        (self.children.iter()).find_map(|child| match fits(child) {
            true => Some(child),
            false => child.search(fits),
        })
    }

    /// The name as [`letters_and_digits`] gives it.
    pub fn name(&self) -> String {
        letters_and_digits(self.values.first().map_or("", String::as_str))
    }

    pub fn number(&self, index: usize) -> Option<f64> {
        let number: f64 = self.values.get(index)?.parse().ok()?;
        number.is_finite().then_some(number)
    }

    pub fn epsg(&self) -> Option<u16> {
        let mut ids = self.all(&["ID", "AUTHORITY"]);
        ids.find(|id| id.name() == "epsg")?
            .values
            .get(1)?
            .parse()
            .ok()
    }

    /// Metres or radians in the node's unit, or else in that of its first axis.
    pub fn unit(&self) -> Option<f64> {
        match self.child(&["UNIT", "LENGTHUNIT", "ANGLEUNIT", "SCALEUNIT"]) {
            Some(unit) => unit.number(1).filter(|&size| size > 0.0),
            None => self.child(&["AXIS"])?.unit(),
        }
    }

    /// The first letter of each axis's direction, such as `en`.
    pub fn directions(&self) -> String {
        let directions = self.all(&["AXIS"]).filter_map(|axis| axis.values.get(1));
        let letters = directions.filter_map(|direction| direction.chars().next());
        letters.map(|letter| letter.to_ascii_lowercase()).collect()
    }
}

/// A name in lower case, without the spaces and marks in which dialects differ.
pub fn letters_and_digits(name: &str) -> String {
    let letters = name.chars().filter(char::is_ascii_alphanumeric);
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}
