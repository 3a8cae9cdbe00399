#include "base/text.h"

#include <ctype.h>
#include <errno.h>

#include "base/ansi_escape.h"
#include "base/util.h"

#define SAMPLE_SIZE    4096
#define CONVERTED_SIZE (2 * INPUT_BUFFER_SIZE)
#define UTF8_BOM       "\xef\xbb\xbf"

struct text_encoding text_detect(const uint8_t *bytes, size_t size)
{
	static const struct text_encoding wide[] = {
		{ 4, false, 0 }, { 4, true, 0 }, { 2, false, 0 }, { 2, true, 0 }
	};

	size = MIN(size, SAMPLE_SIZE);
	for (size_t i = 0; i < ARRAY_SIZE(wide); i++) {
		struct text_encoding guess = wide[i];
		size_t units = size / guess.unit, ascii = 0;

		if (!units)
			continue;
		for (size_t n = 0; n < units; n++) {
			uint64_t c =
				read_uint(bytes + n * guess.unit, guess.unit, guess.big_endian);

			ascii += c >= '\t' && c < 0x7f;
		}
		if (read_uint(bytes, guess.unit, guess.big_endian) == 0xfeff)
			guess.bom_size = guess.unit;
		if (guess.bom_size ? ascii * 4 >= units : units >= 4 && ascii * 4 >= units * 3)
			return guess;
	}
	return (struct text_encoding){ 1, false, size >= 3 && !memcmp(bytes, UTF8_BOM, 3) ? 3 : 0 };
}

static int open_converter(struct text *text)
{
	static const char *const names[][2] = { { "UTF-16LE", "UTF-16BE" },
						{ "UTF-32LE", "UTF-32BE" } };
	const char *name = names[text->encoding.unit == 4][text->encoding.big_endian];
	iconv_t converter = iconv_open("UTF-8", name);

	if ((intptr_t)converter == -1)
		return diag_fail(text->input->diag, ERR_FORMAT, "%s: cannot convert from %s: %s",
				 text->input->name, name, strerror(errno));
	text->converter = converter;
	text->converted = malloc(CONVERTED_SIZE);
	return text->converted ? 0 : diag_no_memory(text->input->diag);
}

int text_open(struct text *text, struct input *input)
{
	*text = (struct text){ .input = input, .encoding.unit = 1 };
	if (input->is_console)
		return 0;

	const uint8_t *bytes;
	/* A live input must not be held up: wait only if a byte-order mark may be arriving. */
	ssize_t size = input_peek(input, input->live ? 1 : SAMPLE_SIZE, &bytes);

	if (size > 0 && (bytes[0] >= 0xef || !bytes[0]))
		size = input_peek(input, 8, &bytes);
	if (size < 0)
		return (int)size;
	text->encoding = text_detect(bytes, size);
	input_skip(input, text->encoding.bom_size);
	return text->encoding.unit > 1 ? open_converter(text) : 0;
}

void text_close(struct text *text)
{
	if (text->converter)
		iconv_close(text->converter);
	free(text->converted);
	free(text->line);
	*text = (struct text){ 0 };
}

/* An invalid code unit becomes U+FFFD. Part of a code unit at the end of the input is dropped. */
static ssize_t next_converted(struct text *text, const char **piece)
{
	size_t unit = text->encoding.unit, room = CONVERTED_SIZE;
	char *out = text->converted;

	*piece = out;
	/* If only the first half of a surrogate pair has arrived, a second pass waits for the rest.
	 */
	for (size_t wanted = unit; out == *piece; wanted = 4) {
		const uint8_t *bytes;
		ssize_t size = input_peek(text->input, wanted, &bytes);

		if (size < (ssize_t)unit)
			return MIN(size, 0);

		char *in = (char *)bytes;
		size_t left = size;

		while (iconv(text->converter, &in, &left, &out, &room) == (size_t)-1 &&
		       left >= unit && (errno == EILSEQ || (size_t)size < wanted)) {
			out = stpcpy(out, UTF8_REPLACEMENT);
			room -= strlen(UTF8_REPLACEMENT);
			in += unit;
			left -= unit;
		}
		input_skip(text->input, size - left);
	}
	return out - *piece;
}

ssize_t text_next(struct text *text, const char **piece)
{
	if (text->encoding.unit > 1)
		return next_converted(text, piece);
	return input_next(text->input, (const uint8_t **)piece);
}

int text_line(struct text *text, char **line)
{
	size_t length = 0;

	if (!text->line && !(text->line = malloc(TEXT_LINE_MAX + 1)))
		return diag_no_memory(text->input->diag);
	for (;;) {
		if (!text->rest_size) {
			ssize_t size = text_next(text, &text->rest);

			if (size < 0 || (!size && !length))
				return (int)size;
			if (!size)
				break;
			text->rest_size = size;
		}

		char c = *text->rest++;
		bool completes_crlf = c == '\n' && text->after_cr;

		text->rest_size--;
		text->after_cr = c == '\r';
		if (completes_crlf)
			continue;
		if (c == '\r' || c == '\n')
			break;
		if (length < TEXT_LINE_MAX)
			text->line[length++] = c;
	}
	text->line_number++;
	*line = text_clean(text->line, length);
	return 1;
}

size_t text_line_length(const char *text, size_t size)
{
	const uint64_t ones = 0x0101010101010101;
	size_t length = 0;

	while (length < size && text[length] != '\n' && text[length] != '\r') {
		/* Tests eight bytes at once for any that is CR or lower. */
		uint64_t eight = size - length < 8 ? 0 : read_le64((const uint8_t *)text + length);
		bool has_control = (eight - ones * ('\r' + 1)) & ~eight & ones << 7;

		length += has_control ? 1 : 8;
	}
	return length;
}

char *text_clean(char *line, size_t size)
{
	const char *in = line, *end = line + size;
	char *out = line;

	line[size] = '\0';
	while (in < end) {
		size_t plain = strcspn(in, "\033\xef\xc2\xa0");

		if (plain) {
			memmove(out, in, plain);
			in += plain;
			out += plain;
		} else if (*in == ANSI_ESC) {
			enum ansi_state state = ANSI_TEXT;

			while (in < end && ansi_escape_feed(&state, *in))
				in++;
		} else if (!strncmp(in, UTF8_BOM, 3)) {
			in += 3;
		} else if (!strncmp(in, UTF8_NO_BREAK_SPACE, 2)) {
			in += 2;
			*out++ = ' ';
		} else if (*in == '\xa0' && (out == line || isascii(out[-1]))) {
			/* After ASCII this is not UTF-8, but Windows-1252's no-break space. */
			in++;
			*out++ = ' ';
		} else if (*in++) {
			*out++ = in[-1];
		}
	}
	/* 0x1a is the end-of-file mark of DOS. */
	while (out > line && (isspace((unsigned char)out[-1]) || out[-1] == 0x1a))
		out--;
	*out = '\0';
	return line + strspn(line, " \t\f\v");
}

int utf8_character_size(const uint8_t *bytes, size_t size)
{
	uint8_t first = bytes[0];
	int length = first < 0x80 ? 1 : 2 + (first >= 0xe0) + (first >= 0xf0);
	/* The second byte's range excludes overlong forms, surrogates and values past U+10FFFF. */
	uint8_t low = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
	uint8_t high = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;

	if (length > 1 && (first < 0xc2 || first > 0xf4))
		return -1;
	for (int i = 1; i < length; i++, low = 0x80, high = 0xbf) {
		if ((size_t)i == size)
			return 0;
		if (bytes[i] < low || bytes[i] > high)
			return -1;
	}
	return length;
}

bool text_to_number(const char *text, int base, uint64_t max, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, base);
	return isxdigit((unsigned char)*text) && !*end && !errno && *value <= max;
}

static const char *skip_phrase(const char *text, const char *phrase)
{
	for (; *phrase; phrase++) {
		if (*phrase == ' ' && isblank((uint8_t)*text))
			text += strspn(text, BLANKS);
		else if (tolower((uint8_t)*text++) != tolower((uint8_t)*phrase))
			return NULL;
	}
	return text;
}

const char *text_find_phrase(const char *text, const char *phrase, const char **end)
{
	/* Every line of a log comes here, so the search is for a letter that is rare in text. */
	size_t rare = strcspn(phrase, "_Bbk");
	const char letter[] = { tolower((uint8_t)phrase[rare]), toupper((uint8_t)phrase[rare]), 0 };

	for (const char *at = text; (at = strpbrk(at, letter)); at++)
		if ((size_t)(at - text) >= rare && (*end = skip_phrase(at - rare, phrase)))
			return at - rare;
	return NULL;
}
