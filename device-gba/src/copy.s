@ Replaces the compiler's copy of aligned memory, which takes three times as long and is called for
@ a few kilobytes in each frame. r0 is the destination, r1 the source and r2 the number of bytes.

.section .iwram.copy, "ax"
.arm
.balign 4
.global __aeabi_memcpy4
.type __aeabi_memcpy4, %function
__aeabi_memcpy4:
    push    {{r4-r7}}
1:  subs    r2, r2, #24
    ldmhs   r1!, {{r3-r7, r12}}
    stmhs   r0!, {{r3-r7, r12}}
    bhs     1b
    pop     {{r4-r7}}
    add     r2, r2, #24
2:  subs    r2, r2, #4
    ldrhs   r3, [r1], #4
    strhs   r3, [r0], #4
    bhs     2b
    add     r2, r2, #4
3:  subs    r2, r2, #1
    ldrbhs  r3, [r1], #1
    strbhs  r3, [r0], #1
    bhs     3b
    bx      lr
