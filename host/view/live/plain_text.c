#include "view/live/live.h"

#include <string.h>

#define DELETE 0x7f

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

/* Adds a byte to `character`. Returns the size of the character that it completes, or 0. */
static size_t feed_utf8(struct plain_text *text, uint8_t byte)
{
	const uint8_t *character = (const uint8_t *)text->character;

	text->character[text->size++] = (char)byte;

	int size = utf8_character_size(character, text->size);

	if (!size)
		return 0;

	size_t earlier = text->size - 1;

	text->size = 0;
	if (size > 0)
		return utf8_is_c1_control(character) ? 0 : size;
	/* A byte that breaks off a character may itself be good. */
	text->noise += earlier ? earlier : 1;
	return earlier ? plain_text_feed(text, byte) : 0;
}

size_t plain_text_feed(struct plain_text *text, uint8_t byte)
{
	if (!text->size && ansi_escape_feed(&text->escape, byte))
		return 0;

	size_t size = text->size || byte > DELETE ? feed_utf8(text, byte) : feed_ascii(text, byte);

	if (size)
		text->line_has_text = text->character[0] != '\n';
	return size;
}
