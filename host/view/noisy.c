#include "view/totals.h"

#include <inttypes.h>

#include "base/quote.h"
#include "view/amount.h"

#define HOT_PERCENT 2
#define HOT_CALLS   20
/* The largest function to suggest, including its calls to the instrumentation hooks. */
#define SMALL_BYTES           256
#define IDENTIFIER_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:"

struct noisy {
	const struct function *function;
	uint64_t calls;
};

struct noisy_list {
	ARRAY(struct noisy) list;
};

static bool is_noisy(const struct profile *profile, const struct function *function)
{
	const struct function_cost *cost = &profile->functions.items[function->id];

	if (!function->symbol || function->symbol->end - function->symbol->start > SMALL_BYTES ||
	    cost->calls < HOT_CALLS || percent_of(cost->calls, profile->all_calls) < HOT_PERCENT)
		return false;
	/* A short function that waits takes more of the time than of the calls, and is worth
	 * seeing. */
	return percent_of(cost->self, profile->all_cost) <=
	       2 * percent_of(cost->calls, profile->all_calls);
}

static int most_called_first(const void *left, const void *right)
{
	const struct noisy *a = left, *b = right;

	return a->calls != b->calls ? COMPARE(b->calls, a->calls) :
				      COMPARE(a->function->id, b->function->id);
}

/* The length of the prefix of a name that is safe in a compiler flag. */
static int flag_size(const struct function *function)
{
	return (int)strspn(function->name, IDENTIFIER_CHARACTERS);
}

static bool is_first_of_its_name(const struct noisy_list *noisy, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (!strcmp(noisy->list.items[i].function->name,
			    noisy->list.items[index].function->name))
			return false;
	return true;
}

static void write_flag(FILE *file, const struct noisy_list *noisy)
{
	char separator = '=';

	fputs("  -finstrument-functions-exclude-function-list", file);
	for (size_t i = 0; i < noisy->list.count; i++) {
		const struct function *function = noisy->list.items[i].function;

		if (flag_size(function) && is_first_of_its_name(noisy, i)) {
			fprintf(file, "%c%.*s", separator, flag_size(function), function->name);
			separator = ',';
		}
	}
	fputc('\n', file);
}

static bool flag_matches(const struct noisy_list *noisy, const char *name)
{
	for (size_t i = 0; i < noisy->list.count; i++) {
		const struct function *function = noisy->list.items[i].function;

		if (flag_size(function) &&
		    memmem(name, strlen(name), function->name, flag_size(function)))
			return true;
	}
	return false;
}

static void write_other_matches(FILE *file, const struct profile *profile,
				const struct noisy_list *noisy)
{
	const char *heading = "\nGCC matches parts of names, so that also leaves out:\n";

	for (size_t i = 0; i < profile->functions.count; i++) {
		const struct function *function = profile->catalog->functions.items[i];

		if (profile->functions.items[i].calls && !is_noisy(profile, function) &&
		    flag_matches(noisy, function->name)) {
			fprintf(file, "%s  ", heading);
			escape_line_between(file, "", function->name, "\n");
			heading = "";
		}
	}
}

static void write_list(FILE *file, const struct profile *profile, const struct noisy_list *noisy)
{
	uint64_t calls = 0;

	fprintf(file, "%10s %6s %6s  function\n", "calls", "", "bytes");
	for (size_t i = 0; i < noisy->list.count; i++) {
		const struct noisy *row = &noisy->list.items[i];

		fprintf(file, "%10" PRIu64 " %5.1f%% %6" PRIu64 "  ", row->calls,
			percent_of(row->calls, profile->all_calls),
			row->function->symbol->end - row->function->symbol->start);
		escape_line_between(file, "", row->function->name, "\n");
		calls += row->calls;
	}
	fprintf(file, "\nThese make %.1f%% of the calls. To leave them out, compile with:\n",
		percent_of(calls, profile->all_calls));
	write_flag(file, noisy);
	write_other_matches(file, profile, noisy);
}

int noisy_write(FILE *file, const struct profile *profile)
{
	struct noisy_list noisy = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < profile->functions.count; i++) {
		const struct function *function = profile->catalog->functions.items[i];

		if (is_noisy(profile, function))
			ok = array_push(
				&noisy.list,
				(struct noisy){ function, profile->functions.items[i].calls });
	}
	array_sort(&noisy.list, most_called_first);
	if (noisy.list.count)
		write_list(file, profile, &noisy);
	else
		fprintf(file, "No function of up to %d bytes makes %d%% of the calls.\n",
			SMALL_BYTES, HOT_PERCENT);
	free(noisy.list.items);
	return ok ? 0 : ERR_MEMORY;
}
