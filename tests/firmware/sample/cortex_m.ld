ENTRY(reset)

SECTIONS {
	.text 0 : { KEEP(*(.vectors)) *(.text*) etext = .; *(.rodata*) }
	.bss 0x20000000 : { *(.bss*) }
}
