//! The game's picture: billboards in the scene, and a HUD over it.

use std::error::Error;

use skyridge::{
    glam::{UVec2, Vec2, Vec3},
    renderer::{
        Billboard, Camera, Frame, Renderer, Scene,
        hud::{Buffer, Canvas, Point, Rect, Rgba, TextStyle},
    },
    textures::Font,
};

use crate::{
    art::Art,
    game::{BLAST_RADIUS, Game, MAST_HEIGHT},
};

const WHITE: [u8; 4] = [255; 4];
const AMBER: [u8; 4] = [255, 200, 60, 255];

pub struct View {
    renderer: Renderer,
    pixels: Vec<[u8; 4]>,
    art: Art,
    font: Font<'static>,
    /// How many of the scene's billboards are the world's own.
    scenery: usize,
}

impl View {
    pub fn new(scene: &mut Scene) -> Result<Self, Box<dyn Error>> {
        Ok(Self {
            renderer: Renderer::new(),
            pixels: Vec::new(),
            art: Art::new(scene),
            font: Font::decode(
                include_bytes!("../../assets/hud/font-8x8.bmp"),
                include_bytes!("../../assets/hud/font-8x8.txt"),
            )?,
            scenery: scene.billboards().len(),
        })
    }

    pub fn draw(&mut self, game: &mut Game, size: UVec2) -> Result<&[[u8; 4]], Box<dyn Error>> {
        self.place_billboards(game);
        self.pixels.resize(size.element_product() as usize, [0; 4]);
        let (camera, frame) = (game.camera(), Frame::new(&mut self.pixels, size.x, size.y));
        (self.renderer).render(&game.stage.scene, &camera, game.time, frame)?;
        self.draw_hud(game, &camera, size);
        Ok(&self.pixels)
    }

    fn place_billboards(&self, game: &mut Game) {
        let centred = |sprite, middle: Vec3, height: f32| {
            Billboard::flying(sprite, middle - Vec3::Z * height / 2.0, height)
        };
        let billboards = game.stage.scene.billboards_mut();
        billboards.truncate(self.scenery);
        let banked = self.art.helicopter[(game.bank * 4.0 + 4.5) as usize];
        billboards.push(centred(banked, game.position, 15.0));
        for mast in &game.masts {
            billboards.push(Billboard::standing(
                self.art.mast,
                mast.truncate(),
                MAST_HEIGHT,
            ));
        }
        for rocket in &game.rockets {
            billboards.push(centred(self.art.flame, rocket.position, 6.0));
        }
        for &(at, began) in &game.blasts {
            let mut blast = centred(self.art.blast, at + Vec3::Z * 35.0, 3.0 * BLAST_RADIUS);
            blast.start_time = began;
            billboards.push(blast);
        }
    }

    fn draw_hud(&mut self, game: &Game, camera: &Camera, size: UVec2) {
        let bounds = Rect::new(0, 0, size.x as i32, size.y as i32);
        let mut buffer = Buffer::new(Rgba, &mut self.pixels, bounds);
        let mut canvas = Canvas::new(&mut buffer);
        let scale = (size.y / 270).max(1);
        let (mut canvas, size) = (canvas.scaled(scale), size / scale);
        let mut write = |centre: Vec2, color, text: &str| {
            let style = TextStyle::new(&self.font, color).with_advance(6);
            let at = Point::new(centre.x as i32 - style.width(text) / 2, centre.y as i32 - 4);
            canvas.text(&style.with_color([0, 0, 0, 255]), at.offset(1, 1), text);
            canvas.text(&style, at, text);
        };
        let (middle, corner) = (size.as_vec2() / 2.0, size.as_vec2());
        write(middle, WHITE, "[ + ]");
        // Where labels would cover each other, the nearest mast's shows.
        let (mut masts, mut taken) = (game.masts.clone(), Vec::<Vec2>::new());
        masts.sort_by_key(|mast| mast.distance(game.position) as u32);
        for mast in masts {
            // A mast that is out of the picture waits at the nearer side.
            let top = mast + Vec3::Z * MAST_HEIGHT;
            let (ahead, toward) = (camera.ray(middle, size), top - camera.position);
            let side = ahead.truncate().perp_dot(toward.truncate()).signum();
            let behind = middle + Vec2::X * side * corner.x;
            let point = camera.project(top, size).unwrap_or(behind) - Vec2::Y * 8.0;
            let point = point.min(corner - 16.0).max(Vec2::new(16.0, 26.0));
            let is_apart = |other: &Vec2| (point - other).abs().cmpge(Vec2::new(28.0, 9.0)).any();
            if taken.iter().all(is_apart) {
                let label = format!("{:.0}", mast.distance(game.position));
                write(point, AMBER, &label);
                taken.push(point);
            }
        }
        let (score, seconds) = (game.score, game.seconds_left.max(0.0).ceil());
        write(
            middle.with_y(10.0),
            WHITE,
            &format!("SCORE {score:05}    TIME {seconds:02}"),
        );
        let lines: &[&str] = if game.is_over() {
            &["TIME IS UP", "Enter plays again"]
        } else if game.has_begun {
            &[]
        } else {
            &[
                "DESTROY THE RADAR MASTS",
                "W A S D fly   E Q climb, sink   Arrows aim   Space fires",
            ]
        };
        for (row, line) in lines.iter().enumerate() {
            write(middle.with_y(45.0 + 14.0 * row as f32), WHITE, line);
        }
    }
}
