//! Materials: which ones cover each point, their colour, and the bumps on them.
//!
//! Noise at three sizes does the rest. It frays the borders, tints the ground, and bends the
//! textures and the next finer noise, so that no repeat lines up with another.

use glam::{DMat2, DVec2};

use super::sampler::{Laid, Texels, add_samples, sample, slope_of};
use super::tile::*;
use crate::Materials;
use crate::scene::materials::{FOREST_BIAS, FOREST_THINNING};
use crate::scene::noise::BUMPS;
use crate::scene::relief::PLANE_OPENNESS;
use crate::scene::tiling::{Tiling, lattice};
use crate::simd::*;
use crate::view::View;

const SAND: usize = 0;
const GRASS: usize = 1;
const FOREST: usize = 2;
const ROCK: usize = 3;
const SNOW: usize = 4;

/// The axes of the planes that steep ground takes its textures from: from above, from the east, from the south.
const PLANES: [[usize; 2]; 3] = [[0, 1], [1, 2], [0, 2]];

pub(super) struct Cover<'a> {
    broad: Laid<'static>,
    middle: Laid<'static>,
    fine: [Laid<'static>; 3],
    /// From above, for each material.
    textures: [Laid<'a>; 5],
    rock_faces: [Laid<'a>; 2],
    /// The mean of each material's channels.
    brightness: [f32; 5],
    size: f32,
    rise: f32,
    /// Above the eye.
    shore: f32,
    tree_line: f32,
    snow_line: f32,
    /// The upward part of the normal where rock begins.
    rock_normal: f32,
}

impl<'a> Cover<'a> {
    pub fn new(view: &View, materials: &'a Materials) -> Self {
        let (ground, size) = (&view.scene.ground, materials.size());
        let extent = ground.extent();
        let from_above = |tiling, size: f32, turn: [f64; 2]| {
            Laid::new(
                tiling,
                lattice(extent, size, turn.into()),
                view.eye.truncate(),
            )
        };
        fn from_side<'t>(view: &View, tiling: &'t Tiling, size: f32, axis: usize) -> Laid<'t> {
            let along = lattice(view.scene.ground.extent(), size, DVec2::X).col(axis)[axis];
            // A slight dip keeps the strata from looking ruled.
            let lattice = DMat2::from_cols(DVec2::new(along, 0.0), DVec2::new(0.3 * along, -along));
            Laid::new(tiling, lattice, DVec2::new(view.eye[axis], view.eye.z))
        }
        let sizes = [1.0, 1.0, 1.3, 4.0, 1.7].map(|scale| scale * size);
        let fine = size * 0.9;
        let above_eye = |altitude: f32| (f64::from(altitude) - view.eye.z) as f32;
        Self {
            broad: Laid::new(&BUMPS, materials.broad_lattice(extent), view.eye.truncate()),
            middle: Laid::new(
                &BUMPS,
                lattice(extent, size * 10.0, DVec2::new(0.53, 0.85)),
                view.eye.truncate(),
            ),
            fine: [
                Laid::new(&BUMPS, lattice(extent, fine, DVec2::X), view.eye.truncate()),
                from_side(view, &BUMPS, fine, 1),
                from_side(view, &BUMPS, fine, 0),
            ],
            textures: std::array::from_fn(|index| {
                from_above(&materials.tilings[index], sizes[index], [0.96, -0.28])
            }),
            rock_faces: [1, 0]
                .map(|axis| from_side(view, &materials.tilings[ROCK], sizes[ROCK], axis)),
            brightness: materials.tilings.each_ref().map(|tiling| {
                tiling.mean()[..3]
                    .iter()
                    .map(|&channel| f32::from(channel) / 255.0)
                    .sum()
            }),
            size,
            rise: ground.rise(),
            shore: above_eye(
                ground
                    .water
                    .unwrap_or(ground.first_range.0 - ground.rise() * 0.02),
            ),
            tree_line: above_eye(materials.tree_line),
            snow_line: above_eye(materials.snow_line),
            rock_normal: materials.rock_slope.clamp(0.0, 75.0).to_radians().cos(),
        }
    }

    /// The footprints' logarithms over which detail on a colour map fades out.
    pub fn detail_range(&self) -> (f32, f32) {
        ((self.size / 64.0).log2(), (self.size / 12.0).log2())
    }
}

/// The ground's form at a tile's points.
pub(super) struct Form<S: Simd> {
    pub normals: [Triple<S>; VECTORS],
    pub openness: Block<S>,
}

pub(super) struct CoverStage<S: Simd> {
    bent: [Block<S>; 3],
    broad: [Texels<S>; VECTORS],
    middle: [Texels<S>; VECTORS],
    fine: [Texels<S>; VECTORS],
    fine_strength: Block<S>,
    planes: [Block<S>; 3],
    shares: [Block<S>; 5],
    weights: Block<S>,
    colors: [Texels<S>; VECTORS],
}

impl<S: Simd> CoverStage<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let (texels, block) = ([Texels::zero(simd); VECTORS], block(simd));
        Self {
            bent: [block; 3],
            broad: texels,
            middle: texels,
            fine: texels,
            fine_strength: block,
            planes: [block; 3],
            shares: [block; 5],
            weights: block,
            colors: texels,
        }
    }

    /// Works out each point's encoded colour, and roughens its normal, which is then no unit vector.
    #[inline(never)]
    pub fn shade(
        &mut self,
        cover: &Cover,
        points: &Points<S>,
        form: &mut Form<S>,
        colors: &mut [Triple<S>; VECTORS],
    ) {
        outlined!(points.wanted[0].simd, {
            self.sample_noise(cover, points, form);
            let present = self.choose_materials(cover, points, form);
            self.sample_materials(cover, points, present);
            self.roughen_and_tint(cover, form, colors);
        })
    }

    /// How much brighter than their mean the materials that were last shaded are.
    #[inline(always)]
    pub fn contrast(&self, cover: &Cover, vector: usize, color: Triple<S>) -> Floats<S> {
        let mut mean = splat(color[0].simd, 0.01);
        for (share, brightness) in self.shares.iter().zip(cover.brightness) {
            mean = share[vector].mul_add(brightness, mean);
        }
        (color[0] + color[1] + color[2] + 0.01) / mean
    }

    #[inline(always)]
    fn sample_noise(&mut self, cover: &Cover, points: &Points<S>, form: &Form<S>) {
        let Points {
            offsets: [east, south, up],
            footprints,
            wanted,
        } = points;
        sample(
            &cover.broad,
            [east, south],
            footprints,
            wanted,
            &mut self.broad,
        );
        for vector in 0..VECTORS {
            let bend = self.broad[vector].noise(3) * cover.size;
            self.bent[0][vector] = bend.mul_add(1.8, east[vector]);
            self.bent[1][vector] = bend.mul_add(-1.3, south[vector]);
        }
        sample(
            &cover.middle,
            [&self.bent[0], &self.bent[1]],
            footprints,
            wanted,
            &mut self.middle,
        );

        let fine_range = (
            cover.fine[0].footprint_of(2.5),
            cover.fine[0].footprint_of(4.0),
        );
        let mut steep = false;
        for vector in 0..VECTORS {
            let bend = self.middle[vector].noise(3) * cover.size;
            self.bent[0][vector] = bend.mul_add(0.11, self.bent[0][vector]);
            self.bent[1][vector] = bend.mul_add(0.15, self.bent[1][vector]);
            self.bent[2][vector] = bend.mul_add(0.12, up[vector]);
            let [east, south, up] = form.normals[vector];
            let side = up.ramp(0.68, 0.56) * wanted[vector];
            let eastward = east.mul_sub(east, south * south).ramp(-0.12, 0.12) * side;
            (
                self.planes[0][vector],
                self.planes[1][vector],
                self.planes[2][vector],
            ) = (wanted[vector] - side, eastward, side - eastward);
            steep |= side.simd_gt(0.0).any_true();
            self.fine_strength[vector] = footprints.log2[vector].ramp(fine_range.1, fine_range.0);
        }
        self.fine.fill(Texels::zero(wanted[0].simd));
        if footprints.range.0 < fine_range.1 {
            for (plane, [a, b]) in PLANES
                .into_iter()
                .enumerate()
                .take(if steep { 3 } else { 1 })
            {
                add_samples(
                    &cover.fine[plane],
                    [&self.bent[a], &self.bent[b]],
                    footprints,
                    &self.planes[plane],
                    &mut self.fine,
                );
            }
        }
    }

    /// Lays snow over rock, over sand, over forest, over grass. Tells which of them the tile has.
    #[inline(always)]
    fn choose_materials(&mut self, cover: &Cover, points: &Points<S>, form: &Form<S>) -> [bool; 5] {
        let per_rise = 1.0 / cover.rise;
        let mut most = [splat(points.wanted[0].simd, 0.0); 5];
        for vector in 0..VECTORS {
            let (up, level) = (points.offsets[2][vector], form.normals[vector][2]);
            let (broad, middle) = (
                self.broad[vector].noise(2),
                self.middle[vector].noise(2) * level.ramp(0.2, 0.5),
            );
            let fray =
                (self.fine[vector].noise(2) * self.fine_strength[vector]).mul_add(0.4, middle);
            let hollow = PLANE_OPENNESS - form.openness[vector];
            let gentleness = level - cover.rock_normal;

            let over_snow_line = (up - cover.snow_line) * per_rise;
            let snowy = hollow.mul_add(
                0.3,
                fray.mul_add(
                    0.012,
                    broad.mul_add(0.02, gentleness.mul_add(0.25, over_snow_line)),
                ),
            );
            // Snow holds on steeper ground than grass does, and higher up on steeper still.
            let holds = fray.mul_add(
                0.035,
                over_snow_line
                    .min(0.3)
                    .mul_add(0.35, hollow.mul_add(0.35, gentleness)),
            );
            let snow = snowy.ramp(0.0, 0.016) * holds.ramp(-0.035, -0.005) * level.ramp(0.35, 0.5);

            let barren = over_snow_line.ramp(-0.2, 0.02);
            let rocky = fray.mul_add(
                -0.028,
                barren.mul_add(0.3, hollow.mul_add(-0.12, -gentleness)),
            );
            let rock = rocky.ramp(-0.018, 0.018).max(level.ramp(0.3, 0.2));

            let over_shore = (up - cover.shore) * per_rise;
            let sand = fray
                .mul_add(0.0007, broad.mul_add(0.0008, over_shore))
                .ramp(0.0036, 0.002);

            let wooded =
                ((cover.tree_line - up) * (FOREST_THINNING * per_rise)).min(FOREST_BIAS) + broad;
            let forest = fray.mul_add(0.16, wooded).ramp(-0.16, 0.1);

            let mut left = points.wanted[vector];
            for (material, share) in [(SNOW, snow), (ROCK, rock), (SAND, sand), (FOREST, forest)] {
                self.shares[material][vector] = left * share;
                left = left - self.shares[material][vector];
            }
            self.shares[GRASS][vector] = left;
            for (most, shares) in most.iter_mut().zip(&self.shares) {
                *most = most.max(shares[vector]);
            }
        }
        let mut present = [false; 5];
        for (present, most) in present.iter_mut().zip(most) {
            *present = most.simd_gt(0.0).any_true();
        }
        present
    }

    #[inline(always)]
    fn sample_materials(&mut self, cover: &Cover, points: &Points<S>, present: [bool; 5]) {
        self.colors.fill(Texels::zero(points.wanted[0].simd));
        for material in [SAND, GRASS, FOREST, SNOW] {
            if present[material] {
                add_samples(
                    &cover.textures[material],
                    [&self.bent[0], &self.bent[1]],
                    &points.footprints,
                    &self.shares[material],
                    &mut self.colors,
                );
            }
        }
        if !present[ROCK] {
            return;
        }
        let faces = [
            &cover.textures[ROCK],
            &cover.rock_faces[0],
            &cover.rock_faces[1],
        ];
        for (plane, [a, b]) in PLANES.into_iter().enumerate() {
            let mut most = splat(points.wanted[0].simd, 0.0);
            for vector in 0..VECTORS {
                self.weights[vector] = self.shares[ROCK][vector] * self.planes[plane][vector];
                most = most.max(self.weights[vector]);
            }
            if most.simd_gt(0.0).any_true() {
                add_samples(
                    faces[plane],
                    [&self.bent[a], &self.bent[b]],
                    &points.footprints,
                    &self.weights,
                    &mut self.colors,
                );
            }
        }
    }

    #[inline(always)]
    fn roughen_and_tint(
        &self,
        cover: &Cover,
        form: &mut Form<S>,
        colors: &mut [Triple<S>; VECTORS],
    ) {
        /// How dry ground differs from lush, per deviation.
        const DRYNESS: [f32; 3] = [0.085, 0.025, 0.02];
        let turn = cover.middle.turn();
        for (vector, color) in colors.iter_mut().enumerate() {
            let (broad, middle, fine) =
                (self.broad[vector], self.middle[vector], self.fine[vector]);
            let (rock, forest, snow) = (
                self.shares[ROCK][vector],
                self.shares[FOREST][vector],
                self.shares[SNOW][vector],
            );
            let [east, south, up] = form.normals[vector];
            let unstretched = up.ramp(0.2, 0.55);

            let roughness = rock.mul_add(0.2, forest.mul_add(0.08, 0.055));
            let (middle_bump, fine_bump) = (
                roughness * unstretched,
                roughness * self.fine_strength[vector],
            );
            let slope = slope_of(middle, turn);
            let (right, down) = (fine.noise(0) * fine_bump, fine.noise(1) * fine_bump);
            let (top, eastern, southern) = (
                self.planes[0][vector],
                self.planes[1][vector],
                self.planes[2][vector],
            );
            form.normals[vector] = [
                east - slope[0].mul_add(middle_bump, right * (top + southern)),
                south - slope[1].mul_add(middle_bump, down.mul_add(top, right * eastern)),
                down.mul_add(eastern + southern, up),
            ];

            let bare = 1.0 - snow;
            let mottle = (fine.noise(2) * self.fine_strength[vector])
                .mul_add(0.045, middle.noise(2) * unstretched * 0.04);
            let brightness = mottle.mul_add(bare, 1.0);
            let dryness = (form.openness[vector] - PLANE_OPENNESS)
                .mul_add(5.0, broad.noise(3).mul_add(0.6, broad.noise(2) * -0.5))
                * rock.mul_add(-0.7, bare);
            *color =
                each!(c => self.colors[vector].unit(c) * dryness.mul_add(DRYNESS[c], brightness));
        }
    }
}
