//! From a listed mesh to its shaded pixels in some rows.

use glam::{Vec2, Vec3};

use super::blocks::{ACROSS, blocks_across, blocks_in, pairs_of, widest};
use super::draw::{Draw, Shadow};
use super::fragments::Drawn;
use super::painted::{BandKeys, Painted};
use super::painter::{Painter, PainterBuffer};
use super::raster::{self, RasterBuffer};
use super::target::{Raster, Target, cutout_of};
use crate::shade::{
    Shading,
    binned::{Binned, bands_of},
    viewport::Viewport,
};
use crate::simd::*;

/// A thread's memory.
#[derive(Default)]
pub(super) struct MeshBuffer {
    /// Between meshes their keys are 0.
    planes: AlignedWords,
    raster: RasterBuffer,
    pub painter: PainterBuffer,
    shadows: Vec<u64>,
}

/// What all meshes of a sample are drawn with.
#[derive(Clone, Copy)]
pub(super) struct Painting<'a> {
    pub shading: &'a Shading<'a>,
    pub viewport: &'a Viewport,
    pub shadows: &'a Binned<Shadow>,
}

impl Painting<'_> {
    /// Blocks that a `band` hides are left out.
    #[inline(never)]
    pub fn paint<S: Simd>(
        &self,
        half: S,
        (draw, rows): (&Draw, [usize; 2]),
        band: Option<&mut BandKeys>,
        buffer: &mut MeshBuffer,
        painted: &mut Painted,
    ) {
        let (view, viewport) = (self.shading.view, self.viewport);
        let art = &view.scene.models.art[draw.model.0 as usize];
        let (across, pairs) = (blocks_across(draw.columns.map(usize::from)), pairs_of(rows));
        // Odd, so that a row's blocks do not share the cache's sets.
        let stride = pairs.len() | 1;
        let planes = blocks_in(&mut buffer.planes, across.len() * stride);
        let shape = draw
            .bent
            .as_deref()
            .unwrap_or(&art.meshes[draw.mesh].levels[draw.level].shape);
        let mut raster = Raster {
            target: Target {
                blocks: planes,
                stride,
                first_row: 2 * pairs.start,
                columns: draw.columns.map(usize::from),
                rows: rows.map(|row| row - 2 * pairs.start),
            },
            viewport,
            shape,
            projecting: &draw.projecting,
            limit: limit(viewport, draw),
            cutout: cutout_of(art, draw.mesh, draw.level),
        };
        apart!(half, raster::Job(&mut raster, &mut buffer.raster).run(half));

        let mut drawn = Drawn {
            planes,
            stride,
            first: [across.start, pairs.start],
        };
        drawn.list(half, buffer.raster.touched(), &mut painted.places);
        if let Some(band) = band {
            drawn.sift(half, band, &mut painted.places);
        }
        let (Some(top), Some(bottom)) = (painted.places.first(), painted.places.last()) else {
            return;
        };
        let columns =
            buffer.raster.touched()[0].map(|column| (column * ACROSS).min(u16::MAX.into()) as u16);
        let (bands, middle) = (
            bands_of([2 * top[1], 2 * bottom[1] + 1]),
            viewport.to_camera * draw.middle,
        );
        buffer.shadows.clear();
        for band in bands.clone() {
            self.shadows.within(band, columns, |entry| {
                let shadow = self.shadows.get(entry);
                if band == bands_of(shadow.rows).start.max(bands.start)
                    && shadow.may_fall_on(middle, draw.radius)
                {
                    shadow.prefetch();
                    buffer.shadows.push(entry);
                }
            });
        }
        outlined!(half, {
            let painter = Painter::new(half, self.shading, viewport, (draw, shape));
            let shadows = (self.shadows, &buffer.shadows[..]);
            widest!(half, simd => painter.shade((half, simd), &mut drawn, shadows, &mut buffer.painter, painted));
        });
    }
}

/// Water mirrors nothing that is under it, and parallel rays start at depth 0.
fn limit(viewport: &Viewport, draw: &Draw) -> Option<Vec3> {
    if let Some(water) = draw.water {
        let up = viewport.to_camera.z_axis / -water;
        let per_pixel = up.truncate() / viewport.focal;
        return Some(per_pixel.extend(up.z + per_pixel.dot(Vec2::splat(0.5) - viewport.centre)));
    }
    viewport
        .parallel
        .filter(|_| (viewport.to_camera * draw.middle).z < draw.radius)
        .map(|base| Vec3::Z * base)
}
