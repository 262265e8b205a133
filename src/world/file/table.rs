//! Reading TOML tables key by key, so that each mistake has a place.

use std::ops::RangeInclusive;

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

/// Lengths and altitudes stay well inside what single precision can square.
pub const ANY: RangeInclusive<f64> = -1e9..=1e9;
pub const POSITIVE: RangeInclusive<f64> = 1e-6..=1e9;

#[derive(Debug)]
pub struct Mistake {
    /// In bytes from the start of the text.
    pub offset: usize,
    pub cause: String,
}

pub type Result<T> = std::result::Result<T, Mistake>;

/// A table whose keys are all known.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    entries: Option<&'a DeTable<'a>>,
    offset: usize,
}

/// A key and its value.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

/// The name of each table as it is written, and its keys. The top level has an empty name.
pub type Schema = [(&'static str, &'static [&'static str])];

/// The known key that is most like this one, and whether it looks like a slip of the hand.
fn nearest(key: &str, known: &[&'static str]) -> (&'static str, bool) {
    let key: String = key.to_lowercase().chars().take(64).collect();
    let likeness = |known: &str| strsim::normalized_damerau_levenshtein(&key, known);
    let best = known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let best = best.expect("every table has keys");
    (best, likeness(best) >= 0.6)
}

impl<'a> Table<'a> {
    pub fn top(entries: &'a DeTable<'a>, schema: &Schema) -> Result<Self> {
        Self::checked(entries, 0, "", schema)
    }

    pub fn unchecked(entries: &'a DeTable<'a>) -> Self {
        Self {
            entries: Some(entries),
            offset: 0,
        }
    }

    fn checked(
        entries: &'a DeTable<'a>,
        offset: usize,
        name: &str,
        schema: &Schema,
    ) -> Result<Self> {
        let ours = schema
            .iter()
            .find(|table| table.0.trim_matches(['[', ']']) == name);
        let (title, known) = *ours.expect("the schema has every table");
        let unknown = entries
            .keys()
            .filter(|key| !known.contains(&key.get_ref().as_ref()));
        let Some(first) = unknown.min_by_key(|key| key.span().start) else {
            return Ok(Self {
                entries: Some(entries),
                offset,
            });
        };
        let key: &str = first.get_ref();
        let home = schema.iter().find(|table| table.1.contains(&key));
        let (likeliest, is_close) = nearest(key, known);
        let advice = match home {
            Some(("", _)) if key == "version" => "it belongs on the first line".into(),
            Some(("", _)) => format!("write [{key}] on a line of its own, above its keys"),
            Some((home, _)) => format!("it belongs under {home}"),
            None if is_close => format!("did you mean `{likeliest}`?"),
            None => format!("the nearest is `{likeliest}`, among {}", known.join(", ")),
        };
        let place = if title.is_empty() {
            String::new()
        } else {
            format!(" in {title}")
        };
        Err(Mistake {
            offset: first.span().start,
            cause: format!("unknown key `{}`{place}; {advice}", key.escape_debug()),
        })
    }

    pub fn is_given(self) -> bool {
        self.entries.is_some()
    }

    pub fn mistake(self, cause: impl Into<String>) -> Mistake {
        Mistake {
            offset: self.offset,
            cause: cause.into(),
        }
    }

    pub fn get(self, key: &'a str) -> Option<Entry<'a>> {
        Some(Entry {
            key,
            value: self.entries?.get(key)?,
        })
    }

    /// The value of a key that may be left out.
    pub fn read<T>(
        self,
        key: &'a str,
        read: impl FnOnce(Entry<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn number(self, key: &'a str, range: RangeInclusive<f64>) -> Result<Option<f32>> {
        self.read(key, |entry| Ok(entry.number(range)? as f32))
    }

    pub fn whole(self, key: &'a str, range: RangeInclusive<u32>) -> Result<Option<u32>> {
        self.read(key, |entry| entry.whole(range))
    }

    pub fn need(self, key: &'a str, example: &str) -> Result<Entry<'a>> {
        self.get(key).ok_or_else(|| {
            self.mistake(format!(
                "`{key}` is missing; add a line such as `{key} = {example}`"
            ))
        })
    }

    /// Refuses keys that would have no effect.
    pub fn refuse(self, keys: &[&'a str], reason: &str) -> Result<()> {
        let given = keys.iter().find_map(|key| self.get(key));
        given.map_or(Ok(()), |entry| Err(entry.mistake(reason)))
    }

    /// A table within this one, which is empty if it is left out.
    pub fn table(self, key: &'a str, schema: &Schema) -> Result<Self> {
        let absent = Self {
            entries: None,
            ..self
        };
        self.get(key)
            .map_or(Ok(absent), |entry| entry.table(schema))
    }

    pub fn tables(self, key: &'a str, schema: &Schema) -> Result<Vec<Self>> {
        let Some(entry) = self.get(key) else {
            return Ok(Vec::new());
        };
        let wrong = || entry.mistake(format!("is a list; begin each of them with [[{key}]]"));
        entry
            .items()
            .ok_or_else(wrong)?
            .into_iter()
            .map(|item| item.table(schema))
            .collect()
    }
}

impl<'a> Entry<'a> {
    pub fn offset(self) -> usize {
        self.value.span().start
    }

    /// A mistake whose cause begins with this key.
    pub fn mistake(self, rest: impl AsRef<str>) -> Mistake {
        Mistake {
            offset: self.offset(),
            cause: format!("`{}` {}", self.key, rest.as_ref()),
        }
    }

    fn table(self, schema: &Schema) -> Result<Table<'a>> {
        let DeValue::Table(entries) = self.value.get_ref() else {
            return Err(self.mistake(format!(
                "is a table; write [{}] on a line of its own, above its keys",
                self.key
            )));
        };
        Table::checked(entries, self.value.span().start, self.key, schema)
    }

    pub fn items(self) -> Option<Vec<Self>> {
        let items = self.value.get_ref().as_array()?.iter();
        Some(items.map(|value| Self { value, ..self }).collect())
    }

    fn as_number(self) -> Option<f64> {
        match self.value.get_ref() {
            DeValue::Integer(whole) => {
                Some(i64::from_str_radix(whole.as_str(), whole.radix()).ok()? as f64)
            }
            DeValue::Float(number) => number.as_str().parse().ok(),
            _ => None,
        }
    }

    fn expected(self, what: String) -> Mistake {
        let quoted = self.value.get_ref().is_str();
        self.mistake(format!(
            "must be {what}{}",
            if quoted { ", without quotes" } else { "" }
        ))
    }

    pub fn number(self, range: RangeInclusive<f64>) -> Result<f64> {
        let number = self.as_number().filter(|number| range.contains(number));
        number.ok_or_else(|| {
            self.expected(format!(
                "a number from {} to {}",
                range.start(),
                range.end()
            ))
        })
    }

    pub fn whole(self, range: RangeInclusive<u32>) -> Result<u32> {
        let whole = self
            .as_number()
            .filter(|&number| f64::from(number as u32) == number);
        let whole = whole
            .map(|number| number as u32)
            .filter(|whole| range.contains(whole));
        whole.ok_or_else(|| {
            self.expected(format!(
                "a whole number from {} to {}",
                range.start(),
                range.end()
            ))
        })
    }

    /// A list of `N` items, in the `shape` that the message shows.
    pub fn list<T, const N: usize>(
        self,
        shape: &str,
        read: impl Fn(Self) -> Result<T>,
    ) -> Result<[T; N]> {
        let items = self.items().unwrap_or_default().into_iter().map(read);
        let items = items.collect::<Result<Vec<T>>>()?;
        items.try_into().map_err(|_| self.expected(shape.into()))
    }

    pub fn numbers<const N: usize>(self, shape: &str) -> Result<[f32; N]> {
        self.list(shape, |item| Ok(item.number(ANY)? as f32))
    }

    pub fn rising(self) -> Result<RangeInclusive<f32>> {
        match self.numbers("[low, high]")? {
            [low, high] if low < high => Ok(low..=high),
            _ => Err(self.mistake("must be [low, high], with the lower first")),
        }
    }

    pub fn size(self, longest: u32) -> Result<[u32; 2]> {
        self.list("[width, height]", |side| side.whole(1..=longest))
    }

    pub fn switch(self) -> Result<bool> {
        self.value
            .get_ref()
            .as_bool()
            .ok_or_else(|| self.expected("true or false".into()))
    }

    pub fn text(self) -> Result<&'a str> {
        let text = self
            .value
            .get_ref()
            .as_str()
            .filter(|text| !text.is_empty());
        text.ok_or_else(|| self.mistake("must be some text in quotes"))
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text()?.trim().replace('_', "-");
        let chosen = choices
            .iter()
            .find(|choice| choice.0.eq_ignore_ascii_case(&text));
        chosen.map(|choice| choice.1).ok_or_else(|| {
            let names: Vec<_> = choices
                .iter()
                .map(|choice| format!("{:?}", choice.0))
                .collect();
            self.mistake(format!("must be one of {}", names.join(", ")))
        })
    }
}
