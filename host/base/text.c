#include "base/text.h"

#include <ctype.h>

#include "base/util.h"

#define SAMPLE_SIZE           4096
#define UTF8_MARK             "\xef\xbb\xbf"
#define REPLACEMENT_CHARACTER 0xfffd

static uint32_t code_unit(const uint8_t *bytes, struct text_encoding encoding)
{
	uint32_t value = 0;

	for (unsigned int i = 0; i < encoding.unit; i++)
		value = value << 8 | bytes[encoding.big_endian ? i : encoding.unit - 1 - i];
	return value;
}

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
			uint32_t c = code_unit(bytes + n * guess.unit, guess);

			ascii += c >= '\t' && c < 0x7f;
		}
		if (code_unit(bytes, guess) == 0xfeff)
			guess.mark_size = guess.unit;
		if (guess.mark_size ? ascii * 4 >= units : units >= 4 && ascii * 4 >= units * 3)
			return guess;
	}
	return (struct text_encoding){ 1, false,
				       size >= 3 && !memcmp(bytes, UTF8_MARK, 3) ? 3 : 0 };
}

int text_open(struct text *text, struct input *input)
{
	*text = (struct text){ .input = input, .encoding.unit = 1 };
	if (input->is_console)
		return 0;

	const uint8_t *bytes;
	/* A live input must not be held up: wait only if a mark may be arriving. */
	ssize_t size = input_peek(input, input->live ? 1 : SAMPLE_SIZE, &bytes);

	if (size > 0 && (bytes[0] >= 0xef || !bytes[0]))
		size = input_peek(input, 8, &bytes);
	if (size < 0)
		return (int)size;
	text->encoding = text_detect(bytes, size);
	input_skip(input, text->encoding.mark_size);
	if (text->encoding.unit > 1 && !(text->converted = malloc(INPUT_BUFFER_SIZE * 2)))
		return diag_no_memory(input->diag);
	return 0;
}

void text_close(struct text *text)
{
	free(text->converted);
	free(text->line);
	text->converted = text->line = NULL;
}

static char *put_utf8(char *out, uint32_t c)
{
	if ((c >= 0xd800 && c < 0xe000) || c > 0x10ffff)
		c = REPLACEMENT_CHARACTER;

	int more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);

	*out++ = (char)(more ? 0xff80 >> more | c >> 6 * more : c);
	while (more--)
		*out++ = (char)(0x80 | (c >> 6 * more & 0x3f));
	return out;
}

static bool is_surrogate(uint32_t c, uint32_t first)
{
	return c - first < 0x400;
}

static ssize_t next_converted(struct text *text, const char **piece)
{
	const struct text_encoding encoding = text->encoding;
	const uint8_t *bytes;
	ssize_t size = input_peek(text->input, encoding.unit, &bytes), used = 0;
	char *out = text->converted;

	if (size >= 2 && encoding.unit == 2 && is_surrogate(code_unit(bytes, encoding), 0xd800))
		size = input_peek(text->input, 4, &bytes);
	if (size < 0)
		return size;
	while (used + encoding.unit <= size) {
		uint32_t c = code_unit(bytes + used, encoding);

		if (encoding.unit == 2 && is_surrogate(c, 0xd800)) {
			if (used + 4 > size && used)
				break;

			uint32_t low = used + 4 > size ? 0 : code_unit(bytes + used + 2, encoding);

			if (is_surrogate(low, 0xdc00)) {
				c = 0x10000 + ((c - 0xd800) << 10) + (low - 0xdc00);
				used += 2;
			}
		}
		used += encoding.unit;
		out = put_utf8(out, c);
	}
	input_skip(text->input, used);
	*piece = text->converted;
	return out - text->converted;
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
	text->line_was_cut = false;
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
		else
			text->line_was_cut = true;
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
		} else if (in[0] == '\033' && in[1] == '[') {
			in += 2 + strspn(in + 2, "0123456789;:?");
			in += in < end;
		} else if (!strncmp(in, UTF8_MARK, 3)) {
			in += 3;
		} else if (!strncmp(in, UTF8_NO_BREAK_SPACE, 2)) {
			in += 2;
			*out++ = ' ';
		} else if (*in == '\xa0' && (out == line || isascii(out[-1]))) {
			/* No UTF-8 has it here: it is a Windows code page's no-break space. */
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
