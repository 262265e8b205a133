//! What a file, or those beside it, say of its place and of its numbers.

use std::path::{Path, PathBuf};

use glam::{DAffine2, DVec2};
use roxmltree::{Document, Node};

use super::Diagnostic;
use super::error::{Fault, refuse};
use super::input::{self, Location, parse_number, with_extensions};
use crate::crs::{Crs, letters_and_digits};

/// The XML parser goes one call deeper for each level.
const DEEPEST_XML: usize = 100;
/// It also compares each attribute of a tag with all the others.
const LONGEST_TAG: usize = 4096;

#[derive(Clone, Debug, Default)]
pub(crate) struct Metadata {
    /// From columns and rows to coordinates.
    pub transform: Option<DAffine2>,
    pub crs: Option<Crs>,
    pub nodata: Option<f64>,
    /// A stored value v stands for `scale * v + offset` units.
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    pub unit: Option<String>,
}

pub(super) fn with_suffix(path: &Path, suffix: &str) -> Vec<PathBuf> {
    [suffix.to_owned(), suffix.to_uppercase()]
        .map(|suffix| path.with_added_extension(suffix))
        .into()
}

pub(super) fn mask_files(path: &Path) -> Vec<PathBuf> {
    with_suffix(path, "msk")
}

/// Such as `.tfw`, `.tifw` and `.wld`.
pub(super) fn world_files(path: &Path) -> Vec<PathBuf> {
    let own = input::extension(path);
    let ends = own.chars().take(1).chain(own.chars().last());
    let names = [
        ends.chain(['w']).collect(),
        own.replace('/', "") + "w",
        "wld".into(),
    ];
    with_extensions(path, &names.each_ref().map(String::as_str))
}

/// What stands inside each pair of angle brackets. Those in comments and in quotes do not count.
fn xml_tags(mut text: &str) -> impl Iterator<Item = &str> {
    const UNPARSED: [(&str, &str); 3] = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")];
    std::iter::from_fn(move || {
        loop {
            text = text.split_once('<')?.1;
            match UNPARSED.iter().find(|marks| text.starts_with(marks.0)) {
                Some((start, end)) => text = text[start.len()..].split_once(end)?.1,
                None => break,
            }
        }
        let mut quote = None;
        let end = text.find(|letter| {
            if quote == Some(letter) {
                quote = None;
            } else if quote.is_none() && matches!(letter, '"' | '\'') {
                quote = Some(letter);
            }
            quote.is_none() && letter == '>'
        });
        let tag;
        (tag, text) = text.split_at(end.unwrap_or(text.len()));
        Some(tag)
    })
}

pub(super) fn parse_xml(text: &str) -> Result<Document<'_>, Fault> {
    let mut depth = 0_usize;
    for tag in xml_tags(text) {
        match tag.as_bytes() {
            _ if tag.len() > LONGEST_TAG => {
                return Err(Fault::damaged("XML", "a tag is far too long"));
            }
            [b'/', ..] => depth = depth.saturating_sub(1),
            [.., b'/'] => {}
            _ if depth == DEEPEST_XML => {
                refuse!("the XML is nested more than {DEEPEST_XML} deep, which is the limit")
            }
            _ => depth += 1,
        }
    }
    Document::parse(text.trim_start()).map_err(|cause| Fault::damaged("XML", cause))
}

pub(super) fn xml_child<'a, 'b>(node: Node<'a, 'b>, name: &str) -> Option<Node<'a, 'b>> {
    node.children()
        .find(|child| child.tag_name().name().eq_ignore_ascii_case(name))
}

pub(super) fn xml_text<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    Some(xml_child(node, name)?.text()?.trim()).filter(|text| !text.is_empty())
}

fn six_numbers<'a>(words: impl Iterator<Item = &'a str>) -> Option<[f64; 6]> {
    let numbers: Option<Vec<_>> = words.take(6).map(parse_number).collect();
    numbers?.try_into().ok()
}

/// Metres in a unit of height, by the names that GDAL, netCDF and people give it.
pub(super) fn metres_in(unit: &str) -> Option<f64> {
    let name = letters_and_digits(unit)
        .replace("meter", "metre")
        .replace("feet", "foot");
    Some(
        match name
            .strip_suffix("metres")
            .or(name.strip_suffix("metre"))
            .unwrap_or(&name)
        {
            "" | "m" | "masl" | "mamsl" => 1.0,
            "km" | "kilo" => 1e3,
            "dm" | "deci" => 0.1,
            "cm" | "centi" => 0.01,
            "mm" | "milli" => 1e-3,
            "in" | "inch" | "inches" => 0.0254,
            "yd" | "yard" | "yards" => 0.9144,
            "fathom" | "fathoms" => 1.8288,
            "usft" | "ftus" | "footus" | "usfoot" | "ussurveyfoot" | "surveyfoot" => {
                1200.0 / 3937.0
            }
            name if name == "ft" || name.contains("foot") => 0.3048,
            name if name.starts_with("metre") => 1.0,
            _ => return None,
        },
    )
}

impl Metadata {
    /// From GDAL's XML, which is the same in an `.aux.xml` and a `.vrt` file.
    pub(super) fn from_xml(dataset: Node, notes: &mut Vec<Diagnostic>) -> Self {
        let mut bands = dataset
            .children()
            .filter(|child| child.tag_name().name().ends_with("RasterBand"));
        let band = bands.find(|band| band.attribute("band").is_none_or(|band| band == "1"));
        let text = |name: &str| xml_text(band?, name);
        let number = |name: &str| parse_number(text(name)?);
        // ArcGIS has its own element, further down.
        let system = xml_text(dataset, "SRS")
            .or_else(|| dataset.descendants().find_map(|node| xml_text(node, "WKT")));
        let transform =
            xml_text(dataset, "GeoTransform").and_then(|text| six_numbers(text.split(',')));
        Self {
            transform: transform
                .map(|[x, a, c, y, b, d]| DAffine2::from_cols_array(&[a, b, c, d, x, y])),
            crs: system.and_then(|text| system_in(text, "its XML", notes)),
            nodata: number("NoDataValue"),
            scale: number("Scale"),
            offset: number("Offset"),
            unit: text("UnitType").map(Into::into),
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            transform: self.transform.or(other.transform),
            crs: self.crs.or(other.crs),
            nodata: self.nodata.or(other.nodata),
            scale: self.scale.or(other.scale),
            offset: self.offset.or(other.offset),
            unit: self.unit.or(other.unit),
        }
    }

    /// Adds what the files beside it say. As in GDAL, `.aux.xml` counts before the file's own word, and a
    /// world file or a `.prj` after it.
    pub(super) fn with_sidecars(
        mut self,
        location: &mut Location,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Self, Fault> {
        let own = location.path.clone();
        if let Some((path, text)) = location.read_any(with_suffix(&own, "aux.xml"))? {
            match parse_xml(&text) {
                Ok(xml) => self = Self::from_xml(xml.root_element(), notes).or(self),
                Err(fault) => notes.push(Diagnostic::warning(
                    format!("{} is left out: {}", path.display(), fault.0),
                    None,
                )),
            }
        }
        if self.transform.is_none()
            && let Some((path, text)) = location.read_any(world_files(&own))?
        {
            let Some(numbers) = six_numbers(text.split_whitespace()) else {
                refuse!(
                    "{}: a world file has six numbers, one on each line; correct or remove it",
                    path.display()
                );
            };
            // It places the first cell's centre.
            let transform = DAffine2::from_cols_array(&numbers)
                * DAffine2::from_translation(DVec2::splat(-0.5));
            self.transform = Some(transform);
        }
        if self.crs.is_none()
            && self.transform.is_some()
            && let Some((path, text)) = location.read_any(with_extensions(&own, &["prj"]))?
        {
            self.crs = system_in(&text, &path.display().to_string(), notes);
        }
        let missed = match (&self.transform, &self.crs) {
            (None, _) => world_files(&own),
            (_, None) => with_extensions(&own, &["prj"]),
            _ => Vec::new(),
        };
        if let Some(path) = missed.iter().find(|path| location.is_empty(path)) {
            let message = format!("{} is empty, so it is left out", path.display());
            notes.push(Diagnostic::warning(message, None));
        }
        Ok(self)
    }
}

fn system_in(text: &str, whose: &str, notes: &mut Vec<Diagnostic>) -> Option<Crs> {
    let crs = Crs::from_text(text);
    if crs.is_none() {
        let message = format!("the coordinate system in {whose} cannot be read, so it is left out");
        notes.push(Diagnostic::warning(message, None));
    }
    crs
}
