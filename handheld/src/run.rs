//! The rules of a timed run.

use skyridge_renderer::reduced::Fixed;

use crate::course::{Course, GATES};
use crate::record::Record;
use crate::sound::Chime;
use crate::world::World;
use crate::{Aircraft, Buttons};

/// In cells.
pub(crate) const GATE_RADIUS: i32 = 6;

const COUNTDOWN_TICKS: u32 = 3 * 60;
/// The clock runs on while the wreck burns.
pub(crate) const CRASH_TICKS: u32 = 80;
/// The clock stops at 9:59.98.
const MOST_TICKS: u32 = 10 * 60 * 60 - 1;

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// With the ticks that are left.
    Countdown(u32),
    /// Under the pilot's control.
    Racing,
    /// With the ticks until it is put back at its last gate.
    Crashed(u32),
    /// Through the last gate.
    Finished,
}

/// A flight through all the gates, against the clock.
pub struct Run {
    pub(crate) course: Course,
    /// How far it has come.
    pub phase: Phase,
    /// How many gates are behind it.
    pub passed: usize,
    /// Sixtieths of a second on the clock.
    pub ticks: u32,
}

impl Run {
    /// How many gates a course has.
    pub const GATES: usize = GATES;

    #[cold]
    pub(crate) fn new(world: &World, trace: &mut Record) -> Self {
        let mut run = Self {
            course: Course::default(),
            phase: Phase::Countdown(COUNTDOWN_TICKS),
            passed: 0,
            ticks: 0,
        };
        run.course.lay_out(world);
        *trace = Record::EMPTY;
        trace.trace(&run.placed());
        run
    }

    /// The aircraft at the last gate that it passed.
    #[cold]
    pub(crate) fn placed(&self) -> Aircraft {
        Aircraft::new(self.course.leaving(self.passed))
    }

    /// The centre of the next gate, or of one so many after it: east, south and up.
    pub fn gate(&self, after_next: usize) -> Option<[Fixed; 3]> {
        self.course.centre(self.passed + 1 + after_next)
    }

    /// Moves on by a tick, and tells what is to be heard.
    #[inline(never)]
    pub(crate) fn tick(
        &mut self,
        held: Buttons,
        aircraft: &mut Aircraft,
        world: &World,
        trace: &mut Record,
    ) -> Option<Chime> {
        let mut chime = None;
        match self.phase {
            Phase::Finished => {
                aircraft.cruise(Buttons::B.when(aircraft.speed > Fixed::ratio(1, 4)), world);
                return None;
            }
            Phase::Countdown(0) => {
                self.phase = Phase::Racing;
                return Some(Chime::Go);
            }
            Phase::Countdown(left) => {
                self.phase = Phase::Countdown(left - 1);
                return left.is_multiple_of(60).then_some(Chime::Count);
            }
            Phase::Crashed(0) => (self.phase, *aircraft) = (Phase::Racing, self.placed()),
            Phase::Crashed(left) => self.phase = Phase::Crashed(left - 1),
            Phase::Racing => {
                aircraft.race(held, world);
                if self.gate(0).is_some_and(|gate| is_through(aircraft, gate)) {
                    self.passed += 1;
                    chime = Some(Chime::Gate);
                }
                if self.passed == GATES {
                    (self.phase, chime) = (Phase::Finished, Some(Chime::Finish));
                } else if aircraft.altitude < world.ground(aircraft.place) {
                    self.phase = Phase::Crashed(CRASH_TICKS);
                }
            }
        }
        self.ticks = (self.ticks + 1).min(MOST_TICKS);
        trace.ticks = self.ticks;
        trace.trace(aircraft);
        chime
    }
}

/// A gate always faces the aircraft, so it is passed when it comes abeam within its ring, or a wing's tip of it.
#[inline(always)]
fn is_through(aircraft: &Aircraft, gate: [Fixed; 3]) -> bool {
    const REACH: i32 = 4 * (GATE_RADIUS + 1);
    let offset = aircraft.offset_to(gate);
    let [x, y, up] = offset.map(|part| part.to_bits() >> 14);
    x * x + y * y + up * up < REACH * REACH && {
        let [east, south] = aircraft.heading.forward();
        offset[0] * east + offset[1] * south < Fixed::from_int(1)
    }
}
