//! The rasters that GDAL is asked to write.

use std::{fs, path::Path};

use glam::{DAffine2, DVec2, UVec2};
use proptest::{prelude::*, sample::select};

use super::{EARTH, Planet, translate};

const MARS: Planet = Planet(3_396_190.0, 3_376_200.0);
const MOON: Planet = Planet(1_737_400.0, 1_737_400.0);
const US_FOOT: f64 = 1200.0 / 3937.0;

/// A definition, a place in it, the metres in its unit (0 for angles), and its planet.
pub type System = (&'static str, [f64; 2], f64, Planet);

#[rustfmt::skip]
pub const SYSTEMS: [System; 23] = [
    ("EPSG:4326", [11.4, 47.2], 0.0, EARTH),
    ("EPSG:32632", [68e4, 523e4], 1.0, EARTH),
    ("EPSG:32719", [4e5, 63e5], 1.0, EARTH),
    ("EPSG:2232+6360", [31e5, 17e5], US_FOOT, EARTH),
    ("EPSG:26913+8228", [45e4, 44e5], 1.0, EARTH),
    ("EPSG:32631+5715", [5e5, 6e6], 1.0, EARTH),
    ("EPSG:2227", [6e6, 21e5], US_FOOT, EARTH),
    ("EPSG:3857", [11e5, 84e5], 1.0, EARTH),
    ("EPSG:3395", [-8e6, -6e6], 1.0, EARTH),
    ("EPSG:3413", [2e5, -12e5], 1.0, EARTH),
    ("EPSG:3031", [9e5, -3e5], 1.0, EARTH),
    ("EPSG:3035", [29e5, 19e5], 1.0, EARTH),
    ("EPSG:5070", [-21e5, 21e5], 1.0, EARTH),
    ("EPSG:27700", [216e3, 771e3], 1.0, EARTH),
    ("EPSG:2056", [262e4, 109e4], 1.0, EARTH),
    ("EPSG:27572", [9e5, 21e5], 1.0, EARTH),
    ("EPSG:4269+5703", [-105.6, 40.3], 0.0, EARTH),
    ("+proj=lcc +lat_1=30 +lat_2=60 +lat_0=40 +lon_0=20 +x_0=1000 +datum=WGS84 +units=km", [700.0, 500.0], 1000.0, EARTH),
    ("+proj=tmerc +lon_0=9 +k=0.98 +x_0=3000 +ellps=intl +towgs84=-87,-98,-121 +units=ft", [9e5, 16e6], 0.3048, EARTH),
    ("+proj=sinu +lon_0=10 +datum=WGS84", [1e6, 5e6], 1.0, EARTH),
    ("+proj=longlat +a=3396190 +b=3376200", [226.2, 18.6], 0.0, MARS),
    ("+proj=eqc +lat_ts=20 +lon_0=180 +R=1737400", [-4e5, 13e5], 1.0, MOON),
    ("+proj=stere +lat_0=-90 +R=1737400", [2e5, 3e5], 1.0, MOON),
];

/// Options, the lowest value, the step between 100 levels, and a nodata value.
type Number = (&'static str, f64, f64, f64);

const NUMBERS: [Number; 15] = [
    ("-ot Byte", 20.0, 2.0, 255.0),
    ("-ot UInt16", 300.0, 401.0, 0.0),
    ("-ot Int16", -400.0, 77.0, -500.0),
    ("-ot Float32", -12.25, 7.125, -3.402_823_466_385_288_6e38),
    ("-ot Int32", -70_000.0, 1501.0, -2_147_483_648.0),
    ("-ot UInt32", 70_000.0, 3.0, 4e9),
    ("-ot Float64", 1000.1, 0.37, f64::NAN),
    ("-ot Int64", -900.0, 20.0, -1000.0),
    ("-ot UInt64", 900.0, 20.0, 1.0),
    ("-ot Float32 -co NBITS=16", -20.0, 0.5, -100.0),
    ("-ot Byte -co NBITS=7", 5.0, 1.0, 127.0),
    ("-ot UInt16 -co NBITS=12", 100.0, 37.0, 4095.0),
    ("-ot UInt32 -co NBITS=20", 100.0, 9001.0, 7.0),
    ("-ot UInt32 -co NBITS=24", 100.0, 70_001.0, 7.0),
    ("-ot Byte -co PIXELTYPE=SIGNEDBYTE", 3.0, 1.0, 127.0),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mask {
    None,
    Nodata,
    Alpha,
    Internal,
    External,
}

const MASKS: [Mask; 5] = [
    Mask::None,
    Mask::Nodata,
    Mask::External,
    Mask::Alpha,
    Mask::Internal,
];

/// An extension, options, which of [`NUMBERS`] it takes, and how many of [`MASKS`].
pub type Format = (&'static str, &'static str, [usize; 2], usize);

#[rustfmt::skip]
pub const FORMATS: [Format; 28] = [
    ("tif", "", [0, 15], 5),
    ("tif", "-co COMPRESS=LZW", [9, 15], 5),
    ("tif", "-co COMPRESS=LZW -co PREDICTOR=2", [0, 9], 5),
    ("tif", "-co COMPRESS=DEFLATE", [9, 15], 5),
    ("tif", "-co COMPRESS=DEFLATE -co PREDICTOR=2", [0, 9], 5),
    ("tif", "-co COMPRESS=DEFLATE -co PREDICTOR=3", [3, 4], 5),
    ("tif", "-co COMPRESS=PACKBITS", [0, 15], 5),
    ("tif", "-co COMPRESS=ZSTD -co PREDICTOR=2", [0, 9], 5),
    ("tif", "-co COMPRESS=ZSTD -co PREDICTOR=3", [6, 7], 5),
    ("tif", "-co COMPRESS=LERC", [0, 7], 5),
    ("tif", "-co COMPRESS=LERC_DEFLATE -co MAX_Z_ERROR=0.5", [0, 7], 5),
    ("tif", "-co COMPRESS=LERC_ZSTD", [0, 7], 5),
    ("tif", "-co COMPRESS=JPEG", [0, 1], 1),
    ("tif", "-co COMPRESS=WEBP -co WEBP_LOSSLESS=YES -b 1 -b 1 -b 1", [0, 1], 2),
    ("tif", "-co PROFILE=GeoTIFF", [0, 7], 5),
    ("tif", "-co PROFILE=BASELINE -co TFW=YES", [0, 7], 3),
    ("tif", "-co GEOTIFF_KEYS_FLAVOR=ESRI_PE -mo AREA_OR_POINT=Point", [0, 7], 5),
    ("tiff", "-of COG -co OVERVIEW_COUNT=2", [0, 7], 5),
    ("tif.gz", "", [0, 7], 2),
    ("asc", "-of AAIGrid", [0, 5], 3),
    ("asc.zip", "-of AAIGrid", [0, 5], 2),
    ("bil", "-of EHdr", [0, 6], 3),
    ("flt.zip", "-of EHdr", [3, 4], 2),
    ("img", "-of ENVI", [0, 7], 3),
    ("png", "-of PNG", [0, 2], 4),
    ("png", "-of PNG -co WORLDFILE=YES", [0, 2], 4),
    ("vrt", "-of VRT", [0, 7], 2),
    ("xyz", "-of XYZ", [0, 5], 1),
];

const TILES: &str = "-co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16";

#[derive(Clone, Debug)]
pub struct Case {
    pub format: Format,
    pub system: System,
    pub mask: Mask,
    number: Number,
    size: UVec2,
    layout: String,
    /// The band's unit, scale and offset, as XML.
    meaning: String,
    turn: f64,
    is_south_up: bool,
}

pub fn cases(format: Format, system: System) -> impl Strategy<Value = Case> {
    let (extension, options, [first, end], masks) = format;
    let layout = (
        select(&["", "-co BLOCKYSIZE=16", TILES, TILES][..]),
        select(&["-co INTERLEAVE=PIXEL", "-co INTERLEAVE=BAND"][..]),
        select(&["", "-co BIGTIFF=YES"][..]),
        select(&["", "-co ENDIANNESS=BIG"][..]),
        select(&["", "-co SPARSE_OK=YES"][..]),
    );
    let layout = layout.prop_map(move |(chunks, bands, size, order, sparse)| {
        let bands = if options.contains("WEBP") { "" } else { bands };
        // GDAL 3.6 cannot read back what it writes so.
        let order = if options.contains("PREDICTOR=3") {
            ""
        } else {
            order
        };
        match extension {
            "tif" => [chunks, bands, size, order, sparse].join(" "),
            _ => String::new(),
        }
    });
    let meaning = (
        select(&["", "", "", "m", "ft", "US survey foot", "cm", "km"][..]),
        select(&[(1.0, 0.0), (1.0, 0.0), (0.25, -100.0), (-2.0, 50.0)][..]),
    );
    let meaning = meaning.prop_map(|(unit, (scale, offset))| {
        format!("<UnitType>{unit}</UnitType><Scale>{scale}</Scale><Offset>{offset}</Offset>")
    });
    let turns = matches!(extension, "tif" | "tiff" | "png" | "vrt" | "img");
    let turn = select(&[0.0, 0.0, 25.0, -70.0][..if turns { 4 } else { 1 }]);
    let is_south_up = prop::bool::weighted(if extension == "tif" { 0.2 } else { 0.0 });
    let kinds = (select(&MASKS[..masks]), select(&NUMBERS[first..end]));
    let size = [33_u32..60, 17..40];
    (kinds, size, layout, meaning, turn, is_south_up).prop_map(
        move |((mask, number), size, layout, meaning, turn, is_south_up)| Case {
            format,
            system,
            mask,
            number,
            size: size.into(),
            layout,
            meaning,
            turn,
            is_south_up,
        },
    )
}

impl Case {
    /// A hill, with a hole of one whole tile and some single voids.
    fn write_source(&self, folder: &Path) {
        let (
            (_, lowest, step, nodata),
            UVec2 {
                x: columns,
                y: rows,
            },
        ) = (self.number, self.size);
        let void = if self.mask == Mask::Nodata {
            nodata
        } else {
            0.0
        };
        let value = |cell: u32| match (cell % columns, cell / columns) {
            (16..32, 0..16) | (3, 5) | (0, 16) => void,
            (x, y) => lowest + step * f64::from(100 - x.abs_diff(9) - y.abs_diff(4)),
        };
        let opaque = if self.number.0.ends_with("NBITS=7") {
            127.0
        } else {
            255.0
        };
        let alpha = |cell: u32| opaque * f64::from(value(cell).total_cmp(&void).is_ne());
        let bands = (0..columns * rows)
            .map(value)
            .chain((0..columns * rows).map(alpha));
        let bytes = bands.flat_map(f64::to_le_bytes);
        fs::write(folder.join("source.bin"), Vec::from_iter(bytes)).unwrap();
        let header = format!(
            "ENVI\nsamples = {columns}\nlines = {rows}\nbands = 2\ninterleave = bsq\ndata type = 5\nbyte order = 0\n"
        );
        fs::write(folder.join("source.hdr"), header).unwrap();

        let (system, corner, metres, _) = self.system;
        let side = if metres == 0.0 { 0.001 } else { 30.0 / metres };
        let down = if self.is_south_up { side } else { -side };
        let grid = DAffine2::from_scale_angle_translation(
            DVec2::new(side, down),
            self.turn.to_radians(),
            corner.into(),
        );
        let [a, b, c, d, x, y] = grid.to_cols_array();
        let file = "<SourceFilename relativeToVRT='1'>source.bin</SourceFilename>";
        let alpha = match self.mask {
            Mask::Alpha => &format!(
                "<VRTRasterBand dataType='Float64' band='2'><ColorInterp>Alpha</ColorInterp>\
                 <SimpleSource>{file}<SourceBand>2</SourceBand></SimpleSource></VRTRasterBand>"
            ),
            _ => "",
        };
        let source = format!(
            "<VRTDataset rasterXSize='{columns}' rasterYSize='{rows}'><SRS>{system}</SRS>\
             <GeoTransform>{x},{a},{c},{y},{b},{d}</GeoTransform>\
             <VRTRasterBand dataType='Float64' band='1'><NoDataValue>{void:e}</NoDataValue>{}\
             <SimpleSource>{file}</SimpleSource></VRTRasterBand>{alpha}</VRTDataset>",
            self.meaning
        );
        fs::write(folder.join("source.vrt"), source).unwrap();
    }

    /// Returns the file's name. An archive is left for the caller to make.
    pub fn write(&self, folder: &Path) -> String {
        self.write_source(folder);
        let (extension, options, ..) = self.format;
        let mask = match self.mask {
            Mask::Nodata => "",
            Mask::None | Mask::Alpha => "-a_nodata none",
            Mask::Internal => "-a_nodata none -mask mask --config GDAL_TIFF_INTERNAL_MASK YES",
            Mask::External => "-a_nodata none -mask mask --config GDAL_TIFF_INTERNAL_MASK NO",
        };
        let name = format!("land.{}", extension.split('.').next().unwrap());
        let (number, layout) = (self.number.0, &self.layout);
        if extension == "vrt" {
            translate(folder, &format!("{number} {mask} source.vrt part.tif"));
            translate(
                folder,
                &format!("{options} -srcwin 2 1 30 16 part.tif {name}"),
            );
        } else {
            translate(
                folder,
                &format!("{options} {number} {layout} {mask} source.vrt {name}"),
            );
        }
        name
    }
}
