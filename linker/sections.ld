/*
 * The layout of every image. A board's memlayout.ld defines three regions, then includes this:
 *
 *   ROM   what is flashed or loaded: code, constants and the first values of .data
 *   RAM   stacks, .noinit, .data, .bss, and the heap in what is left
 *   DMA   dma_region_start to dma_region_end; may be empty
 */
#include "arch/stacks.h"

#define HOOKS(stage)                    \
	__hooks_##stage##_start = .;      \
	KEEP(*(SORT(.hooks.stage.*)))   \
	__hooks_##stage##_end = .;

#define END_OF(region) (ORIGIN(region) + LENGTH(region))
#define GIGABYTES(region) ((END_OF(region) >> 30) - (ORIGIN(region) >> 30) + 1)
#define APART(a, b)    (END_OF(a) <= ORIGIN(b) || END_OF(b) <= ORIGIN(a))

ENTRY(reset_entry)

/* Sections without contents are in no segment, or a loader would clear .noinit at each reset. */
PHDRS
{
	code PT_LOAD FLAGS(5);
	data PT_LOAD FLAGS(6);
	note PT_NOTE FLAGS(4);
#if defined(CONFIG_ARCH_ARMV8A) || defined(CONFIG_ARCH_RISCV)
	tls PT_TLS FLAGS(4);
#endif
}

#ifdef CONFIG_ARCH_ARMV8A
/* The first-level table, and one more for each gigabyte that a region touches. */
__page_tables_size = 4K * (1 + GIGABYTES(ROM) + GIGABYTES(RAM) + GIGABYTES(DMA));
__rom_start = ABSOLUTE(ORIGIN(ROM));
__rom_end = ABSOLUTE(END_OF(ROM));
__ram_start = ABSOLUTE(ORIGIN(RAM));
__ram_end = ABSOLUTE(END_OF(RAM));
ASSERT(((END_OF(ROM) | END_OF(RAM) | END_OF(DMA)) >> 39) == 0,
       "memory map: the MMU's flat map ends at 512 GiB")
#endif

SECTIONS
{
	.text : {
		__text_start = .;
		KEEP(*(.vectors))
		KEEP(*(.boot_header))
		*(.text .text.*)
		*(.glue_7 .glue_7t .v4_bx .vfp11_veneer)
		. = ALIGN(4);
		__text_end = .;
	} >ROM :code

	.note.gnu.build-id : {
		__build_id_start = .;
		KEEP(*(.note.gnu.build-id))
		__build_id_end = .;
	} >ROM :code :note

	.rodata : {
		*(.rodata .rodata.* .srodata .srodata.* .data.rel.ro .data.rel.ro.*)
		. = ALIGN(8);
		HOOKS(early)
		HOOKS(before_main)
		HOOKS(exit)
		HOOKS(fault)
	} >ROM :code

	.init_array : ALIGN(8) {
		__preinit_array_start = .;
		KEEP(*(.preinit_array))
		__preinit_array_end = .;
		__init_array_start = .;
		KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
		__init_array_end = .;
		__fini_array_start = .;
		KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) .fini_array))
		__fini_array_end = .;
	} >ROM :code

	.ARM.exidx : {
		__exidx_start = .;
		*(.ARM.exidx .ARM.exidx.*)
		__exidx_end = .;
	} >ROM :code

	/* First in RAM: stacks grow down, so an overflow cannot overwrite the variables. */
	.stacks (NOLOAD) : {
		__stacks_start = .;
		. += CONFIG_CORES * CONFIG_STACK_SIZE;
		__stacks_end = .;
		. += CONFIG_CORES * FAULT_STACK_SIZE;
		__fault_stacks_end = .;
#ifdef CONFIG_ARCH_ARMV7A
		. += CONFIG_CORES * 2 * HANDLER_STACK_SIZE;
		__handler_stacks_end = .;
#endif
	} >RAM :NONE

	/* Before .data, so that its address is the same in every image built for a board. */
	.noinit (NOLOAD) : {
		*(.noinit .noinit.*)
	} >RAM :NONE

	.data : ALIGN(16) {
		__data_start = .;
		*(.data .data.* .sdata .sdata.* .got .got.plt)
		. = ALIGN(16);
	} >RAM AT>ROM :data
	__data_load_start = LOADADDR(.data);

#if defined(CONFIG_ARCH_ARMV8A) || defined(CONFIG_ARCH_RISCV)
	/* picolibc keeps errno in thread-local storage. There is one block, used in place. */
	.tdata : {
		__tls_start = .;
		KEEP(*(.tdata.anchor))
		*(.tdata .tdata.* .tbss .tbss.*)
		. = ALIGN(16);
	} >RAM AT>ROM :data :tls
	ASSERT(ALIGNOF(.tdata) <= 16, "a thread-local variable is aligned to more than 16 bytes")
#endif
	__data_end = .;

	.bss (NOLOAD) : ALIGN(16) {
		__bss_start = .;
		*(.bss .bss.* .sbss .sbss.* COMMON)
		. = ALIGN(16);
		__bss_end = .;
	} >RAM AT>RAM :NONE

#ifdef CONFIG_ARCH_ARMV8A
	.page_tables (NOLOAD) : ALIGN(4K) {
		__page_tables = .;
		. += __page_tables_size;
	} >RAM AT>RAM :NONE
#endif

	__heap_start = .;
	__heap_end = END_OF(RAM);
	dma_region_start = ORIGIN(DMA);
	dma_region_end = END_OF(DMA);

#ifdef CONFIG_TRACE_SAMPLE
	/* The C library's call-frame information, for the host to unwind with. It is not loaded. */
	.eh_frame 0 (INFO) : { KEEP(*(.eh_frame)) } :NONE
#endif

	/DISCARD/ : {
		*(.eh_frame .eh_frame_hdr .note.GNU-stack .note.gnu.property)
	}
}

ASSERT(APART(ROM, RAM), "memory map: ROM and RAM overlap")
ASSERT(LENGTH(DMA) == 0 || (APART(DMA, ROM) && APART(DMA, RAM)),
       "memory map: DMA overlaps ROM or RAM")
ASSERT(ORIGIN(ROM) % 2048 == 0, "memory map: the vector table needs ROM aligned to 2 KiB")
ASSERT(ORIGIN(RAM) % 16 == 0, "memory map: the stacks need RAM aligned to 16 bytes")
ASSERT(ORIGIN(DMA) % 64K == 0, "memory map: DMA is not aligned to 64 KiB")
ASSERT(CONFIG_STACK_SIZE % 16 == 0, "CONFIG_STACK_SIZE is not a multiple of 16")
ASSERT(__heap_end - __heap_start >= 8K, "RAM is full: less than 8 KiB is left for the heap")
