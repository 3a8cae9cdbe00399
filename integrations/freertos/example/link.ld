MEMORY {
	FLASH (rx) : ORIGIN = 0, LENGTH = 256K
	RAM (rw) : ORIGIN = 0x20000000, LENGTH = 64K
}

SECTIONS {
	.text : { KEEP(*(.vectors)) *(.text*) text_end = .; *(.rodata*) } >FLASH
	.note.gnu.build-id : { __build_id_start = .; KEEP(*(.note.gnu.build-id)) __build_id_end = .; } >FLASH
	.data : { *(.data*) } >RAM
	.bss : { bss_start = .; *(.bss*) *(COMMON) bss_end = .; } >RAM
	stack_end = ORIGIN(RAM) + LENGTH(RAM);
}
