# What the ESP32's ROM and esp-hal would do before `main`, and the calls that need an instruction
# which upstream rustc cannot write. QEMU starts with its memory cleared.

# The assembler does not know this instruction, which asks QEMU for a service.
.macro simcall
    .byte   0x00, 0x51, 0x00
.endm

.section .vectors, "ax"
vectors:

# A call that runs out of registers spills the oldest frame's, and a return reloads them: a0 to a3
# under the next frame's stack pointer, and any others at the top of the frame's own stack.
.macro window frame_size, next
.org vectors + (\frame_size / 4 - 1) * 0x80
    s32e    a0, \next, -16
.if \frame_size > 4
    l32e    a0, a1, -12
.endif
    s32e    a1, \next, -12
    s32e    a2, \next, -8
    s32e    a3, \next, -4
.irp register, 4, 5, 6, 7, 8, 9, 10, 11
.if \register < \frame_size
    s32e    a\register, a0, 4 * (\register - \frame_size) - 16
.endif
.endr
    rfwo

.org vectors + (\frame_size / 4 - 1) * 0x80 + 0x40
    l32e    a0, \next, -16
    l32e    a1, \next, -12
    l32e    a2, \next, -8
    l32e    a3, \next, -4
.irp last, 7, 11
.if \last + 1 == \frame_size
    l32e    a\last, a1, -12
.irp register, 4, 5, 6, 7, 8, 9, 10, 11
.if \register < \frame_size
    l32e    a\register, a\last, 4 * (\register - \frame_size) - 16
.endif
.endr
.endif
.endr
    rfwu
.endm

    window  4, a5
    window  8, a9
    window  12, a13

# Any other exception runs into this.
.org vectors + 0x180
.rept 0x80
    nop
.endr
.org vectors + 0x300
    movi    a2, 1
    movi    a3, 3
    simcall

.text
.balign 4
.Lmain: .long main
.Lvectors: .long vectors
.Lstack_top: .long stack_top
.Lstack_limit: .long stack_limit
# Register windows on, interrupts off.
.Lprocessor_state: .long 0x4000f

.macro function name
.balign 4
.global \name
\name:
.endm

function start
    l32r    a2, .Lvectors
    wsr     a2, vecbase
    l32r    a1, .Lstack_top
    addi    a2, a1, -16
    addi    a1, a1, -64
    s32i    a2, a1, 4
    addi    a1, a1, 16
    l32r    a2, .Lprocessor_state
    wsr     a2, ps
    rsync
    l32r    a8, .Lmain
    callx8  a8

function cycle_count
    entry   a1, 32
    rsr     a2, ccount
    retw

# Writes the word at a2 to standard output.
function report
    entry   a1, 32
    or      a4, a2, a2
    movi    a2, 4
    movi    a3, 1
    movi    a5, 4
    simcall
    retw

# The bytes from the top of the stack down to the lowest word that is no longer zero.
function stack_used
    entry   a1, 32
    l32r    a3, .Lstack_limit
1:  l32i    a4, a3, 0
    addi    a3, a3, 4
    beqz    a4, 1b
    l32r    a2, .Lstack_top
    sub     a2, a2, a3
    addi    a2, a2, 4
    retw

# What the compiler calls where code cannot be reached.
function abort
    ill

function exit
    entry   a1, 32
    or      a3, a2, a2
    movi    a2, 1
    simcall
