//! Finds which triangle each pixel shows, and where in it.
//!
//! Packets that lie aside or face away are culled. The rest are [set up](super::setup) and [filled](super::fill) a few at a
//! time, each step in a short loop of its own, so that the processor overlaps their long chains of arithmetic.

use glam::{Vec2, Vec3, Vec4};

use super::blocks::widest;
use super::setup::Projected;
use super::setups::{BATCH, Setups};
use super::target::{Projecting, Raster, Target};
use crate::scene::models::shape::GROUP;
use crate::shade::viewport::transformed;
use crate::simd::*;

/// A thread's memory.
#[derive(Default)]
pub(super) struct RasterBuffer {
    projected: Projected,
    setups: Setups,
}

impl RasterBuffer {
    /// The last mesh's [`Setups::touched`].
    pub fn touched(&self) -> [[usize; 2]; 2] {
        self.setups.touched
    }
}

/// The planes left of the target, over it, right of it and under it. A projected sphere is outside one if its own column or
/// row, less its depth times the tilt and the constant, is further out than its radius times the margin.
struct Frustum {
    tilts: Vec4,
    constants: Vec4,
    margins: Vec4,
}

impl Frustum {
    const OUTWARD: Vec4 = Vec4::new(-1.0, -1.0, 1.0, 1.0);

    #[inline(always)]
    fn holds(&self, projecting: &Projecting, sphere: Vec4) -> bool {
        let Vec3 { x, y, z } = projecting.matrix * sphere.truncate() + projecting.shift;
        let beyond = (Vec4::new(x, y, x, y) - self.tilts * z - self.constants) * Self::OUTWARD;
        !beyond.cmpgt(self.margins * sphere.w).any()
    }

    /// Which of sixteen packets may show.
    #[inline(always)]
    fn sift<S: Simd>(
        &self,
        simd: S,
        projecting: &Projecting,
        spheres: &[[f32; WIDE]; 4],
        cones: &[[f32; WIDE]; 4],
    ) -> u32 {
        let (centres, radii) = (
            each!(c => Floats::load_array(simd, spheres[c])),
            Floats::load_array(simd, spheres[3]),
        );
        let (place, mut hidden) = (transformed(projecting.matrix, projecting.shift, centres), 0);
        for side in 0..4 {
            let beyond = place[2]
                .mul_add(-self.tilts[side], place[side % 2] - self.constants[side])
                * Self::OUTWARD[side];
            hidden |= beyond.simd_gt(radii * self.margins[side]).bits();
        }
        if let Some((factor, shift)) = projecting.sight {
            let way = each!(c => centres[c].mul_add(factor, shift[c]));
            let along = each!(c => way[c] * Floats::load_array(simd, cones[c]));
            let margin = length(way).mul_add(Floats::load_array(simd, cones[3]), radii * factor);
            hidden |= (along[0] + along[1] + along[2]).simd_gt(margin).bits();
        }
        (!hidden as u16).into()
    }
}

/// Draws a mesh.
pub(super) struct Job<'a, 'b, const PLANES: usize>(
    pub &'b mut Raster<'a, PLANES>,
    pub &'b mut RasterBuffer,
);

impl<const PLANES: usize> Kernel for Job<'_, '_, PLANES> {
    #[inline(always)]
    fn run<S: Simd>(self, half: S) {
        let (Self(raster, buffer), simd) = (self, half.wide());
        let (shape, projecting, frustum) = (raster.shape, raster.projecting, raster.frustum());
        let (mut batch, mut count) = ([0; BATCH], 0);
        buffer.setups.touched = [[usize::MAX, 0]; 2];
        for (group, &sphere) in shape.groups.iter().enumerate() {
            if !frustum.holds(projecting, sphere) {
                continue;
            }
            let (first, mut inside) = (group * GROUP, 0);
            let bounds = shape.spheres[first / WIDE..]
                .iter()
                .zip(&shape.cones[first / WIDE..]);
            for (vector, (spheres, cones)) in bounds.take(GROUP / WIDE).enumerate() {
                inside |=
                    u64::from(frustum.sift(simd, projecting, spheres, cones)) << (vector * WIDE);
            }
            for bit in
                set_bits(inside & u64::MAX >> GROUP.saturating_sub(shape.packets.len() - first))
            {
                if count == BATCH {
                    raster.draw(half, &batch[..std::mem::take(&mut count)], buffer);
                }
                (batch[count], count) = (first + bit, count + 1);
            }
        }
        if count > 0 {
            raster.draw(half, &batch[..count], buffer);
        }
    }
}

impl<const PLANES: usize> Raster<'_, PLANES> {
    #[inline(always)]
    fn frustum(&self) -> Frustum {
        let (Target { columns, rows, .. }, Vec2 { x, y }) = (&self.target, self.centre());
        let edges =
            Vec4::from([columns[0], rows[0], columns[1], rows[1]].map(|edge| edge as i32 as f32))
                - 0.5
                - Vec4::new(x, y, x, y);
        let (tilts, constants) = match self.viewport.parallel {
            Some(_) => (Vec4::ZERO, edges),
            None => (edges, Vec4::ZERO),
        };
        let slopes = tilts / self.viewport.focal;
        Frustum {
            tilts,
            constants,
            margins: (slopes * slopes + 1.0).sqrt() * self.projecting.scale,
        }
    }

    #[inline(never)]
    fn draw<S: Simd>(&mut self, half: S, packets: &[usize], buffer: &mut RasterBuffer) {
        outlined!(half, {
            widest!(half, simd => self.set_up(simd, packets, &mut buffer.projected, &mut buffer.setups));
            self.fill(half, &buffer.setups);
        })
    }
}
