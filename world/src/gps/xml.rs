//! GPX, TCX and KML. Their elements' names do not clash, so one pass reads any of them.

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape::resolve_predefined_entity};

use super::contents::{Contents, Fix, number, seconds};

/// The one that an XML declaration names, or else UTF-8.
pub fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let declared = || match Reader::from_reader(bytes).read_event() {
        Ok(Event::Decl(declaration)) => Encoding::for_label(&declaration.encoding()?.ok()?),
        _ => None,
    };
    declared().map_or(UTF_8, Encoding::output_encoding)
}

/// The point, or KML's placemark, that is being read.
#[derive(Default)]
struct Point {
    name: String,
    at: [Option<f64>; 2],
    height: String,
    prominence: String,
    time: Option<f64>,
}

#[derive(Default)]
struct Document {
    contents: Contents,
    /// GPX's planned routes, which count only where nothing was recorded.
    routes: Contents,
    point: Point,
    /// The `name` attribute of KML's last item of data.
    key: String,
    /// Those of a `gx:Track`.
    times: Vec<Option<f64>>,
}

fn attribute(tag: &BytesStart, name: &str) -> Result<Option<String>> {
    Ok(tag
        .try_get_attribute(name)?
        .map(|found| String::from_utf8_lossy(&found.value).into_owned()))
}

/// KML's longitude, latitude and perhaps height.
fn fix_of<'a>(parts: impl Iterator<Item = &'a str>) -> Result<Fix> {
    match parts.map(number).collect::<Result<Vec<_>>>()?[..] {
        [longitude, latitude, ref rest @ ..] => {
            Ok(Fix::new(latitude, longitude)?.with(rest.first().copied(), None))
        }
        _ => bail!("a point needs a longitude and a latitude"),
    }
}

impl Document {
    fn start(&mut self, name: &str, tag: &BytesStart) -> Result<()> {
        match name {
            "trkpt" | "rtept" | "wpt" => {
                let degrees = |name: &str| {
                    number(
                        &attribute(tag, name)?
                            .with_context(|| format!("a point has no `{name}`"))?,
                    )
                };
                self.point = Point {
                    at: [Some(degrees("lat")?), Some(degrees("lon")?)],
                    ..Point::default()
                };
            }
            "trackpoint" | "coursepoint" | "placemark" => self.point = Point::default(),
            "trkseg" | "track" | "linestring" => {
                self.times.clear();
                self.contents.begin_line();
            }
            "rte" => self.routes.begin_line(),
            "data" | "simpledata" => {
                self.key = attribute(tag, "name")?.unwrap_or_default().to_lowercase()
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, name: &str, parent: &str, text: &str) -> Result<()> {
        let point = &mut self.point;
        match (name, parent) {
            ("name", "wpt" | "placemark" | "coursepoint") => point.name = text.into(),
            ("ele", "trkpt" | "rtept" | "wpt") | ("altitudemeters", _) => {
                point.height = text.into()
            }
            ("time", _) => point.time = seconds(text),
            ("latitudedegrees", _) => point.at[0] = Some(number(text)?),
            ("longitudedegrees", _) => point.at[1] = Some(number(text)?),
            ("value", "data") | ("simpledata", _) => match &*self.key {
                "ele" | "height" | "elevation" => point.height = text.into(),
                "prominence" => point.prominence = text.into(),
                _ => {}
            },
            ("when", "track") => self.times.push(seconds(text)),
            ("coord", "track") if !text.trim().is_empty() => {
                self.contents.add_fix(fix_of(text.split_whitespace())?)?
            }
            ("track", _) => {
                let fixes = self
                    .contents
                    .lines
                    .last_mut()
                    .filter(|line| line.len() == self.times.len());
                fixes
                    .into_iter()
                    .flatten()
                    .zip(&self.times)
                    .for_each(|(fix, &time)| fix.time = time);
            }
            ("coordinates", "linestring" | "point") => {
                for tuple in text.replace(", ", ",").split_whitespace() {
                    let fix = fix_of(tuple.split(','))?;
                    if parent == "linestring" {
                        self.contents.add_fix(fix)?;
                        continue;
                    }
                    point.at = [Some(fix.latitude), Some(fix.longitude)];
                    if let Some(height) = fix
                        .height
                        .filter(|&height| height != 0.0 && point.height.is_empty())
                    {
                        point.height = height.to_string();
                    }
                }
            }
            ("trkpt" | "rtept" | "trackpoint" | "wpt" | "coursepoint" | "placemark", _) => {
                // A watch also records while it has no position.
                let [Some(latitude), Some(longitude)] = point.at else {
                    return Ok(());
                };
                let fix =
                    Fix::new(latitude, longitude)?.with(number(&point.height).ok(), point.time);
                match name {
                    "trkpt" | "trackpoint" => self.contents.add_fix(fix)?,
                    "rtept" => self.routes.add_fix(fix)?,
                    _ => self.contents.add_place(
                        &point.name,
                        [latitude, longitude],
                        [&point.height, &point.prominence],
                    )?,
                }
            }
            _ => {}
        }
        Ok(())
    }
}

pub fn read(source: &str) -> Result<Contents> {
    let mut reader = Reader::from_str(source);
    reader.config_mut().expand_empty_elements = true;
    let (mut document, mut open, mut text) =
        (Document::default(), Vec::<String>::new(), String::new());
    let mut is_cut = false;
    let mut read_all = || loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                let name =
                    String::from_utf8_lossy(tag.local_name().into_inner()).to_ascii_lowercase();
                ensure!(open.len() < 256, "its elements are nested too deeply");
                document.start(&name, &tag)?;
                open.push(name);
                text.clear();
            }
            Ok(Event::End(_)) => {
                let name = open.pop().unwrap_or_default();
                document.end(&name, open.last().map_or("", String::as_str), &text)?;
                text.clear();
            }
            Ok(Event::Text(more)) => text += &more.decode()?,
            Ok(Event::CData(more)) => text += &more.decode()?,
            Ok(Event::GeneralRef(reference)) => match reference.resolve_char_ref()? {
                Some(letter) => text.push(letter),
                None => {
                    text += resolve_predefined_entity(&reference.decode()?).unwrap_or("\u{fffd}")
                }
            },
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_))
                if reader.buffer_position() as usize >= source.len() =>
            {
                is_cut = !open.is_empty();
                return Ok(());
            }
            Ok(Event::Eof) => return Ok(()),
            Err(error) => bail!(error.to_string()),
            _ => {}
        }
    };
    read_all().with_context(|| {
        let before = source.bytes().take(reader.buffer_position() as usize);
        format!("line {}", 1 + before.filter(|&byte| byte == b'\n').count())
    })?;
    let mut contents = document.contents;
    if contents.lines.iter().all(Vec::is_empty) {
        contents.lines = document.routes.lines;
    }
    contents
        .warnings
        .extend(is_cut.then(|| "it ends early; what it has is shown".into()));
    Ok(contents)
}
