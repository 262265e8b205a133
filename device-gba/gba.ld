/* Code runs several times faster from IWRAM than from the cartridge, so it goes there unless it is
   cold. The `gba` crate's start-up code copies and clears memory by the symbols at the end. */

ENTRY(__start)

MEMORY {
    ewram : ORIGIN = 0x02000000, LENGTH = 256K
    iwram : ORIGIN = 0x03000000, LENGTH = 32K
    rom   : ORIGIN = 0x08000000, LENGTH = 32M
}

SECTIONS {
    .cold : {
        KEEP(*(.text.gba_rom_header))
        *(.text.unlikely.* .text.*4core3fmt* .text.*4core9panicking*)
        /* These run once for each start or world, and cannot be marked cold where they are written. */
        *(.text.*3hud6canvas* .text.*3hud4text* .text.*lay_coarse_lattice* .text.*7furnish*)
        . = ALIGN(4);
    } > rom

    .iwram : ALIGN(4) {
        *(.text .text.* .iwram.* .data .data.*)
        . = ALIGN(4);
    } > iwram AT> rom

    .rodata : ALIGN(4) {
        *(.rodata .rodata.*)
    } > rom

    .ewram (NOLOAD) : ALIGN(4) {
        *(.bss.ewram)
    } > ewram

    .bss (NOLOAD) : ALIGN(4) {
        *(.bss .bss.*)
        . = ALIGN(4);
    } > iwram

    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.*) }
}

__iwram_start = ADDR(.iwram);
__iwram_position_in_rom = LOADADDR(.iwram);
__iwram_word_copy_count = SIZEOF(.iwram) / 4;
__ewram_start = ADDR(.ewram);
__ewram_end = ADDR(.ewram) + SIZEOF(.ewram);
__ewram_position_in_rom = 0;
__ewram_word_copy_count = 0;
__bss_start = ADDR(.bss);
__bss_end = ADDR(.bss) + SIZEOF(.bss);
__bss_word_clear_count = SIZEOF(.bss) / 4;
