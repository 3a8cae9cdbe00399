MEMORY
{
	ROM : ORIGIN = 0x00100000, LENGTH = 15M	/* DDR, above the boot loader's first megabyte */
	RAM : ORIGIN = 0x01000000, LENGTH = 112M
	DMA : ORIGIN = 0x08000000, LENGTH = 64M
}

#include "sections.ld"
