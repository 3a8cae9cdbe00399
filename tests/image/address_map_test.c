/* address_map_span(), against looking up every address. */
#include "image/address_map.h"
#include "support/unit.h"

#define ADDRESSES 0x200

static struct image_segment segments[] = { { .address = 0x20, .size = 0x60, .executable = true },
					   { .address = 0x80, .size = 0x10 },
					   { .address = 0xa0, .size = 0x40, .executable = true } };
static struct symbol functions[] = { { .start = 0x30, .end = 0x40 },
				     { .start = 0x40, .end = 0x58 },
				     { .start = 0x70, .end = 0x88 },
				     { .start = 0xf0, .end = 0xf8 } };
static struct image image = { .pointer_size = 4,
			      .segments = segments,
			      .segment_count = ARRAY_SIZE(segments),
			      .functions = functions,
			      .function_count = ARRAY_SIZE(functions) };

static bool are_alike(const struct address_map *map, uint64_t a, uint64_t b)
{
	uint64_t linked_a, linked_b;
	const struct mapping *mapping = address_map_find(map, a, &linked_a);

	return mapping == address_map_find(map, b, &linked_b) &&
	       (!mapping ||
		image_function_at(&image, linked_a) == image_function_at(&image, linked_b));
}

static void check_span(const struct address_map *map, uint64_t address, uint64_t start,
		       uint64_t end)
{
	struct address_span span = address_map_span(map, address);

	assert_int_equal(span.start, start);
	assert_int_equal(span.end, end);
}

static void a_span_is_a_function_or_the_room_between_two(void **state)
{
	struct mapping mapping = { &image, 0x1000, false };
	const struct address_map map = { { &mapping, 1, 1 } };

	(void)state;
	check_span(&map, 0x1040, 0x1040, 0x1058);
	check_span(&map, 0x1057, 0x1040, 0x1058);
	check_span(&map, 0x1058, 0x1058, 0x1070);
	check_span(&map, 0x10b0, 0x10a0, 0x10e0);
	check_span(&(struct address_map){ 0 }, 0x500000000, 0x100000000, UINT64_MAX);
}

static void overlapping_images_cut_each_others_spans(void **state)
{
	(void)state;
	for (uint64_t offset = 0; offset < 0x100; offset += 0x14) {
		struct mapping mappings[] = { { &image, 0x64, false },
					      { &image, offset - 0x48, false } };
		const struct address_map map = { { mappings, 2, 2 } };

		for (uint64_t address = 0; address < ADDRESSES; address++) {
			struct address_span span = address_map_span(&map, address);

			assert_in_range(address, span.start, span.end - 1);
			for (uint64_t other = span.start; other < MIN(span.end, ADDRESSES); other++)
				assert_true(are_alike(&map, address, other));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_span_is_a_function_or_the_room_between_two),
		cmocka_unit_test(overlapping_images_cut_each_others_spans),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
