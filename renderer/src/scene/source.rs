//! A scene whose land comes from a source, and the planet that any scene may lie on.

use std::sync::Arc;

use glam::Vec2;
use skyridge_terrain::source::{ColorSource, HeightSource, MapPlane};
use skyridge_terrain::{Edges, Heightmap};

use super::{Scene, ground, revision::Revision};
use crate::scene::stream::Stream;

impl Scene {
    /// Land without an edge, which is read from a source as it comes into view. World positions are metres on
    /// `plane`. At most `memory` bytes of it are kept, beside what the source and a renderer keep.
    ///
    /// It takes no edits, scattered sprites or colour map; see [`set_color_source`](Self::set_color_source).
    ///
    /// ```
    /// # use {glam::*, skyridge_renderer::*, skyridge_terrain::source::*, std::sync::Arc};
    /// let scene = Scene::from_source(Arc::new(Endless::new(7)), MapPlane::FLAT, 256 << 20);
    /// let far_off = dvec2(3e6, -5e6);
    /// let eye = far_off.extend(f64::from(scene.altitude_at(far_off)?.unwrap()) + 100.0);
    /// let camera = Camera::new(Vec3::ZERO).with_exact_position(eye).with_look(0.0, -90.0, 0.0);
    /// let (mut pixels, mut depth) = ([[0; 4]; 81 * 81], [0.0; 81 * 81]);
    /// Renderer::new().render(&scene, &camera, 0.0, Frame::new(&mut pixels, 81, 81).with_depth(&mut depth))?;
    /// assert!((depth[81 * 81 / 2] - 100.0).abs() < 1.0);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_source(source: Arc<dyn HeightSource>, plane: MapPlane, memory: u64) -> Self {
        let stream = Stream::new(source, None, plane, memory);
        let stand_in = Heightmap::from_fn(2, 1, |column, _| column as f32 * ground::STREAMED_RISE);
        let stand_in = stand_in
            .expect("two cells are a map")
            .with_edges(Edges::Wrap);
        let mut scene = Self::new(stand_in.with_cell_size(Vec2::splat(stream.cell_size as f32)));
        scene.ground.is_stand_in = true;
        (scene.stream, scene.stream_number) = (Some(stream), scene.revision.number);
        scene
    }

    /// Drapes a source's colours over land that comes from a source. Other scenes ignore it.
    pub fn set_color_source(&mut self, colors: Option<Arc<dyn ColorSource>>) {
        if let Some(stream) = &mut self.stream {
            *stream = Stream::new(stream.heights.clone(), colors, stream.home, stream.memory);
            self.revision = Revision::new();
            self.stream_number = self.revision.number;
        }
    }

    /// The plane of world positions, if the land comes from a source.
    pub fn plane(&self) -> Option<MapPlane> {
        self.stream.as_ref().map(|stream| stream.home)
    }

    pub(crate) fn stream_number(&self) -> u64 {
        self.stream_number
    }

    /// The radius by which the land curves, if it does.
    pub fn planet_radius(&self) -> Option<f64> {
        self.radius
    }

    /// Curves the land away from the eye, as on a planet of this radius in world units. Refraction with a
    /// coefficient of k makes a planet look 1 / (1 - k) times as large.
    pub fn set_planet_radius(&mut self, radius: Option<f64>) {
        self.radius = radius.filter(|radius| (1e-3..1e15).contains(radius));
    }
}
