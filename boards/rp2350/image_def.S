/* The boot ROM runs an image only if it finds this block in the first 4 KiB of flash. */
	.section .boot_header, "a"
	.balign	4
	.word	0xffffded3		/* start marker */
	.word	0x10210142		/* image type: a Secure Arm executable for the RP2350 */
	.word	0x000001ff		/* last item; the items before it take one word */
	.word	0			/* offset of the next block: this is the only one */
	.word	0xab123579		/* end marker */
