//! Sprites that face the eye.

use skyridge_textures::{MipLevel, Texture};

use super::plan::fog_level;
use super::{Camera, Detail, Fixed, FogRamps, SIDE};

/// The land repeats. Of a billboard's copies, the one nearest to this far ahead is drawn.
const FOCUS: i32 = SIDE as i32 / 2 - 8;

/// A square picture that stands upright in the world. Index 0 is not drawn.
#[derive(Clone, Copy, Debug)]
pub struct Billboard<'a> {
    center: [Fixed; 3],
    size: Fixed,
    texture: &'a Texture<'a>,
    ramps: &'a FogRamps,
}

impl<'a> Billboard<'a> {
    /// A billboard `size` cells wide, up to 64, around a point east, south and up.
    ///
    /// It stops growing within three times its size, which bounds what it costs.
    pub fn new(
        center: [Fixed; 3],
        size: Fixed,
        texture: &'a Texture<'a>,
        ramps: &'a FogRamps,
    ) -> Self {
        Self {
            center,
            size: size.clamp(Fixed::ratio(1, 16), Fixed::from_int(64)),
            texture,
            ramps,
        }
    }

    /// Where it falls in the picture, if it does.
    pub(super) fn project(
        &self,
        camera: &Camera,
        [east, south]: [Fixed; 2],
        detail: &Detail,
    ) -> Option<Projected<'a>> {
        let nearest = |offset: Fixed, ahead: Fixed| {
            let focus = ahead * FOCUS;
            focus + Fixed::from_bits((offset - focus).to_bits() << 8 >> 8)
        };
        let x = nearest(self.center[0] - camera.x, east);
        let y = nearest(self.center[1] - camera.y, south);
        let (depth, right) = (x * east + y * south, y * east - x * south);
        let up = self.center[2] - camera.altitude;
        let outside = |offset: Fixed| offset.max(-offset) > depth * 2;
        if depth.floor() < 2 || depth.floor() >= detail.far.into() || outside(right) || outside(up)
        {
            return None;
        }

        let inverse = |length: Fixed| Fixed::from_bits((1 << 26) / (length.to_bits() >> 6));
        let (scale, [focal_rays, focal_rows]) = (inverse(depth), detail.focal().map(i32::from));
        let span = (self.size * scale).min(Fixed::ratio(1, 3));
        let (width, height) = (span * focal_rays, span * focal_rows);
        let sink = camera.pitch - (up + camera.bank * right) * scale;
        let left =
            ((Fixed::from_int(detail.rays.into()) - width) >> 1) + right * scale * focal_rays;
        let top = ((Fixed::from_int(detail.rows.into()) - height) >> 1) + sink * focal_rows;
        // The pixels whose centres it covers, and the way from its edge to the first of them.
        let cover = |from: Fixed, length: Fixed, limit: u16| {
            let pixel = |at: Fixed| (at + Fixed::ratio(1, 2)).floor().clamp(0, limit.into());
            let (first, end) = (pixel(from), pixel(from + length));
            let inset = Fixed::from_int(first) + Fixed::ratio(1, 2) - from;
            (first < end && length.floor() > 0).then_some(([first as usize, end as usize], inset))
        };
        let (rays, inset_x) = cover(left, width, detail.rays)?;
        let (rows, inset_y) = cover(top, height, detail.rows)?;

        let shrinkage = (inverse(height) * self.texture.height() as i32).floor();
        let texels = self.texture.level(shrinkage.max(1).ilog2());
        let per_ray = inverse(width) * texels.width() as i32;
        let per_row = inverse(height) * texels.height() as i32;
        Some(Projected {
            depth: depth.to_bits(),
            rays,
            rows,
            first_texel: [inset_x * per_ray, inset_y * per_row],
            texel_stride: [per_ray, per_row],
            texels,
            ramp: &self.ramps[fog_level(detail, depth.to_bits())],
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Projected<'a> {
    pub depth: i32,
    pub rays: [usize; 2],
    rows: [usize; 2],
    first_texel: [Fixed; 2],
    texel_stride: [Fixed; 2],
    texels: MipLevel<'a>,
    ramp: &'a [u16; 256],
}

impl Projected<'_> {
    pub fn covers(&self, ray: usize) -> bool {
        (self.rays[0]..self.rays[1]).contains(&ray)
    }

    /// Draws into the top of a column: the part that no nearer ground hides.
    pub fn draw(&self, ray: usize, visible: &mut [u16]) {
        let end = self.rows[1].min(visible.len());
        let u = self.first_texel[0] + self.texel_stride[0] * (ray - self.rays[0]) as i32;
        let u = (u.floor() as u32).min(self.texels.width() - 1);
        let bottom = (self.texels.height() as usize - 1) << self.texels.shift();
        let indices = &self.texels.indices()[u as usize..=bottom + u as usize];
        let shift = self.texels.shift();
        let mut v = self.first_texel[1];
        for pixel in visible.get_mut(self.rows[0]..end).unwrap_or_default() {
            let index = indices[((v.floor() as usize) << shift).min(bottom)];
            if index != 0 {
                *pixel = self.ramp[usize::from(index)];
            }
            v += self.texel_stride[1];
        }
    }
}
