#include "capture/log/hex_unwrap.h"

#include "base/text.h"
#include "capture/log/line_prefixes.h"

#define JOINED_SIZE (2 * HEX_WRAPPED_MAX)
/* A wrapped piece may be this much short of the width, where its trailing blanks were trimmed. */
#define TRIMMED_MAX 3

static size_t width_of(const struct hex_unwrap *u, size_t first, size_t count)
{
	size_t width = 0;

	for (size_t i = first; i < first + count; i++)
		width = MAX(width, u->pieces[i].size);
	return width;
}

/* False if the pieces cannot be one wrapped line. */
static bool join(const struct hex_unwrap *u, size_t first, struct hex_wrap wrap,
		 char joined[JOINED_SIZE])
{
	size_t size = 0;

	for (size_t i = 0; i < wrap.pieces; i++) {
		const struct hex_piece *piece = &u->pieces[first + i];
		size_t indent = wrap.style == HEX_WRAP_INDENTS && i && piece->size;
		size_t width = wrap.width - (wrap.style == HEX_WRAP_INDENTS);
		bool is_last = i + 1 == wrap.pieces;

		if (piece->size - indent > width || size + wrap.width + 3 > JOINED_SIZE ||
		    (indent && u->text[piece->start] != ' ') ||
		    (!is_last && !u->known.width && piece->size + TRIMMED_MAX < wrap.width))
			return false;
		memcpy(joined + size, u->text + piece->start + indent, piece->size - indent);
		size += piece->size - indent;
		if (is_last)
			break;

		/* In a very narrow pane, a blank can become an empty line. */
		size_t blanks = width - (piece->size - indent) +
				(wrap.style == HEX_WRAP_SWALLOWS_BLANK) +
				(width <= 2 && piece[1].line > piece->line + 1);

		memset(joined + size, ' ', blanks);
		size += blanks;
	}
	joined[size] = '\0';
	return true;
}

static bool parse(const struct hex_unwrap *u, size_t first, struct hex_wrap wrap,
		  char joined[JOINED_SIZE], struct hex_line *line)
{
	return first + wrap.pieces <= u->count && join(u, first, wrap, joined) &&
	       hex_line_parse(line_prefix_skip(joined), line) && line->is_whole;
}

/* Whether the pieces from `next` on start with a '*', or with the address that follows `line`. */
static bool is_followed(const struct hex_unwrap *u, size_t next, struct hex_wrap wrap,
			const struct hex_line *line)
{
	char text[JOINED_SIZE];

	for (wrap.pieces = 1; next + wrap.pieces <= u->count && join(u, next, wrap, text);
	     wrap.pieces++) {
		const char *start = line_prefix_skip(text);
		char *end;
		uint64_t address = strtoull(start, &end, 16);

		if (!strcmp(start, "*") ||
		    (end - start >= 4 && address == line->address + line->size))
			return true;
		if (end - start > 2 && *end && isxdigit((uint8_t)*start))
			break;
	}
	return false;
}

static bool have_one_shape(const char *a, const char *b)
{
	for (; *a && (*a == *b || (isxdigit((uint8_t)*a) && isxdigit((uint8_t)*b))); a++)
		b++;
	return !*a && !*b;
}

/* Whether the first pieces could each be a line of a dump, all of one shape. */
static bool are_lines_already(const struct hex_unwrap *u, struct hex_wrap wrap)
{
	const struct hex_wrap one = { .pieces = 1, .width = wrap.width };
	char first[JOINED_SIZE], other[JOINED_SIZE];
	struct hex_line line;

	if (!parse(u, 0, one, first, &line) || (!line.group_size && line.size < 4))
		return false;
	for (size_t i = 1; i < wrap.pieces; i++)
		if (!join(u, i, one, other) || !have_one_shape(first, other))
			return false;
	return true;
}

enum proof {
	PROOF_NONE,
	PROOF_LIKE_THE_LAST,
	PROOF_OWN,
};

static enum proof prove(const struct hex_unwrap *u, struct hex_wrap *wrap)
{
	char joined[JOINED_SIZE], next[JOINED_SIZE];
	struct hex_line line, next_line;

	if (!parse(u, 0, *wrap, joined, &line))
		return PROOF_NONE;
	wrap->size = line.size;
	wrap->has_address = line.has_address;
	if (line.has_address && (line.has_column || is_followed(u, wrap->pieces, *wrap, &line)))
		return PROOF_OWN;
	if (wrap->width == u->known.width && wrap->style == u->known.style &&
	    wrap->pieces <= u->known.pieces && line.size <= u->known.size &&
	    line.has_address == u->known.has_address)
		return PROOF_LIKE_THE_LAST;
	if (line.has_address || u->known.width || wrap->style == HEX_WRAP_SWALLOWS_BLANK)
		return PROOF_NONE;

	/* Eight digits would be taken for a word, which only a short last piece can show them to
	 * be. */
	bool ends_short = u->pieces[wrap->pieces - 1].size < u->pieces[0].size;

	return line.size >= (ends_short || strchr(joined, 'x') ? 4 : 6) &&
			       !are_lines_already(u, *wrap) &&
			       parse(u, wrap->pieces, *wrap, next, &next_line) &&
			       have_one_shape(joined, next) ?
		       PROOF_OWN :
		       PROOF_NONE;
}

static bool is_whole_line(const struct hex_unwrap *u)
{
	struct hex_wrap one = { .pieces = 1, .width = width_of(u, 0, MIN(u->count, 2)) };
	char text[JOINED_SIZE];
	struct hex_line line;

	return parse(u, 0, one, text, &line) && line.has_address && is_followed(u, 1, one, &line);
}

/* How the first held pieces make a line. With addresses the longest is best, else the shortest. */
static struct hex_wrap choose(struct hex_unwrap *u)
{
	struct hex_wrap best = { .pieces = 1 }, wrap = u->known;
	enum proof best_proof = PROOF_NONE;

	if (wrap.pieces &&
	    prove(u, &wrap) >= (wrap.has_address ? PROOF_OWN : PROOF_LIKE_THE_LAST) &&
	    wrap.size == u->known.size)
		return wrap;
	if (is_whole_line(u)) {
		u->plain_width = u->pieces[0].size;
		u->known = (struct hex_wrap){ 0 };
		return best;
	}
	for (size_t pieces = 2; pieces <= MIN(u->count, HEX_WRAPPED_MAX); pieces++) {
		size_t width = MAX(width_of(u, 0, pieces), u->known.width);

		if (!u->known.width && u->pieces[pieces - 2].size + TRIMMED_MAX < width)
			break;
		for (enum hex_wrap_style style = 0; style < HEX_WRAP_STYLES; style++) {
			wrap = (struct hex_wrap){ .pieces = pieces,
						  .width = width,
						  .style = style };

			enum proof proof = prove(u, &wrap);

			if (proof > best_proof ||
			    (proof && proof == best_proof &&
			     (wrap.size > best.size ||
			      (wrap.size == best.size && pieces > best.pieces)))) {
				best = wrap;
				best_proof = proof;
			}
		}
		if (best_proof == PROOF_OWN && !best.has_address)
			break;
	}
	if (best_proof == PROOF_OWN && best.size >= u->known.size)
		u->known = best;
	if (!best_proof && !u->known.width && u->count > 2 &&
	    are_lines_already(
		    u, (struct hex_wrap){ .pieces = u->count, .width = width_of(u, 0, u->count) }))
		u->plain_width = u->pieces[0].size;
	return best;
}

static bool may_start_line(const struct hex_unwrap *u, const char *text, size_t size)
{
	size_t blanks = 0;

	while (blanks < size && text[blanks] == ' ')
		blanks++;
	return size != u->plain_width &&
	       (blanks == size || isxdigit((uint8_t)text[blanks]) || strchr("[<", text[blanks]));
}

static int pass_first_line(struct hex_unwrap *u)
{
	struct hex_wrap wrap = { .pieces = 1 };
	uint64_t line = u->pieces[0].line;
	char joined[JOINED_SIZE];

	if (may_start_line(u, u->text, u->pieces[0].size))
		wrap = choose(u);
	if (wrap.pieces == 1)
		wrap = (struct hex_wrap){ .pieces = 1, .width = u->pieces[0].size };
	join(u, 0, wrap, joined);

	size_t taken = wrap.pieces < u->count ? u->pieces[wrap.pieces].start : u->text_size;

	u->count -= wrap.pieces;
	u->text_size -= taken;
	memmove(u->text, u->text + taken, u->text_size);
	for (size_t i = 0; i < u->count; i++) {
		u->pieces[i] = u->pieces[i + wrap.pieces];
		u->pieces[i].start -= taken;
	}
	return hex_dump_line(u->dump, text_clean(joined, strlen(joined)), line);
}

int hex_unwrap_flush(struct hex_unwrap *unwrap)
{
	int err = 0;

	while (!err && unwrap->count)
		err = pass_first_line(unwrap);
	return err;
}

int hex_unwrap_line(struct hex_unwrap *unwrap, const char *text, uint64_t line)
{
	size_t size = strlen(text);
	int err = 0;

	if (size > HEX_WRAPPED_MAX || (!unwrap->count && !may_start_line(unwrap, text, size))) {
		err = hex_unwrap_flush(unwrap);
		return err ? err : hex_dump_line(unwrap->dump, text + strspn(text, BLANKS), line);
	}
	unwrap->pieces[unwrap->count++] = (struct hex_piece){ unwrap->text_size, size, line };
	memcpy(unwrap->text + unwrap->text_size, text, size);
	unwrap->text_size += size;
	while (!err && unwrap->count &&
	       (unwrap->count == HEX_PIECES_MAX || unwrap->text_size > 2 * HEX_WRAPPED_MAX ||
		!may_start_line(unwrap, unwrap->text, unwrap->pieces[0].size)))
		err = pass_first_line(unwrap);
	return err;
}
