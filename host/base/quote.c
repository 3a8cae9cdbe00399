#include "base/quote.h"

#include "base/util.h"

#define REPLACEMENT "\xef\xbf\xbd"

/* The length of the character at `text`, or 0 if it is one that XML and JSON readers refuse. */
static size_t character_size(const unsigned char *text)
{
	static const uint32_t smallest[] = { 0, 0, 0xa0, 0x800, 0x10000 };
	size_t size = text[0] < 0x80 ? 1 : text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
	uint32_t c = text[0] & (0x7f >> size);

	if (size == 1)
		return 1;
	if (text[0] < 0xc0 || text[0] > 0xf4)
		return 0;
	for (size_t i = 1; i < size; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		c = c << 6 | (text[i] & 0x3f);
	}
	if (c < smallest[size] || c > 0x10ffff || (c >= 0xd800 && c < 0xe000) || (c | 1) == 0xffff)
		return 0;
	return size;
}

struct escapes {
	const char *special;
	const char *replacements[6]; /* one for each special character */
	bool numbered_controls;
};

/* No format has to escape these. */
static inline bool is_plain_ascii(unsigned char c)
{
	return c >= ' ' && c < 0x7f && c != '"' && c != '&' && c != '\'' && c != '<' && c != '>' &&
	       c != '\\';
}

/* Returns how many bytes it took. */
static size_t escape_character(FILE *file, const char *text, const struct escapes *escapes)
{
	unsigned char c = *text;
	size_t size = character_size((const unsigned char *)text);
	const char *special = strchr(escapes->special, c);
	bool control = c < ' ' || c == 0x7f;

	if (special)
		fputs(escapes->replacements[special - escapes->special], file);
	else if (control && escapes->numbered_controls)
		fprintf(file, "\\u%04x", c);
	else if (control || !size)
		fputs(REPLACEMENT, file);
	else
		fwrite_unlocked(text, 1, size, file);
	return size ? size : 1;
}

static void escape(FILE *file, const char *text, const struct escapes *escapes)
{
	while (*text) {
		size_t plain = 0;

		while (is_plain_ascii(text[plain]))
			plain++;
		fwrite_unlocked(text, 1, plain, file);
		text += plain;
		if (*text)
			text += escape_character(file, text, escapes);
	}
}

void quote_json(FILE *file, const char *text)
{
	fputc('"', file);
	escape(file, text, &(struct escapes){ "\"\\", { "\\\"", "\\\\" }, true });
	fputc('"', file);
}

void escape_dot(FILE *file, const char *text)
{
	/* Graphviz expands entities even in plain strings. */
	escape(file, text, &(struct escapes){ "\"\\&", { "\\\"", "\\\\", "&amp;" }, false });
}

void quote_dot(FILE *file, const char *text)
{
	fputc('"', file);
	escape_dot(file, text);
	fputc('"', file);
}

void quote_csv(FILE *file, const char *text)
{
	/* A spreadsheet would run a cell that starts like a formula. */
	bool formula = text[0] && strchr("=+-@", text[strspn(text, " ")]);
	const char *mark = formula || strpbrk(text, "\",;") ? "\"" : "";

	fprintf(file, "%s%s", mark, formula ? "'" : "");
	escape(file, text, &(struct escapes){ "\"", { "\"\"" }, false });
	fputs(mark, file);
}

void escape_xml(FILE *file, const char *text)
{
	escape(file, text,
	       &(struct escapes){
		       "<>&\"'", { "&lt;", "&gt;", "&amp;", "&quot;", "&#39;" }, false });
}

void escape_line(FILE *file, const char *text)
{
	escape(file, text, &(struct escapes){ "\t", { "\t" }, false });
}
