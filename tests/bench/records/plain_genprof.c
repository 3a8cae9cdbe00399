/* The peer for genprof: the obvious fscanf loop around a uthash table. */
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"

struct arc {
	unsigned long ends[2];
	unsigned long count;
	UT_hash_handle hh;
};

int main(int argc, char **argv)
{
	FILE *log = argc == 2 ? fopen(argv[1], "r") : NULL;
	struct arc *arcs = NULL, *arc;
	unsigned long ends[2], calls = 0;
	int fields;

	if (!log)
		return EXIT_FAILURE;
	while ((fields = fscanf(log, " ~%lx(%lx)", &ends[0], &ends[1])) != EOF) {
		if (fields != 2) {
			fields = fscanf(log, "%*[^\n]");
			if (fields == EOF)
				break;
			continue;
		}
		HASH_FIND(hh, arcs, ends, sizeof(ends), arc);
		if (!arc) {
			arc = calloc(1, sizeof(*arc));
			if (!arc)
				abort();
			memcpy(arc->ends, ends, sizeof(ends));
			HASH_ADD(hh, arcs, ends, sizeof(ends), arc);
		}
		arc->count++;
		calls++;
	}
	fclose(log);
	printf("%lu\n", calls);
	HASH_RELEASE(arcs, free);
	return EXIT_SUCCESS;
}
