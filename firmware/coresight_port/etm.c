/* The platform's CoreSight session, and the hooks that start, stop and dump it. */
#include "coresight_port/etm.h"

#include "coresight_monitor.h"
#include "coresight_port/options.h"
#include "platform/compiler.h"
#include "platform/console.h"
#include "platform/cpu.h"
#include "platform/hooks.h"
#include "platform/memory.h"
#include "platform/power.h"
#include "trace/fwtrace.h"

#define ELF_NOTE_HEADER_SIZE 16

struct coresight etm_session;

/* Becomes "fault" only if the trace was still running at the fault, and so leads up to it. */
static enum coresight_cause fault_dump_cause = CORESIGHT_CAUSE_EXIT;

#ifdef CONFIG_TRACE_ETM_RETAINED
static uint32_t retained[CONFIG_TRACE_ETM_RETAINED_SIZE / 4] NOINIT;
#endif

static void write_console(void *ctx, const char *bytes, size_t size)
{
	(void)ctx;
	/* A function record from an interrupt handler would split the line. */
	fwtrace_pause();
	console_write(bytes, size);
	fwtrace_resume();
}

static int report(int error)
{
	if (error && error != CORESIGHT_ERR_BUSY) {
		console_finish_line();
		coresight_print_failure(&etm_session);
	}
	return error;
}

static void announce_until_started(struct coresight *cs, const char *what, uintptr_t address)
{
	if (!cs->starts)
		coresight_announce(cs, what, address);
}

int etm_start(void)
{
	return report(coresight_start(&etm_session));
}

int etm_stop(void)
{
	return report(coresight_stop(&etm_session));
}

static int dump(enum coresight_cause cause)
{
	int error;

	/* The legacy form is one line, written in pieces. */
	fwtrace_pause();
	console_finish_line();
	if (IS_ENABLED(CONFIG_TRACE_ETM_LEGACY_DUMP))
		error = coresight_dump_legacy(&etm_session);
	else
		error = coresight_dump(&etm_session, cause);
	fwtrace_resume();
	return report(error);
}

int etm_dump(void)
{
	bool resume = etm_session.state == CORESIGHT_RUNNING;
	int stopped = etm_stop();
	int dumped = dump(CORESIGHT_CAUSE_REQUEST);

	if (stopped || dumped)
		return stopped ? stopped : dumped;
	return resume ? etm_start() : 0;
}

int etm_dump_when_full(unsigned int percent)
{
	if (etm_session.state != CORESIGHT_RUNNING)
		return 0;

	uint64_t level = coresight_level(&etm_session);

	if (!etm_session.capture.filled &&
	    level * 100 < (uint64_t)etm_session.capture.capacity * percent)
		return 0;
	return etm_dump();
}

void etm_monitor_feed(char c)
{
	static const struct coresight_config *const configs[] = { &coresight_autofdo };
	static struct coresight_monitor monitor = {
		.session = &etm_session,
		.configs = configs,
		.config_count = CORESIGHT_COUNT(configs),
		.echo = true,
		.legacy = IS_ENABLED(CONFIG_TRACE_ETM_LEGACY_DUMP),
	};

	coresight_monitor_feed(&monitor, c);
}

static void set_up(void)
{
	etm_session.path = &board_trace_path;
	etm_session.write = write_console;
	if (IS_ENABLED(CONFIG_TRACE_ETM_ANNOUNCE))
		etm_session.announce = announce_until_started;
	etm_session.image.build_id = __build_id_start + ELF_NOTE_HEADER_SIZE;
	etm_session.image.build_id_size = __build_id_end - __build_id_start - ELF_NOTE_HEADER_SIZE;
	report(etm_apply_options(&etm_session));
#ifdef CONFIG_TRACE_ETM_RETAINED
	coresight_print_retained(&etm_session, retained, sizeof(retained));
#endif
}
HOOK_BEFORE_MAIN(10, set_up);

static void start_before_main(void)
{
	if (IS_ENABLED(CONFIG_TRACE_ETM_AUTOSTART))
		etm_start();
}
HOOK_BEFORE_MAIN(90, start_before_main);

/* Stop the trace before any other hook runs, or their code would overwrite the end of the run. */
static void stop_at_exit(int status)
{
	(void)status;
	if (cpu_number() == 0)
		etm_stop();
}
HOOK_EXIT(10, stop_at_exit);

static void dump_at_exit(int status)
{
	(void)status;
	if (IS_ENABLED(CONFIG_TRACE_ETM_DUMP_AT_EXIT) && etm_session.state == CORESIGHT_STOPPED)
		dump(CORESIGHT_CAUSE_EXIT);
}
HOOK_EXIT(70, dump_at_exit);

static void stop_on_fault(const struct fault *fault)
{
	(void)fault;
	if (cpu_number() != 0 || etm_session.state != CORESIGHT_RUNNING)
		return;
	etm_stop();
	fault_dump_cause = CORESIGHT_CAUSE_FAULT;
}
HOOK_FAULT(10, stop_on_fault);

static void dump_on_fault(const struct fault *fault)
{
	(void)fault;
	if (!IS_ENABLED(CONFIG_TRACE_ETM_DUMP_ON_FAULT) || etm_session.state != CORESIGHT_STOPPED)
		return;
#ifdef CONFIG_TRACE_ETM_RETAINED
	report(coresight_dump_retained(&etm_session, fault_dump_cause, retained, sizeof(retained)));
	console_finish_line();
	console_print("coresight: ");
	console_print(fault->cause);
	console_print(" at pc=");
	console_print_hex(fault->pc);
	console_print(": the trace is kept for the next boot\n");
	platform_warm_reset();
#else
	dump(fault_dump_cause);
#endif
}
HOOK_FAULT(70, dump_on_fault);
