/* The platform's CoreSight session, and the hooks that start, stop and dump it. */
#include "coresight_port/etm.h"

#include "coresight_compress.h"
#include "coresight_monitor.h"
#include "coresight_port/options.h"
#include "coresight_port/output.h"
#include "coresight_port/poll.h"
#include "platform/compiler.h"
#include "platform/console.h"
#include "platform/cpu.h"
#include "platform/hooks.h"
#include "platform/memory.h"
#include "platform/power.h"
#include "platform/tick.h"
#include "trace/fwtrace.h"

#define ELF_NOTE_HEADER_SIZE 16

struct coresight etm_session;

/* Becomes "fault" only if the trace was still running at the fault, and so leads up to it. */
static enum coresight_cause fault_dump_cause = CORESIGHT_CAUSE_EXIT;

#ifdef CONFIG_TRACE_ETM_RETAINED
static uint32_t retained[CONFIG_TRACE_ETM_RETAINED_SIZE / 4] NOINIT;
#endif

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
	etm_output_flush();
	console_finish_line();
	if (IS_ENABLED(CONFIG_TRACE_ETM_LEGACY_DUMP))
		error = coresight_dump_legacy(&etm_session);
	else
		error = coresight_dump_to(&etm_session, cause, etm_output_final, NULL);
	fwtrace_resume();
	return report(error);
}

/* The poll must not interrupt a call on the session, and a whole run must miss no handler. */
static irq_state_t mask_if_continuous(void)
{
	return IS_ENABLED(CONFIG_TRACE_ETM_CONTINUOUS) ? irq_save() : 0;
}

static void unmask_if_continuous(irq_state_t state)
{
	if (IS_ENABLED(CONFIG_TRACE_ETM_CONTINUOUS))
		irq_restore(state);
}

static int drain(void)
{
	irq_state_t state = mask_if_continuous();
	unsigned int interrupts = platform_irq_count;
	/* An application's own SysTick_Handler() is not counted. */
	bool sees_interrupts = IS_ENABLED(CONFIG_TRACE_ETM_CONTINUOUS) || tick_is_available() ||
			       irq_current() == EXCEPTION_SYSTICK;

	fwtrace_pause();

	int error = coresight_drain(&etm_session, etm_output_in_run, NULL);

	if (!sees_interrupts || interrupts != platform_irq_count)
		etm_session.drained_at = 0;
	fwtrace_resume();
	etm_poll_after_dump();
	unmask_if_continuous(state);
	return report(error);
}

int etm_dump(void)
{
	bool resume = etm_session.state == CORESIGHT_RUNNING;

	if (resume && !IS_ENABLED(CONFIG_TRACE_ETM_LEGACY_DUMP))
		return drain();

	int stopped = etm_stop();
	int dumped = dump(CORESIGHT_CAUSE_REQUEST);

	if (stopped || dumped)
		return stopped ? stopped : dumped;
	return resume ? etm_start() : 0;
}

static bool is_full(unsigned int percent)
{
	if (etm_session.state != CORESIGHT_RUNNING)
		return false;

	uint64_t level = coresight_level(&etm_session);

	return etm_session.capture.filled ||
	       level * 100 >= (uint64_t)etm_session.capture.capacity * percent;
}

int etm_dump_when_full(unsigned int percent)
{
	irq_state_t state = mask_if_continuous();
	int error = is_full(percent) ? etm_dump() : 0;

	unmask_if_continuous(state);
	return error;
}

int etm_dump_hang(void)
{
	if (etm_session.state != CORESIGHT_RUNNING)
		return 0;

	int stopped = etm_stop();
	int dumped = dump(CORESIGHT_CAUSE_HANG);

	return stopped ? stopped : dumped;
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
	etm_session.write = etm_output_console;
	etm_session.baud = CONFIG_CONSOLE_BAUD;
#ifdef CONFIG_TRACE_ETM_COMPRESS
	static struct coresight_compressor compressor;

	coresight_compress(&etm_session, &compressor);
#endif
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
	etm_poll_start();
	if (IS_ENABLED(CONFIG_TRACE_ETM_AUTOSTART))
		etm_start();
}
HOOK_BEFORE_MAIN(90, start_before_main);

/* Stop the trace before any other hook runs, or their code would overwrite the end of the run. */
static void stop_at_exit(int status)
{
	(void)status;
	if (cpu_number() != 0)
		return;
	etm_stop();
	etm_poll_stop();
}
HOOK_EXIT(10, stop_at_exit);

static void dump_at_exit(int status)
{
	(void)status;
	if (IS_ENABLED(CONFIG_TRACE_ETM_DUMP_AT_EXIT) && etm_session.state == CORESIGHT_STOPPED)
		dump(CORESIGHT_CAUSE_EXIT);
	etm_output_flush();
}
HOOK_EXIT(70, dump_at_exit);

static void describe_fault(const struct fault *fault)
{
	static struct coresight_register registers[] = {
		{ "pc", 0 },  { "lr", 0 },     { "sp", 0 },
		{ "psr", 0 }, { "status", 0 }, { "address", 0 },
	};
	const uintptr_t values[] = { fault->pc,  fault->lr,     fault->sp,
				     fault->psr, fault->status, fault->address };

	for (size_t n = 0; n < CORESIGHT_COUNT(registers); n++)
		registers[n].value = values[n];
	etm_session.fault =
		(struct coresight_fault){ fault->cause, registers, CORESIGHT_COUNT(registers) };
}

static void stop_on_fault(const struct fault *fault)
{
	if (cpu_number() != 0)
		return;
	if (etm_session.state == CORESIGHT_RUNNING) {
		etm_stop();
		fault_dump_cause = CORESIGHT_CAUSE_FAULT;
		describe_fault(fault);
	}
	etm_poll_stop();
}
HOOK_FAULT(10, stop_on_fault);

static void dump_on_fault(const struct fault *fault)
{
	(void)fault;
	etm_output_flush();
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
