#include "capture/log/remnants.h"

#include "base/util.h"

#define AFTER_BLANK 0x100
#define AFTER_BREAK 0x200

#define CALL_CHARS_MIN 22 /* of a padded record without its '~' */
#define WIRE_CHARS_MAX (FWTRACE_WIRE_HEAD_SIZE + CONSOLE_PAYLOAD_MAX + FWTRACE_WIRE_TAIL_SIZE)

/* Positions count back from 0, the latest character. Before the first one, there is a break. */
static unsigned int cell(const struct remnants *r, size_t back)
{
	return back < MIN(r->count, REMNANT_HISTORY) ?
		       r->history[(r->count - 1 - back) % REMNANT_HISTORY] :
		       AFTER_BREAK;
}

static int character(const struct remnants *r, size_t back)
{
	return tolower((uint8_t)cell(r, back));
}

/* A blank beside a line break may be the wrap's, so it does not count. */
static bool follows_blank(const struct remnants *r, size_t back)
{
	return (cell(r, back) & (AFTER_BLANK | AFTER_BREAK)) == AFTER_BLANK;
}

static bool starts_line(const struct remnants *r, size_t back)
{
	return cell(r, back) & AFTER_BREAK;
}

static bool ends_with(const struct remnants *r, size_t back, const char *text)
{
	for (size_t i = strlen(text); i--;)
		if (character(r, back++) != text[i])
			return false;
	return true;
}

static bool ends_near(const struct remnants *r, size_t back, size_t reach, const char *text)
{
	for (size_t i = back; i < back + reach; i++)
		if (ends_with(r, i, text))
			return true;
	return false;
}

/* Reads up to 16 digits that end at `back`, and returns their count. */
static size_t number_at(const struct remnants *r, size_t back, int base, uint64_t *value)
{
	uint64_t weight = 1;
	size_t digits = 0;

	*value = 0;
	for (int digit;
	     digits < 16 && (digit = hex_digit(character(r, back + digits))) >= 0 && digit < base;
	     weight *= base) {
		*value += digit * weight;
		if (follows_blank(r, back + digits++))
			break;
	}
	return digits;
}

/* Whether a '~' and a callee, with at most one wrong character, end at `back`. */
static bool follows_tilde(const struct remnants *r, size_t back, bool is_padded)
{
	size_t digits = 0, others = 0;

	for (; character(r, back) && others <= 3 && digits <= 18; back++) {
		if (character(r, back) == FWTRACE_WIRE_PREFIX)
			return digits >= (is_padded ? 6 : 3);
		if (follows_blank(r, back) && !is_padded)
			break;
		if (isxdigit(character(r, back)))
			digits++;
		else
			others++;
	}
	return false;
}

static enum remnant_kind find_call(const struct remnants *r, uint64_t *caller)
{
	size_t digits = number_at(r, 1, 16, caller), back = 1 + digits;
	bool is_padded = digits == 8 || digits == 16;
	uint64_t callee;

	/* The rest of a record that has been reported as cut off. */
	if (!digits || (r->after == CONSOLE_CUT_CALL && r->count < CALL_CHARS_MIN))
		return REMNANT_NONE;
	if (follows_tilde(r, back + 2, is_padded) && ends_with(r, back, "0x"))
		return REMNANT_CALL;
	if (!ends_with(r, back, "(0x") || follows_blank(r, back + 2))
		return REMNANT_NONE;
	back += 3;
	digits = number_at(r, back, 16, &callee);
	if (starts_line(r, back + digits - 1) || (digits && ends_with(r, back + digits, "0x")) ||
	    (is_padded && digits >= 6))
		return REMNANT_MAYBE_CALL;
	return REMNANT_NONE;
}

static enum remnant_kind find_wire_line(const struct remnants *r, uint64_t *stream)
{
	size_t back = FWTRACE_WIRE_TAIL_SIZE, word = 0;
	bool in_word = true, has_brace = false;

	if (number_at(r, 0, 16, stream) != 4 || follows_blank(r, 3))
		return REMNANT_NONE;
	for (; back < WIRE_CHARS_MAX && character(r, back) && character(r, back) != '}'; back++) {
		if (character(r, back) == '{' && number_at(r, back + 1, 16, stream) >= 4) {
			*stream = isalpha(character(r, back + 5)) ?
					  toupper(character(r, back + 5)) :
					  '?';
			return REMNANT_WIRE_LINE;
		}
		has_brace |= in_word && character(r, back) == '{';
		word += in_word;
		in_word &= !follows_blank(r, back);
	}
	/* With no head of its own, it may be the rest of a line that has been reported. */
	if (r->after == CONSOLE_BAD_WIRE_LINE && back >= r->count)
		return REMNANT_NONE;
	*stream = '?';
	if (word >= (has_brace ? 32 : 8) || ends_near(r, FWTRACE_WIRE_TAIL_SIZE, word, "~") ||
	    (!has_brace && starts_line(r, FWTRACE_WIRE_TAIL_SIZE - 1 + word)))
		return REMNANT_WIRE_LINE;
	return REMNANT_NONE;
}

static enum remnant_kind find_notice(const struct remnants *r)
{
	/* A notice of 40 hex digits has its kind and first key within this reach of its hook. */
	const size_t reach = 64;
	bool has_hook = ends_with(r, 0, FWTRACE_WIRE_KEY_HOOK "=");

	if (r->after == CONSOLE_NOTICE && r->count < reach && !ends_near(r, 0, reach, "~") &&
	    !ends_near(r, 0, reach, "race"))
		return REMNANT_NONE;
	if (!has_hook && !ends_with(r, 0, FWTRACE_WIRE_NOTICE_DROPPED FWTRACE_WIRE_KEY_COUNT "="))
		return REMNANT_NONE;
	if (ends_near(r, 0, has_hook ? reach : 20, "race") ||
	    ends_near(r, 0, has_hook ? reach : 24, "~f"))
		return REMNANT_NOTICE;
	return REMNANT_NONE;
}

static enum remnant_kind find_repeats(const struct remnants *r, uint64_t *count)
{
	static const char phrase[] = "messagerepeated";

	if (!ends_with(r, 0, "tim"))
		return REMNANT_NONE;

	size_t back = 3 + number_at(r, 3, 10, count);

	if (!*count || !ends_with(r, back, phrase))
		return REMNANT_NONE;
	return ends_with(r, back + strlen(phrase), "last") ? REMNANT_REPEATS_LAST :
							     REMNANT_REPEATS_NEXT;
}

void remnants_restart(struct remnants *remnants, const struct console_item *after)
{
	remnants->count = remnants->checksum_end = 0;
	remnants->spaces = after->ending_size ? AFTER_BREAK : 0;
	remnants->escape = ANSI_TEXT;
	remnants->after = after->kind;
}

static enum remnant_kind examine(struct remnants *r, uint8_t c, uint64_t *value)
{
	if (r->count == r->checksum_end && character(r, 4) == '}')
		return find_wire_line(r, value);
	if (c == '}')
		r->checksum_end = r->count + 4;
	return c == ')'          ? find_call(r, value) :
	       c == '='          ? find_notice(r) :
	       (c | 0x20) == 'm' ? find_repeats(r, value) :
				   REMNANT_NONE;
}

size_t remnants_scan(struct remnants *remnants, const char *text, size_t size,
		     struct remnant *found)
{
	static const bool may_end[256] = {
		[')'] = true, ['}'] = true, ['='] = true, ['m'] = true, ['M'] = true
	};
	size_t at = 0;

	found->kind = REMNANT_NONE;
	while (at < size && !found->kind) {
		uint8_t c = text[at++];

		if (unlikely(c == ANSI_ESC || remnants->escape) &&
		    ansi_escape_feed(&remnants->escape, c))
			continue;
		if (c == ' ' || c == '\t') {
			remnants->spaces |= AFTER_BLANK;
		} else if (c == '\r' || c == '\n') {
			remnants->spaces |= AFTER_BREAK;
		} else if (c) {
			remnants->history[remnants->count++ % REMNANT_HISTORY] =
				c | remnants->spaces;
			remnants->spaces = 0;
			if (unlikely(may_end[c] || remnants->count == remnants->checksum_end))
				found->kind = examine(remnants, c, &found->value);
		}
	}
	return at;
}
