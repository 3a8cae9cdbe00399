#include <stdio.h>

#include "model/losses.h"
#include "support/unit.h"

static void add_note(void *file, const char *message)
{
	fprintf(file, "%s\n", message);
}

static void notes_total_each_cause_in_order_of_occurrence(void **state)
{
	char text[512] = "";
	struct diag diag = { .note = add_note, .ctx = fmemopen(text, sizeof(text), "w") };
	struct losses losses = { 0 }, later = { 0 };

	(void)state;
	losses_add(&losses, (struct gap){ GAP_RING_FULL, .line = 4, .calls_lost = 10 });
	losses_add(&later, (struct gap){ .cause = GAP_OVERFLOW });
	losses_add(&later, (struct gap){ GAP_RECORD_CUT_OFF, .line = 7, .calls_lost = 1 });
	losses_add(&later, (struct gap){ GAP_RING_FULL, .line = 9, .calls_lost = 5 });
	losses_merge(&losses, &later);
	assert_int_equal(losses_gap_count(&losses), 4);
	losses_note(&losses, "a.log", &diag);
	fclose(diag.ctx);
	assert_string_equal(text,
			    "a.log: line 4: the ring was full, and the firmware dropped events, "
			    "and 1 more time; 15 calls lost\n"
			    "a.log: line 7: cut-off record, not counted; 1 call lost\n");
}

static void every_cause_has_a_text(void **state)
{
	(void)state;
	for (int cause = 0; cause < GAP_CAUSE_COUNT; cause++)
		assert_non_null(gap_cause_text(cause));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(notes_total_each_cause_in_order_of_occurrence),
		cmocka_unit_test(every_cause_has_a_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
