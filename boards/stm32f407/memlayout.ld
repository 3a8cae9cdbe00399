MEMORY
{
	ROM : ORIGIN = 0x08000000, LENGTH = 1M	/* flash */
	RAM : ORIGIN = 0x20000000, LENGTH = 128K	/* SRAM1 and SRAM2 */
	DMA : ORIGIN = 0, LENGTH = 0
}

#include "sections.ld"
