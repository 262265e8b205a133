//! The renderer's inner loop in assembly. It draws the same bytes as `kernel::Blocks`.

use core::arch::{asm, global_asm};
use core::mem::offset_of;

use skyridge_renderer::reduced::Land;
use skyridge_renderer::reduced::kernel::{CEILING, End, Kernel, Leg, MAX_STEPS, Ray};

const _: () = assert!(
    size_of::<Leg>() == 8
        && offset_of!(Leg, steps) == 4
        && offset_of!(Leg, doubles) == 5
        && offset_of!(Leg, rows_left) == 6
        && MAX_STEPS == 16
);

global_asm!(include_str!("march.s"), ceiling = const CEILING);

pub struct Arm;

impl Kernel for Arm {
    #[inline(always)]
    fn march(land: &Land, ray: &Ray, legs: &mut [Leg], column: &mut [u16]) -> End {
        assert!(!column.is_empty() && legs.last().is_some_and(|leg| leg.steps == 0));
        let [position, stride] = ray.packed();
        let pixels = column.as_mut_ptr_range();
        let (mut out, mut leg) = (pixels.end, legs.as_mut_ptr());
        // SAFETY: the routine writes only between the column's ends and to the legs, stops at the
        // leg without steps, and indexes the planes by 16 bits and the ramps by 8. It keeps to
        // the registers named here, and to r6, r9 and r11, which the compiler does not lend.
        unsafe {
            asm!(
                "push {{r6, r9, r11}}",
                "mov r6, lr",
                "mov r9, r12",
                "bl skyridge_march",
                "pop {{r6, r9, r11}}",
                inout("r0") position => _,
                inout("r1") stride => _,
                inout("r2") ray.height => _,
                inout("r3") ray.slope => _,
                inout("r4") ray.rise => _,
                inout("r5") ray.bend => _,
                inout("r7") out,
                inout("r8") pixels.start => _,
                inout("r10") leg,
                inout("r12") land.colors().as_ptr() => _,
                inout("lr") land.heights().as_ptr() => _,
            );
        }
        End {
            legs_begun: (leg.addr() - legs.as_ptr().addr()) / size_of::<Leg>(),
            rows_left: (out.addr() - pixels.start.addr()) / 2,
        }
    }

    #[inline(always)]
    fn copy(sky: &[u16], column: &mut [u16]) {
        crate::dma::copy(sky, column);
    }
}
