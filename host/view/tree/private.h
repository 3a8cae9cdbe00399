/* What tree.c and crash_rows.c share. */
#pragma once

#include <stdarg.h>

#include "view/tree/tree.h"

/* The text of a row, put together in pieces. What does not fit is cut off. */
struct words {
	char text[1024];
	size_t size;
};

__attribute__((format(printf, 2, 3))) static inline void words_add(struct words *words,
								   const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(words->text + words->size, sizeof(words->text) - words->size, format, arguments);
	va_end(arguments);
	words->size += strlen(words->text + words->size);
}

/* NULL if the row has been closed or written. */
static inline struct tree_row *tree_row_of(struct tree *tree, const struct stack_frame *frame)
{
	uint64_t slot = *frame_data(&tree->frame_rows, frame);

	return slot ? rows_find(&tree->rows, slot - 1) : NULL;
}

/* Adds a row with a copy of `text`. */
int tree_add_words(struct tree *tree, struct tree_row row, const char *text);
void tree_close_row(const struct tree *tree, struct tree_row *row, uint64_t total, bool returned);

/* The calls that a crash cut short lasted until it. */
void tree_close_crashed_rows(struct tree *tree, const struct point *crash);
/* Its stack and its registers. */
int tree_add_crash_details(struct tree *tree, const struct crash *crash);
