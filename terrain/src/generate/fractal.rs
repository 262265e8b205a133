//! Sums of Perlin noise that repeat once across the map.

use std::f64::consts::SQRT_2;

use glam::{DVec2, I64Vec2};

use super::field::hash;
use crate::noise::perlin;

/// Perlin noise on a lattice that is turned, to hide its axes, and still meets itself at the seam:
/// crossing the map moves by a whole `(along, across)` lattice cells.
struct Octave {
    seed: u32,
    along: i64,
    across: i64,
    shift: [f64; 2],
    period: i64,
    per_period: f64,
}

impl Octave {
    /// One of the four diagonals.
    #[inline(always)]
    fn gradient(&self, I64Vec2 { x, y }: I64Vec2) -> DVec2 {
        let east = self.within_period(self.along * x - self.across * y);
        let south = self.within_period(self.across * x + self.along * y);
        let bits = hash(hash(self.seed, east as u32), south as u32);
        DVec2::new(1.0 - f64::from(bits << 1 & 2), 1.0 - f64::from(bits & 2))
    }

    /// `rem_euclid` without a division, which would take most of the noise's time.
    #[inline(always)]
    fn within_period(&self, place: i64) -> i64 {
        let rest = place - ((place as f64 + 0.5) * self.per_period) as i64 * self.period;
        rest + if rest < 0 { self.period } else { 0 }
    }

    #[inline]
    fn at(&self, x: f64, y: f64) -> f64 {
        let (along, across) = (self.along as f64, self.across as f64);
        let point = DVec2::new(
            along * x + across * y + self.shift[0],
            along * y - across * x + self.shift[1],
        );
        let quintic = |t: DVec2| t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
        (perlin(point, quintic, |corner| self.gradient(corner)) * (2.0 / SQRT_2)).clamp(-1.0, 1.0)
    }
}

/// Octaves, each with twice the frequency of the one before.
pub(super) struct Fractal {
    octaves: Vec<Octave>,
    persistence: f64,
}

impl Fractal {
    /// The frequencies are in lattice cells across the map. There is always at least one octave.
    pub fn new(seed: u32, lowest_frequency: f64, highest_frequency: f64, persistence: f64) -> Self {
        let (mut frequency, mut turn) = (lowest_frequency, (0.8_f64, 0.6_f64));
        let mut octaves = Vec::new();
        while octaves.is_empty() || frequency <= highest_frequency {
            let seed = hash(seed, octaves.len() as u32);
            let [along, across] = [turn.0, turn.1].map(|part| (frequency * part).round() as i64);
            let period = along * along + across * across;
            octaves.push(Octave {
                seed,
                along,
                across,
                period,
                per_period: 1.0 / period as f64,
                shift: [1, 2].map(|axis| f64::from(hash(seed, axis) >> 16) / 4096.0),
            });
            frequency *= 2.0;
            turn = (0.8 * turn.0 - 0.6 * turn.1, 0.6 * turn.0 + 0.8 * turn.1);
        }
        Self {
            octaves,
            persistence,
        }
    }

    /// Fractional Brownian motion, mostly within -1 to 1.
    pub fn fbm(&self, x: f64, y: f64) -> f64 {
        self.octaves.iter().rev().fold(0.0, |finer, octave| {
            octave.at(x, y) + finer * self.persistence
        })
    }

    /// Musgrave's ridged multifractal, from 0 to about 2: detail gathers on the ridges.
    pub fn ridged(&self, x: f64, y: f64) -> f64 {
        // Perlin noise can be zero all along a lattice line, which unbent is a dead straight crest.
        let bend = |octave: usize| {
            self.octaves
                .get(octave)
                .map_or(0.0, |octave| octave.at(y, x))
        };
        let (x, y) = (x + 0.014 * bend(1) + 0.003 * bend(3), y + 0.009 * bend(2));
        let (mut sum, mut amplitude, mut weight) = (0.0, 1.0, 1.0);
        for octave in &self.octaves {
            let ridge = 1.0 - octave.at(x, y).abs();
            let signal = ridge * ridge * weight;
            sum += signal * amplitude;
            weight = (signal * 1.5_f64).clamp(0.15, 1.0);
            amplitude *= self.persistence;
        }
        sum
    }
}
