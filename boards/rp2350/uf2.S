/* The file IMAGE, of IMAGE_SIZE bytes, as the UF2 blocks that the boot ROM's USB drive takes. */
#define FLASH_BASE          0x10000000
#define FLAG_HAS_FAMILY     0x2000
#define FAMILY_RP2350_ARM_S 0xe48bff59
#define PAYLOAD_SIZE        256
#define DATA_AREA_SIZE      476
#define BLOCKS              ((IMAGE_SIZE + PAYLOAD_SIZE - 1) / PAYLOAD_SIZE)

	.data
	.set	offset, 0
	.rept	BLOCKS
	.set	size, IMAGE_SIZE - offset
	.if	size > PAYLOAD_SIZE
	.set	size, PAYLOAD_SIZE
	.endif
	.word	0x0a324655, 0x9e5d5157	/* start markers */
	.word	FLAG_HAS_FAMILY, FLASH_BASE + offset, PAYLOAD_SIZE
	.word	offset / PAYLOAD_SIZE, BLOCKS, FAMILY_RP2350_ARM_S
	.incbin	IMAGE, offset, size
	.space	DATA_AREA_SIZE - size
	.word	0x0ab16f30		/* end marker */
	.set	offset, offset + PAYLOAD_SIZE
	.endr
