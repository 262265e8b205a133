@ What runs before `main`. The `gba` crate's own start-up shortens the cartridge's wait states,
@ which some flash cartridges cannot follow. This keeps the slowest that every cartridge takes.

.section .header, "ax"
.arm
.global start
start:
    b       1f
    @ The header, which is filled in later.
    .space  0xbc
    @ Emulators and flash cartridges choose the kind of save memory by this.
    .ascii  "SRAM_V113\0\0\0"

1:  mov     r12, #0x04000000
    mov     r0, #0
    @ A cartridge's menu may have left interrupts, DMA and the screen on.
    str     r0, [r12, #0x208]
.irp control, 0xb8, 0xc4, 0xd0, 0xdc
    str     r0, [r12, #\control]
.endr
    mov     r1, #0x80
    strh    r1, [r12]
    @ WAITCNT: the cartridge as at power-on, and eight waits for save memory.
    mov     r1, #3
    str     r1, [r12, #0x204]

    @ The stacks of interrupts and of the program, where the BIOS has them.
    msr     cpsr_c, #0x12
    ldr     sp, =0x03007fa0
    msr     cpsr_c, #0x1f
    ldr     sp, =0x03007f00

    ldr     r1, =__iwram_position_in_rom
    ldr     r2, =__iwram_start
    ldr     r3, =__bss_start
2:  ldmia   r1!, {{r4-r11}}
    stmia   r2!, {{r4-r11}}
    cmp     r2, r3
    blo     2b
    ldr     r2, =__bss_end
3:  cmp     r3, r2
    strlo   r0, [r3], #4
    blo     3b

    ldr     r1, =__runtime_irq_handler
    str     r1, [r12, #-4]
    ldr     r0, =main
    bx      r0
.ltorg
