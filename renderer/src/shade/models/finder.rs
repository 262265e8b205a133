//! From the scene's instances to what a picture shows of them: meshes to draw, and shadows.

use glam::{Affine3A, DVec3, Mat3, Vec2, Vec3};

use super::draw::{Draw, Found, Shadow};
use super::shadow_map::{Caster, ShadowMaps};
use super::sunlight::Sunlight;
use crate::ModelInstance;
use crate::scene::horizon::SunAxes;
use crate::scene::models::shape::{box_of, corners_of, stretch_of};
use crate::scene::models::{ModelArt, Piece};
use crate::scene::{light, probe::Probe};
use crate::shade::binned::JOBS;
use crate::shade::{mirror::Mirror, nearby, viewport::Viewport};
use crate::simd::set_bits;
use crate::surface::CloudShadows;
use crate::view::View;

/// In pixels: the widest cells of the meshes that are drawn, and the least radius of a model that casts a shadow.
const WIDEST_CELL: f32 = 0.8;
const LEAST_CASTER: f32 = 1.5;
/// The same cells in the mirror, whose points ripples blur.
const WIDEST_MIRRORED_CELL: f32 = 1.5;
/// A shadow map's texels for each pixel, and the fewest and most across a model.
const TEXELS_PER_PIXEL: f32 = 0.45;
const RESOLUTIONS: [f32; 2] = [16.0, 1024.0];
/// A texel that is so many pixels high on the land needs only every other row.
const COARSE_TEXEL: f32 = 1.2;
/// In radii of a model: how far its shadow reaches at most.
const LONGEST_SHADOW: f32 = 120.0;

pub(super) struct Finder<'a> {
    pub view: &'a View<'a>,
    pub viewport: Viewport,
    /// With the level of its water above the eye.
    pub mirror: Option<(&'a Mirror, f32)>,
    pub sun: SunAxes,
    pub clouds: Option<CloudShadows>,
    pub shadow_maps: &'a ShadowMaps,
    pub probe: Probe<'a>,
    pub pose: Vec<Affine3A>,
    pub pieces: Vec<Piece>,
    pub found: Found<'a>,
}

/// An instance beside the eye.
struct Placed<'a> {
    art: &'a ModelArt,
    instance: &'a ModelInstance,
    /// From the model's axes to offsets from the eye, lowered by the planet's curve.
    transform: Affine3A,
    /// Of a sphere round it, and how far the curve has lowered that.
    middle: Vec3,
    radius: f32,
    drop: f32,
    /// How far the ground under it lies above the probe's.
    relief: f32,
}

impl Finder<'_> {
    pub fn find(&mut self, job: usize) {
        let (view, scene) = (self.view, self.view.scene);
        for instance in scene.models.placed.iter().skip(job).step_by(JOBS) {
            let Some((art, placing)) = scene
                .models
                .art
                .get(instance.model.0 as usize)
                .and_then(|art| Some((art, art.placing(instance)?)))
            else {
                continue;
            };
            let bounds = art.pose(instance, view.time, &mut self.pose);
            let reach = corners_of(bounds, placing)
                .into_iter()
                .map(Vec3::length)
                .fold(0.0, f32::max);
            for (offset, relief) in nearby::repeats(
                view,
                instance.position.as_dvec3(),
                instance.on_ground,
                2.0 * reach,
            ) {
                self.add(art, instance, (offset, placing), bounds, relief);
            }
        }
        for grid in &scene.sprites.scattered {
            let Some((model, art)) = grid
                .model
                .and_then(|model| Some((model, scene.models.art.get(model.0 as usize)?)))
            else {
                continue;
            };
            let (mut instance, viewport, level) = (
                ModelInstance::flying(model, Vec3::ZERO),
                self.viewport,
                self.mirror.map_or(0.0, |mirror| mirror.1),
            );
            let overhang =
                art.scale(Some(grid.tallest)) * art.bounds[0].distance(art.bounds[1]) * 2.0;
            let bounds = art.pose(&instance, 0.0, &mut self.pose);
            let may_see = |offset: Vec3, radius: f32| {
                viewport.may_see(offset - Vec3::Z * (2.0 * level), radius)
            };
            nearby::scattered(
                view,
                grid,
                (job, overhang),
                may_see,
                |scattered, offset, presence| {
                    // A solid thing cannot fade, so it shrinks away.
                    (instance.heading, instance.height) =
                        (scattered.heading(), Some(scattered.height * presence));
                    instance.tint = [(255.0 * (0.8 + 0.2 * scattered.variation)) as u8; 3];
                    if let Some(placing) = art.placing(&instance) {
                        self.add(art, &instance, (offset, placing), bounds, 0.0);
                    }
                },
            );
        }
    }

    fn add(
        &mut self,
        art: &ModelArt,
        instance: &ModelInstance,
        (offset, placing): (Vec3, Affine3A),
        bounds: [Vec3; 2],
        relief: f32,
    ) {
        let view = self.view;
        let turn = Mat3::from_rotation_z(view.turn as f32);
        let (level, drop) = (
            offset.truncate(),
            view.curvature * offset.truncate().length_squared(),
        );
        let tilt = Mat3::from_cols(
            Vec2::X.extend(-2.0 * view.curvature * level.x),
            Vec2::Y.extend(-2.0 * view.curvature * level.y),
            Vec3::Z,
        );
        let transform =
            Affine3A::from_mat3_translation(tilt * turn, offset - Vec3::Z * drop) * placing;
        let scale = art.scale(instance.height);
        let (middle, radius) = (
            transform.transform_point3(bounds[0].midpoint(bounds[1])),
            scale * bounds[0].distance(bounds[1]) / 2.0,
        );
        let placed = Placed {
            art,
            instance,
            transform,
            middle,
            radius,
            drop,
            relief,
        };
        let water = self.mirror.map(|mirror| mirror.1 - drop);
        let is_seen = self
            .viewport
            .may_see(middle - Vec3::Z * (2.0 * water.unwrap_or(0.0)), radius)
            && water.is_none_or(|water| middle.z + radius > water);
        let casts =
            water.is_none() && radius.is_normal() && (is_seen || self.may_see_shadow(&placed));
        if !is_seen && !casts
            || !(radius.is_normal() && middle.is_finite())
            || self
                .mirror
                .is_some_and(|mirror| !self.is_mirrored(&placed, bounds, mirror))
        {
            return;
        }

        let mut pieces = std::mem::take(&mut self.pieces);
        pieces.clear();
        pieces.extend(art.pieces(&self.pose));
        let bounds = box_of(
            pieces
                .iter()
                .flat_map(|piece| corners_of(art.shape(piece, 0.0).1.bounds, piece.transform)),
        );
        let placed = Placed {
            middle: transform.transform_point3(bounds[0].midpoint(bounds[1])),
            radius: scale * bounds[0].distance(bounds[1]) / 2.0,
            ..placed
        };
        if placed.radius.is_normal() && !pieces.is_empty() {
            let sunlight = self.sunlight(&placed);
            if is_seen {
                pieces
                    .iter()
                    .for_each(|piece| self.add_draw(&placed, piece, sunlight, water));
            }
            if casts && sunlight.share > 0.0 {
                let caster = Caster {
                    art,
                    pose: &[],
                    pieces: &pieces,
                    rotation: turn * instance.rotation(),
                    resolution: 0,
                };
                self.add_shadow(&placed, caster, corners_of(bounds, transform), sunlight);
            }
        }
        self.pieces = pieces;
    }

    fn may_see_shadow(&mut self, placed: &Placed) -> bool {
        let (viewport, sun, &Placed { middle, radius, .. }) = (self.viewport, self.sun, placed);
        // A chain of spheres holds the shadow.
        let shows = |length: f32| {
            (0..4).any(|step| {
                viewport.may_see(
                    middle - sun.toward * (length * step as f32 / 3.0),
                    2.0 * radius + length / 4.0,
                )
            })
        };
        // Most are too far aside even for the lowest land, which spares looking at the land.
        let top = middle + sun.upward * radius;
        let height = (self.over_probe(placed, top).z - self.probe.range()[0]) as f32
            + radius
            + placed.relief.abs();
        let longest = (height / sun.toward.z.max(1e-3))
            .min(LONGEST_SHADOW * radius)
            .max(0.0);
        shows(longest) && shows(self.landings(placed, [(top, 0.0)])[0])
    }

    fn sunlight(&mut self, placed: &Placed) -> Sunlight {
        let (scene, point) = (self.view.scene, self.over_probe(placed, placed.middle));
        if !scene.is_lit() {
            return Sunlight::even(1.0);
        }
        let clouds = self
            .clouds
            .map_or(1.0, |clouds| clouds.at(point.truncate()));
        // What is over sunny ground is in the sun too.
        let is_sunny = |way: Vec2| {
            light::sunlight(scene.light().nearest(
                (point.truncate() + (way * placed.radius).as_dvec2()) / scene.ground.extent(),
            )) > 0.99
        };
        if scene.stream.is_none()
            && [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
                .into_iter()
                .all(is_sunny)
        {
            return Sunlight::even(clouds);
        }
        Sunlight::new(
            &mut self.probe,
            &self.sun,
            (point, placed.middle),
            placed.radius,
            clouds,
        )
    }

    fn is_mirrored(
        &self,
        placed: &Placed,
        bounds: [Vec3; 2],
        (mirror, level): (&Mirror, f32),
    ) -> bool {
        let image =
            Affine3A::from_translation(Vec3::Z * (-2.0 * (level - placed.drop))) * placed.transform;
        self.viewport
            .bounds(&corners_of(bounds, image))
            .is_some_and(|[columns, rows]| {
                mirror.has_level(
                    level,
                    [0, 1].map(|end| Vec2::new(columns[end].into(), rows[end].into())),
                )
            })
    }

    /// The position of an offset from the eye, as the probe's surface has it.
    fn over_probe(&self, placed: &Placed, offset: Vec3) -> DVec3 {
        self.view.eye + (offset + Vec3::Z * (placed.drop - placed.relief)).as_dvec3()
    }

    /// How far each point's shadow goes before it is surely under the ground or the water, if it goes at least so far.
    ///
    /// They take their steps in turn, so that the processor overlaps their lookups.
    fn landings<const N: usize>(&mut self, placed: &Placed, points: [(Vec3, f32); N]) -> [f32; N] {
        let (sun, margin) = (self.sun.toward, placed.radius / 16.0 + placed.relief.abs());
        let level = self.probe.level_for(f64::from(placed.radius) / 4.0).0;
        let (starts, mut alongs) = (
            points.map(|point| self.over_probe(placed, point.0)),
            points.map(|point| point.1.max(0.0)),
        );
        let (longest, water) = (
            LONGEST_SHADOW * placed.radius,
            self.view.water.unwrap_or(f32::MIN),
        );
        let (mut going, per_clearance) = ((1 << N) - 1, (sun.z + 0.4).recip());
        while going != 0 {
            for number in set_bits(std::mem::take(&mut going)) {
                let along = alongs[number];
                let point = starts[number] - (sun * along).as_dvec3();
                let ground = self.probe.altitude(level, point.truncate());
                let ground = ground.unwrap_or_else(|| self.probe.range()[0] as f32);
                let clearance = point.z as f32 - ground.max(water) + margin;
                let step = (clearance * per_clearance)
                    .max(placed.radius / 3.0)
                    .max(along / 16.0);
                alongs[number] += step * f32::from(clearance > 0.0);
                going |= u64::from((clearance > 0.0) & (alongs[number] < longest)) << number;
            }
        }
        alongs.map(|along| along.min(longest))
    }

    fn add_draw(&mut self, placed: &Placed, piece: &Piece, sunlight: Sunlight, water: Option<f32>) {
        let transform = Affine3A::from_translation(Vec3::Z * (-2.0 * water.unwrap_or(0.0)))
            * placed.transform
            * piece.transform;
        let bounds = placed.art.shape(piece, 0.0).1.bounds;
        let (stretch, middle) = (
            stretch_of(transform),
            transform.transform_point3(bounds[0].midpoint(bounds[1])),
        );
        let radius = stretch * bounds[0].distance(bounds[1]) / 2.0;
        let nearest = (middle.length() - radius).max(0.0);
        let (level, shape) = placed.art.shape(
            piece,
            water.map_or(WIDEST_CELL, |_| WIDEST_MIRRORED_CELL) * self.view.detail_bias.exp2()
                / (self.viewport.scale(nearest) * stretch),
        );
        if let Some([columns, rows]) = self.viewport.bounds(&corners_of(bounds, transform)) {
            let (model, mesh, shape) = (placed.instance.model, piece.mesh, shape.clone());
            let (tint, glow) = (
                placed.instance.tint,
                if placed.instance.glow > 0.0 {
                    placed.instance.glow.min(1e6)
                } else {
                    0.0
                },
            );
            self.found.draws.push(Draw {
                model,
                mesh,
                level,
                shape,
                transform,
                middle,
                radius,
                columns,
                rows,
                sunlight,
                tint,
                glow,
                water,
            });
        }
    }

    fn add_shadow(
        &mut self,
        placed: &Placed,
        caster: Caster,
        corners: [Vec3; 8],
        sunlight: Sunlight,
    ) {
        let (view, sun) = (self.view, self.sun);
        let [to_landing] = self.landings(placed, [(placed.middle, 0.0)]);
        // Halfway to where it would land on level ground, it is seldom there yet.
        let least = |corner: Vec3| {
            (to_landing + (corner.z - placed.middle.z) / sun.toward.z.max(0.2)) / 2.0
        };
        let lengths = self.landings(placed, corners.map(|corner| (corner, least(corner))));
        let hull: [Vec3; 16] = std::array::from_fn(|end| {
            corners[end / 2] - sun.toward * (lengths[end / 2] * (end % 2) as f32)
        });
        let longest = lengths.into_iter().fold(0.0, f32::max);
        let nearest =
            placed.middle - sun.toward * placed.middle.dot(sun.toward).clamp(0.0, longest);
        let pixels = placed.radius
            * self
                .viewport
                .scale(nearest.length().max(placed.radius / 2.0));
        let Some([columns, rows]) = self
            .viewport
            .bounds(&hull)
            .filter(|_| pixels > LEAST_CASTER)
        else {
            return;
        };
        let finer = (-view.detail_bias).exp2();
        let resolution = ((2.0 * pixels * TEXELS_PER_PIXEL * finer)
            .clamp(RESOLUTIONS[0], RESOLUTIONS[1] * finer.min(2.0))
            as u32)
            .next_power_of_two();
        let map = self.shadow_maps.get(
            Caster {
                pose: &self.pose,
                resolution,
                ..caster
            },
            &sun,
        );
        let unplacing = Affine3A::from_scale(Vec3::splat(
            placed.art.scale(placed.instance.height).recip(),
        )) * Affine3A::from_translation((-placed.transform.translation).into());

        // The slope where it lands tells how much light it takes.
        let landing = placed.middle - sun.toward * to_landing;
        let (place, step) = (
            self.over_probe(placed, landing).truncate(),
            f64::from(placed.radius).max(self.probe.level_for(0.0).1 / 2.0),
        );
        let level = self.probe.level_for(step).0;
        let slope = glam::DVec2::AXES.map(|axis| {
            self.probe
                .altitude(level, place + axis * step)
                .zip(self.probe.altitude(level, place - axis * step))
                .map_or(0.0, |(ahead, behind)| {
                    (ahead - behind) / (2.0 * step as f32)
                })
        });
        let normal = if view.scene.is_lit() {
            (-Vec2::from(slope)).extend(1.0).normalize()
        } else {
            Vec3::Z
        };
        let fading = ((pixels / LEAST_CASTER - 1.0)
            .min(4.0 - 4.0 * placed.middle.distance(landing) / (LONGEST_SHADOW * placed.radius)))
        .clamp(0.0, 1.0);
        let on_land = fading
            * (normal.dot(sun.toward) / sun.toward.z.max(0.02))
                .clamp(0.0, 1.0)
                .sqrt();
        let foreshortening = self
            .viewport
            .parallel
            .map_or(nearest.normalize_or_zero(), |_| {
                self.viewport.to_camera.row(2)
            })
            .dot(normal)
            .abs();
        let is_coarse = 2.0 * pixels / resolution as f32 * foreshortening > COARSE_TEXEL;
        self.found.shadows.push(Shadow {
            lookup: map.lookup * unplacing,
            map,
            columns,
            rows,
            sunlight,
            on_land,
            is_coarse,
            landing,
            reach: placed.radius + to_landing.max(longest - to_landing),
        });
    }
}
