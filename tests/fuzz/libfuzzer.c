/* libFuzzer's way in. It leaves options with two dashes to us: --target=NAME comes first. */
#include "fuzz/fuzz.h"

#define OPTION "--target="

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static fuzz_target *target;

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is libFuzzer's. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	REQUIRE(*argc > 1 && !strncmp((*argv)[1], OPTION, strlen(OPTION)));
	target = fuzz_target_named((*argv)[1] + strlen(OPTION));
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	target(bytes, size);
	return 0;
}
