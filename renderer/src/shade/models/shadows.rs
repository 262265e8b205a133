//! Lays the models' shadows on a band's land. They are soft, so every other column is looked up, and often every other row.

use glam::{Mat3, Vec3};

use super::{Sample, draw::Shadow, fragments::rows_in_band};
use crate::shade::{Shading, canvas::Canvas, tile::BAND, viewport::transformed};
use crate::simd::*;

/// In texels: the land is not in the map, so it is moved away from the sun, which closes the gap under a wheel.
const BIAS: f32 = -1.5;

/// A thread's memory. Between bands it is all 0.
#[derive(Default)]
pub(super) struct Shades {
    /// How deep in shadow the even columns of each row are.
    depths: Vec<f32>,
    /// For each [`WIDE`] columns, a bit for each row that has any.
    rows: Vec<u32>,
}

pub(super) struct Casting<'a, I> {
    pub shading: &'a Shading<'a>,
    pub sample: Sample<'a>,
    pub shadows: I,
    pub shades: &'a mut Shades,
    pub canvas: &'a mut Canvas,
}

impl<'a, I: Iterator<Item = &'a Shadow>> Kernel for Casting<'_, I> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self {
            shading,
            sample: Sample { viewport, land },
            shadows,
            shades,
            canvas,
        } = self;
        let (to_world, wide, air) = (viewport.to_camera.transpose(), simd.wide(), &shading.air);
        let count = (viewport.size.x as usize).div_ceil(WIDE);
        let (stride, rows): (_, [_; BAND + 1]) = (
            (count + 1) * LANES,
            std::array::from_fn(|row| {
                &land.row(canvas.first_row + row).as_chunks::<WIDE>().0[..count]
            }),
        );
        shades.depths.resize(stride * BAND, 0.0);
        shades.rows.resize(count, 0);
        let daylight = air.skylight.y + air.sunlight.y * air.toward_sun.z;
        for shadow in shadows {
            let (matrix, shift) = (
                Mat3::from(shadow.lookup.matrix3) * to_world,
                Vec3::from(shadow.lookup.translation) + Vec3::Z * BIAS,
            );
            let landing = each!(c => splat(simd, shadow.landing[c]));
            let strength = air
                .along(splat(simd, shadow.landing.length()), landing[2])
                .clearness(1.0)
                * air.far_fade_at(landing[0], landing[1]);
            let (strength, lamps) = (
                strength.to_array()[0] * shadow.on_land,
                shading.view.lamps_near(shadow.landing, shadow.reach),
            );
            let [top, bottom] = rows_in_band(shadow.rows, canvas.first_row);
            let (step, is_plain) = (
                1 + usize::from(shadow.is_coarse),
                !shadow.sunlight.has_edge() && lamps.is_empty(),
            );
            for block in (0..count)
                .take(usize::from(shadow.columns[1]).div_ceil(WIDE))
                .skip(usize::from(shadow.columns[0]) / WIDE)
            {
                let (columns, mut above, mut shaded) = (
                    lane_numbers(simd).mul_add(2.0, (block * WIDE) as i32 as f32),
                    splat(simd, 0.0),
                    [0; 2],
                );
                let mut row = top / step * step;
                while row < bottom + step - 1 {
                    let keys = Floats::load_slice(simd, &rows[row][block])
                        .even_lanes(Floats::load_slice(simd, &rows[row][block][LANES..]));
                    let places = viewport.places(
                        [columns, splat(simd, (canvas.first_row + row) as i32 as f32)],
                        viewport.depths(keys),
                    );
                    let point = transformed(matrix, shift, places);
                    let inside = shadow.map.holds(point) & keys.simd_gt(0.0);
                    if (inside | above.simd_gt(0.0)).any_true() {
                        // Land that is in shadow already gets no darker, and a lamp's light is not taken away.
                        let mut share = splat(simd, strength * shadow.sunlight.share);
                        if !is_plain {
                            let (offset, mut light) = (
                                transformed(to_world, Vec3::ZERO, places),
                                [splat(simd, daylight); 3],
                            );
                            for (lamp, place) in &lamps {
                                lamp.shine(each!(c => place[c] - offset[c]), None, &mut light);
                            }
                            share = shadow.sunlight.at(offset) * (strength * daylight)
                                / light[1].max(1e-9);
                        }
                        let depth = inside.keep(shadow.map.shade(point) * share);
                        for (row, depth) in
                            [(row, depth), (row.wrapping_sub(1), (depth + above) * 0.5)]
                                .into_iter()
                                .take(step)
                        {
                            if row < BAND {
                                let (room, lanes) = (
                                    &mut shades.depths[row * stride + block * LANES..][..LANES],
                                    depth.simd_gt(0.0).bits(),
                                );
                                depth.max(Floats::load_slice(simd, room)).store_slice(room);
                                shaded = [
                                    shaded[0] | u32::from(lanes != 0) << row,
                                    shaded[1] | (lanes & 1) << row,
                                ];
                            }
                        }
                        above = if step == 2 { depth } else { above };
                    }
                    row += step;
                }
                // The first column also shades the one before it.
                shades.rows[block] |= shaded[0];
                shades.rows[block.saturating_sub(1)] |= shaded[1];
            }
        }

        let [red, green, blue] = (air.shadow_darkening() * f32::from(i16::MAX))
            .as_uvec3()
            .to_array();
        let darkening = Texels([
            Words::splat(wide, red | blue << 16).bitcast(),
            Words::splat(wide, green).bitcast(),
        ]);
        for (block, rows) in shades.rows.iter_mut().enumerate() {
            for row in set_bits(std::mem::take(rows).into()) {
                let (depths, pixels) = (
                    &mut shades.depths[row * stride + block * LANES..],
                    &mut canvas.pixels[row * canvas.stride + block * WIDE..],
                );
                let even = Floats::load_slice(simd, depths);
                let weight = weight_of(Floats::join(
                    even.zip((even + Floats::load_slice(simd, &depths[1..])) * 0.5),
                ));
                depths[..LANES].fill(0.0);
                let (old, taken) = (
                    Texels::from_pixels(Words::load_slice(wide, pixels)),
                    darkening.times(weight),
                );
                let new = old.minus(Texels([
                    old.0[0].scaled(taken.0[0]),
                    old.0[1].scaled(taken.0[1]),
                ]));
                // Alpha keeps the depth, as under the shadows of billboards.
                (new.to_pixels(32) | ((weight.bitcast::<u32>() << 1) & OPAQUE)).store_slice(pixels);
            }
        }
    }
}
