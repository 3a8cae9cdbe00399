#include "other.h"

volatile int total;

/* main.c has a function of this name too, so LTO renames both. */
static void leaf(void)
{
	total += 2;
}

void in_other_file(void)
{
	leaf(); /* in_other_file > leaf x1 */
}
