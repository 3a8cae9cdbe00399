/* The files that compilers and their tools read. docs/formats/autofdo.md describes them. */
#pragma once

#include <stdio.h>

#include "view/autofdo/samples.h"

/* For gcc -fauto-profile. */
void autofdo_write_gcc(FILE *file, const struct samples *samples);
/* For clang -fprofile-sample-use. */
void autofdo_write_llvm(FILE *file, const struct samples *samples);
/* Ranges and branches, for create_gcov --profiler=text. It needs no DWARF. */
int autofdo_write_ranges(FILE *file, const struct code_profile *code);
