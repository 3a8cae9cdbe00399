#include "view/live/plain_text.h"

#include <string.h>

#define ESCAPE 0x1b
#define DELETE 0x7f

static size_t utf8_size(uint8_t first)
{
	return first < 0xc2 || first > 0xf4 ? 0 : 2 + (first >= 0xe0) + (first >= 0xf0);
}

/* The second byte is what tells overlong forms, surrogates and values past U+10FFFF. */
static bool continues_character(const struct plain_text *text, uint8_t byte)
{
	uint8_t first = text->size == 1 ? text->character[0] : 0;
	uint8_t least = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
	uint8_t most = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;

	return byte >= least && byte <= most;
}

static size_t feed_utf8(struct plain_text *text, uint8_t byte)
{
	if (!text->size && !utf8_size(byte)) {
		text->noise++;
		return 0;
	}
	text->character[text->size++] = (char)byte;

	size_t size = text->size;
	uint8_t first = text->character[0];

	if (size < utf8_size(first))
		return 0;
	text->size = 0;
	/* U+0080 to U+009F are controls. */
	return first == 0xc2 && byte < 0xa0 ? 0 : size;
}

static bool is_in_escape(struct plain_text *text, uint8_t byte)
{
	bool inside = text->state != PLAIN_TEXT && byte >= ' ' && byte < DELETE;
	bool goes_on = text->state == PLAIN_ESCAPE ? byte == '[' || byte < '0' : byte < '@';

	text->state = byte == ESCAPE    ? PLAIN_ESCAPE :
		      inside && goes_on ? PLAIN_SEQUENCE :
					  PLAIN_TEXT;
	return inside || byte == ESCAPE;
}

static size_t feed_ascii(struct plain_text *text, uint8_t byte)
{
	/* CR LF, LF CR and CR CR LF are all one ending. */
	bool repeats_ending = byte == '\r' ? !text->line_has_text : byte == '\n' && text->after_cr;

	text->after_cr = byte == '\r' && (text->line_has_text || text->after_cr);
	text->character[0] = (char)(byte == '\r' ? '\n' : byte);
	if (byte >= ' ' ? byte < DELETE : byte && strchr("\t\r\n", byte))
		return !repeats_ending;
	text->noise += !byte || !strchr("\a\b\f", byte);
	return 0;
}

size_t plain_text_feed(struct plain_text *text, uint8_t byte)
{
	if (text->size && !continues_character(text, byte)) {
		text->noise += text->size;
		text->size = 0;
	}
	if (is_in_escape(text, byte))
		return 0;

	size_t size = byte > DELETE ? feed_utf8(text, byte) : feed_ascii(text, byte);

	if (size)
		text->line_has_text = text->character[0] != '\n';
	return size;
}
