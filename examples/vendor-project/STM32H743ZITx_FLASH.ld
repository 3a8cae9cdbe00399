/* Nothing here is for fwtrace. There is no build ID, and no section that survives a reset. */
ENTRY(Reset_Handler)

MEMORY
{
	FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 2048K
	DTCMRAM (rw) : ORIGIN = 0x20000000, LENGTH = 128K
}

_estack = ORIGIN(DTCMRAM) + LENGTH(DTCMRAM);

SECTIONS
{
	.isr_vector : { KEEP(*(.isr_vector)) } >FLASH
	.text : { *(.text .text*) } >FLASH
	.rodata : { *(.rodata .rodata*) . = ALIGN(4); } >FLASH
	.ARM : { *(.ARM.exidx*) } >FLASH

	_sidata = LOADADDR(.data);
	.data : ALIGN(4) {
		_sdata = .;
		*(.data .data*)
		. = ALIGN(4);
		_edata = .;
	} >DTCMRAM AT>FLASH

	.bss : ALIGN(4) {
		_sbss = .;
		*(.bss .bss* COMMON)
		. = ALIGN(4);
		_ebss = .;
	} >DTCMRAM
}
