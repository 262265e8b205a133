//! The billboards that one frame shows, from the farthest to the nearest.

use glam::{DVec2, I64Vec2, Mat3, Vec2, Vec3};
use skyridge_terrain::Edges;

use super::SpriteId;
use super::scatter::Grove;
use crate::scene::light;
use crate::shade::{BAND, Nearness, Shading};
use crate::view::View;

/// A wrapping map's billboards are repeated this many maps from the eye, at most.
const MOST_REPEATS: f64 = 3.0;
/// Seen from above, a billboard leans back so as to keep this share of its height.
const LEAST_HEIGHT: f32 = 0.6;

/// A billboard in the picture.
pub(super) struct Visible {
    pub sprite: SpriteId,
    pub frame: u32,
    /// The middle of its bottom edge, and the unit vector toward its top.
    pub foot: Vec2,
    pub upward: Vec2,
    /// In pixels.
    pub size: Vec2,
    pub columns: [u16; 2],
    pub rows: [u16; 2],
    pub nearness: f32,
    /// Land hides it only where that is nearer than this, so that the slope it stands on does not.
    pub hiding_nearness: f32,
    /// From the eye to its middle.
    pub offset: Vec3,
    pub opacity: f32,
    pub brightness: f32,
    /// The share of the sun that it sees.
    pub sunlit: f32,
    /// An encoded colour c becomes `c * gain + lift`, as shares of 65535.
    pub gain: [u16; 3],
    pub lift: [u16; 3],
}

#[derive(Default)]
pub(crate) struct SpriteList {
    pub(super) visible: Vec<Visible>,
    /// Nearness, and below it the index into `visible`.
    order: Vec<u64>,
    /// For each band, the indices into `visible` that touch it.
    pub(super) bands: Vec<Vec<u32>>,
}

/// What is known of a billboard before it is projected.
struct Candidate {
    sprite: SpriteId,
    /// From the eye to its foot.
    offset: Vec3,
    height: f32,
    seconds: f64,
    opacity: f32,
    brightness: f32,
    on_ground: bool,
}

struct Finder<'a> {
    shading: &'a Shading<'a>,
    view: &'a View<'a>,
    nearness: &'a Nearness,
    /// From the world to right, down and ahead.
    to_camera: Mat3,
    focal: f32,
    centre: Vec2,
    size: Vec2,
    visible: &'a mut Vec<Visible>,
}

impl SpriteList {
    pub fn collect(&mut self, shading: &Shading, nearness: &Nearness, wanted: bool) {
        let (view, lens) = (shading.view, &shading.view.lens);
        self.visible.clear();
        self.bands.iter_mut().for_each(Vec::clear);
        if !wanted {
            return;
        }
        let mut finder = Finder {
            shading,
            view,
            nearness,
            to_camera: Mat3::from_cols(
                lens.right.as_vec3(),
                lens.down.as_vec3(),
                lens.forward.as_vec3(),
            )
            .transpose(),
            focal: lens.focal as f32,
            centre: lens.centre.as_vec2(),
            size: Vec2::new(lens.width as f32, lens.height as f32),
            visible: &mut self.visible,
        };
        finder.find_placed();
        view.scene
            .sprites
            .groves
            .iter()
            .for_each(|grove| finder.find_in_grove(grove));
        super::draw::light(shading, &mut self.visible);

        self.order.clear();
        self.order.extend(
            (0..).zip(&self.visible).map(|(index, sprite): (u64, _)| {
                u64::from(sprite.nearness.to_bits()) << 32 | index
            }),
        );
        self.order.sort_unstable();
        self.bands
            .resize_with(self.bands.len().max(lens.height.div_ceil(BAND)), Vec::new);
        for &key in &self.order {
            let [top, bottom] = self.visible[key as u32 as usize].rows.map(usize::from);
            self.bands[top / BAND..bottom.div_ceil(BAND)]
                .iter_mut()
                .for_each(|band| band.push(key as u32));
        }
    }
}

impl Finder<'_> {
    /// The cells of a grid that lie within a range of the eye, counted on across a seam.
    fn cells_within(
        &self,
        range: f64,
        cell_size: DVec2,
        count: I64Vec2,
    ) -> impl Iterator<Item = I64Vec2> + use<> {
        let (ground, eye) = (&self.view.scene.ground, self.view.eye.truncate());
        let wraps = ground.map.edges() == Edges::Wrap;
        let range = DVec2::splat(range.min(self.view.far))
            .min(ground.extent() * if wraps { MOST_REPEATS } else { f64::INFINITY });
        let (mut first, mut last) = (
            ((eye - range) / cell_size).floor().as_i64vec2(),
            ((eye + range) / cell_size).floor().as_i64vec2(),
        );
        if !wraps {
            (first, last) = (first.max(I64Vec2::ZERO), last.min(count - 1));
        }
        (first.y..=last.y)
            .flat_map(move |row| (first.x..=last.x).map(move |column| I64Vec2::new(column, row)))
    }

    fn find_placed(&mut self) {
        let (view, map) = (self.view, self.view.scene.heightmap());
        let extent = view.scene.ground.extent();
        for billboard in &view.scene.sprites.placed {
            let (mut foot, height) = (billboard.position.as_dvec3(), billboard.height);
            if !(foot.is_finite() && height.is_finite() && height > 0.0) {
                continue;
            }
            if billboard.on_ground {
                foot.z += f64::from(
                    map.altitude_at(billboard.position.truncate())
                        .unwrap_or(*map.altitude_range().start()),
                );
            }
            let mut consider = |shift: DVec2| {
                let offset = (foot + shift.extend(0.0) - view.eye).as_vec3();
                let seconds = view.time - billboard.start_time;
                self.consider(Candidate {
                    sprite: billboard.sprite,
                    offset,
                    height,
                    seconds,
                    opacity: 1.0,
                    brightness: 1.0,
                    on_ground: billboard.on_ground,
                });
            };
            if map.edges() == Edges::Clip {
                consider(DVec2::ZERO);
                continue;
            }
            let range = DVec2::splat((f64::from(height) * view.lens.focal * 2.0).min(view.far))
                .min(extent * MOST_REPEATS);
            let apart = view.eye.truncate() - foot.truncate();
            let (first, last) = (
                ((apart - range) / extent).ceil().as_i64vec2(),
                ((apart + range) / extent).floor().as_i64vec2(),
            );
            for row in first.y..=last.y {
                (first.x..=last.x)
                    .for_each(|column| consider(I64Vec2::new(column, row).as_dvec2() * extent));
            }
        }
    }

    fn find_in_grove(&mut self, grove: &Grove) {
        let (view, count) = (self.view, grove.grid.size.as_i64vec2());
        let Some(art) = view.scene.sprites.art.get(grove.sprite.0 as usize) else {
            return;
        };
        let (extent, overhang) = (
            view.scene.ground.extent(),
            grove.tallest * art.aspect.max(1.0),
        );
        let plot_size = extent / count.as_dvec2();
        for cell in self.cells_within(
            f64::from(grove.longest_range * self.focal),
            plot_size,
            count,
        ) {
            let inside = I64Vec2::new(
                grove.grid.column(cell.x) as i64,
                grove.grid.row(cell.y) as i64,
            );
            let plot = &grove.plots[(inside.y * count.x + inside.x) as usize];
            if plot.members.is_empty() {
                continue;
            }
            let middle = ((cell.as_dvec2() + 0.5) * plot_size)
                .extend(f64::from(plot.lowest + plot.highest) / 2.0)
                - view.eye;
            let radius = plot_size
                .as_vec2()
                .extend(plot.highest - plot.lowest)
                .length()
                / 2.0
                + overhang;
            if !self.may_see(middle.as_vec3(), radius) {
                continue;
            }
            let least_range = (middle.length() as f32 - radius) / self.focal;
            let shift = (((cell - inside).as_dvec2() * plot_size).extend(0.0) - view.eye).as_vec3();
            for member in grove.members[plot.members.clone()]
                .iter()
                .take_while(|member| member.range > least_range)
            {
                let offset = member.foot + shift;
                let opacity = (4.0 - 4.0 * offset.length() / (member.range * self.focal)).min(1.0);
                if opacity > 0.0 {
                    let (seconds, brightness) = (
                        view.time + f64::from(member.quirk) * 97.0,
                        0.82 + 0.3 * member.quirk,
                    );
                    self.consider(Candidate {
                        sprite: grove.sprite,
                        offset,
                        height: member.height,
                        seconds,
                        opacity,
                        brightness,
                        on_ground: true,
                    });
                }
            }
        }
    }

    /// Whether a sphere reaches into the picture.
    fn may_see(&self, offset: Vec3, radius: f32) -> bool {
        let place = self.to_camera * offset;
        let spread = (self.size / 2.0 + 1.0) / self.focal;
        let outside = place.truncate().abs() - spread * place.z;
        (outside * outside.abs())
            .cmple((spread * spread + 1.0) * radius * radius)
            .all()
    }

    #[inline]
    fn consider(&mut self, candidate: Candidate) {
        let Some(art) = self.view.scene.sprites.art.get(candidate.sprite.0 as usize) else {
            return;
        };
        let place = self.to_camera * candidate.offset;
        // One that the eye is about to pass through fades away.
        let passing = (place.z / candidate.height * 4.0 - 1.0).min(1.0);
        if passing <= 0.0 {
            return;
        }
        let (nearness, up) = (1.0 / place.z, self.to_camera.z_axis);
        let (aside, scale) = (
            place.truncate() * nearness,
            candidate.height * self.focal * nearness,
        );
        let foot = self.centre + aside * self.focal;
        let rising = up.truncate() - aside * up.z;
        let length = rising.length();
        let upward = if length > 1e-6 {
            rising / length
        } else {
            Vec2::NEG_Y
        };
        let size = Vec2::new(art.aspect, length.clamp(LEAST_HEIGHT, 1.5)) * scale;

        let (top, half_width) = (foot + upward * size.y, upward.perp() * (size.x / 2.0));
        let (first, end) = (
            foot.min(top) - half_width.abs() - 0.5,
            foot.max(top) + half_width.abs() + 1.5,
        );
        let [first, end] =
            [first, end].map(|corner| corner.max(Vec2::ZERO).min(self.size).as_u16vec2());
        if first.x >= end.x || first.y >= end.y || size.max_element() < 0.5 {
            return;
        }
        let lead = if candidate.on_ground {
            candidate.height * art.aspect.min(1.0) * 0.5
        } else {
            0.0
        };
        let hiding_nearness = 1.0 / (place.z - lead).max(place.z / 2.0);
        // Land has no holes, so what it hides of a billboard's top edge, it hides below that too.
        let hidden = |point: Vec2| {
            let inside = point.cmpge(Vec2::ZERO).all() && point.cmplt(self.size).all();
            inside && self.nearness.at(point.x as usize, point.y as usize) > hiding_nearness
        };
        if size.x < 16.0
            && [top, top - half_width, top + half_width]
                .into_iter()
                .all(|point| hidden(point + upward * 1.5))
        {
            return;
        }
        self.visible.push(Visible {
            sprite: candidate.sprite,
            frame: art.frame_at(candidate.seconds) as u32,
            foot,
            upward,
            size,
            columns: [first.x, end.x],
            rows: [first.y, end.y],
            nearness,
            hiding_nearness,
            offset: candidate.offset + Vec3::Z * (candidate.height / 2.0),
            opacity: candidate.opacity * passing * (size.max_element() * 2.0 - 1.0).min(1.0),
            brightness: candidate.brightness,
            sunlit: if candidate.on_ground {
                self.sun_at(candidate.offset)
            } else {
                1.0
            },
            gain: [0; 3],
            lift: [0; 3],
        });
    }

    fn sun_at(&self, offset: Vec3) -> f32 {
        let Some(map) = self.shading.light_on_land() else {
            return 1.0;
        };
        let place = (self.view.eye.truncate() + offset.truncate().as_dvec2())
            / self.view.scene.ground.extent();
        light::sunlight(map.nearest(place))
    }
}
