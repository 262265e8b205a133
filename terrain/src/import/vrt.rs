//! GDAL's virtual raster: rectangles of other files, laid on one grid.

use std::{
    collections::HashSet,
    io::BufRead,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use glam::{DVec2, UVec2};
use roxmltree::Node;
use skyridge_system as system;

use super::ImportOptions;
use super::cells::Cells;
use super::dataset::Dataset;
use super::error::{Fault, refuse, reserve};
use super::input::{self, Folder, Input, Location, parse_number};
use super::metadata::{Metadata, parse_xml, xml_child, xml_text};
use crate::{MAX_CELLS, check_size};

/// Of virtual rasters inside each other.
const DEEPEST: usize = 4;

/// The cells that may be read and laid again, from files that are named more than once. Opening one counts too.
const MOST_REPEATED: u64 = 1 << 27;
const COST_OF_OPENING: u64 = 1 << 14;

/// What a VRT and those inside it have read. Without a limit, a few lines could ask for billions of files.
#[derive(Default)]
struct Work {
    files: HashSet<PathBuf>,
    repeated: u64,
}

impl Work {
    fn add(&mut self, path: &Path, cells: u64) -> Result<(), Fault> {
        if !self.files.insert(system::canonicalize(path)?) {
            self.repeated += cells.max(COST_OF_OPENING);
        }
        if self.repeated > MOST_REPEATED {
            refuse!("the VRT names the same files too many times");
        }
        Ok(())
    }
}

/// Opens a file of any other format that a VRT names.
type OpenSource = fn(Input<'static>, &Path, &ImportOptions) -> Result<Dataset<'static>, Fault>;

/// A rectangle's corner and size, in cells.
type Rectangle = [DVec2; 2];

pub(crate) struct Source {
    pub path: PathBuf,
    pub from: Option<Rectangle>,
    pub to: Option<Rectangle>,
    pub nodata: Option<f64>,
    pub scale: f64,
    pub offset: f64,
}

pub(super) fn has_signature(start: &[u8]) -> bool {
    start[..start.len().min(1024)]
        .windows(11)
        .any(|word| word == b"<VRTDataset")
}

fn rectangle(node: Option<Node>) -> Option<Rectangle> {
    let number = |name: &str| parse_number(node?.attribute(name)?);
    Some([
        DVec2::new(number("xOff")?, number("yOff")?),
        DVec2::new(number("xSize")?, number("ySize")?),
    ])
}

fn sources(dataset: Node, own: &Path) -> Result<Vec<Source>, Fault> {
    let unsupported = || {
        Fault::new("only a VRT that joins plain files as they are is supported, with no /vsi path; convert it with `gdal_translate INPUT terrain.tif`".into())
    };
    let is_plain = |node: &Node| {
        node.attribute("subClass")
            .is_none_or(|class| class == "VRTSourcedRasterBand")
    };
    let band =
        xml_child(dataset, "VRTRasterBand").filter(|band| is_plain(band) && is_plain(&dataset));
    let listed = band
        .ok_or_else(unsupported)?
        .children()
        .filter(|child| child.tag_name().name().ends_with("Source"));
    let source = |source: Node| {
        let number = |name: &str| xml_text(source, name).and_then(parse_number);
        let name = xml_child(source, "SourceFilename").ok_or_else(unsupported)?;
        let path = name.text().unwrap_or_default().trim().replace('\\', "/");
        let is_changed = ["LUT", "Exponent", "Kernel"]
            .iter()
            .any(|name| xml_child(source, name).is_some());
        if is_changed
            || path.starts_with("/vsi")
            || number("SourceBand").is_some_and(|band| band != 1.0)
        {
            return Err(unsupported());
        }
        let folder = own
            .parent()
            .filter(|_| name.attribute("relativeToVRT") == Some("1"));
        Ok(Source {
            path: folder.unwrap_or(Path::new("")).join(path),
            from: rectangle(xml_child(source, "SrcRect")),
            to: rectangle(xml_child(source, "DstRect")),
            nodata: number("NODATA"),
            scale: number("ScaleRatio").unwrap_or(1.0),
            offset: number("ScaleOffset").unwrap_or(0.0),
        })
    };
    listed.map(source).collect()
}

/// The ends of the band's type, if that holds only whole numbers.
fn whole_numbers(dataset: Node) -> Option<[f32; 2]> {
    Some(
        match xml_child(dataset, "VRTRasterBand")?.attribute("dataType")? {
            "Byte" => [0.0, 255.0],
            "Int16" => [-32_768.0, 32_767.0],
            "UInt16" => [0.0, 65_535.0],
            "UInt32" | "UInt64" => [0.0, f32::MAX],
            "Int32" | "Int64" => [f32::MIN, f32::MAX],
            _ => return None,
        },
    )
}

/// The files that a `.vrt` file names.
pub(super) fn files(path: &Path) -> Vec<PathBuf> {
    let list = || {
        let text = input::read_text(input::open(path).ok()?).ok()?;
        sources(parse_xml(&text).ok()?.root_element(), path).ok()
    };
    let sources = (input::extension(path) == "vrt").then(list).flatten();
    sources
        .into_iter()
        .flatten()
        .map(|source| source.path)
        .collect()
}

pub(super) fn open<'a>(
    file: Input,
    location: &Location,
    options: &ImportOptions,
    depth: usize,
    open_source: OpenSource,
) -> Result<Dataset<'a>, Fault> {
    if depth > 0 || !matches!(location.folder, Folder::Disk) {
        refuse!("a VRT is read only from disk, where the files that it names are");
    }
    describe(
        file,
        &location.path,
        options,
        0,
        Arc::default(),
        open_source,
    )
}

/// It lies inside `depth` other VRTs.
fn describe<'a>(
    file: Input,
    path: &Path,
    options: &ImportOptions,
    depth: usize,
    work: Arc<Mutex<Work>>,
    open_source: OpenSource,
) -> Result<Dataset<'a>, Fault> {
    if depth >= DEEPEST {
        refuse!(
            "VRTs are nested more than {DEEPEST} deep, which is the limit; see whether one names itself"
        );
    }
    let text = input::read_text(file)?;
    let xml = parse_xml(&text)?;
    let root = xml.root_element();
    let side = |name: &str| {
        root.attribute(name)
            .and_then(|side| side.trim().parse().ok())
            .unwrap_or(0)
    };
    let size = UVec2::new(side("rasterXSize"), side("rasterYSize"));
    let (sources, options, mut notes) = (sources(root, path)?, *options, Vec::new());
    let metadata = Metadata::from_xml(root, &mut notes);
    let whole_numbers = whole_numbers(root);
    let mut dataset = Dataset::new("VRT", size, move |_| {
        let (cells, mut values) = (check_size(size.x.into(), size.y.into())?, Vec::new());
        for source in &sources {
            let read = || {
                // A pipe or a device may never end.
                if system::metadata(&source.path).is_ok_and(|file| !file.is_file()) {
                    refuse!("this is not a plain file");
                }
                let mut file = input::open(&source.path)?;
                let part = match has_signature(file.fill_buf()?) {
                    true => describe(
                        file,
                        &source.path,
                        &options,
                        depth + 1,
                        work.clone(),
                        open_source,
                    )?,
                    false => open_source(file, &source.path, &options)?,
                };
                let laid = source
                    .to
                    .map_or(0, |to| (to[1].element_product() as u64).min(cells as u64));
                let cost = laid
                    .max(part.size.as_u64vec2().element_product())
                    .min(MAX_CELLS);
                work.lock()
                    .expect("nothing panics with it")
                    .add(&source.path, cost)?;
                Ok::<_, Fault>((part.size, part.metadata.nodata, part.into_values(&options)?))
            };
            let (part_size, nodata, part) = read().map_err(|fault| fault.within(&source.path))?;
            if values.is_empty() {
                // Voids may be most of it, but not nearly all.
                if cells > (1 << 26).max(part.len().saturating_mul(100 * sources.len())) {
                    refuse!(
                        "it claims {}x{} cells, and its files have hardly any of them",
                        size.x,
                        size.y
                    );
                }
                values = reserve(cells)?;
                values.resize(cells, f32::NAN);
            }
            source.lay(
                &part,
                part_size,
                source.nodata.or(nodata),
                &mut values,
                size,
            );
        }
        if values.is_empty() {
            refuse!("it names no file");
        }
        if let Some([low, high]) = whole_numbers {
            values
                .iter_mut()
                .for_each(|value| *value = value.round().clamp(low, high));
        }
        Ok(Cells::Values(values))
    });
    (dataset.metadata, dataset.notes) = (metadata, notes);
    Ok(dataset)
}

impl Source {
    /// Each cell takes the nearest of the source's, as in GDAL.
    fn lay(
        &self,
        part: &[f32],
        part_size: UVec2,
        nodata: Option<f64>,
        values: &mut [f32],
        size: UVec2,
    ) {
        let from = self.from.unwrap_or([DVec2::ZERO, part_size.as_dvec2()]);
        let to = self.to.unwrap_or([DVec2::ZERO, from[1]]);
        let [first, end] = [to[0], to[0] + to[1]].map(|corner| corner.round().as_uvec2().min(size));
        for cell in (first.y..end.y)
            .flat_map(|row| (first.x..end.x).map(move |column| UVec2::new(column, row)))
        {
            let at = (from[0] + (cell.as_dvec2() + 0.5 - to[0]) * from[1] / to[1]).as_uvec2();
            if at.cmplt(part_size).all() {
                let value = part[(at.y * part_size.x + at.x) as usize];
                if !value.is_nan() && nodata.is_none_or(|nodata| nodata as f32 != value) {
                    values[(cell.y * size.x + cell.x) as usize] =
                        (f64::from(value) * self.scale + self.offset) as f32;
                }
            }
        }
    }
}
