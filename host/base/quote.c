#include "base/quote.h"

#include "base/text.h"
#include "base/util.h"

/* The length of the character at `text`, or 0 if it is one that XML and JSON readers refuse. */
static size_t character_size(const unsigned char *text)
{
	int size = utf8_character_size(text, UTF8_SIZE_MAX);
	bool is_fffe_or_ffff = size == 3 && text[0] == 0xef && text[1] == 0xbf && text[2] >= 0xbe;

	return size < 0 || is_fffe_or_ffff || utf8_is_c1_control(text) ? 0 : size;
}

struct escapes {
	const char *special;
	const char *replacements[6]; /* one for each special character */
	bool numbered_controls;
};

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
		fputs(UTF8_REPLACEMENT, file);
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

void escape_line_between(FILE *file, const char *before, const char *text, const char *after)
{
	fputs_unlocked(before, file);
	escape_line(file, text);
	fputs_unlocked(after, file);
}
