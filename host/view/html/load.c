#include "view/html/load.h"

#include <math.h>

static void double_width(struct load *load)
{
	uint64_t merged[LOAD_BUCKETS] = { 0 };

	for (uint64_t i = load->from >> load->shift; load->to && i <= (load->to - 1) >> load->shift;
	     i++)
		merged[i / 2 % LOAD_BUCKETS] += load->busy[i % LOAD_BUCKETS];
	memcpy(load->busy, merged, sizeof(merged));
	load->shift++;
}

void load_add(struct load *load, uint64_t from, uint64_t to)
{
	uint64_t first = load->to ? MIN(load->from, from) : from, end = MAX(load->to, to);

	while (((end - 1) >> load->shift) - (first >> load->shift) >= LOAD_BUCKETS)
		double_width(load);
	load->from = first;
	load->to = end;
	while (from < to) {
		uint64_t last_in_bucket = from | ((1ull << load->shift) - 1);
		uint64_t length = MIN(to - 1, last_in_bucket) - from + 1;

		load->busy[(from >> load->shift) % LOAD_BUCKETS] += length;
		from += length;
	}
}

void load_write(const struct load *load, struct json *json, const char *key)
{
	uint64_t first = load->from >> load->shift, width = 1ull << load->shift;

	json_begin(json, key, '{', JSON_INLINE);
	json_number(json, "from", first * width);
	json_number(json, "width", width);
	json_begin(json, "percent", '[', JSON_INLINE);
	for (uint64_t i = first; load->to && i <= (load->to - 1) >> load->shift; i++) {
		double percent = ceil(100 * (double)load->busy[i % LOAD_BUCKETS] / (double)width);

		/* Spans of one name can overlap. */
		json_number(json, NULL, (uint64_t)fmin(percent, 100));
	}
	json_end(json);
	json_end(json);
}
