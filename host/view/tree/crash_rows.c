#include <inttypes.h>

#include "view/amount.h"
#include "view/tree/private.h"

#define REGISTERS_IN_A_ROW 4

static void close_open_rows(struct tree *tree, const struct stacks *stacks)
{
	for (size_t i = 0; i < stacks->tracks.count; i++) {
		const struct track *track = stacks->tracks.items[i];

		for (size_t depth = 0; depth < track->frames.count; depth++) {
			struct stack_frame *frame = &track->frames.items[depth];
			struct tree_row *row = tree_row_of(tree, frame);

			if (row) {
				tree_close_row(tree, row, track->spent - frame->spent_before,
					       false);
				*frame_data(&tree->frame_rows, frame) = 0;
			}
		}
	}
	rows_separate(&tree->rows);
}

void tree_close_crashed_rows(struct tree *tree, const struct point *crash)
{
	const struct stack_frame *unknown = crash_unknown_frame(crash);
	struct tree_row *row = unknown ? tree_row_of(tree, unknown) : NULL;

	if (row)
		row->function = crash->crash.unknown_function;
	if (crash->core)
		close_open_rows(tree, crash->core->stacks);
}

static int add_crash_frame(struct tree *tree, const char *how, const struct function *function,
			   struct source_line at)
{
	struct words words = { .size = 0 };

	words_add(&words, "%s %s", how, function->name);
	if (at.file)
		words_add(&words, " (%s:%u)", file_name_of(at.file), at.line);
	return tree_add_words(tree,
			      (struct tree_row){ .kind = ROW_CRASH_FRAME, .function = function },
			      words.text);
}

static int add_crash_stack(struct tree *tree, const struct crash *crash)
{
	const struct function *last = crash->function;
	int err = last ? add_crash_frame(tree, "in", last, crash->at) : 0;

	if (!err && crash->missing) {
		struct words words = { .size = 0 };

		words_add(&words, "(%zu call%s not recorded)", crash->missing,
			  plural(crash->missing));
		err = tree_add_words(tree, (struct tree_row){ .kind = ROW_CRASH_FRAME },
				     words.text);
	}
	for (size_t i = 0; !err && i < crash->depth; i++) {
		const struct call *call = crash->stack[i];

		if (call->callee != last)
			err = add_crash_frame(tree, last ? "under" : "in", call->callee,
					      (struct source_line){ 0 });
		if (!err)
			err = add_crash_frame(tree, "called by", call->caller, call->at);
		last = call->caller;
	}
	return err;
}

static int add_crash_registers(struct tree *tree, const struct crash *crash)
{
	int err = 0;

	for (size_t first = 0; !err && first < crash->register_count; first += REGISTERS_IN_A_ROW) {
		struct words words = { .size = 0 };

		for (size_t i = first; i < MIN(first + REGISTERS_IN_A_ROW, crash->register_count);
		     i++)
			words_add(&words, "%s%s=0x%08" PRIx64, i > first ? "  " : "",
				  crash->registers[i].name, crash->registers[i].value);
		err = tree_add_words(tree, (struct tree_row){ .kind = ROW_CRASH_REGISTERS },
				     words.text);
	}
	return err;
}

int tree_add_crash_details(struct tree *tree, const struct crash *crash)
{
	int err = add_crash_stack(tree, crash);

	return err ? err : add_crash_registers(tree, crash);
}
