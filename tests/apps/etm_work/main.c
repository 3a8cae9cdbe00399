/* One image for many tests: it runs its own commands, and passes other lines to the monitor. */
#include <stdlib.h>
#include <string.h>

#include "coresight_port/etm.h"
#include "platform/console.h"
#include "platform/cpu.h"
#include "platform/memory.h"
#include "platform/reg.h"
#include "platform/tick.h"
#include "work.h"

static uint32_t kept[1280] NOINIT;
static char collected[16384];
static size_t collected_size;
static int feedings;

/* A user's own configuration: it traces while counter 0, which never reloads, rests at zero. */
static const struct coresight_parameter delay_parameters[] = { { "delay", 1000, 0xffff } };
static const struct coresight_setting delay_settings[] = {
	{ 0x208, 0, 0x20001, 0 },
	{ 0x150, 0, 0x01, 0 },
	{ 0x160, CORESIGHT_FROM_PARAMETER, 0, 0 },
	{ 0x080, 0, 2, 0xff },
};
static const struct coresight_feature delay = {
	.name = "delay",
	.protocols = CORESIGHT_ETM4 | CORESIGHT_ETE,
	.counters = 1,
	.parameters = delay_parameters,
	.parameter_count = CORESIGHT_COUNT(delay_parameters),
	.settings = delay_settings,
	.setting_count = CORESIGHT_COUNT(delay_settings),
};
static const struct coresight_feature *const late_features[] = { &delay };
static const struct coresight_config late = {
	.name = "late",
	.features = late_features,
	.feature_count = 1,
};

/* Two features: strobing, but with counter 0 starting where Linux starts it. */
static const struct coresight_setting from_zero_settings[] = { { 0x160, 0, 0, 0 } };
static const struct coresight_feature from_zero = {
	.name = "from_zero",
	.protocols = CORESIGHT_ETM4 | CORESIGHT_ETE,
	.settings = from_zero_settings,
	.setting_count = 1,
};
static const struct coresight_feature *const linux_features[] = { &coresight_strobing, &from_zero };
static const struct coresight_config as_linux = {
	.name = "as_linux",
	.features = linux_features,
	.feature_count = 2,
};

static void do_work(unsigned int rounds)
{
	work(rounds);
}

static void do_trace(unsigned int rounds)
{
	etm_start();
	work(rounds);

	/* A tick in the last, untraced instructions of the stop would lengthen them. */
	irq_state_t state = irq_save();

	etm_stop();
	irq_restore(state);
}

static void do_tick(unsigned int hz)
{
	if (!hz)
		tick_stop();
	else if (!tick_start(hz, on_tick))
		exit(3);
}

static void do_stream(unsigned int jobs)
{
	etm_start();
	while (jobs--) {
		work(8);
		etm_dump_when_full(50);
	}
	etm_stop();
}

static void do_spin(unsigned int count)
{
	etm_start();
	spin(count);
	etm_stop();
}

static void do_crash(unsigned int rounds)
{
	work(rounds);
	crash();
}

static void collect(void *ctx, const char *bytes, size_t size)
{
	(void)ctx;
	if (size > sizeof(collected) - collected_size)
		exit(3);
	memcpy(collected + collected_size, bytes, size);
	collected_size += size;
}

static void count_feeding(void *ctx)
{
	(void)ctx;
	feedings++;
}

static void do_callback(unsigned int unused)
{
	(void)unused;
	etm_session.watchdog = count_feeding;
	coresight_dump_to(&etm_session, CORESIGHT_CAUSE_REQUEST, collect, NULL);
	console_print("feedings: ");
	console_print_decimal(feedings);
	console_put('\n');
	console_write(collected, collected_size);
}

static void do_retain(unsigned int size)
{
	if (coresight_dump_retained(&etm_session, CORESIGHT_CAUSE_FAULT, kept,
				    size ? size : sizeof(kept)))
		coresight_print_failure(&etm_session);
}

static void do_recall(unsigned int unused)
{
	(void)unused;
	if (!coresight_print_retained(&etm_session, kept, sizeof(kept)))
		console_print("nothing retained\n");
}

static void do_late(unsigned int cycles)
{
	if (coresight_select(&etm_session, &late, 0) ||
	    coresight_set_parameter(&etm_session, "delay", cycles))
		coresight_print_failure(&etm_session);
}

static void do_as_linux(unsigned int unused)
{
	(void)unused;
	coresight_select(&etm_session, &as_linux, 0);
}

static void do_relocated(unsigned int offset)
{
	etm_session.image.load_offset = offset;
}

static void do_uncompressed(unsigned int unused)
{
	(void)unused;
	etm_session.compressor = NULL;
}

static void do_buffer(unsigned int size)
{
	static struct coresight_path path;

	path = board_trace_path;
	path.buffer_size = size;
	etm_session.path = &path;
}

/* As a debug probe does to DEMCR when it disconnects. */
static void do_clear(unsigned int address)
{
	reg_write32(address, 0);
}

static void do_quit(unsigned int status)
{
	exit((int)status);
}

static const struct {
	const char *name;
	void (*run)(unsigned int number);
} commands[] = {
	{ "work", do_work },           { "trace", do_trace },
	{ "tick", do_tick },           { "stream", do_stream },
	{ "spin", do_spin },           { "crash", do_crash },
	{ "retain", do_retain },       { "recall", do_recall },
	{ "callback", do_callback },   { "late", do_late },
	{ "buffer", do_buffer },       { "quit", do_quit },
	{ "relocated", do_relocated }, { "as_linux", do_as_linux },
	{ "clear", do_clear },         { "uncompressed", do_uncompressed },
};

static void obey(const char *line)
{
	size_t length = strcspn(line, " \n");

	for (size_t n = 0; n < CORESIGHT_COUNT(commands); n++) {
		if (!strncmp(line, commands[n].name, length) && !commands[n].name[length]) {
			commands[n].run(strtoul(line + length, NULL, 0));
			return;
		}
	}
	while (*line)
		etm_monitor_feed(*line++);
}

int main(void)
{
	char line[256];
	size_t length = 0;

	for (;;) {
		int c = console_get();

		if (c >= 0 && length < sizeof(line) - 1)
			line[length++] = (char)c;
		if (c == '\n') {
			line[length] = '\0';
			obey(line);
			length = 0;
		}
	}
}
