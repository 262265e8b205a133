//! Questions that games ask of the smooth surface, which is bilinear between the samples and level
//! in the outer half cell of a clipped map.

use glam::{DVec2, DVec3, I64Vec2, Vec2, Vec3};

use crate::{Edges, Heightmap};

/// A level ray over a wrapping map may never land, so it is given up after this many cells.
const MAX_CELLS_CROSSED: u32 = 1 << 22;

/// Where a ray meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// East, south and altitude.
    pub position: Vec3,
    /// The straight distance from the ray's origin.
    pub distance: f32,
}

/// The surface between four samples: `base + east * u + south * v + twist * u * v`.
struct Patch {
    base: f64,
    east: f64,
    south: f64,
    twist: f64,
}

impl Patch {
    fn altitude(&self, at: DVec2) -> f64 {
        self.base + self.east * at.x + (self.south + self.twist * at.x) * at.y
    }

    /// Rise per cell.
    fn gradient(&self, at: DVec2) -> DVec2 {
        DVec2::new(
            self.east + self.twist * at.y,
            self.south + self.twist * at.x,
        )
    }

    /// How far from `start` a ray first touches the patch, were the patch endless.
    fn first_touch(&self, start: DVec3, direction: DVec3) -> Option<f64> {
        let clearance = start.z - self.altitude(start.truncate());
        if clearance <= 0.0 {
            return Some(0.0);
        }
        let closing = self.gradient(start.truncate()).dot(direction.truncate()) - direction.z;
        let bend = self.twist * direction.x * direction.y;
        let divisor = closing + (closing * closing + 4.0 * bend * clearance).sqrt();
        (divisor > 0.0).then(|| 2.0 * clearance / divisor)
    }
}

impl Heightmap {
    /// The ground's altitude at a position; `None` beyond a clipped map.
    pub fn altitude_at(&self, position: Vec2) -> Option<f32> {
        let (patch, within) = self.patch_under(position)?;
        Some(patch.altitude(within) as f32)
    }

    /// The ground's upward unit normal (east, south, up) at a position; `None` beyond a clipped map.
    pub fn normal_at(&self, position: Vec2) -> Option<Vec3> {
        let (patch, within) = self.patch_under(position)?;
        let slope = patch.gradient(within) / self.cell_size().as_dvec2();
        Some((-slope).extend(1.0).normalize().as_vec3())
    }

    /// Where a ray first meets the ground within `max_distance`, which may be infinite.
    ///
    /// A ray that starts under the ground hits at once, and one that enters a clipped map below
    /// its rim hits the side. A ray is given up after four million cells.
    ///
    /// ```
    /// # use {glam::Vec3, skyridge_terrain::Heightmap};
    /// let plain = Heightmap::new(4, 4, vec![257; 16])?;
    /// let hit = plain.first_hit(Vec3::new(2.0, 2.0, 11.0), Vec3::NEG_Z, f32::INFINITY).unwrap();
    /// assert!((hit.distance - 10.0).abs() < 1e-4);
    /// # Ok::<(), skyridge_terrain::SizeError>(())
    /// ```
    pub fn first_hit(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Hit> {
        let (origin, direction) = (origin.as_dvec3(), direction.as_dvec3().try_normalize()?);
        let distance = self.trace(origin, direction, 0.0, max_distance.into())?;
        Some(Hit {
            position: (origin + direction * distance).as_vec3(),
            distance: distance as f32,
        })
    }

    /// Whether no ground lies between two points. Either may lie on the ground itself.
    pub fn line_of_sight(&self, from: Vec3, to: Vec3) -> bool {
        // Lifted by what single precision may have lost of a point that is meant to be on the ground.
        let rounding = 4.0 * f32::EPSILON * from.abs().max(to.abs()).max_element();
        let lift = DVec3::Z * f64::from(rounding + self.scale() / 2.0);
        let (from, to) = (from.as_dvec3() + lift, to.as_dvec3() + lift);
        let direction = (to - from).try_normalize().unwrap_or(DVec3::Z);
        self.trace(from, direction, 0.0, from.distance(to))
            .is_none()
    }

    fn trace(&self, origin: DVec3, direction: DVec3, mut near: f64, mut far: f64) -> Option<f64> {
        if !origin.is_finite() || far.is_nan() {
            return None;
        }
        // In cells from the first sample, with altitude as it is.
        let per_cell = self.cell_size().as_dvec2().recip().extend(1.0);
        let origin = origin * per_cell - DVec3::new(0.5, 0.5, 0.0);
        let direction = direction * per_cell;
        let mut keep_between = |axis: usize, low: f64, high: f64| {
            let (start, step) = (origin[axis], direction[axis]);
            if step != 0.0 {
                let (a, b) = ((low - start) / step, (high - start) / step);
                (near, far) = (near.max(a.min(b)), far.min(a.max(b)));
            } else if !(low..=high).contains(&start) {
                far = -1.0;
            }
        };
        let top = self.exact_altitude(*self.sample_range().end()) + f64::from(self.scale());
        keep_between(2, f64::NEG_INFINITY, top);
        if self.edges() == Edges::Clip {
            keep_between(0, -0.5, f64::from(self.width()) - 0.5);
            keep_between(1, -0.5, f64::from(self.rows()) - 0.5);
        }
        if near > far {
            return None;
        }

        let mut corner = (origin + direction * near).truncate().floor();
        for _ in 0..MAX_CELLS_CROSSED {
            let exit_along = |axis: usize| match direction[axis] {
                0.0 => f64::INFINITY,
                step => (corner[axis] + f64::from(step > 0.0) - origin[axis]) / step,
            };
            let (east, south) = (exit_along(0), exit_along(1));
            let exit = east.min(south).clamp(near, far);
            let start = origin + direction * near - corner.extend(0.0);
            match self
                .patch(corner.as_i64vec2())
                .first_touch(start, direction)
            {
                Some(further) if near + further <= exit => return Some(near + further),
                _ if exit >= far => return None,
                _ => near = exit,
            }
            let axis = usize::from(south < east);
            corner[axis] += direction[axis].signum();
        }
        None
    }

    #[inline(always)]
    fn patch_under(&self, position: Vec2) -> Option<(Patch, DVec2)> {
        let inside = position.cmpge(Vec2::ZERO).all() && position.cmple(self.extent()).all();
        if !position.is_finite() || (self.edges() == Edges::Clip && !inside) {
            return None;
        }
        let cells = position.as_dvec2() / self.cell_size().as_dvec2() - 0.5;
        // Rounded down without `floor`, which is a call unless a build asks for SSE 4.
        let whole = cells.as_i64vec2();
        let corner = whole.saturating_sub(cells.cmplt(whole.as_dvec2()).into());
        let within = (cells - corner.as_dvec2()).clamp(DVec2::ZERO, DVec2::ONE);
        Some((self.patch(corner), within))
    }

    #[inline(always)]
    fn patch(&self, mut corner: I64Vec2) -> Patch {
        let (width, height) = (i64::from(self.width()), i64::from(self.rows()));
        if self.edges() == Edges::Wrap
            && !((0..width).contains(&corner.x) && (0..height).contains(&corner.y))
        {
            corner = corner.rem_euclid(I64Vec2::new(width, height));
        }
        let samples = if (0..width - 1).contains(&corner.x) && (0..height - 1).contains(&corner.y) {
            let near = &self.samples()[(corner.y * width + corner.x) as usize..];
            let far = &near[width as usize..];
            [near[0], near[1], far[0], far[1]]
        } else {
            [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE]
                .map(|step| corner.saturating_add(step))
                .map(|cell| self.sample(cell.x, cell.y))
        };
        let [base, east, south, opposite] = samples.map(|sample| self.exact_altitude(sample));
        Patch {
            base,
            east: east - base,
            south: south - base,
            twist: base + opposite - east - south,
        }
    }

    fn exact_altitude(&self, sample: u16) -> f64 {
        f64::from(self.offset()) + f64::from(self.scale()) * f64::from(sample)
    }
}
