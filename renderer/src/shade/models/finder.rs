//! From the scene's instances to what a picture shows of them: meshes to draw, and shadows.

mod casting;

use glam::{Affine3A, DVec3, Mat3, Vec2, Vec3};

use super::draw::{Draw, Found};
use super::shadow_cache::ShadowMaps;
use super::shadow_map::{Caster, ShadowBuffer};
use super::sunlight::Sunlight;
use super::target::Projecting;
use crate::ModelInstance;
use crate::scene::horizon::SunAxes;
use crate::scene::models::shape::{box_of, box_round, corners_of, stretch_of};
use crate::scene::models::{ModelArt, Piece};
use crate::scene::{light, probe::Probe};
use crate::shade::binned::JOBS;
use crate::shade::{mirror::Mirror, nearby, viewport::Viewport};
use crate::surface::CloudShadows;
use crate::view::View;

/// In pixels: the widest cells of the meshes that are drawn.
const WIDEST_CELL: f32 = 0.8;

pub(super) struct Finder<'a> {
    pub view: &'a View<'a>,
    pub viewport: Viewport,
    /// With the level of its water above the eye.
    pub mirror: Option<(&'a Mirror, f32)>,
    pub turn: Mat3,
    pub sun: SunAxes,
    pub clouds: Option<CloudShadows>,
    pub shadow_maps: &'a ShadowMaps,
    pub probe: Probe<'a>,
    pub pose: Vec<Affine3A>,
    pub pieces: Vec<Piece>,
    pub shadow_buffer: Option<Box<ShadowBuffer>>,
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
                .map(Vec3::length_squared)
                .fold(0.0, f32::max)
                .sqrt();
            for (offset, relief) in nearby::repeats(
                view,
                instance.position.as_dvec3(),
                instance.on_ground,
                2.0 * reach,
            ) {
                if self.may_matter(offset, reach + relief.abs()) {
                    self.add(art, instance, (offset, placing), bounds, relief);
                }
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

    /// Whether a thing that reaches so far from an offset, or its shadow, may show. Most of a wrapping map's repeats do not.
    fn may_matter(&self, offset: Vec3, reach: f32) -> bool {
        let (lowered, reach) = (
            self.view.lowered(offset),
            reach * (1.0 + 2.0 * self.view.curvature * offset.length()),
        );
        if let Some((_, level)) = self.mirror {
            let water = level + lowered.z - offset.z;
            return self
                .viewport
                .may_see(lowered - Vec3::Z * (2.0 * water), 2.0 * reach);
        }
        let height = (self.view.eye.z - self.probe.range()[0]) as f32 + offset.z + 2.0 * reach;
        let longest = self.longest_shadow(height, reach);
        self.viewport.may_see(
            lowered - self.sun.toward * (longest / 2.0),
            2.0 * reach + longest / 2.0,
        )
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
        let turn = self.turn;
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
                .flat_map(|piece| box_round(art.shape(piece, 0.0).1.bounds, piece.transform)),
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
        let (level, _) = placed.art.shape(
            piece,
            WIDEST_CELL * self.view.detail_bias.exp2() / (self.viewport.scale(nearest) * stretch),
        );
        if let Some([columns, rows]) = self.viewport.bounds(&corners_of(bounds, transform)) {
            let (model, mesh, bent) = (placed.instance.model, piece.mesh, piece.bent.clone());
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
                bent,
                transform,
                middle,
                radius,
                projecting: Projecting::new(
                    &self.viewport,
                    transform,
                    placed.art.model.meshes()[mesh].is_two_sided,
                ),
                columns,
                rows,
                sunlight,
                tint,
                glow,
                water,
                lighting: Default::default(),
            });
        }
    }
}
