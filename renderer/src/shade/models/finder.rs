//! From the scene's instances to what a picture shows of them: meshes to draw, and shadows.

mod casting;
mod drawing;

use glam::{Affine3A, DVec3, Mat3, Vec2, Vec3};

use super::draw::Found;
use super::shadow_cache::{NewMaps, ShadowMaps};
use super::shadow_map::Caster;
use super::sunlight::Sunlight;
use crate::ModelInstance;
use crate::scene::horizon::SunAxes;
use crate::scene::models::shape::{box_of, box_round, corners_of};
use crate::scene::models::{ModelArt, Piece};
use crate::scene::{light, probe::Probe};
use crate::shade::{binned::JOBS, mirror::Mirror, nearby, viewport::Viewport};
use crate::simd::prefetch_whole;
use crate::surface::CloudShadows;
use crate::view::View;

/// In its radii: where the ground under a model is asked for its light.
const WAYS: [Vec2; 5] = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];

/// A thread's memory.
#[derive(Default)]
pub(super) struct FinderBuffer {
    pose: Vec<Affine3A>,
    pieces: Vec<Piece>,
    /// The model and the pose that those are of. A crowd in step bends its skin only once.
    posed: (u64, Vec<Affine3A>),
    pub new_maps: NewMaps,
}

/// Where water shows the models.
#[derive(Clone, Copy)]
pub(super) struct Images<'a> {
    pub mirror: &'a Mirror,
    pub viewport: Viewport,
    /// Those of the waters above the eye.
    pub levels: &'a [f32],
}

impl Images<'_> {
    /// Whether the image of a sphere may show, if the planet's curve has lowered that and the water by `drop`.
    fn may_see(&self, offset: Vec3, radius: f32, drop: f32) -> bool {
        self.levels.iter().any(|level| {
            self.viewport
                .may_see(offset - Vec3::Z * (2.0 * (level - drop)), radius)
        })
    }
}

pub(super) struct Finder<'a> {
    pub view: &'a View<'a>,
    pub viewport: Viewport,
    pub images: Option<Images<'a>>,
    pub turn: Mat3,
    pub sun: SunAxes,
    pub clouds: Option<CloudShadows>,
    pub shadow_maps: &'a ShadowMaps,
    pub probe: Probe<'a>,
    pub buffer: &'a mut FinderBuffer,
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
        let placed = &scene.models.placed;
        for (number, instance) in placed.iter().enumerate().skip(job).step_by(JOBS) {
            placed
                .get(number + 2 * JOBS)
                .inspect(|&coming| prefetch_whole(coming));
            let Some((art, placing)) = scene
                .models
                .art
                .get(instance.model.0 as usize)
                .and_then(|art| Some((art, art.placing(instance)?)))
            else {
                continue;
            };
            let bounds = art.pose(instance, view.time, &mut self.buffer.pose);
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
                    placed
                        .get(number + JOBS)
                        .inspect(|next| self.prefetch(next));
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
            let (mut instance, viewport, images) = (
                ModelInstance::flying(model, Vec3::ZERO),
                self.viewport,
                self.images,
            );
            let overhang =
                art.scale(Some(grid.tallest)) * art.bounds[0].distance(art.bounds[1]) * 2.0;
            let bounds = art.pose(&instance, 0.0, &mut self.buffer.pose);
            let may_see = |offset: Vec3, radius: f32| {
                viewport.may_see(offset, radius)
                    || images.is_some_and(|images| images.may_see(offset, radius, 0.0))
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

    /// Starts loading the land under an instance and its shadow, which would else be waited for step by step.
    fn prefetch(&self, instance: &ModelInstance) {
        let scene = self.view.scene;
        let (Some(art), None) = (
            scene.models.art.get(instance.model.0 as usize),
            &scene.stream,
        ) else {
            return;
        };
        let (place, radius) = (
            instance.position.truncate(),
            art.scale(instance.height) * art.bounds[0].distance(art.bounds[1]) / 2.0,
        );
        let shadow = -self.sun.toward.truncate() * self.longest_shadow(2.0 * radius, radius);
        self.probe.prefetch([place, place + shadow], radius);
        for way in WAYS.into_iter().filter(|_| scene.is_lit()) {
            scene
                .light()
                .prefetch_nearest((place + way * radius).as_dvec2() / scene.ground.extent());
        }
    }

    /// Whether a thing that reaches so far from an offset, its shadow or its image may show. Most of a wrapping map's
    /// repeats do not.
    fn may_matter(&self, offset: Vec3, reach: f32) -> bool {
        let (lowered, reach) = (
            self.view.lowered(offset),
            reach * (1.0 + 2.0 * self.view.curvature * offset.length()),
        );
        let height = (self.view.eye.z - self.probe.range()[0]) as f32 + offset.z + 2.0 * reach;
        let longest = self.longest_shadow(height, reach);
        self.viewport.may_see(
            lowered - self.sun.toward * (longest / 2.0),
            2.0 * reach + longest / 2.0,
        ) || self
            .images
            .is_some_and(|images| images.may_see(lowered, 2.0 * reach, offset.z - lowered.z))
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
        if !(radius.is_normal() && middle.is_finite()) {
            return;
        }
        let (is_seen, waters) = (
            self.viewport.may_see(middle, radius),
            self.waters(&placed, bounds),
        );
        let casts = is_seen || self.may_see_shadow(&placed);
        if !casts && waters.iter().all(Option::is_none) {
            return;
        }

        let mut pieces = std::mem::take(&mut self.buffer.pieces);
        let FinderBuffer { pose, posed, .. } = &mut *self.buffer;
        if pieces.is_empty() || posed.0 != art.number || posed.1 != *pose {
            pieces.clear();
            pieces.extend(art.pieces(pose));
            posed.0 = art.number;
            posed.1.clone_from(pose);
        }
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
            for water in is_seen
                .then_some(None)
                .into_iter()
                .chain(waters.into_iter().filter(Option::is_some))
            {
                pieces
                    .iter()
                    .for_each(|piece| self.add_draw(&placed, piece, sunlight, water));
            }
            if casts && sunlight.share > 0.0 {
                let caster = Caster {
                    art,
                    pose: &[],
                    pieces: &pieces,
                    rotation: turn * Mat3::from(placing.matrix3 / scale),
                    resolution: 0,
                };
                self.add_shadow(&placed, caster, corners_of(bounds, transform), sunlight);
            }
        }
        self.buffer.pieces = pieces;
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
        if scene.stream.is_none() && WAYS.into_iter().all(is_sunny) {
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

    /// The position of an offset from the eye, as the probe's surface has it.
    fn over_probe(&self, placed: &Placed, offset: Vec3) -> DVec3 {
        self.view.eye + (offset + Vec3::Z * (placed.drop - placed.relief)).as_dvec3()
    }
}
