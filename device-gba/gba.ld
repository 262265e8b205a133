/* Code runs several times faster from IWRAM than from the cartridge, so it goes there unless it is
   cold. start.s copies and clears memory by the symbols at the end. */

ENTRY(start)

MEMORY {
    ewram : ORIGIN = 0x02000000, LENGTH = 256K
    shared : ORIGIN = 0x03000000, LENGTH = 8K
    iwram : ORIGIN = 0x03002000, LENGTH = 24K
    rom   : ORIGIN = 0x08000000, LENGTH = 32M
}

SECTIONS {
    /DISCARD/ : { *(.text.gba_rom_header .ARM.exidx .ARM.exidx.*) }

    .header : { KEEP(*(.header)) } > rom

    /* The code that makes worlds and courses takes turns with the fog ramps: see shared.rs. */
    .builder : ALIGN(4) {
        *(.text.*5World8generate* .text.*5shade9shade_row* .text.*5shade5shade* .text.*6Tables3new* .text.*lay_coarse_lattice* .text.*12sea_and_peak* .text.*5world6smooth*)
        *(.text.*5start6summit* .text.*5Start4over* .text.*14highest_around* .text.*6Course7lay_out*)
        *(.text.*16skyridge_terrain*)
        . = ALIGN(4);
    } > shared AT> rom

    .cold : {
        *(.text.unlikely.* .text.*4core3fmt* .text.*4core9panicking*)
        /* These run once for each start, world or press, and cannot be marked cold where they are written. */
        *(.text.*3hud6canvas* .text.*3hud4text* .text.*4game5menus* .text.*4menu*)
        *(.text.*5saves5store* .text.*4pack12take_sprites*)
        /* IWRAM is full, and these are short or run only in free flight, which has cycles to spare. */
        *(.text.*5Video4flip* .text.*7speaker4tone* .text.*7compass* .text.*8Aircraft6cruise*)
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
}

__builder_in_rom = LOADADDR(.builder);
__builder_end_in_rom = LOADADDR(.builder) + SIZEOF(.builder);
__iwram_start = ADDR(.iwram);
__iwram_position_in_rom = LOADADDR(.iwram);
__ewram_end = ADDR(.ewram) + SIZEOF(.ewram);
__bss_start = ADDR(.bss);
__bss_end = ADDR(.bss) + SIZEOF(.bss);
