/* The "~fwtrace" lines of docs/formats/console.md. */
#include "fwtrace_internal.h"

#if FWTRACE

#define QUOTE(text)         #text
#define QUOTE_VALUE(number) QUOTE(number)
#define KEY(name)           " " name "="

#define NOTICE_HEAD "~" FWTRACE_WIRE_NOTICE_TAG " " QUOTE_VALUE(FWTRACE_WIRE_NOTICE_VERSION) " "

#define ELF_NOTE_HEADER_SIZE 16 /* three words and "GNU", before the build ID */
/* Whether `words` can be other than NULL. A ring passes them only if it is retained. */
#define MAY_HAVE_WORDS (!FWTRACE_RING || FWTRACE_RING_RETAINED)

FWTRACE_BEGIN_C
/* A linker script may put these around .note.gnu.build-id. */
extern const uint8_t __build_id_start[] __attribute__((weak));
extern const uint8_t __build_id_end[] __attribute__((weak));
FWTRACE_END_C

FWTRACE_SKIP static char *put_text(char *at, const char *text)
{
	while ((*at = *text++))
		at++;
	return at;
}

FWTRACE_SKIP char *fwtrace_identify(char *identity)
{
	const uint8_t *note = __build_id_start, *end = __build_id_end;
	char *at = identity;

	/* Keeps offsets out of the relocations: with no such symbols, x86-64's would overflow. */
	__asm__("" : "+r"(note), "+r"(end));

	uintptr_t size = (uintptr_t)end - (uintptr_t)note - ELF_NOTE_HEADER_SIZE;

	if (size - 1 < FWTRACE_BUILD_ID_MAX) {
		at = put_text(at, KEY(FWTRACE_WIRE_KEY_ID));
		for (uintptr_t i = 0; i < size; i++)
			at = fwtrace_put_hex(at, note[ELF_NOTE_HEADER_SIZE + i], 2);
	}
	at = put_text(at, KEY(FWTRACE_WIRE_KEY_HOOK) "0x");
	at = fwtrace_put_hex(at, (uintptr_t)__cyg_profile_func_enter, 2 * sizeof(void *));
	at = put_text(at, sizeof(void *) == 8 ? KEY(FWTRACE_WIRE_KEY_PTR) "8" :
						KEY(FWTRACE_WIRE_KEY_PTR) "4");
	if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
		at = put_text(at, KEY(FWTRACE_WIRE_KEY_ORDER) FWTRACE_WIRE_ORDER_BIG);
	return at;
}

FWTRACE_SKIP void fwtrace_send_notice(const char *kind, const char *words)
{
	char line[sizeof("~fwtrace 1 running sum=1234\n") + FWTRACE_IDENTITY_MAX];
	char *at = put_text(put_text(line, NOTICE_HEAD), kind);

	at = MAY_HAVE_WORDS && words ? put_text(at, words) : fwtrace_identify(at);

	/*
	 * A damaged hook address would shift every call, so the modes whose records have checksums
	 * give notices one too.
	 */
	if (!FWTRACE_TEXT)
		at = fwtrace_put_hex(put_text(at, KEY(FWTRACE_WIRE_KEY_SUM)),
				     fwtrace_checksum(line + 1, at), 4);
	*at++ = '\n';
	fwtrace_port_write(line, (size_t)(at - line));
}

#endif
