//! A sprite's frames, ready for filtering.

use std::sync::{Arc, OnceLock};

use glam::{UVec2, Vec2, Vec3, Vec4};
use skyridge_terrain::Edges;
use skyridge_textures::{Picture, Sprite};

use crate::scene::region::Grid;
use crate::scene::texels::TexelMap;

pub(crate) struct Art {
    /// Width over height.
    pub aspect: f32,
    /// Colours are multiplied by alpha, so that filtering leaves no dark fringe, and the border is clear.
    pub frames: Arc<[TexelMap]>,
    /// Half the width, at the top and at the foot, of a trapezium that holds all that shows; as fractions of the width.
    pub outline: [f32; 2],
    /// Its mean red, green and blue.
    pub color: Vec3,
    /// What stands for it from each side, clockwise from its front; or none.
    pub views: Vec<u32>,
    timing: Timing,
    crown: OnceLock<Box<Self>>,
}

/// In milliseconds.
#[derive(Clone)]
enum Timing {
    /// When each frame ends.
    Ends(Vec<u64>),
    /// How long every frame shows.
    Even(u64),
}

impl Art {
    pub fn new(sprite: &Sprite) -> Self {
        let grid = Grid {
            size: UVec2::new(sprite.width(), sprite.height()),
            edges: Edges::Clip,
        };
        let frames = (0..sprite.frame_count()).map(|frame| {
            let mut map = TexelMap::new(grid);
            map.refresh(grid.all(), |patch, mut rows| {
                for row in patch.rows {
                    for (texel, &[red, green, blue, alpha]) in rows
                        .row(row)
                        .iter_mut()
                        .zip(&sprite.frame(frame)[row * grid.width()..])
                    {
                        let [red, green, blue] = [red, green, blue].map(|channel| {
                            ((u32::from(channel) * u32::from(alpha) + 127) / 255) as u8
                        });
                        *texel = u32::from_le_bytes([red, green, blue, alpha]);
                    }
                }
            });
            map.clear_borders();
            map
        });
        let ends = sprite.durations_ms().iter().scan(0, |end, &duration| {
            *end += u64::from(duration);
            Some(*end)
        });
        let frames: Arc<[TexelMap]> = frames.collect();
        let mean = frames[0].levels.last().map_or(0, |level| level.at(0, 0));
        let mean = Vec4::from_array(mean.to_le_bytes().map(f32::from));
        Self {
            color: mean.truncate() * (255.0 / mean.w.max(1.0)),
            aspect: sprite.width() as f32 / sprite.height() as f32,
            frames,
            outline: outline(sprite),
            views: Vec::new(),
            timing: Timing::Ends(ends.collect()),
            crown: OnceLock::new(),
        }
    }

    pub fn retimed(&self, frame_ms: u32) -> Self {
        Self {
            timing: Timing::Even(frame_ms.into()),
            ..self.with_views(self.views.clone())
        }
    }

    pub fn with_views(&self, views: Vec<u32>) -> Self {
        Self {
            frames: self.frames.clone(),
            views,
            timing: self.timing.clone(),
            crown: OnceLock::new(),
            ..*self
        }
    }

    /// Of its animation, in seconds.
    pub fn duration(&self) -> f64 {
        let milliseconds = match self.timing {
            Timing::Ends(ref ends) => ends.last().copied().unwrap_or(0),
            Timing::Even(each) => each * self.frames.len() as u64,
        };
        milliseconds as f64 / 1000.0
    }

    /// The same thing from above, made by turning it about its middle: as wide, with the sun at its top and its
    /// shadow below it. Its middle is half its width from the top.
    pub fn crown(&self) -> &Self {
        const SIZE: UVec2 = UVec2::new(32, 56);
        let texels = &self.frames[0].levels[0];
        let pixel = |index: u32| {
            let place = (UVec2::new(index % SIZE.x, index / SIZE.x).as_vec2() + 0.5) / 16.0 - 1.0;
            // The rim is where most trees are widest, and lobes stand for boughs.
            let out = place.length()
                * (1.12
                    + 0.07 * (place.to_angle() * 7.0).sin()
                    + 0.05 * (place.to_angle() * 11.0).cos());
            let source = Vec2::new(0.5 + 0.3 * place.x, 0.12 + 0.5 * out + 0.08 * place.y)
                * texels.grid.size.as_vec2();
            let source = source.as_uvec2().min(texels.grid.size - 1).as_i64vec2();
            let found =
                Vec4::from_array(texels.at(source.x, source.y).to_le_bytes().map(f32::from));
            let color = (found.truncate() + self.color * (1.0 - found.w / 255.0))
                * (1.18 - 0.3 * place.y - 0.25 * out * out);
            let (cover, shadow) = (
                ((1.0 - out) * 8.0).clamp(0.0, 1.0),
                0.5 * (2.5 - 2.5 * ((place - Vec2::Y * 0.95) / Vec2::new(0.85, 1.5)).length())
                    .clamp(0.0, 1.0),
            );
            let alpha = cover + shadow * (1.0 - cover);
            (color * (cover / alpha.max(0.01)))
                .extend(alpha * 255.0)
                .as_u8vec4()
                .to_array()
        };
        self.crown.get().unwrap_or_else(|| {
            let picture = Picture::from_rgba(
                SIZE.x,
                SIZE.y,
                (0..SIZE.element_product()).map(pixel).collect(),
            );
            let crown = Self::new(
                &picture
                    .map(|picture| Sprite::from_picture(&picture))
                    .expect("its size is a sprite's"),
            );
            self.crown.get_or_init(|| crown.into())
        })
    }

    pub fn frame_at(&self, seconds: f64) -> usize {
        let now = |total: u64| (seconds * 1000.0).rem_euclid(total as f64) as u64;
        let frame = match self.timing {
            Timing::Ends(ref ends) => match ends[..] {
                [_, .., total] if total > 0 => {
                    let now = now(total);
                    ends.partition_point(|&end| end <= now)
                }
                _ => 0,
            },
            Timing::Even(0) => 0,
            Timing::Even(each) => (now(each * self.frames.len() as u64) / each) as usize,
        };
        frame.min(self.frames.len() - 1)
    }
}

fn outline(sprite: &Sprite) -> [f32; 2] {
    const TAPERS: i32 = 16;
    let (width, height) = (sprite.width() as usize, sprite.height() as usize);
    let mut reaches = vec![0.0_f32; height];
    for frame in 0..sprite.frame_count() {
        for (reach, row) in reaches.iter_mut().zip(sprite.frame(frame).chunks(width)) {
            let shows = |pixel: &[u8; 4]| pixel[3] > 0;
            let clear = [row.iter().position(shows), row.iter().rev().position(shows)];
            for clear in clear.into_iter().flatten() {
                *reach = reach.max(0.5 - clear as f32 / width as f32);
            }
        }
    }
    let trapezia = (-TAPERS..=TAPERS).map(|taper| {
        let taper = taper as f32 / (2 * TAPERS) as f32;
        let widening = |edge: usize| taper * edge as f32 / height as f32;
        let tops = (reaches.iter().enumerate())
            .map(|(row, reach)| reach - widening(row).min(widening(row + 1)));
        let top = tops.fold(0.0, f32::max);
        [top, top + taper]
    });
    trapezia
        .min_by(|a, b| (a[0] + a[1]).total_cmp(&(b[0] + b[1])))
        .unwrap_or([0.5; 2])
}
