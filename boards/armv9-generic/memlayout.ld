MEMORY
{
	ROM : ORIGIN = 0x40200000, LENGTH = 14M	/* DRAM, above QEMU's device tree */
	RAM : ORIGIN = 0x41000000, LENGTH = 48M
	DMA : ORIGIN = 0x44000000, LENGTH = 64M
}

#include "sections.ld"
