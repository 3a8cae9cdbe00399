/* The "~fwtrace" lines of docs/formats/console.md. */
#include "fwtrace_internal.h"
#include "fwtrace_sample.h"

#if FWTRACE || FWTRACE_SAMPLE

#define QUOTE(text)         #text
#define QUOTE_VALUE(number) QUOTE(number)
#define KEY(name)           " " name "="

#define ELF_NOTE_HEADER_SIZE 16 /* three words and "GNU", before the build ID */

#define IDENTITY(name) words[FWTRACE_WIRE_IDENTITY_##name]

FWTRACE_BEGIN_C
/* A linker script may put these around .note.gnu.build-id. */
extern const uint8_t __build_id_start[] __attribute__((__weak__));
extern const uint8_t __build_id_end[] __attribute__((__weak__));
extern const char fwtrace_notice_head[];
FWTRACE_END_C

/* The host looks this up in an ELF, so it must stay a symbol of its own. */
__attribute__((__used__)) const char fwtrace_notice_head[] =
	"~" FWTRACE_WIRE_NOTICE_TAG " " QUOTE_VALUE(FWTRACE_WIRE_NOTICE_VERSION) " ";

FWTRACE_SKIP static char *put_text(char *at, const char *text)
{
	while ((*at = *text++))
		at++;
	return at;
}

FWTRACE_KEEP void fwtrace_identify(struct fwtrace_identity *identity)
{
	const uint8_t *note = __build_id_start, *end = __build_id_end;
#if FWTRACE
	uintptr_t hook = (uintptr_t)__cyg_profile_func_enter;
#else
	uintptr_t hook = (uintptr_t)fwtrace_sample_start;
#endif

	/* Keeps offsets out of the relocations: with no such symbols, x86-64's would overflow. */
	__asm__("" : "+r"(note), "+r"(end));

	uintptr_t size = (uintptr_t)end - (uintptr_t)note - ELF_NOTE_HEADER_SIZE;

	if (size > FWTRACE_WIRE_BUILD_ID_MAX)
		size = 0;
	identity->IDENTITY(HOOK) = (uint32_t)hook;
	identity->IDENTITY(HOOK_HIGH) = (uint32_t)((uint64_t)hook >> 32);
	identity->IDENTITY(CODE) = (uint32_t)((uintptr_t)fwtrace_identify - hook);
	identity->IDENTITY(DATA) = (uint32_t)((uintptr_t)fwtrace_notice_head - hook);
	identity->IDENTITY(ID_SIZE) = (uint32_t)size;
	/* The stores are volatile, or the compiler would call memcpy(). */
	for (volatile uint8_t *id = identity->build_id; size--;)
		id[size] = note[ELF_NOTE_HEADER_SIZE + size];
}

FWTRACE_SKIP static void end_notice(char *line, char *at, bool needs_sum)
{
	/*
	 * A damaged hook address would shift every call, so the modes whose records have checksums
	 * give notices one too. An "image" notice needs one to show where it ends, if it is
	 * wrapped.
	 */
	if (!FWTRACE_TEXT || needs_sum)
		at = fwtrace_put_hex(put_text(at, KEY(FWTRACE_WIRE_KEY_SUM)),
				     fwtrace_checksum(line + 1, at), 4);
	*at++ = '\n';
	fwtrace_write(line, (size_t)(at - line));
}

#if !FWTRACE_RING
FWTRACE_SKIP void fwtrace_send_notice(const char *kind, const char *words)
{
	char line[FWTRACE_WIRE_COLUMNS + 1];

	end_notice(line, put_text(put_text(put_text(line, fwtrace_notice_head), kind), words),
		   false);
}
#endif

FWTRACE_SKIP void fwtrace_send_identity(const struct fwtrace_identity *identity, const char *kind)
{
	char line[FWTRACE_WIRE_COLUMNS + 1];
	char *at = put_text(line, fwtrace_notice_head);
	/* With order=big, only the start of a longer ID fits. That is enough to match an ELF. */
	uint32_t size = identity->IDENTITY(ID_SIZE),
		 most = FWTRACE_BIG_ENDIAN ? 20 : FWTRACE_WIRE_BUILD_ID_MAX;

	if (kind) {
		at = put_text(put_text(at, kind), KEY(FWTRACE_WIRE_KEY_HOOK));
		if (sizeof(void *) == 8)
			at = fwtrace_put_hex(at, identity->IDENTITY(HOOK_HIGH), 8);
		at = fwtrace_put_hex(at, identity->IDENTITY(HOOK), 8);
		at = fwtrace_put_hex(put_text(at, KEY(FWTRACE_WIRE_KEY_CODE)),
				     identity->IDENTITY(CODE), 8);
		at = fwtrace_put_hex(put_text(at, KEY(FWTRACE_WIRE_KEY_DATA)),
				     identity->IDENTITY(DATA), 8);
	} else if (size || FWTRACE_BIG_ENDIAN) {
		at = put_text(at, size ? FWTRACE_WIRE_NOTICE_IMAGE KEY(FWTRACE_WIRE_KEY_ID) :
					 FWTRACE_WIRE_NOTICE_IMAGE);
		for (uint32_t i = 0; i < size && i < most; i++)
			at = fwtrace_put_hex(at, identity->build_id[i], 2);
		if (FWTRACE_BIG_ENDIAN)
			at = put_text(at, KEY(FWTRACE_WIRE_KEY_ORDER) FWTRACE_WIRE_ORDER_BIG);
	} else {
		return;
	}
	end_notice(line, at, !kind);
}

FWTRACE_SKIP void fwtrace_announce(const char *kind)
{
	struct fwtrace_identity identity;

	fwtrace_identify(&identity);
	fwtrace_send_identity(&identity, NULL);
	fwtrace_send_identity(&identity, kind);
}

#endif
