//! The flags that say how a world is seen.

use std::num::NonZeroU16;

use anyhow::{Result, bail};
use clap::Args;
use skyridge::{
    glam::{DVec3, UVec2},
    renderer::{Frame, Projection, Renderer, SimdLevel, Style},
    world::{StartingView, Target},
};

use super::values;
use crate::messages::WrongCall;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "View")]
pub struct ViewFlags {
    /// The camera's position [default: one that shows the terrain well]
    #[arg(long, value_name = "X,Y,ALTITUDE", value_parser = values::numbers::<3>, allow_hyphen_values = true)]
    at: Option<[f64; 3]>,
    /// The same on a planet; without an altitude, 2 m above the ground
    #[arg(long, value_name = "LAT,LON[,ALTITUDE]", value_parser = values::place, allow_hyphen_values = true, conflicts_with = "at")]
    at_latlon: Option<values::Place>,
    /// That altitude counts from the ground or the water
    #[arg(long)]
    above_ground: bool,
    /// Look at this place, which without an altitude is on the ground
    #[arg(long, value_name = "X,Y[,ALTITUDE]", value_parser = values::place, allow_hyphen_values = true, conflicts_with_all = ["look", "toward_latlon"])]
    toward: Option<values::Place>,
    /// The same on a planet
    #[arg(long, value_name = "LAT,LON[,ALTITUDE]", value_parser = values::place, allow_hyphen_values = true, conflicts_with = "look")]
    toward_latlon: Option<values::Place>,
    /// Degrees: clockwise from north, upward, and right wing down
    #[arg(long, value_name = "HEADING,PITCH,ROLL", value_parser = values::numbers::<3>, allow_hyphen_values = true)]
    look: Option<[f64; 3]>,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", value_parser = frame_size)]
    pub size: Option<UVec2>,
    /// How the picture's points stand for rays [default: perspective]
    #[arg(long, ignore_case = true, value_parser = values::choice(PROJECTIONS))]
    projection: Option<Projection>,
    /// The distance across an orthographic picture [default: the whole track or map]
    #[arg(long, value_name = "DISTANCE", value_parser = values::positive, allow_hyphen_values = true)]
    span: Option<f32>,
    /// The horizontal field of view [default: 80, and 360 in a panorama]
    #[arg(long, value_name = "DEGREES", value_parser = fov, allow_hyphen_values = true)]
    fov: Option<f32>,
    /// How far the eye sees, horizontally [default: across the whole map, or 300 km]
    #[arg(long, value_name = "DISTANCE", value_parser = values::positive, allow_hyphen_values = true)]
    far: Option<f32>,
    /// What the land looks like [default: smooth]
    #[arg(long, ignore_case = true, value_parser = values::choice(STYLES))]
    style: Option<Style>,
    /// Terrain alone, in its stored colours under a flat sky
    #[arg(long)]
    pub plain: bool,
    /// Draw the instruments [default: in the window only]
    #[arg(long, overrides_with = "no_hud")]
    hud: bool,
    /// Leave the instruments out
    #[arg(long)]
    no_hud: bool,
    /// Threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = threads)]
    threads: Option<NonZeroU16>,
    /// Vector instructions: scalar, avx2, avx512 or neon [default: this processor's best]
    #[arg(long, value_name = "LEVEL")]
    simd: Option<SimdLevel>,
}

const STYLES: &[(&str, Style, &str)] = &[
    ("classic", Style::Classic, "Flat-topped cells, with fog"),
    (
        "smooth",
        Style::Smooth,
        "A filtered surface, with materials, light, clouds and reflections",
    ),
];

const PROJECTIONS: &[(&str, Projection, &str)] = &[
    ("perspective", Projection::Perspective, "As a camera sees"),
    (
        "panorama",
        Projection::Panorama,
        "Up to all round; a 2:1 picture is the whole sphere",
    ),
    (
        "orthographic",
        Projection::Orthographic(0.0),
        "Parallel rays; by default a map from straight above",
    ),
];
const FOV_LIMITS: &str = "expected from 0.1 to 179 degrees, or to 360 with --projection panorama";

fn size_limits() -> String {
    format!(
        "the limit is {} pixels a side, and {} across with --projection panorama",
        Frame::MAX_SIDE,
        Frame::MAX_PANORAMA_WIDTH
    )
}

fn frame_size(text: &str) -> Result<UVec2, String> {
    Some(UVec2::from(values::size(text)?))
        .filter(|size| size.x <= Frame::MAX_PANORAMA_WIDTH && size.y <= Frame::MAX_SIDE)
        .ok_or_else(size_limits)
}

fn fov(text: &str) -> Result<f32, String> {
    match values::numbers(text)? {
        [degrees @ 0.1..=360.0] => Ok(degrees as f32),
        _ => Err(FOV_LIMITS.into()),
    }
}

fn threads(text: &str) -> Result<NonZeroU16, String> {
    let count = text.trim().parse::<NonZeroU16>().ok();
    count
        .filter(|count| count.get() <= 1024)
        .ok_or_else(|| "expected a whole number from 1 to 1024".into())
}

impl ViewFlags {
    /// Starts the one thread pool that all work runs on.
    pub fn start_threads(&self) -> Result<()> {
        let count = self.threads.map_or(0, |count| count.get().into());
        Ok(rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .build_global()?)
    }

    /// Whether the flags place or turn the camera.
    pub fn poses_camera(&self) -> bool {
        let mut view = StartingView::default();
        self.apply(&mut view);
        view.poses_camera()
    }

    /// Whether the instruments are drawn.
    pub fn hud(&self, by_default: bool) -> bool {
        !self.plain && !self.no_hud && (self.hud || by_default)
    }

    /// Overrides what the flags name, and leaves the rest.
    pub fn apply(&self, view: &mut StartingView) {
        if self.at.is_some() || self.at_latlon.is_some() {
            view.at = self.at.map(|at| DVec3::from(at).as_vec3());
            let eye = |([latitude, longitude], altitude): values::Place| {
                [
                    latitude,
                    longitude,
                    altitude.unwrap_or(StartingView::EYE_HEIGHT),
                ]
            };
            view.at_lat_lon = self.at_latlon.map(eye);
            view.above_ground = self.at_latlon.is_some_and(|place| place.1.is_none());
        }
        view.above_ground |= self.above_ground;
        let by_position = self
            .toward
            .map(|(place, altitude)| Target::Position(place, altitude));
        let toward = by_position.or(self
            .toward_latlon
            .map(|(place, altitude)| Target::LatLon(place, altitude)));
        view.toward = toward.or(view.toward.filter(|_| self.look.is_none()));
        let look = self.look.map(|look| look.map(|angle| angle as f32));
        view.look = look.or(view.look);
        view.fov = self.fov.or(view.fov);
        view.far = self.far.or(view.far);
        view.projection = match (
            self.projection.unwrap_or(view.projection),
            view.projection,
            self.span,
        ) {
            (Projection::Orthographic(_), _, Some(span))
            | (Projection::Orthographic(_), Projection::Orthographic(span), _) => {
                Projection::Orthographic(span)
            }
            (projection, ..) => projection,
        };
    }

    /// Refuses what does not go with the projection, which a world file may have given.
    pub fn check(&self, view: &StartingView) -> Result<()> {
        let is_panorama = view.projection == Projection::Panorama;
        bail!(WrongCall(match view.projection {
            _ if !is_panorama && view.fov.is_some_and(|fov| fov > 179.0) =>
                format!("--fov: {FOV_LIMITS}"),
            _ if !is_panorama && self.size.is_some_and(|size| size.x > Frame::MAX_SIDE) =>
                format!("--size: {}", size_limits()),
            Projection::Perspective | Projection::Panorama if self.span.is_some() =>
                "--span is for --projection orthographic; give that too".into(),
            _ => return Ok(()),
        }))
    }

    pub fn renderer(&self) -> Renderer {
        let mut renderer = Renderer::new();
        renderer.plain = self.plain;
        renderer.simd = self.simd.unwrap_or_default();
        renderer.style = self.style.unwrap_or_default();
        renderer
    }
}
