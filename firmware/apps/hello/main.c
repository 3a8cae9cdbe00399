/* The smallest application: the first thing to run on a new board. */
#include <stdio.h>

int main(void)
{
	printf("Hello from %s\n", CONFIG_BOARD);
	return 0;
}
