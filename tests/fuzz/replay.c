/*
 * replay TARGET ROUNDS LAST FILE...
 * Runs a target without libFuzzer: on each file, and then on ROUNDS mutants of it, which are the
 * same every time. Each input is saved as LAST before it runs. Prints how many ran.
 */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "fuzz/fuzz.h"

#define INPUT_SIZE_MAX (1 << 20)
#define SPAN_MAX       32
#define CHANGES_MAX    6

static size_t random_below(size_t limit)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005u + 1442695040888963407u;
	return (state >> 33) % limit;
}

/* Needs room for SPAN_MAX more bytes. Returns the new size. */
static size_t change(uint8_t *bytes, size_t size)
{
	size_t at = random_below(size), from = random_below(size);
	size_t span = 1 + random_below(MIN(SPAN_MAX, size - MAX(at, from)));

	switch (random_below(8)) {
	case 0:
		memmove(bytes + at, bytes + at + span, size - at - span);
		return size - span;
	case 1:
		memmove(bytes + at + span, bytes + at, size - at);
		return size + span;
	case 2:
		memmove(bytes + at, bytes + from, span);
		return size;
	case 3:
		memset(bytes + at, "\0\3779f"[random_below(4)], MIN(span, 8));
		return size;
	case 4:
		bytes[at] = random_below(256);
		return size;
	case 5:
		return random_below(4) ? size : at;
	default:
		bytes[at] ^= 1 << random_below(8);
		return size;
	}
}

static void run(fuzz_target *target, const uint8_t *bytes, size_t size, int last)
{
	uint8_t *exact = malloc(size + !size); /* so that a sanitizer sees a read past the end */

	REQUIRE(exact && pwrite(last, bytes, size, 0) >= 0 && !ftruncate(last, (off_t)size));
	target(memcpy(exact, bytes, size), size);
	free(exact);
}

int main(int argc, char **argv)
{
	static uint8_t seed[INPUT_SIZE_MAX], mutant[INPUT_SIZE_MAX + CHANGES_MAX * SPAN_MAX];
	unsigned long runs = 0;

	REQUIRE(argc > 4);

	fuzz_target *target = fuzz_target_named(argv[1]);
	unsigned long rounds = strtoul(argv[2], NULL, 10);
	int last = open(argv[3], O_WRONLY | O_CREAT | O_CLOEXEC, 0666);

	for (int i = 4; i < argc; i++) {
		FILE *file = fopen(argv[i], "rb");

		REQUIRE(file);

		size_t seed_size = fread(seed, 1, sizeof(seed), file);

		fclose(file);
		for (unsigned long round = 0; round <= rounds; round++, runs++) {
			size_t size = seed_size;

			memcpy(mutant, seed, size);
			for (size_t n = round ? 1 + random_below(CHANGES_MAX) : 0; n && size; n--)
				size = change(mutant, size);
			run(target, mutant, size, last);
		}
	}
	printf("%lu\n", runs);
	return 0;
}
