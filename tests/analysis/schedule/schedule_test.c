/* Every expected figure here is worked out by hand from the script. */
#include "support/script.h"
#include "support/unit.h"
#include "view/schedule/views.h"

#define PRIORITIES ":create=low,1 :create=mid,2 :create=high,3 "

static struct player player;
static struct schedule schedule;
static struct selection selection;
static struct timing_report report;
static char *output;

static int clean_up(void **state)
{
	(void)state;
	free(output);
	free(report.rows.items);
	schedule_free(&schedule);
	player_free(&player);
	output = NULL;
	selection = (struct selection){ 0 };
	return 0;
}

static void play(const char *script)
{
	static struct event_sink sink;

	schedule = (struct schedule){ .events = &player.pipeline.events };
	report = (struct timing_report){ .view = { NULL, &schedule, &selection } };
	sink = schedule_sink(&schedule);
	player_init(&player, UNIT_CYCLES, selection_is_everything(&selection) ? NULL : &selection,
		    &sink);
	assert_int_equal(player_play(&player, script), 0);
	assert_int_equal(player_finish(&player), 0);
	assert_int_equal(timing_report_collect(&report), 0);
}

static void open_output(void)
{
	static size_t size;

	free(output);
	report.view.file = open_memstream(&output, &size);
}

static const char *table(schedule_report_fn *write, enum report_format format)
{
	open_output();
	assert_int_equal(write(&report.view, &(struct report_options){ .format = format }), 0);
	fclose(report.view.file);
	return output;
}

static const char *csv_rows(schedule_report_fn *write)
{
	return strchr(table(write, REPORT_CSV), '\n') + 1;
}

static void expect_in_timing(void (*write)(const struct timing_report *), const char *part)
{
	open_output();
	write(&report);
	fclose(report.view.file);
	if (!strstr(output, part))
		fail_msg("no \"%s\" in:\n%s", part, output);
}

static const struct timing *timing_of(const char *name)
{
	static const struct timing none;

	for (size_t i = 0; i < report.rows.count; i++)
		if (!strcmp(report.rows.items[i].name, name))
			return report.rows.items[i].timing;
	return &none;
}

/* "COUNT MIN SUM MAX" */
static const char *summary(const struct distribution *values)
{
	static char text[96];

	snprintf(text, sizeof(text), "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64,
		 values->exact.count, values->exact.shortest, values->exact.sum,
		 values->exact.longest);
	return text;
}

static bool meets(char *name, uint64_t time)
{
	return timing_report_meets(&report, &(struct response_limit){ name, { .value = time } });
}

static void tasks_without_calls_keep_their_time(void **state)
{
	(void)state;
	play("@a 40 @b f( g( 10 ) ) @c 30 @a 20");
	assert_string_equal(
		table(task_report_write, REPORT_CSV),
		"task,kind,core,share,total,self,switches,longest_run,calls,deepest_stack,unit\n"
		"a,task,0,60.00,60,60,1,40,0,,cycles\n"
		"c,task,0,30.00,30,30,1,30,0,,cycles\n"
		"b,task,0,10.00,10,10,1,10,2,2,cycles\n");
}

static void all_traced_time_has_an_owner(void **state)
{
	(void)state;
	play("@a 10 ~5 !irq 4 ! 10 @idle 1 :sleep 50 !irq 2 ! GAP ~1000 18");
	assert_string_equal(csv_rows(task_report_write),
			    "(sleep),sleep,0,50.00,50,50,1,50,0,,cycles\n"
			    "a,task,0,25.00,25,20,0,25,0,,cycles\n"
			    "idle,task,0,19.00,19,19,1,18,0,,cycles\n"
			    "irq,interrupt,0,6.00,6,6,2,4,0,,cycles\n");
}

static void a_time_window_cuts_the_shares(void **state)
{
	(void)state;
	selection.from = (struct window_edge){ .given = true, .value = 30 };
	selection.to = (struct window_edge){ .given = true, .value = 70 };
	play("@a 40 @b 10 @c 30 @a 20");
	assert_string_equal(csv_rows(task_report_write), "c,task,0,50.00,20,20,1,20,0,,cycles\n"
							 "a,task,0,25.00,10,10,0,10,0,,cycles\n"
							 "b,task,0,25.00,10,10,1,10,0,,cycles\n");
}

static void spans_pair_up_within_their_task(void **state)
{
	(void)state;
	play("}s @a {s 1 @b {s 2 @a 4 }s @b 8 }s {t 1 GAP 5 }t {u 3 !irq 1 }u !");
	assert_string_equal(csv_rows(span_report_write), "s,2,21,15,7,11,14,cycles\n"
							 "u,1,4,3,4,4,4,cycles\n"
							 "t,0,0,0,,,,cycles\n");
}

static void a_task_is_timed_from_its_wake_up(void **state)
{
	(void)state;
	play("@ctl :delay @idle 100 :ready=ctl 2 @ctl 10 :delay @idle 88 "
	     "!tick :ready=ctl 3 @hog ! 20 @ctl 5 ~1 :ready=ctl @hog 7 @ctl 5 :delay @idle 69 "
	     ":ready=ctl @ctl 10 :delay @idle 1");

	const struct timing *timing = timing_of("ctl");

	assert_string_equal(summary(&timing->period), "2 100 210 110");
	assert_string_equal(summary(&timing->jitter), "1 10 10 10");
	assert_string_equal(summary(&timing->latency.values), "3 0 25 23");
	assert_string_equal(summary(&timing->response.values), "3 10 63 41");
	expect_in_timing(timing_report_write_text,
			 "worst response ran: hog 27, ctl 11, tick 3; the tracer's part was 1\n");
	expect_in_timing(timing_report_write_json, "\"p99\": 41, \"max\": 41, \"max_from\": 200,");
	assert_true(meets("ctl", 41));
	assert_false(meets("c*", 40));
	assert_false(meets("idle", 1000));
}

static void interrupts_include_those_nested_in_them(void **state)
{
	(void)state;
	play("m( 1 !a 2 !b 4 ! 1 ! 13 !a 2 ! 18 !a 1 !b 1 GAP ~500 m?( !a 3 ! 17 !a 3 !");
	assert_string_equal(summary(&timing_of("a")->period), "3 20 60 20");
	assert_string_equal(summary(&timing_of("a")->jitter), "1 0 0 0");
	assert_string_equal(summary(&timing_of("a")->response.values), "4 2 15 7");
	assert_string_equal(summary(&timing_of("b")->response.values), "1 4 4 4");
}

static void nothing_is_measured_across_a_gap(void **state)
{
	(void)state;
	play("@a :delay @idle 5 :ready=a 1 GAP ~900 @a 2 :delay @idle 5 :ready=a @a 3 :delay");
	assert_string_equal(summary(&timing_of("a")->period), "0 0 0 0");
	assert_string_equal(summary(&timing_of("a")->latency.values), "1 0 0 0");
	assert_string_equal(summary(&timing_of("a")->response.values), "1 3 3 3");
}

static void a_task_that_hangs_misses_its_deadline(void **state)
{
	(void)state;
	play("@a :delay @b 5 :ready=a @a 3 :delay @b :take=m 5 :ready=a @a :wait=m @b 100");
	assert_false(meets("a", 50));
	expect_in_timing(timing_report_write_text, "from 13 had not finished after 100");
	assert_non_null(strstr(table(object_report_write, REPORT_TEXT), ">100  13  a       b "));
}

static void an_inversion_is_named(void **state)
{
	(void)state;
	play(PRIORITIES
	     "@high :delay @low :take=sem 5 :ready=high @high 1 :wait=sem @low 2 @mid 50 "
	     "@low 3 :give=sem,1 :ready=high @high :take=sem 4 :give=sem,1 :delay");
	assert_string_equal(summary(&timing_of("high")->response.values), "1 60 60 60");
	expect_in_timing(
		timing_report_write_text,
		"inversion: high (priority 3) waited 1 time for semaphore sem, held by low (priority 1)\n"
		"  The longest wait, from 6, took 55, in which ran: mid 50, low 5\n"
		"  Tasks with priorities between the two took 50 of it\n");
}

static void signals_and_urgent_holders_are_no_inversions(void **state)
{
	(void)state;
	play(PRIORITIES "@high :take=m @low :wait=m @high 5 :give=m :ready=low "
			"@low :take=sem @high :wait=sem @mid 5 :give=sem,1 :ready=high");
	assert_int_equal(schedule.objects.inversions.count, 0);
}

static void an_interrupt_does_not_give_in_the_name_of_a_task(void **state)
{
	(void)state;
	play(PRIORITIES "@low :take=sem @high :wait=sem @low 5 ::give=sem,1 ::ready=high");
	assert_int_equal(schedule.objects.inversions.count, 0);
}

static void objects_and_leaks_are_listed(void **state)
{
	(void)state;
	play("@a :give=q,1 :give=q,2 :fail=q :take=q,1 :take=q,0 2 :wait=q @b 7 :give=q,1 :ready=a "
	     ":alloc=f,16,100 :alloc=f,32,10 :alloc=g,48,5 :alloc=g,0,999 :free=32 :free=64 "
	     "GAP :alloc=f,32,20 :free=48");
	assert_string_equal(csv_rows(object_report_write),
			    "q,queue,3,2,2,1,7,7,2,a,,,,,,,,1,cycles\n"
			    "heap,heap,,,,,,,,,,,f,2,120,1,3,0,cycles\n"
			    "heap,heap,,,,,,,,,,,g,0,0,,1,1,cycles\n");
}

static void percentiles_are_never_low_and_within_their_bound(void **state)
{
	(void)state;
	for (uint64_t scale = 1; scale < UINT64_MAX / 3000; scale *= 3) {
		struct distribution values = { 0 };

		for (uint64_t i = 1; i <= 1000; i++)
			assert_int_equal(distribution_add(&values, i * scale), 0);
		assert_in_range(distribution_percentile(&values, 99), 990 * scale,
				990 * scale + 990 * scale / 128);
		assert_int_equal(distribution_percentile(&values, 100), 1000 * scale);
		distribution_free(&values);
	}
}

static void any_order_of_events_keeps_the_sum(void **state)
{
	for (unsigned int seed = 0; seed < 20; seed++) {
		char *script = script_random(seed, 500);
		const struct stacks *stacks = &player.pipeline.stacks;
		uint64_t spent = 0, self = 0;

		play(script);
		for (size_t i = 0; i < stacks->tracks.count; i++)
			spent += stacks->tracks.items[i]->spent;
		for (size_t i = 0; i < schedule.runners.count; i++)
			self += schedule.runners.items[i]->self;
		assert_int_equal(self, spent);
		free(script);
		clean_up(state);
	}
}

#define TEST(name) cmocka_unit_test_teardown(name, clean_up)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(tasks_without_calls_keep_their_time),
		TEST(all_traced_time_has_an_owner),
		TEST(a_time_window_cuts_the_shares),
		TEST(spans_pair_up_within_their_task),
		TEST(a_task_is_timed_from_its_wake_up),
		TEST(interrupts_include_those_nested_in_them),
		TEST(nothing_is_measured_across_a_gap),
		TEST(a_task_that_hangs_misses_its_deadline),
		TEST(an_inversion_is_named),
		TEST(signals_and_urgent_holders_are_no_inversions),
		TEST(an_interrupt_does_not_give_in_the_name_of_a_task),
		TEST(objects_and_leaks_are_listed),
		cmocka_unit_test(percentiles_are_never_low_and_within_their_bound),
		cmocka_unit_test(any_order_of_events_keeps_the_sum),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
