/* Inlined functions whose calls are known. The tests find lines by their text. */
#define CELLS 12

/* Keeps GCC from specialising a function for its callers. Only the linter is Clang. */
#if __has_attribute(noipa)
#define OPAQUE __attribute__((noipa))
#else
#define OPAQUE
#endif

struct cell {
	struct cell *next;
	int key;
};

volatile int rounds = 9, out;
static struct cell cells[CELLS];

static struct cell *search(struct cell *cell, int key)
{
	if (key % 2)
		key = CELLS - key;
	while (cell && cell->key != key)
		cell = cell->next;
	return cell;
}

static struct cell *turn_round(struct cell *cell)
{
	struct cell *done = 0;

	while (cell) {
		struct cell *rest = cell->next;

		cell->next = done;
		done = cell;
		cell = rest;
	}
	return done;
}

/* Its loop is unrolled, so DWARF describes one copy for three calls. */
static int scale(int value)
{
	out = value * 77;
	return value + 1;
}

static void unused(void)
{
	out = -1;
}

OPAQUE static void work(struct cell *list, int count)
{
	for (int i = 0; i < count; i++) {
		struct cell *found = search(list, i);

		list = turn_round(list);
		out = found ? found->key : list->key;
#pragma GCC unroll 3
		for (int j = 0; j < 3; j++)
			out = scale(out % 8);
		if (out == 100)
			unused();
	}
}

/* One line that runs, while its only conditional branch does not. */
OPAQUE static void jump_over(void)
{
	__asm__ volatile("b 1f; cbz x0, 1f; 1:");
}

/* The line table that GCC gives a statement whose code is on one of two paths. */
OPAQUE static void move_statement(void)
{
	__asm__ volatile(".loc 1 1001 1 is_stmt 1; .loc 1 1002 1; nop; b 1f;"
			 ".loc 1 1001 1; nop; .loc 1 1003 1; nop;"
			 ".loc 1 1003 1; .loc 1 1004 1; 1: nop");
}

int main(void)
{
#ifndef __clang__
	void nested(void)
	{
		out = -2;
	}

	if (!rounds)
		nested();
#endif
	for (int i = 0; i < CELLS; i++)
		cells[i] = (struct cell){ i + 1 < CELLS ? &cells[i + 1] : 0, i };
	work(cells, rounds);
	jump_over();
	move_statement();
	return 0;
}
