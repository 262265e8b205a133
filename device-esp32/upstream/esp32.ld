/* The regions of esp-hal's ld/esp32/memory.x, so that what links here fits the chip, and Espressif's
   tools take the result. QEMU has plain memory at all of these addresses. */

ENTRY(start)

MEMORY {
    vectors : ORIGIN = 0x40080000, LENGTH = 1K
    dram    : ORIGIN = 0x3FFB0000, LENGTH = 192K
    irom    : ORIGIN = 0x400D0020, LENGTH = 3M - 0x20
    drom    : ORIGIN = 0x3F400020, LENGTH = 4M - 0x20
}

SECTIONS {
    .vectors : { KEEP(*(.vectors)) } > vectors
    .rodata : { *(.rodata .rodata.*) . = ALIGN(4); } > drom
    .text : { *(.literal .literal.*) *(.text .text.*) . = ALIGN(4); } > irom
    .data : { *(.data .data.*) } > dram
    .bss (NOLOAD) : { *(.bss .bss.*) . = ALIGN(16); } > dram
    /DISCARD/ : { *(.eh_frame .xt.*) }
}

dram_start = ORIGIN(dram);
stack_limit = ADDR(.bss) + SIZEOF(.bss);
stack_top = ORIGIN(dram) + LENGTH(dram);
script = 0x3F000000;
