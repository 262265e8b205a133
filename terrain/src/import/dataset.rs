//! A file whose header has been read, and the steps from there that every format shares.

use glam::{DAffine2, DVec2, UVec2};

use super::cells::Cells;
use super::error::{Fault, refuse, without_coordinates};
use super::input::Location;
use super::metadata::{self, Metadata};
use super::samples::{self, SampleType};
use super::tiff::Tiff;
use super::{Cause, Diagnostic, Import, ImportOptions, elevation::Elevation};
use crate::{Georeference, check_size, crs::Crs};

/// Sides that stray from the axes, or from a right angle, by less than this many degrees get no mention.
const NEGLIGIBLE_TURN: f64 = 0.01;
const NEGLIGIBLE_SKEW: f64 = 2.0;

type Reader<'a> = dyn FnOnce(&mut Vec<Diagnostic>) -> Result<Cells, Fault> + Send + 'a;

pub(crate) enum Content<'a> {
    Tiff(Box<Tiff<'a>>),
    Other(Box<Reader<'a>>),
}

pub(crate) struct Dataset<'a> {
    pub format: &'static str,
    pub size: UVec2,
    pub metadata: Metadata,
    pub notes: Vec<Diagnostic>,
    /// For a format whose samples may be of another type than it says.
    pub sample_type: Option<SampleType>,
    /// For a format whose byte order may be wrong: what to say if it looks so.
    pub if_swapped: Option<Cause>,
    pub content: Content<'a>,
    /// A `.msk` file.
    pub mask: Option<Box<Tiff<'static>>>,
}

impl<'a> Dataset<'a> {
    pub fn new(
        format: &'static str,
        size: impl Into<UVec2>,
        read: impl FnOnce(&mut Vec<Diagnostic>) -> Result<Cells, Fault> + Send + 'a,
    ) -> Self {
        Self::of(format, size.into(), Content::Other(Box::new(read)))
    }

    pub fn of_tiff(tiff: Tiff<'a>) -> Self {
        let (metadata, image) = (tiff.metadata.clone(), &tiff.images[0]);
        let format = if metadata.transform.is_some() {
            "GeoTIFF"
        } else {
            "TIFF"
        };
        let sample_type = Some(image.sample_type).filter(|_| !image.is_in_color());
        Self {
            metadata,
            sample_type,
            ..Self::of(format, tiff.size(), Content::Tiff(tiff.into()))
        }
    }

    fn of(format: &'static str, size: UVec2, content: Content<'a>) -> Self {
        Self {
            format,
            size,
            metadata: Metadata::default(),
            notes: Vec::new(),
            sample_type: None,
            if_swapped: None,
            content,
            mask: None,
        }
    }

    pub(super) fn with_sidecars(mut self, location: &mut Location) -> Result<Self, Fault> {
        self.metadata = self.metadata.with_sidecars(location, &mut self.notes)?;
        if let Some((path, file)) = location.open_any(metadata::mask_files(&location.path))? {
            let mask = Tiff::open(file).map_err(|fault| fault.within(&path))?;
            if mask.size() != self.size {
                refuse!(
                    "the mask beside it, {}, has another size; remove it",
                    path.display()
                );
            }
            self.mask = Some(mask.into());
        }
        Ok(self)
    }

    /// The place of the cells in the file's own order.
    pub fn georeference(&self) -> Result<Option<Georeference>, Fault> {
        let Some(transform) = self.metadata.transform else {
            return Ok(None);
        };
        if !(transform.is_finite() && transform.matrix2.determinant().is_normal()) {
            refuse!(
                "its coordinates give its cells no size; {}",
                without_coordinates(self.size)
            );
        }
        let crs = self.metadata.crs.clone().unwrap_or_default();
        Ok(Some(Georeference::new(
            crs,
            transform,
            self.size.as_dvec2(),
        )))
    }

    /// The cells, with the masks applied. The notes gain what reading finds.
    fn read(&mut self, options: &ImportOptions) -> Result<Cells, Fault> {
        check_size(self.size.x.into(), self.size.y.into())?;
        let spent = Content::Other(Box::new(|_| refuse!("it has been read")));
        let mut cells = match std::mem::replace(&mut self.content, spent) {
            Content::Tiff(mut tiff) => {
                tiff.read_heights(&self.metadata, options, &mut self.notes)?
            }
            Content::Other(read) => read(&mut self.notes)?,
        };
        if let Some(mask) = &mut self.mask {
            mask.read_as_mask(&mut |cell| cells.make_void(cell))?;
        }
        let metadata = &self.metadata;
        let is_measured =
            metadata.transform.is_some() || metadata.scale.is_some() || options.signed;
        let mut cells = match cells {
            Cells::Levels(levels) if is_measured && levels.is_grey() => {
                Cells::Values(levels.into_values())
            }
            cells => cells,
        };
        if options.signed {
            let (Cells::Values(values), Some(SampleType::Unsigned(16) | SampleType::Signed(16))) =
                (&mut cells, self.sample_type)
            else {
                refuse!(SignedUnused: "a sign is for grey 16-bit samples, which this {} file does not have", self.format);
            };
            let signed = |value: f32| {
                if value >= 32_768.0 {
                    value - 65_536.0
                } else {
                    value
                }
            };
            values.iter_mut().for_each(|value| *value = signed(*value));
            self.metadata.nodata = self
                .metadata
                .nodata
                .map(|nodata| signed(nodata as f32).into());
            self.sample_type = Some(SampleType::Signed(16));
        }
        Ok(cells)
    }

    /// Warns of spikes that another byte order or sign would cure.
    fn check_reading(&mut self, cells: &Cells) {
        let is_signed = match self.sample_type {
            Some(SampleType::Unsigned(16)) => false,
            Some(SampleType::Signed(16)) => true,
            _ => return,
        };
        let nodata = self.metadata.nodata.map(|nodata| nodata as f32);
        let sample = |cell: usize| match cells {
            Cells::Levels(levels) => Some(levels.samples[cell]),
            Cells::Values(values) => Some(values[cell])
                .filter(|&value| !value.is_nan() && Some(value) != nodata)
                .map(|value| value as i32 as u16),
            Cells::Heightmap(_) => None,
        };
        let count = self.size.element_product() as usize;
        let Some(reading) =
            samples::smoother_reading(count, &sample, is_signed, self.if_swapped.is_some())
        else {
            return;
        };
        if reading.is_swapped {
            let message = "the heights are spiky, and far smoother in the other byte order";
            self.notes
                .push(Diagnostic::warning(message, self.if_swapped));
        }
        if reading.is_signed && !is_signed {
            let message = "the samples look signed, so land below 0 has become the highest";
            self.notes
                .push(Diagnostic::warning(message, Some(Cause::LooksSigned)));
        }
    }

    /// The heights in the file's own order. A picture's are in its stored values.
    pub fn into_values(mut self, options: &ImportOptions) -> Result<Vec<f32>, Fault> {
        Ok(self.read(options)?.into_values())
    }

    pub fn into_import(mut self, options: &ImportOptions) -> Result<Import, Fault> {
        let mut place = self.georeference()?;
        let is_picture = matches!(
            self.format,
            "PNG" | "GIF" | "JPEG" | "BMP" | "WebP" | "RAW" | "TIFF"
        );
        let cells = self.read(options)?;
        self.check_reading(&cells);
        let mut import = match cells {
            Cells::Heightmap(map) => {
                let mut import = Import::of_heightmap(map, self.format);
                import.georeference = place;
                import
            }
            Cells::Levels(levels) => {
                levels.into_import(self.format, self.size, self.metadata.nodata, options.voids)?
            }
            Cells::Values(mut values) => {
                if let Some(place) = &mut place {
                    turn_north_up(&mut values, place);
                    self.notes.extend(remarks_on(
                        place,
                        self.metadata.crs.as_ref().is_some_and(Crs::is_placed),
                    ));
                }
                let elevation =
                    Elevation::new(values, &self.metadata, place.as_ref(), &mut self.notes)?;
                let white = self
                    .sample_type
                    .filter(|_| is_picture)
                    .and_then(|kind| elevation.black_and_white(kind));
                let mut import =
                    elevation.into_import(self.format, self.size, place, options.voids)?;
                import.black_and_white = white;
                import
            }
        };
        let (low, high) = import.range.clone().into_inner();
        if options.encoding.is_some() && (low < -12_000.0 || high > 22_000.0) {
            import.warn(
                Cause::EncodingWrong,
                format!("heights from {low:.0} to {high:.0} m are not plausible"),
            );
        }
        self.notes.into_iter().for_each(|note| import.report(note));
        Ok(import)
    }
}

/// Reverses columns that run west, and rows that would show the land in a mirror.
pub(super) fn turn_north_up<T>(values: &mut [T], place: &mut Georeference) {
    let (width, cells) = (place.cells.x as usize, place.cells);
    let mirror = |scale: DVec2| {
        DAffine2::from_scale_angle_translation(scale, 0.0, cells * (1.0 - scale) / 2.0)
    };
    if place.transform.x_axis.x < -place.transform.x_axis.y.abs() {
        values.chunks_exact_mut(width).for_each(<[T]>::reverse);
        place.transform *= mirror(DVec2::new(-1.0, 1.0));
    }
    if place.transform.matrix2.determinant() > 0.0 {
        values.reverse();
        values.chunks_exact_mut(width).for_each(<[T]>::reverse);
        place.transform *= mirror(DVec2::new(1.0, -1.0));
    }
}

/// One that is true at the grid's centre. It keeps the unit, by which bare heights are known to be feet.
fn local_projection(place: &Georeference) -> Option<String> {
    let centre = place.lat_lon_at(DVec2::splat(0.5));
    let (latitude, longitude) = centre.filter(|at| at.0.abs() <= 90.0 && at.1.abs() <= 360.0)?;
    let planet = match place.crs.ellipsoid {
        earth if earth.is_earth() => "+datum=WGS84".into(),
        other => other.definition(),
    };
    let unit = if place.crs.is_in_feet() {
        " +units=ft"
    } else {
        ""
    };
    Some(format!(
        "+proj=laea +lat_0={latitude:.2} +lon_0={longitude:.2} {planet}{unit}"
    ))
}

fn remarks_on(place: &Georeference, names_its_system: bool) -> Vec<Diagnostic> {
    let mut remarks = Vec::new();
    if !names_its_system && place.crs.is_placed() {
        let message = format!("a cell size of {} is taken for degrees", place.step().x);
        remarks.push(Diagnostic::note(message, Some(Cause::DegreesAssumed)));
    }
    if place
        .lat_lon_at(DVec2::splat(0.5))
        .is_some_and(|centre| centre.0.abs() > 90.0)
    {
        let message = "its system is said to be in degrees, but by those it lies beyond a pole";
        remarks.push(Diagnostic::warning(message, Some(Cause::DegreesAssumed)));
    }
    let turn = -place.transform.x_axis.to_angle().to_degrees();
    if turn.abs() > NEGLIGIBLE_TURN {
        let way = if turn > 0.0 {
            "clockwise"
        } else {
            "anticlockwise"
        };
        let degrees = (turn.abs() * 100.0).round() / 100.0;
        let message = format!(
            "the grid is turned {degrees} degrees {way} from north; x, y and the sun's azimuth follow the grid"
        );
        remarks.push(Diagnostic::note(message, None));
    }
    let on_plane = [place.transform.x_axis, place.transform.y_axis].map(|axis| axis.extend(0.0));
    let [across, down] = place.ground_axes(DVec2::splat(0.5)).unwrap_or(on_plane);
    let skew = (across.angle_between(down).to_degrees() - 90.0).abs();
    if skew > NEGLIGIBLE_SKEW {
        // A skew of the grid itself needs no other projection.
        let is_sheared = on_plane[0].normalize().dot(on_plane[1].normalize()).abs() > 1e-3;
        let system = local_projection(place).filter(|_| !is_sheared);
        let system = system.map_or(String::new(), |system| format!(" -t_srs \"{system}\""));
        let message = format!(
            "on the ground its cells are skewed by {skew:.0} degrees, and they are drawn as rectangles; for the true shape run `gdalwarp{system} -r bilinear -dstalpha INPUT north-up.tif`"
        );
        remarks.push(Diagnostic::warning(message, None));
    }
    remarks
}
