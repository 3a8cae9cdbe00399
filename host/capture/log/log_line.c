#include "capture/log/log_line.h"

#include <ctype.h>

#include "base/util.h"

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

const char *log_line_find(const char *text, const char *phrase, const char **end)
{
	/* Every line of a log comes here, so the search is for a letter that is rare in text. */
	size_t rare = strcspn(phrase, "_Bbk");
	const char letter[] = { tolower((uint8_t)phrase[rare]), toupper((uint8_t)phrase[rare]), 0 };

	for (const char *at = text; (at = strpbrk(at, letter)); at++) {
		if ((size_t)(at - text) >= rare && (*end = skip_phrase(at - rare, phrase)))
			return at - rare;
	}
	return NULL;
}

/* 12:00:01.250 or 2024-05-01T12:00:01Z, and the arrow that some terminals add. */
static bool is_timestamp(const char *word, size_t length)
{
	if (length == 2 && !strncmp(word, "->", 2))
		return true;
	return length >= 5 && strspn(word, "0123456789:.,-+/TZtz") >= length &&
	       strcspn(word, ":.-/") < length - 1;
}

const char *log_line_skip_prefix(const char *text)
{
	const char *after_syslog;

	if (log_line_find(text, "kernel: ", &after_syslog))
		text = after_syslog;
	for (;;) {
		text += strspn(text, BLANKS);

		size_t word = strcspn(text, BLANKS);
		const char *close = *text == '[' ? strchr(text, ']') :
				    *text == '<' ? strchr(text, '>') :
						   NULL;

		if (close)
			text = close + 1;
		else if (is_timestamp(text, word))
			text += word;
		else
			return text;
	}
}
