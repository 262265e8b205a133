//! Point lights on the classic style's land. Its colours are lit already, so that light is taken off again to find their own.

use glam::{Affine3A, Vec3};

use super::viewport::{Viewport, transformed};
use super::{Shading, canvas::Canvas, march_buffer::Marched, sampling::decoded, tile::BAND};
use crate::scene::models::shape::corners_of;
use crate::simd::*;

/// The brightest that land's own colour is taken to be, as linear light.
const BRIGHTEST: f32 = 0.7;

#[inline(never)]
pub(super) fn add<S: Simd>(
    simd: S,
    shading: &Shading,
    inverse_depth: Marched,
    canvas: &mut Canvas,
) {
    let (view, air, viewport) = (shading.view, &shading.air, Viewport::new(shading.view));
    let in_band = |lamp| {
        let place = view.offset_of(lamp, Vec3::ZERO);
        let [columns, rows] = viewport
            .bounds(&corners_of(
                [place - lamp.range, place + lamp.range],
                Affine3A::IDENTITY,
            ))?
            .map(|ends| ends.map(usize::from));
        (rows[0] < canvas.first_row + BAND && rows[1] > canvas.first_row).then_some((
            lamp,
            place,
            columns[0] / LANES..columns[1].div_ceil(LANES),
        ))
    };
    let lamps: Vec<_> = view.lamps.iter().filter_map(in_band).collect();
    let light = if view.shows_materials() {
        air.skylight + air.sunlight * air.toward_sun.z
    } else {
        air.light.unlit
    };
    let (per_light, to_world) = (
        light.max(Vec3::splat(1e-4)).recip(),
        viewport.to_camera.transpose(),
    );
    outlined!(simd, {
        for vector in 0..view.projection.width.div_ceil(LANES) {
            let near = lamps.iter().filter(|lamp| lamp.2.contains(&vector));
            for row in (0..BAND).take_while(|_| near.clone().next().is_some()) {
                let (column, keys) = (
                    vector * LANES,
                    inverse_depth.load(simd, vector * LANES, canvas.first_row + row),
                );
                let pixels = [
                    lane_numbers(simd) + column as f32,
                    splat(simd, (canvas.first_row + row) as f32),
                ];
                let (offset, mut sum) = (
                    transformed(
                        to_world,
                        Vec3::ZERO,
                        viewport.places(pixels, 1.0 / keys.max(1e-12)),
                    ),
                    [splat(simd, 0.0); 3],
                );
                for (lamp, place, _) in near.clone() {
                    lamp.shine(each!(c => place[c] - offset[c]), None, &mut sum);
                }
                let room = &mut canvas.pixels[row * canvas.stride + column..];
                let (old, clearness) = (
                    decoded(Words::load_slice(simd, room)),
                    air.along(length(offset), offset[2]).clearness(1.0),
                );
                let lit = each!(c => (old[c] * per_light[c]).min(BRIGHTEST * 255.0 * 255.0).mul_add((sum[c] * clearness).max(0.0), old[c]));
                pack_rgb(each!(c => lit[c].sqrt().min(255.0) + 0.5)).store_slice(room);
            }
        }
    })
}
