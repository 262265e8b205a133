//! Holding TOML to the schema, so that each mistake has a line and advice.

use std::ops::Range;

use serde::de::{Deserialize, DeserializeOwned, IntoDeserializer};
use toml::de::{DeTable, DeValue};
use toml::{Spanned, Value};

use super::schema::{self, Keys, Kind, Top};

pub const VERSION: i64 = 1;

/// A line, counted from 1, and what is wrong on it.
pub type Mistake = (usize, String);

/// `keys` are those of the file's top.
pub fn parse<T: DeserializeOwned>(bytes: &[u8], keys: &'static Keys) -> Result<T, Mistake> {
    let text = str::from_utf8(bytes).map_err(|error| {
        let lines = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n');
        (
            lines.count(),
            "this is not UTF-8 text; save the file as UTF-8".into(),
        )
    })?;
    let ends = LineEnds(text.match_indices('\n').map(|end| end.0).collect(), keys);
    let document = DeTable::parse(text).map_err(|error| {
        let line = ends.line(error.span().unwrap_or_default());
        let advice = syntax_advice(text.lines().nth(line - 1).unwrap_or_default());
        (line, error.message().trim().replace('\n', ": ") + advice)
    })?;
    // Before the keys are checked, since a later version may have others.
    if let Some(version) = document.get_ref().get("version")
        && ends.value("version", version, &schema::VERSION)? != VERSION.into()
    {
        let message = format!(
            "`version` is past {VERSION}, the latest that this Skyridge reads; update Skyridge"
        );
        return Err((ends.line(version.span()), message));
    }
    let top = ends.table(document.get_ref(), 1, "", keys)?;
    top.try_into().map_err(|error| (1, error.to_string()))
}

/// With the keys of the file's top.
struct LineEnds(Vec<usize>, &'static Keys);

impl LineEnds {
    fn line(&self, span: Range<usize>) -> usize {
        self.0.partition_point(|&end| end < span.start) + 1
    }

    fn table(
        &self,
        table: &DeTable,
        line: usize,
        place: &str,
        keys: &Keys,
    ) -> Result<Value, Mistake> {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|entry| entry.0.span().start);
        let (mut values, mut lines) = (toml::Table::new(), toml::Table::new());
        lines.insert(String::new(), (line as i64).into());
        for (key, value) in entries {
            let (line, key) = (self.line(key.span()), key.get_ref().as_ref());
            let Some((_, kind)) = keys.iter().find(|known| known.0 == key) else {
                let (shown, advice) = (key.escape_debug(), key_advice(key, keys, self.1));
                return Err((line, format!("unknown key `{shown}`{place}; {advice}")));
            };
            values.insert(key.into(), self.value(key, value, kind)?);
            lines.insert(key.into(), (line as i64).into());
        }
        values.insert("lines".into(), lines.into());
        Ok(values.into())
    }

    /// The value in the one form that its field is read from: `1e6` becomes a whole number, for one.
    fn value(&self, key: &str, value: &Spanned<DeValue>, kind: &Kind) -> Result<Value, Mistake> {
        let line = self.line(value.span());
        let mistake = |what: String| Err((line, format!("`{key}` {what}")));
        let quotes = value.get_ref().as_str().map_or("", |_| ", without quotes");
        let list = |items: &[Spanned<DeValue>], kind: &Kind| {
            let items = items.iter().map(|item| self.value(key, item, kind));
            items.collect::<Result<_, _>>().map(Value::Array)
        };
        let number = || f64::deserialize(value.clone().into_deserializer()).unwrap_or(f64::NAN);
        match (kind, value.get_ref()) {
            (&Kind::Number(low, high), _) if (low..=high).contains(&number()) => {
                Ok(number().into())
            }
            (Kind::Number(low, high), _) => {
                mistake(format!("must be a number from {low} to {high}{quotes}"))
            }
            (&Kind::Whole(low, high), _)
                if f64::from((number() as u32).clamp(low, high)) == number() =>
            {
                Ok((number() as u32).into())
            }
            (Kind::Whole(low, high), _) => mistake(format!(
                "must be a whole number from {low} to {high}{quotes}"
            )),
            (Kind::Switch, &DeValue::Boolean(is_on)) => Ok(is_on.into()),
            (Kind::Switch, _) => mistake(format!("must be true or false{quotes}")),
            (Kind::Text, DeValue::String(text)) if !text.is_empty() => Ok(text.as_ref().into()),
            (Kind::Text, _) => mistake("must be some text in quotes".into()),
            (Kind::List(_, lengths, item), DeValue::Array(items))
                if lengths.contains(&items.len()) || lengths.is_empty() && !items.is_empty() =>
            {
                list(items, item)
            }
            (Kind::Pair(_, item), DeValue::Array(items)) if items.len() == 2 => list(items, item),
            (Kind::List(shape, ..), _) | (Kind::Pair(shape, _), DeValue::Array(_)) => {
                mistake(format!("must be {shape}{quotes}"))
            }
            (Kind::Pair(_, item), _) => list(&[value.clone(), value.clone()], item),
            (Kind::Table(keys), DeValue::Table(table)) => {
                self.table(table, line, &format!(" in {}", title(key)), keys)
            }
            (Kind::Table(_), _) => mistake(format!(
                "is a table; write [{key}] on a line of its own, above its keys"
            )),
            (Kind::Tables(keys), DeValue::Array(tables)) => list(tables, &Kind::Table(keys)),
            (Kind::Tables(_), _) => {
                mistake(format!("is a list; begin each of them with [[{key}]]"))
            }
        }
    }
}

/// A table's name as it is written above its keys.
fn title(name: &str) -> String {
    match Top::KEYS.iter().find(|table| table.0 == name) {
        Some((_, Kind::Tables(_))) => format!("[[{name}]]"),
        _ => format!("[{name}]"),
    }
}

/// Where an unknown key belongs, or else the known one that is most like it.
fn key_advice(key: &str, known: &Keys, top: &Keys) -> String {
    let has = |keys: &Keys| keys.iter().any(|known| known.0 == key);
    let is_home = |(_, kind): &&(_, Kind)| matches!(kind, Kind::Table(keys) | Kind::Tables(keys) if has(keys));
    let typed: String = key.to_lowercase().chars().take(64).collect();
    let likeness = |known: &str| strsim::normalized_damerau_levenshtein(&typed, known);
    let names: Vec<&str> = known.iter().map(|known| known.0).collect();
    let nearest = (names.iter()).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let nearest = nearest.expect("every table has keys");
    match top.iter().find(is_home) {
        _ if key == "version" => "it belongs on the first line".into(),
        _ if has(top) => format!("write [{key}] on a line of its own, above its keys"),
        Some((home, _)) => format!("it belongs under {}", title(home)),
        None if likeness(nearest) >= 0.6 => format!("did you mean `{nearest}`?"),
        None => format!("the nearest is `{nearest}`, among {}", names.join(", ")),
    }
}

fn syntax_advice(line: &str) -> &'static str {
    match line.split(" #").next().unwrap_or_default() {
        line if line.contains(['“', '”', '‘', '’']) => "; write straight quotes",
        line if line.contains('\u{a0}') => {
            "; this line has a non-breaking space, so type its spaces again"
        }
        line if line.trim_end().ends_with('=') => {
            "; the value is missing, so give one or remove the line"
        }
        line if line.contains('\\') => "; write paths with /",
        line if line.contains(',') && !line.contains(['[', '{', '"']) => {
            "; write decimals with a point, and lists in [ ]"
        }
        _ => "",
    }
}
