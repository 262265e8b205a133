//! The Xtensa LX6, without floating point or interrupts. Instructions are decoded as in the manual's tables.

use super::Chip;
use super::rom::{self, ROM};

/// Special registers.
const LBEG: usize = 0;
const LEND: usize = 1;
const LCOUNT: usize = 2;
const SAR: usize = 3;
const SCOMPARE1: usize = 12;
const WINDOWBASE: usize = 72;
const WINDOWSTART: usize = 73;
const EPC1: usize = 177;
const PS: usize = 230;
const VECBASE: usize = 231;
const CCOUNT: usize = 234;
const PRID: usize = 235;

/// In PS.
const EXCEPTION_MODE: u32 = 1 << 4;
const WINDOWS_ON: u32 = 1 << 18;

const SIGNED_CONSTANTS: [i32; 16] = [-1, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 32, 64, 128, 256];
const UNSIGNED_CONSTANTS: [u32; 16] = [
    32_768, 65_536, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 32, 64, 128, 256,
];

pub struct Processor {
    pub pc: u32,
    registers: [u32; 64],
    special: [u32; 256],
    pub deepest_stack: u32,
    pub window_overflows: u64,
}

/// The low bits of a word, as a signed number.
fn signed(word: u32, bits: u32) -> u32 {
    ((word << (32 - bits)) as i32 >> (32 - bits)) as u32
}

impl Processor {
    /// As the boot loader leaves it: in a call, on its own stack.
    pub fn new(entry: u32) -> Self {
        let mut special = [0; 256];
        (special[WINDOWSTART], special[PS], special[PRID]) = (1, WINDOWS_ON | 0x20, 0xcdcd);
        let mut registers = [0; 64];
        registers[1] = 0x3ffe_3f20;
        Self {
            pc: entry,
            registers,
            special,
            deepest_stack: u32::MAX,
            window_overflows: 0,
        }
    }

    #[inline(always)]
    fn register(&mut self, number: u32) -> &mut u32 {
        &mut self.registers[(self.special[WINDOWBASE]
            .wrapping_mul(4)
            .wrapping_add(number)
            % 64) as usize]
    }

    /// Whether a frame starts so many quarters of the window on.
    fn starts_frame(&self, quarters: u32) -> bool {
        self.special[WINDOWSTART] >> ((self.special[WINDOWBASE] + quarters) % 16) & 1 == 1
    }

    fn enter_vector(&mut self, quarters: u32, offset: u32) {
        let base = self.special[WINDOWBASE];
        self.special[PS] = self.special[PS] & !0xf00 | base << 8 | EXCEPTION_MODE;
        (self.special[WINDOWBASE], self.special[EPC1]) = ((base + quarters) % 16, self.pc);
        self.pc = self.special[VECBASE] + offset;
    }

    /// Has the program spill the frames that hold any of the window's registers. The hardware waits until one is used.
    #[inline(always)]
    fn overflows(&mut self) -> bool {
        let starts = (self.special[WINDOWSTART] * 0x1_0001) >> self.special[WINDOWBASE] >> 1;
        if starts & 7 == 0 || self.special[PS] & EXCEPTION_MODE != 0 {
            return false;
        }
        let oldest = starts.trailing_zeros() + 1;
        self.window_overflows += 1;
        self.enter_vector(oldest, (starts >> oldest).trailing_zeros().min(2) * 0x80);
        true
    }

    fn call(&mut self, chip: &mut Chip, quarters: u32, target: u32, next: u32) -> u32 {
        if ROM.contains(&target) {
            let first = 4 * quarters + 2;
            let result = rom::call(
                chip,
                target,
                [0, 1, 2, 3].map(|argument| *self.register(first + argument)),
            );
            (*self.register(first), *self.register(first + 1)) = result.into();
            return next;
        }
        if quarters == 0 {
            *self.register(0) = next;
        } else {
            *self.register(4 * quarters) = quarters << 30 | next & 0x3fff_ffff;
            self.special[PS] = self.special[PS] & !0x3_0000 | quarters << 16;
        }
        target
    }

    fn return_windowed(&mut self) -> u32 {
        let address = *self.register(0);
        let back = 16 - (address >> 30);
        if !self.starts_frame(back) {
            self.enter_vector(back, 0x40 + (15 - back) * 0x80);
            return self.pc;
        }
        self.special[WINDOWSTART] &= !(1 << self.special[WINDOWBASE]);
        self.special[WINDOWBASE] = (self.special[WINDOWBASE] + back) % 16;
        self.pc & 0xc000_0000 | address & 0x3fff_ffff
    }

    #[inline(always)]
    pub fn step(&mut self, chip: &mut Chip) {
        if self.overflows() {
            return;
        }
        chip.instructions += 1;
        let (pc, bytes) = (self.pc, chip.bytes(self.pc, 4));
        let word = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) & 0xff_ffff;
        let [op0, t, s, r] = [0, 4, 8, 12].map(|shift| word >> shift & 15);
        let (a, b, byte) = (*self.register(s), *self.register(t), word >> 16);
        let next = pc + if op0 < 8 { 3 } else { 2 };
        let branch = |is_taken: bool, offset: u32| {
            if is_taken {
                (pc + 4).wrapping_add(offset)
            } else {
                next
            }
        };
        let at = |offset: u32| a.wrapping_add(offset);
        let mut target = next;
        match (op0, r) {
            (0, _) => target = self.register_form(chip, word, next),
            (1, _) => {
                *self.register(t) =
                    chip.read::<4>(((pc + 3) & !3).wrapping_add((word >> 8 | 0xffff_0000) << 2))
            }
            (2, 0) => *self.register(t) = chip.read::<1>(at(byte)),
            (2, 1) => *self.register(t) = chip.read::<2>(at(2 * byte)),
            (2, 2 | 11) => *self.register(t) = chip.read::<4>(at(4 * byte)),
            (2, 4) => chip.write::<1>(at(byte), b),
            (2, 5) => chip.write::<2>(at(2 * byte), b),
            (2, 6 | 15) => chip.write::<4>(at(4 * byte), b),
            (2, 9) => *self.register(t) = signed(chip.read::<2>(at(2 * byte)), 16),
            (2, 10) => *self.register(t) = signed(s << 8 | byte, 12),
            (2, 12) => *self.register(t) = at(signed(byte, 8)),
            (2, 13) => *self.register(t) = at(signed(byte, 8) << 8),
            (2, 14) => {
                *self.register(t) = chip.read::<4>(at(4 * byte));
                if *self.register(t) == self.special[SCOMPARE1] {
                    chip.write::<4>(at(4 * byte), b);
                }
            }
            (5, _) => {
                target = self.call(
                    chip,
                    t & 3,
                    ((pc & !3) + 4).wrapping_add(signed(word >> 6, 18) << 2),
                    next,
                )
            }
            (6, _) => {
                let (short, constant) = (signed(byte, 8), SIGNED_CONSTANTS[r as usize]);
                let holds = |other: i32| if t & 8 == 0 { a as i32 == other } else { (a as i32) < other } != (t & 4 != 0);
                target = match t {
                    0 | 4 | 8 | 12 => branch(true, signed(word >> 6, 18)),
                    1 | 5 | 9 | 13 => branch(holds(0), signed(word >> 12, 12)),
                    2 | 6 | 10 | 14 => branch(holds(constant), short),
                    11 | 15 => branch((a < UNSIGNED_CONSTANTS[r as usize]) == (t == 11), short),
                    3 => {
                        let (quarters, stack) = (self.special[PS] >> 16 & 3, a - (word >> 12) * 8);
                        self.special[WINDOWBASE] = (self.special[WINDOWBASE] + quarters) % 16;
                        self.special[WINDOWSTART] |= 1 << self.special[WINDOWBASE];
                        (*self.register(s), self.deepest_stack) =
                            (stack, self.deepest_stack.min(stack));
                        next
                    }
                    _ => {
                        assert!(
                            (8..=10).contains(&r),
                            "{word:#08x} at {pc:#x} is no known instruction"
                        );
                        (self.special[LBEG], self.special[LEND], self.special[LCOUNT]) =
                            (next, pc + 4 + byte, a.wrapping_sub(1));
                        branch(r == 9 && a == 0 || r == 10 && a as i32 <= 0, byte)
                    }
                }
            }
            (7, _) => {
                let holds = match r & 7 {
                    0 => a & b == 0,
                    1 => a == b,
                    2 => (a as i32) < b as i32,
                    3 => a < b,
                    4 => !a & b == 0,
                    5 => a >> (b & 31) & 1 == 0,
                    _ => a >> ((r & 1) << 4 | t) & 1 == 0,
                };
                target = branch(holds != (r >= 8), signed(byte, 8));
            }
            (8, _) => *self.register(t) = chip.read::<4>(at(4 * r)),
            (9, _) => chip.write::<4>(at(4 * r), b),
            (10, _) => *self.register(r) = at(b),
            (11, _) => *self.register(r) = at(if t == 0 { u32::MAX } else { t }),
            (12, _) if t < 8 => {
                *self.register(s) = (t << 4 | r).wrapping_sub(if t >= 6 { 128 } else { 0 })
            }
            (12, _) => target = branch((a == 0) == (t < 12), (t & 3) << 4 | r),
            (13, 0) => *self.register(t) = a,
            (13, 15) if t == 0 => target = *self.register(0),
            (13, 15) if t == 1 => target = self.return_windowed(),
            (13, 15) if t == 3 => {}
            _ => panic!("{word:#08x} at {pc:#x} is no known instruction"),
        }
        if target == next && next == self.special[LEND] && self.special[LCOUNT] != 0 {
            self.special[LCOUNT] -= 1;
            target = self.special[LBEG];
        }
        self.pc = target;
    }

    /// The instructions whose first four bits are 0. Gives the address of the next.
    #[inline(always)]
    fn register_form(&mut self, chip: &mut Chip, word: u32, next: u32) -> u32 {
        let [t, s, r, op1, op2] = [4, 8, 12, 16, 20].map(|shift| word >> shift & 15);
        let (a, b, shift) = (*self.register(s), *self.register(t), self.special[SAR] & 63);
        let funnel =
            |high: u32, low: u32| ((u64::from(high) << 32 | u64::from(low)) >> shift) as u32;
        let old = *self.register(r);
        *self.register(r) = match (op1, op2) {
            (0, 1) => a & b,
            (0, 2) => a | b,
            (0, 3) => a ^ b,
            (0, 6) if s == 0 => b.wrapping_neg(),
            (0, 6) => (b as i32).unsigned_abs(),
            (0, 8..12) => (a << (op2 - 8)).wrapping_add(b),
            (0, 12..) => (a << (op2 - 12)).wrapping_sub(b),
            (1, 0 | 1) => a.unbounded_shl(32 - (op2 << 4 | t)),
            (1, 2 | 3) => (b as i32 >> ((op2 & 1) << 4 | s)) as u32,
            (1, 4) => b >> s,
            (1, 8) => funnel(a, b),
            (1, 9) => funnel(0, b),
            (1, 10) => funnel(a, 0),
            (1, 11) => funnel((b as i32 >> 31) as u32, b),
            (1, 12) => (a & 0xffff) * (b & 0xffff),
            (1, 13) => signed(a, 16).wrapping_mul(signed(b, 16)),
            (2, 8) => a.wrapping_mul(b),
            (2, 10) => ((u64::from(a) * u64::from(b)) >> 32) as u32,
            (2, 11) => ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u32,
            (2, 12) => a / b,
            (2, 13) => (a as i32).wrapping_div(b as i32) as u32,
            (2, 14) => a % b,
            (2, 15) => (a as i32).wrapping_rem(b as i32) as u32,
            (3, 2) => signed(a, t + 8),
            (3, 3) => (a as i32).clamp(-128 << t, (128 << t) - 1) as u32,
            (3, 4) => (a as i32).min(b as i32) as u32,
            (3, 5) => (a as i32).max(b as i32) as u32,
            (3, 6) => a.min(b),
            (3, 7) => a.max(b),
            (3, 8..12) if [b == 0, b != 0, (b as i32) < 0, b as i32 >= 0][op2 as usize - 8] => a,
            (3, 8..12) => old,
            (4 | 5, _) => b >> ((op1 & 1) << 4 | s) & ((2 << op2) - 1),
            _ => return self.control(chip, word, next),
        };
        next
    }

    /// Those of them that do not simply work out a register.
    fn control(&mut self, chip: &mut Chip, word: u32, next: u32) -> u32 {
        let [t, s, r, op1, op2] = [4, 8, 12, 16, 20].map(|shift| word >> shift & 15);
        let (a, b, special) = (
            *self.register(s),
            *self.register(t),
            (word >> 8 & 0xff) as usize,
        );
        self.special[CCOUNT] = chip.instructions as u32;
        match (op1, op2, r) {
            (0, 0, 0) if t == 8 => return *self.register(0),
            (0, 0, 0) if t == 9 => return self.return_windowed(),
            (0, 0, 0) if t == 10 => return a,
            (0, 0, 0) if t >= 12 => return self.call(chip, t & 3, a, next),
            // Waiting for memory or for a register.
            (0, 0, 2) => {}
            // Returning from a window's overflow or underflow.
            (0, 0, 3) if t == 0 && (s == 4 || s == 5) => {
                let base = self.special[WINDOWBASE];
                self.special[WINDOWSTART] =
                    self.special[WINDOWSTART] & !(1 << base) | (s - 4) << base;
                self.special[WINDOWBASE] = self.special[PS] >> 8 & 15;
                self.special[PS] &= !EXCEPTION_MODE;
                return self.special[EPC1];
            }
            (0, 0, 6) => {
                (*self.register(t), self.special[PS]) =
                    (self.special[PS], self.special[PS] & !15 | s)
            }
            (0, 4, 0..5) => {
                self.special[SAR] = [
                    a & 31,
                    32 - (a & 31),
                    (a & 3) * 8,
                    32 - (a & 3) * 8,
                    (t & 1) << 4 | s,
                ][r as usize]
            }
            (0, 4, 14) => *self.register(t) = (a ^ (a as i32 >> 31) as u32).leading_zeros() - 1,
            (0, 4, 15) => *self.register(t) = a.leading_zeros(),
            (3, 0, _) => *self.register(t) = self.special[special],
            (3, 1, _) => self.special[special] = b,
            (1, 6, _) => *self.register(t) = std::mem::replace(&mut self.special[special], b),
            (9, 0, _) => *self.register(t) = chip.read::<4>(a + 4 * r - 64),
            (9, 4, _) => chip.write::<4>(a + 4 * r - 64, b),
            _ => panic!("{word:#08x} at {:#x} is no known instruction", self.pc),
        }
        next
    }
}
