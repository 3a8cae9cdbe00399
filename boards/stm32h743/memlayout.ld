MEMORY
{
	ROM : ORIGIN = 0x08000000, LENGTH = 2M	/* flash */
	RAM : ORIGIN = 0x24000000, LENGTH = 512K	/* AXI SRAM */
	DMA : ORIGIN = 0, LENGTH = 0
}

#include "sections.ld"
