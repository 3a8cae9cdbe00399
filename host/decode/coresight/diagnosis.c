/* Describes a capture's losses, and finds the reason for an empty result. */
#include <inttypes.h>

#include "base/diag.h"
#include "decode/coresight/stats.h"
#include "decode/coresight/summary.h"

#define TEXT_SIZE 768
#define IDS_SIZE  76
/* The losses of any further sources are added up in one note. */
#define SOURCES_LISTED 8

#define add_clause(text, ...) message_clause(text, TEXT_SIZE, __VA_ARGS__)

static uint64_t list_ids(const uint64_t bytes[TRACE_ID_COUNT], char *text, size_t size)
{
	uint64_t total = 0;

	text[0] = '\0';
	for (unsigned int id = 0; id < TRACE_ID_COUNT; id++) {
		if (bytes[id])
			message_list(text, size, "0x%02x", id);
		total += bytes[id];
	}
	return total;
}

static void describe_missing_code(const struct capture_summary *summary,
				  const struct source_stats *stats, char *text)
{
	uint64_t gaps = stats->losses.of[GAP_NO_IMAGE].gaps, mismatches = stats->mismatches;

	if (gaps && stats->no_image_low == stats->no_image_high)
		add_clause(text, "address 0x%" PRIx64 " is outside every image",
			   stats->no_image_low);
	else if (gaps)
		add_clause(text,
			   "addresses 0x%" PRIx64 " to 0x%" PRIx64
			   " are outside every image (%" PRIu64 " gaps)",
			   stats->no_image_low, stats->no_image_high, gaps);
	if (gaps && !summary->had_code)
		add_clause(text,
			   "give the image with -e (only ETMv3 trace of ARM code, not Thumb, with "
			   "branch broadcast can be followed without one)");
	if (mismatches)
		add_clause(text, "%s the trace %" PRIu64 " time%s, first at 0x%" PRIx64 " (%s)",
			   summary->had_code ? "the image contradicts" :
					       "the addresses followed contradict",
			   mismatches, plural(mismatches), stats->mismatch_address,
			   summary->had_code ? "is it the build that ran, at the right offset?" :
					       "were branches really broadcast?");
}

static void describe_damage(const struct source_stats *stats, char *text)
{
	static const struct {
		enum gap_cause cause;
		const char *noun;
	} kinds[] = {
		{ GAP_WRAPPED, "break" },
		{ GAP_DAMAGED, "damaged place" },
		{ GAP_BAD_PACKET, "bad packet" },
		{ GAP_CUT_OFF, "cut-off packet" },
		{ GAP_UNSUPPORTED, "unsupported passage" },
		{ GAP_RETURN_UNKNOWN, "unknown return" },
		{ GAP_WHILE_HALTED, "halted passage" },
	};

	if (stats->bytes_lost)
		add_clause(text, "%" PRIu64 " of %" PRIu64 " bytes could not be decoded",
			   stats->bytes_lost, stats->bytes);
	if (stats->overflows)
		add_clause(text, "%" PRIu64 " overflow%s", stats->overflows,
			   plural(stats->overflows));
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		uint64_t count = stats->losses.of[kinds[i].cause].gaps;

		if (count)
			add_clause(text, "%" PRIu64 " %s%s", count, kinds[i].noun, plural(count));
	}
}

static void describe_source(const struct capture_summary *summary, const struct source_stats *stats,
			    char *text)
{
	text[0] = '\0';
	if (stats->bytes && !stats->has_sync)
		add_clause(text, "no sync in %" PRIu64 " bytes", stats->bytes);
	else
		describe_damage(stats, text);
	describe_missing_code(summary, stats, text);
}

static void note_sources(const struct capture_summary *summary, struct diag *diag)
{
	struct source_stats others = { 0 };
	char text[TEXT_SIZE];
	size_t count = 0;

	for (size_t i = 0; i < summary->totals.sources.count; i++) {
		const struct source_totals *source = &summary->totals.sources.items[i];

		describe_source(summary, &source->stats, text);
		if (text[0] && ++count <= SOURCES_LISTED)
			diag_summary(diag, "%s: ID 0x%02x: %s", summary->info.name, source->id,
				     text);
		else if (text[0])
			stats_add(&others, &source->stats);
	}
	if (count <= SOURCES_LISTED)
		return;
	describe_source(summary, &others, text);
	diag_summary(diag, "%s: %zu more source%s: %s", summary->info.name, count - SOURCES_LISTED,
		     plural(count - SOURCES_LISTED), text);
}

static void note_losses(const struct capture_summary *summary, struct diag *diag)
{
	const char *name = summary->info.name;
	char ids[IDS_SIZE];
	uint64_t bytes;

	if (summary->wrapped_buffers)
		diag_summary(diag, "%s: the buffer wrapped, so the oldest trace was overwritten",
			     name);
	if (summary->filled_buffers)
		diag_summary(diag, "%s: the buffer filled up, so later execution was not traced",
			     name);
	if (summary->bytes_lost)
		diag_summary(diag, "%s: %" PRIu64 " byte%s missing, or of no known source", name,
			     summary->bytes_lost, plural(summary->bytes_lost));
	if ((bytes = list_ids(summary->totals.undescribed_bytes, ids, sizeof(ids))))
		diag_summary(diag,
			     "%s: skipped %" PRIu64 " byte%s of IDs that were not described: %s",
			     name, bytes, plural(bytes), ids);
	if ((bytes = list_ids(summary->unsynced_bytes, ids, sizeof(ids))))
		diag_summary(diag,
			     "%s: skipped %" PRIu64 " byte%s of IDs that had no sync point: %s",
			     name, bytes, plural(bytes), ids);
	note_sources(summary, diag);
}

static void explain_no_sync(const struct capture_summary *summary, const struct source_stats *all,
			    char *text)
{
	char ids[IDS_SIZE];
	uint64_t unsynced = all->bytes + list_ids(summary->unsynced_bytes, ids, sizeof(ids));

	if (!summary->bytes) {
		add_clause(text, "the buffer is empty");
	} else if (summary->looks_byte_swapped) {
		add_clause(text,
			   "no sync in %" PRIu64 " bytes, but the words look byte-swapped: "
			   "try it %s --reverse-words (etm2human -R)",
			   summary->bytes, summary->reversed_words ? "without" : "with");
	} else if (unsynced) {
		add_clause(text,
			   "no sync in %" PRIu64
			   " bytes (framing: %s): the protocol or the framing "
			   "may be wrong, or the buffer shorter than the sync period",
			   unsynced, framing_name(summary->framing));
	} else if (list_ids(summary->totals.undescribed_bytes, ids, sizeof(ids))) {
		add_clause(text,
			   "no sync in %" PRIu64
			   " bytes: there is data only for IDs that were not described: %s",
			   summary->bytes, ids);
	} else if (list_ids(summary->totals.skipped_bytes, ids, sizeof(ids))) {
		add_clause(text,
			   "there is data only for IDs that are not instruction trace, or were "
			   "not selected: %s",
			   ids);
	} else {
		add_clause(text,
			   "no sync in %" PRIu64
			   " bytes: its frames hold only padding, or no source ID",
			   summary->bytes);
	}
}

/* Leaves `text` empty if the trace is valid. */
static void explain_empty_result(const struct capture_summary *summary,
				 const struct source_stats *all, char *text)
{
	describe_missing_code(summary, all, text);
	if (all->losses.of[GAP_BAD_PACKET].gaps)
		add_clause(text,
			   "%" PRIu64 " bad packet%s (are the protocol and the registers right?)",
			   all->losses.of[GAP_BAD_PACKET].gaps,
			   plural(all->losses.of[GAP_BAD_PACKET].gaps));
	if (all->losses.of[GAP_UNSUPPORTED].gaps)
		add_clause(text, "%s", gap_cause_text(GAP_UNSUPPORTED));
	if (!text[0] && (all->losses.of[GAP_DAMAGED].gaps || all->losses.of[GAP_CUT_OFF].gaps ||
			 all->overflows))
		describe_damage(all, text);
}

/* A snapshot may be saved without memory, and then its events and addresses are all it can give. */
static bool is_valid_without_code(const struct capture_summary *summary,
				  const struct source_stats *all)
{
	return summary->info.kind == CAPTURE_SNAPSHOT && !summary->had_code &&
	       all->losses.of[GAP_NO_IMAGE].gaps && !all->losses.of[GAP_BAD_PACKET].gaps;
}

int capture_summary_report(const struct capture_summary *summary, struct diag *diag)
{
	const struct capture_info *info = &summary->info;
	struct source_stats all = { 0 };
	char reason[TEXT_SIZE] = "";

	if (!info->buffers)
		return diag_fail(diag, ERR_EMPTY, "%s: holds no CoreSight trace%s%s", info->name,
				 info->hint[0] ? ": " : "", info->hint);
	for (size_t i = 0; i < summary->totals.sources.count; i++)
		stats_add(&all, &summary->totals.sources.items[i].stats);
	if (!all.has_sync)
		explain_no_sync(summary, &all, reason);
	else if (summary->expects_instructions ? !all.instructions : !all.packets)
		explain_empty_result(summary, &all, reason);
	if (reason[0] && !is_valid_without_code(summary, &all))
		return diag_fail(diag, ERR_EMPTY, "%s: no %s: %s", info->name,
				 summary->decoded_flow ? "instructions" : "packets", reason);
	note_losses(summary, diag);
	if (summary->expects_instructions && !all.instructions)
		diag_summary(diag, "%s: no instructions: the trace is sound, but %s", info->name,
			     reason[0] ? "the snapshot holds no code" :
					 "nothing ran while it was enabled");
	return 0;
}
