//! Drawing routes: lines of a steady width, which ridges hide.

use glam::{DVec3, IVec2, UVec2, Vec2, Vec4};
use rayon::prelude::*;
use skyridge_renderer::{Renderer, Sight};

use super::paint::{BAND, Drawing, SHADE, WHITE, blend};
use super::route::Route;

pub const COLORS: [[u8; 3]; 5] = [
    [255, 72, 40],
    [255, 206, 40],
    [226, 80, 255],
    [40, 220, 255],
    [150, 255, 70],
];
/// In the pixels of a 1080p picture: half a line's width, its dark border, and its longest straight piece.
const RADIUS: f32 = 2.6;
const BORDER: f32 = 1.2;
const PIECE: f32 = 4.0;
/// So many points are kept or passed over together.
const RUN: usize = 256;
/// So many pixels of a row are covered at once.
const LANES: usize = 4;
/// The opacity behind a ridge, where that is asked for.
const FAINT: f32 = 0.35;

/// A straight piece in the picture, with its opacity.
type Piece = ([Vec2; 2], f32);

/// A picture whose land has been drawn.
pub struct Picture<'a> {
    pub sight: Sight<'a>,
    pub renderer: &'a Renderer,
    pub size: UVec2,
    pub scale: f32,
    pub shows_hidden: bool,
}

impl Picture<'_> {
    /// From 0 behind a ridge to 1. The land that is drawn strays from the finest by a pixel or two, so it goes by
    /// the land just above the point; and so a line never sinks into its own ground.
    fn visibility(&self, point: Vec2, distance: f32) -> f32 {
        let land = |rise: f32| {
            self.renderer
                .distance_at((point - Vec2::Y * rise).as_uvec2().min(self.size - 1))
                .unwrap_or(f32::INFINITY)
        };
        let slack = 0.02 * distance + 4.0 * self.sight.pixel_width(distance) + 5.0;
        let visible = |rise: f32| {
            (2.0 - (distance - land(0.0).max(land(rise * self.scale))) / slack).clamp(0.0, 1.0)
        };
        ((visible(1.5) + visible(3.0)) / 2.0).max(if self.shows_hidden { FAINT } else { 0.0 })
    }

    /// Halves a stretch until its pieces are short. Each then lies on one side of a ridge, and of a panorama's seam.
    fn split(&self, ends: [(DVec3, Option<(Vec2, f32)>); 2], depth: u32, pieces: &mut Vec<Piece>) {
        let reach = 2.0 * PIECE * self.scale;
        match ends.map(|end| end.1) {
            [None, None] => return,
            [Some((from, near)), Some((to, far))] => {
                if from.max(to).cmplt(Vec2::splat(-reach)).any()
                    || from.min(to).cmpgt(self.size.as_vec2() + reach).any()
                {
                    return;
                } else if from.distance(to) <= PIECE * self.scale {
                    let opacity = self.visibility(from.midpoint(to), near.midpoint(far));
                    // Far off, many lie within a pixel of each other.
                    let goes_on = |([start, end], last): &Piece| {
                        *end == from
                            && *last == opacity
                            && start.distance(to) <= PIECE * self.scale
                            && (to - *start).perp_dot(from - *start).abs()
                                <= 0.15 * start.distance(to)
                            && (to - from).dot(from - *start) >= 0.0
                    };
                    return match pieces.last_mut().filter(|last| goes_on(last)) {
                        Some(([_, end], _)) => *end = to,
                        None => pieces.extend((opacity > 0.0).then_some(([from, to], opacity))),
                    };
                }
            }
            _ => {}
        }
        if depth < 16 {
            let middle = ends[0].0.midpoint(ends[1].0);
            let middle = (middle, self.sight.project(middle));
            self.split([ends[0], middle], depth + 1, pieces);
            self.split([middle, ends[1]], depth + 1, pieces);
        }
    }

    /// From one point and position to another. Far off it takes every second point, every fourth, and so on.
    fn pieces(
        &self,
        route: &Route,
        [(mut index, start), (last, end)]: [(usize, DVec3); 2],
    ) -> Vec<Piece> {
        let located = |position: DVec3| (position, self.sight.project(position));
        let (mut pieces, mut from) = (Vec::new(), located(start));
        while index < last {
            let run = index / RUN * RUN;
            let nearest =
                self.sight.line_to(route.points[run].position).length() - RUN as f64 * route.step;
            let steps = f64::from(
                0.7 * PIECE * self.scale * self.sight.pixel_width(nearest.max(0.0) as f32),
            ) / route.step;
            let stride = 1 << (steps as usize).clamp(1, RUN).ilog2();
            while index < last.min(run + RUN) {
                let leaves_joined = route.points[index + 1].is_joined;
                index = ((index / stride + 1) * stride).min(last);
                let to = located(route.points[index].position);
                if leaves_joined && route.points[index].is_joined {
                    self.split([from, to], 0, &mut pieces);
                }
                from = to;
            }
        }
        if route
            .points
            .get(last + 1)
            .is_some_and(|next| next.is_joined)
        {
            self.split([from, located(end)], 0, &mut pieces);
        }
        pieces
    }

    /// With a `progress`, what lies ahead of the marker is thin and white.
    pub fn draw(
        &self,
        route: &Route,
        color: [u8; 3],
        progress: Option<f64>,
        pixels: &mut [[u8; 4]],
    ) {
        let marker = route.at(progress.unwrap_or(1.0));
        self.stroke(
            &self.pieces(route, [marker, route.at(1.0)]),
            (WHITE, 0.45 * RADIUS, 0.8),
            pixels,
        );
        self.stroke(
            &self.pieces(route, [route.at(0.0), marker]),
            (color, RADIUS, 1.0),
            pixels,
        );
        if let Some((point, distance)) = progress.and(self.sight.project(marker.1)) {
            let (mut drawing, opacity) = (
                Drawing::default(),
                self.visibility(point, distance).max(FAINT),
            );
            for (radius, color, own) in [(12.5, SHADE, 0.35), (11.0, WHITE, 1.0), (7.5, color, 1.0)]
            {
                drawing.disc(point, radius * self.scale, color, own * opacity);
            }
            drawing.paint(pixels, self.size.x);
        }
    }

    /// Pieces overlap, so each pixel takes the most that any covers, and is blended once.
    fn stroke(
        &self,
        pieces: &[Piece],
        (color, radius, strength): ([u8; 3], f32, f32),
        pixels: &mut [[u8; 4]],
    ) {
        let (width, radii) = (
            self.size.x as usize,
            [
                (radius + BORDER) * self.scale + 0.5,
                radius * self.scale + 0.5,
            ],
        );
        pixels
            .par_chunks_mut(width * BAND)
            .enumerate()
            .for_each(|(band, pixels)| {
                let first = IVec2::new(0, (band * BAND) as i32);
                let end = first + IVec2::new(width as i32, (pixels.len() / width) as i32);
                // For each run of a row that is touched: its first pixel, and how much the border and the line cover.
                let mut runs = Vec::<(usize, [[u8; LANES]; 2])>::new();
                let mut numbers = Vec::<u32>::new();
                for &(ends @ [from, to], opacity) in pieces {
                    let (min, max) = (
                        ((from.min(to) - radii[0]).as_ivec2()).max(first),
                        ((from.max(to) + radii[0]).as_ivec2() + 1).min(end),
                    );
                    if min.cmpge(max).any() {
                        continue;
                    }
                    numbers.resize(width.div_ceil(LANES) * BAND, 0);
                    for y in min.y..max.y {
                        for run in min.x as usize / LANES..(max.x as usize).div_ceil(LANES) {
                            let row = (y - first.y) as usize;
                            let number = &mut numbers[run * BAND + row];
                            if *number == 0 {
                                runs.push((row * width + run * LANES, [[0; LANES]; 2]));
                                *number = runs.len() as u32;
                            }
                            cover(
                                &mut runs[*number as usize - 1].1,
                                Vec2::new((run * LANES) as f32, y as f32),
                                ends,
                                radii,
                                opacity * strength,
                            );
                        }
                    }
                }
                for (start, [border, line]) in runs {
                    let pixels = pixels[start..].iter_mut().take(width - start % width);
                    for (pixel, (border, line)) in pixels
                        .zip(border.into_iter().zip(line))
                        .filter(|pixel| pixel.1.0 > 0)
                    {
                        blend(pixel, SHADE, border / 2);
                        blend(pixel, color, line);
                    }
                }
            });
    }
}

/// Raises the coverage of a run of pixels by that of two capsules round a piece.
#[inline]
fn cover(
    coverage: &mut [[u8; LANES]; 2],
    corner: Vec2,
    [from, to]: [Vec2; 2],
    radii: [f32; 2],
    opacity: f32,
) {
    let (way, offset) = (to - from, corner + 0.5 - from);
    let (across, along) = (
        Vec4::new(0.0, 1.0, 2.0, 3.0) + offset.x,
        way / way.length_squared().max(1e-6),
    );
    let share = (across * along.x + offset.y * along.y).clamp(Vec4::ZERO, Vec4::ONE);
    let (right, down) = (across - share * way.x, offset.y - share * way.y);
    let aside = Vec4::from_array((right * right + down * down).to_array().map(f32::sqrt));
    for (coverage, radius) in coverage.iter_mut().zip(radii) {
        // Adding this leaves the whole number in the low bits.
        let own = (radius - aside).clamp(Vec4::ZERO, Vec4::ONE) * (opacity * 255.0) + 8_388_608.0;
        *coverage = std::array::from_fn(|lane| coverage[lane].max(own[lane].to_bits() as u8));
    }
}
