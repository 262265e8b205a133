//! Materials: which ones cover each point, their colour, and the bumps on them.
//!
//! Noise at two sizes does the rest. It frays the borders, mottles the ground, and bends the
//! textures, so that no repeat lines up with another.

use glam::{DMat2, DVec2};

use super::sampler::{Laid, Texels, add_samples, sample, slope_of};
use super::tile::*;
use crate::Materials;
use crate::scene::light::{EXPOSURE_DEVIATION, PLANE_EXPOSURE};
use crate::scene::materials::{FOREST_BIAS, FOREST_THINNING};
use crate::scene::noise::BUMPS;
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
    middle: Laid<'static>,
    fine: [Laid<'static>; 3],
    /// From above, for each material.
    textures: [Laid<'a>; 5],
    rock_faces: [Laid<'a>; 2],
    /// The mean of each material's channels.
    brightness: [f32; 5],
    size: f32,
    rise: f32,
    eye_altitude: f32,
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
            eye_altitude: view.eye.z as f32,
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
    pub exposure: Block<S>,
}

pub(super) struct CoverStage<S: Simd> {
    bent: [Block<S>; 3],

    middle: [Texels<S>; VECTORS],
    fine: [Texels<S>; VECTORS],
    /// Whether the tile is near enough for the fine noise, whose strength is otherwise stale.
    near: bool,
    fine_strength: Block<S>,
    /// Of the borders between materials, in deviations.
    fray: Block<S>,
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

            middle: texels,
            fine: texels,
            near: false,
            fine_strength: block,
            fray: block,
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
        // Shearing by altitude keeps the repeats of this noise from lining up in the distance.
        for vector in 0..VECTORS {
            let altitude = up[vector] + cover.eye_altitude;
            self.bent[0][vector] = altitude.mul_add(0.3, east[vector]);
            self.bent[1][vector] = altitude.mul_add(-0.2, south[vector]);
        }
        sample(
            &cover.middle,
            [&self.bent[0], &self.bent[1]],
            footprints,
            wanted,
            &mut self.middle,
        );

        let mut steepest = splat(wanted[0].simd, 0.0);
        for vector in 0..VECTORS {
            let bend = self.middle[vector].noise(3) * cover.size;
            self.bent[0][vector] = bend.mul_add(0.05, east[vector]);
            self.bent[1][vector] = bend.mul_add(0.07, south[vector]);
            self.bent[2][vector] = bend.mul_add(0.07, up[vector]);
            let [east, south, up] = form.normals[vector];
            let side = up.ramp(0.64, 0.55) * wanted[vector];
            let eastward = (east.abs() - south.abs()).ramp(-0.08, 0.08) * side;
            (
                self.planes[0][vector],
                self.planes[1][vector],
                self.planes[2][vector],
            ) = (wanted[vector] - side, eastward, side - eastward);
            steepest = steepest.max(side);
            self.fray[vector] = self.middle[vector].noise(2) * up.ramp(0.2, 0.5);
        }

        // The fine noise takes over as the other's texels grow wider than a pixel.
        let fine_range = (
            cover.middle.footprint_of(-2.2),
            cover.middle.footprint_of(-0.6),
        );
        self.near = footprints.range.0 < fine_range.1;
        if self.near {
            self.fine.fill(Texels::zero(wanted[0].simd));
            for (plane, [a, b]) in
                PLANES
                    .into_iter()
                    .enumerate()
                    .take(if steepest.simd_gt(0.0).any_true() {
                        3
                    } else {
                        1
                    })
            {
                add_samples(
                    &cover.fine[plane],
                    [&self.bent[a], &self.bent[b]],
                    footprints,
                    &self.planes[plane],
                    &mut self.fine,
                );
            }
            for vector in 0..VECTORS {
                self.fine_strength[vector] =
                    footprints.log2[vector].ramp(fine_range.1, fine_range.0);
                self.fray[vector] = (self.fine[vector].noise(2) * self.fine_strength[vector])
                    .mul_add(0.45, self.fray[vector]);
            }
        }
    }

    /// Lays snow over rock, over sand, over forest, over grass. Tells which of them the tile has.
    #[inline(always)]
    fn choose_materials(&mut self, cover: &Cover, points: &Points<S>, form: &Form<S>) -> [bool; 5] {
        let (per_rise, turn) = (1.0 / cover.rise, cover.middle.turn());
        let mut most = [splat(points.wanted[0].simd, 0.0); 5];
        for vector in 0..VECTORS {
            let (up, level) = (points.offsets[2][vector], form.normals[vector][2]);
            let fray = self.fray[vector];
            let shelter = form.exposure[vector].mul_add(
                -1.0 / EXPOSURE_DEVIATION,
                PLANE_EXPOSURE / EXPOSURE_DEVIATION,
            );
            // The bumps' own slopes cut ledges into snow and rock, which would otherwise lie in round patches.
            let [east, south, _] = form.normals[vector];
            let bump = slope_of(self.middle[vector], turn);
            let gentleness = east
                .mul_add(bump[0], south * bump[1])
                .mul_add(0.04, level - cover.rock_normal);

            let over_snow_line = up.mul_add(per_rise, -cover.snow_line * per_rise);
            let snowy = shelter.mul_add(
                0.022,
                fray.mul_add(0.016, gentleness.mul_add(0.3, over_snow_line)),
            );
            // Snow holds on steeper ground than grass does, and higher up on steeper still.
            let holds = fray.mul_add(
                0.02,
                over_snow_line
                    .min(0.4)
                    .mul_add(0.4, shelter.mul_add(0.03, gentleness)),
            );
            let snow = (snowy * 2.0)
                .min(holds + 0.04)
                .min(level - 0.35)
                .ramp(0.0, 0.045);

            let barren = over_snow_line.ramp(-0.22, 0.02);
            let rocky = fray.mul_add(
                0.022,
                barren.mul_add(-0.34, shelter.mul_add(0.008, gentleness)),
            );
            let rock = rocky.min(level - 0.25).ramp(0.0, -0.06);

            let sand = fray
                .mul_add(0.0006, up.mul_add(per_rise, -cover.shore * per_rise))
                .ramp(0.0022, 0.001);

            let thinning = FOREST_THINNING * per_rise;
            let wooded = up
                .mul_add(-thinning, cover.tree_line * thinning)
                .min(FOREST_BIAS)
                + shelter;
            let forest = fray.mul_add(0.2, wooded).ramp(-0.2, 0.15);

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
            let (rock, forest, snow) = (
                self.shares[ROCK][vector],
                self.shares[FOREST][vector],
                self.shares[SNOW][vector],
            );
            let [east, south, up] = form.normals[vector];
            let roughness = rock.mul_add(-0.2, forest.mul_add(-0.1, -0.05));
            let (slope, bump) = (
                slope_of(self.middle[vector], turn),
                roughness * up.ramp(0.2, 0.55),
            );
            let mut normal = [
                slope[0].mul_add(bump, east),
                slope[1].mul_add(bump, south),
                up,
            ];
            if self.near {
                let bump = roughness * self.fine_strength[vector];
                let (right, down) = (
                    self.fine[vector].noise(0) * bump,
                    self.fine[vector].noise(1) * bump,
                );
                let (top, eastern, southern) = (
                    self.planes[0][vector],
                    self.planes[1][vector],
                    self.planes[2][vector],
                );
                normal = [
                    right.mul_add(top + southern, normal[0]),
                    down.mul_add(top, right.mul_add(eastern, normal[1])),
                    down.mul_add(top - 1.0, up),
                ];
            }
            form.normals[vector] = normal;

            let bare = 1.0 - snow;
            let brightness = (self.fray[vector] * bare).mul_add(0.045, 1.0);
            let dryness = ((form.exposure[vector] - PLANE_EXPOSURE) * (0.75 / EXPOSURE_DEVIATION))
                .min(2.0)
                .max(-1.0)
                * rock.mul_add(-0.85, bare);
            *color =
                each!(c => self.colors[vector].unit(c) * dryness.mul_add(DRYNESS[c], brightness));
        }
    }
}
