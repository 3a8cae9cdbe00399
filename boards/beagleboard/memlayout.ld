MEMORY
{
	ROM : ORIGIN = 0x80000000, LENGTH = 16M	/* DRAM; the smallest boards have 128 MiB */
	RAM : ORIGIN = 0x81000000, LENGTH = 48M
	DMA : ORIGIN = 0x84000000, LENGTH = 32M
}

#include "sections.ld"
