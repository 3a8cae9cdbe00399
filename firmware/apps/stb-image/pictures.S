/* Each picture is its size, then its bytes. */
	.macro	picture name, file
	.section .rodata.\name, "a"
	.balign	4
	.global	\name
\name:
	.4byte	2f - 1f
1:	.incbin	"\file"
2:
	.endm

	picture	jpeg_picture, JPEG_FILE
	picture	png_picture, PNG_FILE
