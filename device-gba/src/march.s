@ Draws one column's ground. kernel.rs says what it is passed.
@
@ A leg's 16 steps are unrolled twice, and a shorter leg jumps into the middle. One chain is for
@ steps that pass over the ground and one for steps that draw, because both come in runs and a
@ branch costs three cycles where falling through costs one. A step that draws nothing takes 12.

position .req r0
stride   .req r1
height   .req r2
slope    .req r3
rise     .req r4
bend     .req r5
heights  .req r6
out      .req r7
@ Four pixels short of the column's start, so that four can be drawn between checks.
top      .req r8
colors   .req r9
leg      .req r10
ramp     .req r11
cell     .req r12
ground   .req lr

@ Takes a step, and leaves "less than" if the ray is now under the ground.
.macro sample
    add     position, position, stride
    add     height, height, slope
    add     rise, rise, bend
    and     cell, position, #0xff00
    orr     cell, cell, position, lsr #24
    ldrb    ground, [heights, cell]
    cmp     height, ground, lsl #16
.endm

@ Eight instructions, as the jump into the chain assumes.
.macro pass step
.Lpass\step:
    sample
    blt     .Ldraw\step
.endm

@ While a span is drawn, `height` is how far the ray is under the ground.
.macro pixel
    strh    cell, [out, #-2]!
    add     slope, slope, bend
    subs    height, height, rise
.endm

@ Draws for one step, and takes the next.
.macro draw step, after_next
.Ldraw\step:
    ldrb    cell, [colors, cell]
    @ The ARM7 rotates an unaligned word, so its low half is the halfword asked for.
    ldr     cell, [ramp, cell, lsl #1]
    rsb     height, height, ground, lsl #16
1:  cmp     out, top
    bls     .Lnear_top\step
.rept 3
    pixel
    ble     .Ldrawn\step
.endr
    pixel
    bgt     1b
.Ldrawn\step:
    rsb     height, height, ground, lsl #16
.ifnb \after_next
    sample
    bge     .Lpass\after_next
.endif
.endm

@ Notes the rows left in the next leg and jumps to its first step, unless the ray is finished.
.macro begin_leg
    ldmia   leg!, {{ramp, cell}}
    sub     ground, out, top
    mov     ground, ground, asr #1
    add     ground, ground, #4
    strh    ground, [leg, #-2]
    cmp     height, #{ceiling}
    cmpge   slope, #0
    bge     .Ldone
    @ Carry: it doubles. Zero: it has no steps.
    movs    cell, cell, lsl #24
    addcs   stride, stride, stride
    addcs   slope, slope, slope
    addcs   bend, bend, bend
    @ Back from the end of the chain by 32 bytes for each step.
    adrne   ground, .Lpass17
    subne   pc, ground, cell, lsr #19
.endm

.section .iwram.march, "ax"
.arm
.balign 4
.global skyridge_march
.type skyridge_march, %function
skyridge_march:
    push    {{lr}}
    add     top, top, #8
    b       .Lpass17

    draw 1, 3;   draw 2, 4;   draw 3, 5;   draw 4, 6
    draw 5, 7;   draw 6, 8;   draw 7, 9;   draw 8, 10
    draw 9, 11;  draw 10, 12; draw 11, 13; draw 12, 14
    draw 13, 15; draw 14, 16; draw 15, 17; draw 16
    begin_leg
    pop     {{pc}}

.irp step, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16
    pass    \step
.endr
.Lpass17:
    begin_leg
.Ldone:
    pop     {{pc}}

@ The last rows of a column are checked one by one.
.irp step, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16
.Lnear_top\step:
    push    {{ground}}
    bl      .Llast_rows
    pop     {{ground}}
    b       .Ldrawn\step
.endr
.Llast_rows:
    sub     top, top, #8
1:  strh    cell, [out, #-2]!
    cmp     out, top
    popeq   {{cell, pc}}
    add     slope, slope, bend
    subs    height, height, rise
    bgt     1b
    add     top, top, #8
    bx      lr
