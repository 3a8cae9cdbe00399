/* Folds rows that repeat at each level of a recursion, on the way in or on the way out. */
#pragma once

#include "view/tree/rows.h"

/* Folds in place, and returns how many rows are left. The others own no text afterwards. */
size_t recursion_fold(struct tree_row *rows, size_t count);
