//! The gates of a timed run, laid out over any land so that they can be flown.

use skyridge_renderer::reduced::{Angle, Fixed};

use crate::scale::nearest;
use crate::start::{Start, is_beside_map};
use crate::world::World;

pub(crate) const GATES: usize = 16;

/// Cells from a gate to the next.
const LEG: i32 = 52;
/// How far a leg may turn from the last, in 65,536ths of a turn: up to 50 degrees.
const TURNS: [i32; 5] = [0, -4_500, 4_500, -9_000, 9_000];
/// So many cells to each side of a leg are clear, which is more than a turn at cruising speed swings wide.
const CORRIDOR: i32 = 8;
/// The corridor is probed every so many cells.
const PROBE: i32 = 4;
const CLEARANCE: Fixed = Fixed::from_int(4);
/// The most that a leg rises or falls. The aircraft can do nearly twice as much.
const MOST_RISE: Fixed = Fixed::from_int(LEG * 2 / 5);
/// Gates that are nearer to each other than this would be mistaken for each other.
const CROWDED: Fixed = Fixed::from_int(28);

/// The start, and then each gate with the heading of the leg that leads to it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Course(pub [Start; GATES + 1]);

impl Course {
    #[cold]
    #[inline(never)]
    pub fn lay_out(&mut self, world: &World) {
        let points = &mut self.0;
        points[0] = Start {
            altitude: Fixed::ZERO,
            ..world.start
        };
        let mut chance = world.key();
        for gate in 1..=GATES {
            let earlier = &points[..gate];
            let cost = |leg: &Start| {
                chance = chance.wrapping_mul(0x2c92_77b5).wrapping_add(0xac56_4b05);
                cost(world, earlier, leg) + Fixed::from_bits((chance >> 12) as i32)
            };
            let legs = TURNS.map(|turn| leg(earlier[gate - 1], turn));
            points[gate] = legs.into_iter().min_by_key(cost).unwrap_or_default();
        }

        // Each step only raises gates, so it keeps what the steps before it have cleared.
        for gate in 1..=GATES {
            let (from, forward) = (points[gate - 1].place, points[gate].heading.forward());
            for cells in (0..=LEG).step_by(PROBE as usize) {
                let place = [from[0] + forward[0] * cells, from[1] + forward[1] * cells];
                let floor = world.highest_around(place, CORRIDOR) + CLEARANCE;
                let share = Fixed::ratio(cells as i16, LEG);
                let [first, last] = [points[gate - 1].altitude, points[gate].altitude];
                if first + (last - first) * share < floor {
                    // The lower end rises first, and neither rises over the floor.
                    let (low, high, weight) = if first < last {
                        (gate - 1, gate, LEG - cells)
                    } else {
                        (gate, gate - 1, cells)
                    };
                    let top = points[high].altitude.max(floor);
                    points[high].altitude = top;
                    let slack = (top - floor) / weight.max(1) * LEG;
                    points[low].altitude = points[low].altitude.max(top - slack);
                }
            }
        }
        for gate in 1..=GATES {
            points[gate].altitude = points[gate]
                .altitude
                .max(points[gate - 1].altitude - MOST_RISE);
        }
        for gate in (0..GATES).rev() {
            points[gate].altitude = points[gate]
                .altitude
                .max(points[gate + 1].altitude - MOST_RISE);
        }
    }

    /// At a gate, facing the next.
    pub fn leaving(&self, gate: usize) -> Start {
        Start {
            heading: self.0[gate + 1].heading,
            ..self.0[gate]
        }
    }

    /// East, south and up.
    pub fn centre(&self, gate: usize) -> Option<[Fixed; 3]> {
        self.0
            .get(gate)
            .map(|gate| [gate.place[0], gate.place[1], gate.altitude])
    }
}

fn leg(from: Start, turn: i32) -> Start {
    let heading: Angle = from.heading.turned(turn);
    let [east, south] = heading.forward();
    Start {
        place: [from.place[0] + east * LEG, from.place[1] + south * LEG],
        altitude: Fixed::ZERO,
        heading,
    }
}

/// Prefers valleys, the map to the filling round it, and room between gates.
fn cost(world: &World, earlier: &[Start], leg: &Start) -> Fixed {
    let forward = leg.heading.forward();
    let ground = [-26, -13, 0, 13].map(|cells| world.ground_ahead(leg.place, forward, cells));
    let is_crowded = earlier.iter().any(|other| {
        (0..2)
            .all(|axis| (-CROWDED..CROWDED).contains(&nearest(other.place[axis] - leg.place[axis])))
    });
    let beyond = [
        leg.place[0] + forward[0] * 30,
        leg.place[1] + forward[1] * 30,
    ];
    let outside = [leg.place, beyond].map(|place| i32::from(is_beside_map(place, world.margins())));
    let faults = i32::from(is_crowded) + outside[0] + outside[1];
    ground.into_iter().fold(Fixed::ZERO, Fixed::max) / 2
        + (world.top() + Fixed::from_int(32)) * faults
}
