/* The least that a reader of records can do with fscanf: it prints their number and their sum. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	FILE *log = argc == 2 ? fopen(argv[1], "r") : NULL;
	unsigned long callee, caller, records = 0, sum = 0;

	if (!log)
		return EXIT_FAILURE;
	for (; fscanf(log, " ~%lx(%lx)", &callee, &caller) == 2; records++)
		sum += callee + caller;
	fclose(log);
	printf("%lu %lx\n", records, sum);
	return EXIT_SUCCESS;
}
