//! The tables of a world file: each key, what it is read as, and the values that it takes.

use std::collections::HashMap;

use serde::Deserialize;
use skyridge_renderer::Scatter;
use skyridge_terrain::{MAX_CELLS, MAX_SIDE};

use crate::load::{LARGEST, SMALLEST};
use Kind::*;

/// The values that a key takes.
pub enum Kind {
    Number(f64, f64),
    Whole(u32, u32),
    Switch,
    Text,
    /// The list as a message shows it, the lengths that it may have (any, if none is named), and its items.
    List(&'static str, &'static [usize], &'static Kind),
    /// A list of two, or one item that stands for both.
    Pair(&'static str, &'static Kind),
    Table(&'static Keys),
    Tables(&'static Keys),
}

pub type Keys = [(&'static str, Kind)];

/// The line of each key that a table has. Under the empty key is the table's own.
#[derive(Default, Deserialize)]
pub struct Lines(pub HashMap<String, usize>);

macro_rules! tables {
    ($($table:ident { $($key:ident: $type:ty = $kind:expr,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[allow(dead_code, reason = "not every table's lines are asked for")]
        pub struct $table { $(pub $key: Option<$type>,)* pub lines: Lines }
        impl $table { pub const KEYS: &Keys = &[$((stringify!($key), $kind)),*]; }
    )*};
}

pub const VERSION: Kind = Whole(1, u32::MAX);
const ANY: Kind = Number(-LARGEST, LARGEST);
const POSITIVE: Kind = Number(SMALLEST, LARGEST);
const RANGE: Kind = List("[low, high]", &[2], &ANY);
const LAT_LON: Kind = List(
    "[latitude, longitude, altitude], or the first two",
    &[2, 3],
    &ANY,
);
const PLACE: Kind = List("[x, y] on the ground, or [x, y, altitude]", &[2, 3], &ANY);
const FILES: Kind = List("[\"first file\", \"second file\", ...]", &[], &Text);
const ART_SIZE: Kind = List("[width, height]", &[2], &Whole(1, 4096));

tables! {
    Top {
        version: u32 = VERSION,
        terrain: Terrain = Table(Terrain::KEYS),
        colormap: ColorMap = Table(ColorMap::KEYS),
        materials: Materials = Table(Materials::KEYS),
        sun: Sun = Table(Sun::KEYS),
        air: Air = Table(Air::KEYS),
        water: Water = Table(Water::KEYS),
        sprites: Vec<Sprite> = Tables(Sprite::KEYS),
        models: Vec<Model> = Tables(Model::KEYS),
        lights: Vec<Light> = Tables(Light::KEYS),
        hud: Hud = Table(Hud::KEYS),
        labels: Labels = Table(Labels::KEYS),
        tracks: Tracks = Table(Tracks::KEYS),
        view: View = Table(View::KEYS),
    }
    Terrain {
        file: String = Text,
        files: Vec<String> = FILES,
        earth: bool = Switch,
        endless: bool = Switch,
        region: [f64; 4] = List("[latitude, longitude, latitude, longitude]", &[4], &ANY),
        memory: u32 = Whole(1, u32::MAX),
        cache: String = Text,
        offline: bool = Switch,
        flat: bool = Switch,
        refraction: f32 = Number(-5.0, 0.99),
        encoding: String = Text,
        voids: String = Text,
        raw_size: [u32; 2] = List("[width, height]", &[2], &Whole(1, MAX_SIDE)),
        big_endian: bool = Switch,
        signed: bool = Switch,
        generator: String = Text,
        seed: u32 = Whole(0, u32::MAX),
        size: u32 = Whole(1, MAX_CELLS.isqrt() as u32),
        roughness: f32 = Number(0.0, 1.0),
        smooth: u32 = Whole(0, 1000),
        erode: f32 = Number(0.0, 1.0),
        cell_size: [f32; 2] = Pair("one number, or [east, south]", &POSITIVE),
        height_range: [f32; 2] = RANGE,
        exaggerate: f32 = POSITIVE,
        edges: String = Text,
    }
    ColorMap { file: String = Text, lit: bool = Switch, }
    Materials {
        sand: String = Text,
        grass: String = Text,
        forest: String = Text,
        rock: String = Text,
        snow: String = Text,
        tree_line: f32 = ANY,
        snow_line: f32 = ANY,
        rock_slope: f32 = Number(0.0, 90.0),
        texture_size: f32 = POSITIVE,
        landscape: String = Text,
        detail: f32 = Number(0.0, 4.0),
    }
    Sun { azimuth: f32 = ANY, elevation: f32 = Number(-90.0, 90.0), date: String = Text, }
    Air {
        haze: f32 = Number(0.0, 1000.0),
        visibility: f32 = POSITIVE,
        mist: f32 = ANY,
        clouds: f32 = Number(0.0, 1.0),
        exposure: f32 = Number(-16.0, 16.0),
    }
    Water { level: f32 = ANY, }
    Sprite {
        file: String = Text,
        height: f32 = POSITIVE,
        color_key: String = Text,
        frame_size: [u32; 2] = ART_SIZE,
        frame_ms: u32 = Whole(1, 60_000),
        at: Vec<f32> = PLACE,
        scatter: usize = Whole(0, Scatter::MAX_COUNT as u32),
        seed: u32 = Whole(0, u32::MAX),
        altitudes: [f32; 2] = RANGE,
        max_slope: f32 = Number(0.0, 90.0),
        in_forest: bool = Switch,
        along_tour: usize = Whole(0, 1000),
        flock: usize = Whole(1, 100),
        glow: f32 = Number(0.0, 1.0),
    }
    Model {
        file: String = Text,
        height: f32 = POSITIVE,
        at: Vec<f32> = PLACE,
        heading: f32 = ANY,
        pitch: f32 = ANY,
        roll: f32 = ANY,
        animation: String = Text,
        scatter: usize = Whole(0, Scatter::MAX_COUNT as u32),
        seed: u32 = Whole(0, u32::MAX),
        altitudes: [f32; 2] = RANGE,
        max_slope: f32 = Number(0.0, 90.0),
        in_forest: bool = Switch,
    }
    Light {
        at: Vec<f32> = PLACE,
        height: f32 = ANY,
        range: f32 = POSITIVE,
        color: String = Text,
        brightness: f32 = Number(0.001, 1000.0),
    }
    Hud { map: String = Text, tiles: String = Text, tile_size: [u32; 2] = ART_SIZE, }
    Labels { files: Vec<String> = FILES, font: String = Text, }
    Tracks { files: Vec<String> = FILES, show_hidden: bool = Switch, }
    View {
        at: [f32; 3] = List("[x, y, altitude]", &[3], &ANY),
        at_latlon: Vec<f64> = LAT_LON,
        above_ground: bool = Switch,
        toward: Vec<f64> = PLACE,
        toward_latlon: Vec<f64> = LAT_LON,
        look: [f32; 3] = List("[heading, pitch, roll]", &[3], &ANY),
        projection: String = Text,
        span: f32 = POSITIVE,
        fov: f32 = Number(0.1, 360.0),
        far: f32 = POSITIVE,
    }
    Landscape {
        version: u32 = VERSION,
        materials: LandscapeMaterials = Table(LandscapeMaterials::KEYS),
        plants: Vec<LandscapePlants> = Tables(LandscapePlants::KEYS),
        air: LandscapeAir = Table(LandscapeAir::KEYS),
    }
    LandscapeMaterials {
        sand: String = Text,
        sand_color: String = Text,
        grass: String = Text,
        grass_color: String = Text,
        forest: String = Text,
        forest_color: String = Text,
        rock: String = Text,
        rock_color: String = Text,
        snow: String = Text,
        snow_color: String = Text,
        more_forest: f32 = Number(-1.0, 1.0),
        more_snow: f32 = Number(-1.0, 1.0),
        rock_slope: f32 = Number(0.0, 90.0),
        wooded_slopes: f32 = Number(0.0, 1.0),
        strata: f32 = Number(0.0, 1.0),
        gullies: f32 = Number(0.0, 1.0),
        crags: f32 = Number(0.0, 1.0),
        glaciers: f32 = Number(0.0, 4.0),
    }
    LandscapePlants {
        files: Vec<String> = FILES,
        height: f32 = Number(0.05, 200.0),
        spacing: f32 = Number(0.0, 10_000.0),
        on: String = Text,
        color: String = Text,
    }
    LandscapeAir {
        gas: f32 = Number(0.0, 100.0),
        dust: f32 = Number(0.0, 100.0),
        dust_color: String = Text,
        clouds: f32 = Number(0.0, 1.0),
    }
}
