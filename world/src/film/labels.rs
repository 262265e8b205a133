//! A film's labels. They are chosen for a spell at a time, from the cameras of that spell alone, so that a
//! film that is made in pieces has the same ones.

use std::sync::{Arc, Mutex, PoisonError};

use glam::UVec2;
use skyridge_renderer::Camera;

use crate::Stage;
use crate::overlay::fade::{self, CAMERAS, Chosen, SPELL};
use crate::overlay::labels::Label;

/// A spell's number, and the picture's size.
type Key = (i64, UVec2);

#[derive(Debug, Default)]
pub struct FilmLabels {
    /// The last few.
    spells: Mutex<Vec<(Key, Arc<[Chosen]>)>>,
    at_rest: Mutex<(UVec2, Vec<Label>)>,
}

impl FilmLabels {
    /// So many seconds after the first frame.
    pub fn at(
        &self,
        stage: &Stage,
        size: UVec2,
        seconds: f64,
        camera: impl Fn(f64) -> Camera,
    ) -> Vec<Label> {
        let spell = |number: i64| {
            let spells = || self.spells.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some((_, chosen)) = spells().iter().find(|spell| spell.0 == (number, size)) {
                return chosen.clone();
            }
            let pictures = std::array::from_fn(|step| {
                stage.layout(
                    &camera((number as f64 + step as f64 / (CAMERAS - 1) as f64) * SPELL),
                    size,
                )
            });
            let chosen: Arc<[Chosen]> = fade::choose(&pictures, |places| {
                stage
                    .landmarks()
                    .iter()
                    .for_each(|all| all.sort(places, |&place| place))
            })
            .into();
            let mut spells = spells();
            spells.truncate(2);
            spells.insert(0, ((number, size), chosen.clone()));
            chosen
        };
        let number = (seconds / SPELL) as i64;
        fade::during(seconds - number as f64 * SPELL, &spell(number), |side| {
            (number + side >= 0).then(|| spell(number + side))
        })
    }

    /// Those of a camera that never moves.
    pub fn at_rest(&self, stage: &Stage, size: UVec2, camera: &Camera) -> Vec<Label> {
        let mut kept = self.at_rest.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.0 != size {
            *kept = (size, stage.layout(camera, size).arranged());
        }
        kept.1.clone()
    }
}
