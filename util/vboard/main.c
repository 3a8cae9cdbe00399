/* fwtrace-vboard: runs an unmodified firmware image on a model of its board. */
#include <inttypes.h>
#include <signal.h>

#include "base/json.h"
#include "common/cli.h"
#include "vboard/cpu/cpu.h"
#include "vboard/debug/debugger.h"

#define EXIT_DIAGNOSED    3
#define EXIT_STUCK        124 /* as timeout(1) */
#define TRACE_RAM_MAX     (64 * MIB)
#define BRANCH_CYCLES_MAX 1000
#define NO_JTAG           UINT64_MAX

enum {
	EXECUTED,
	BUFFER,
	STREAM,
	SWO,
	TOTALS,
	RESULTS
};

static const struct board *const boards[] = {
	&armv9_generic_board, &beagleboard_board, &rp2350_board, &stm32f407_board,
	&stm32h743_board,     &zynq7000_board,    &zynqmp_board,
};

static const char *board_name, *input_text, *result_paths[RESULTS];
static uint64_t limit = 2000000000, resets = 1, trace_ram_size, branch_cycles;
static uint64_t jtag_port = NO_JTAG, jtag_step;
static struct debugger debugger;
static struct cli_strings faults, id_values, forced_reads;
static bool strict, traced_only, mark_returns;

static const struct cli_option options[] = {
	{ "board", 0, "NAME",
	  "armv9-generic, beagleboard, rp2350, stm32f407, stm32h743, zynq7000 or zynqmp",
	  cli_set_string, &board_name },
	{ "input", 0, "TEXT",
	  "console input, with \\n, \\r, \\t and \\xHH (default: standard input)", cli_set_string,
	  &input_text },
	{ "limit", 0, "N", "stop after N instructions (default: 2000000000)", cli_set_number,
	  &limit },
	{ "resets", 0, "N", "warm resets to allow; one more ends the run (default: 1)",
	  cli_set_number, &resets },
	{ "strict", 0, NULL, "exit with status 3 after any diagnosis", cli_set_flag, &strict },
	{ "executed", 0, "FILE", "list the executed instructions", cli_set_string,
	  &result_paths[EXECUTED] },
	{ "traced-only", 0, NULL, "leave those that were not traced out of the list", cli_set_flag,
	  &traced_only },
	{ "mark-returns", 0, NULL, "mark each return from an exception in the list", cli_set_flag,
	  &mark_returns },
	{ "totals", 0, "FILE", "write the run's totals as JSON", cli_set_string,
	  &result_paths[TOTALS] },
	{ "save-buffer", 0, "FILE", "save the trace buffer, oldest byte first", cli_set_string,
	  &result_paths[BUFFER] },
	{ "save-stream", 0, "FILE", "save every byte that the trace unit sent, unframed",
	  cli_set_string, &result_paths[STREAM] },
	{ "save-swo", 0, "FILE", "save what a serial adapter on the SWO pin would receive",
	  cli_set_string, &result_paths[SWO] },
	{ "fault", 0, "NAME[:PART]", "inject a fault; repeatable", cli_add_string, &faults },
	{ "reg", 0, "NAME=VALUE", "change an ID register of the trace unit; repeatable",
	  cli_add_string, &id_values },
	{ "read", 0, "ADDRESS=VALUE", "fix what a peripheral register reads; repeatable",
	  cli_add_string, &forced_reads },
	{ "buffer-size", 0, "BYTES", "the size of each ETB and ETF", cli_set_number,
	  &trace_ram_size },
	{ "branch-cycles", 0, "N", "extra cycles for a taken branch (default: 0)", cli_set_number,
	  &branch_cycles },
	{ "jtag", 0, "PORT", "serve OpenOCD's remote_bitbang on 127.0.0.1; 0 picks a port",
	  cli_set_number, &jtag_port },
	{ "jtag-step", 0, "N", "run only about N cycles for each access by the debugger",
	  cli_set_number, &jtag_step },
	{ 0 },
};

static int check_options(struct machine *machine)
{
	if (!board_name)
		return diag_fail(&cli_diag, ERR_USAGE, "--board is needed: %s", options[0].help);
	for (size_t n = 0; n < ARRAY_SIZE(boards); n++)
		if (!strcmp(board_name, boards[n]->name))
			machine->board = boards[n];
	if (!machine->board)
		return diag_fail(&cli_diag, ERR_USAGE, "there is no model of board '%s': choose %s",
				 board_name, options[0].help);
	if (trace_ram_size && (trace_ram_size < 256 || trace_ram_size > TRACE_RAM_MAX ||
			       trace_ram_size & (trace_ram_size - 1)))
		return diag_fail(&cli_diag, ERR_USAGE,
				 "--buffer-size must be a power of two from 256 to %" PRIu64,
				 TRACE_RAM_MAX);
	if (branch_cycles > BRANCH_CYCLES_MAX)
		return diag_fail(&cli_diag, ERR_USAGE, "--branch-cycles must be at most %d",
				 BRANCH_CYCLES_MAX);
	machine->limit = limit;
	machine->branch_cycles = (unsigned int)branch_cycles;
	return 0;
}

static int force_read(struct machine *machine, const char *name, uint32_t value)
{
	uint64_t address;

	if (cli_set_number(&address, name) || address % 4)
		return diag_fail(&cli_diag, ERR_USAGE, "--read: '%s' is not the address of a word",
				 name);
	return array_push(&machine->forced_reads, (struct register_value){ address, value }) ?
		       0 :
		       diag_no_memory(&cli_diag);
}

static int override_id(struct machine *machine, const char *name, uint32_t value)
{
	return coresight_override_id(&machine->coresight, name, value);
}

static int assign_each(struct machine *machine, const struct cli_strings *assignments,
		       int (*assign)(struct machine *machine, const char *name, uint32_t value))
{
	int status = 0;

	for (size_t n = 0; n < assignments->list.count && !status; n++) {
		const char *text = assignments->list.items[n], *equals = strchr(text, '=');
		char name[32];
		uint64_t value;

		if (!equals || cli_set_number(&value, equals + 1) || value > UINT32_MAX)
			return diag_fail(&cli_diag, ERR_USAGE,
					 "'%s' needs an equals sign and a 32-bit value", text);
		snprintf(name, sizeof(name), "%.*s", (int)(equals - text), text);
		status = assign(machine, name, (uint32_t)value);
	}
	return status;
}

static int open_jtag(struct machine *machine)
{
	if (jtag_port == NO_JTAG)
		return jtag_step ? diag_fail(&cli_diag, ERR_USAGE, "--jtag-step needs --jtag") : 0;
	if (jtag_port > UINT16_MAX || jtag_step > UINT32_MAX)
		return diag_fail(&cli_diag, ERR_USAGE,
				 "--jtag takes at most %d, and --jtag-step %u", UINT16_MAX,
				 UINT32_MAX);
	if (machine->board->cpu != &armv7m_cpu)
		return diag_fail(&cli_diag, ERR_USAGE, "--jtag needs a board with a Cortex-M");
	machine->debugger = &debugger;
	return debugger_open(&debugger, machine, (uint16_t)jtag_port, jtag_step);
}

static int prepare(struct machine *machine, const char *elf)
{
	int status = check_options(machine);

	status = status ? status : machine_build(machine, (uint32_t)trace_ram_size);
	if (!status && result_paths[SWO] && !machine->coresight.swo)
		status = diag_fail(&cli_diag, ERR_USAGE, "--save-swo: %s has no SWO pin",
				   board_name);
	for (size_t n = 0; n < faults.list.count && !status; n++)
		status = coresight_inject(&machine->coresight, faults.list.items[n]);
	status = status ? status : assign_each(machine, &id_values, override_id);
	status = status ? status : assign_each(machine, &forced_reads, force_read);
	return status ? status :
			memory_load_elf(&machine->memory, elf, machine->board->cpu->elf_machine,
					&machine->entry, &cli_diag);
}

static void write_totals(const struct machine *machine, FILE *file)
{
	const struct totals *totals = &machine->executed.totals;
	struct json json = { .file = file };

	json_begin(&json, NULL, '{', JSON_INLINE);
	json_number(&json, "version", 1);
	json_number(&json, "instructions", totals->instructions);
	json_number(&json, "cycles", machine->core.cycle);
	json_number(&json, "taken_branches", totals->taken_branches);
	json_number(&json, "exceptions", totals->exceptions);
	json_number(&json, "traced_instructions", totals->traced_instructions);
	json_number(&json, "running_cycles", totals->running_cycles);
	json_number(&json, "enabled_cycles", totals->enabled_cycles);
	json_number(&json, "trace_bytes", totals->trace_bytes);
	json_number(&json, "diagnoses", machine->coresight.diagnoses);
	if (machine->debugger)
		json_number(&json, "debug_halts", debugger.tap.dap.halts);
	json_end(&json);
}

static void on_signal(int number)
{
	(void)number;
	machine_cancel();
}

static int boot(struct machine *machine)
{
	/* A second signal kills. */
	struct sigaction action = { .sa_handler = on_signal,
				    .sa_flags = SA_RESETHAND | SA_RESTART };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	for (uint64_t done = 0;; done++) {
		int status;

		machine_reset(machine);
		status = cpu_run(machine);
		if (machine->debugger && !status && machine->state != MACHINE_RESETTING)
			debugger_serve_to_end(machine->debugger);
		coresight_finish(&machine->coresight);
		if (status || machine->state != MACHINE_RESETTING)
			return status;
		if (done == resets) {
			diag_note(&cli_diag,
				  "the firmware asks for more resets than --resets allows");
			return 0;
		}
		executed_event(&machine->executed, "reset");
	}
}

static int run_with_results(struct machine *machine)
{
	struct coresight *coresight = &machine->coresight;
	struct output results[RESULTS] = { 0 };
	int status = 0;

	for (int n = 0; n < RESULTS && !status; n++)
		if (result_paths[n] && !(status = named_files_add_output(result_paths[n])))
			status = output_open(&results[n], result_paths[n], &cli_diag);
	coresight->stream = results[STREAM].file;
	coresight->swo_file = results[SWO].file;
	coresight->keep_buffer = results[BUFFER].file;
	executed_open(&machine->executed, results[EXECUTED].file, traced_only, mark_returns);
	status = status ? status : boot(machine);
	executed_close(&machine->executed);
	if (results[TOTALS].file)
		write_totals(machine, results[TOTALS].file);
	if (coresight->buffer.count)
		fwrite(coresight->buffer.items, 1, coresight->buffer.count, results[BUFFER].file);
	for (int n = 0; n < RESULTS; n++)
		if (results[n].file)
			status = output_close(&results[n], status);
	return status;
}

static int run(int count, char **operands)
{
	struct machine machine = { .diag = &cli_diag };
	char *input = input_text ? strdup(input_text) : NULL;
	int status =
		input_text && !input ? diag_no_memory(&cli_diag) : prepare(&machine, operands[0]);

	(void)count;
	if (input)
		serial_console_set_input(&machine.console, input);
	status = status ? status : open_jtag(&machine);
	status = status ? status : run_with_results(&machine);
	if (machine.debugger)
		debugger_close(machine.debugger);
	if (!status && machine.state == MACHINE_STUCK)
		status = EXIT_STUCK;
	else if (!status && strict && machine.coresight.diagnoses)
		status = EXIT_DIAGNOSED;
	machine_free(&machine);
	free(input);
	return status;
}

static const struct cli_command command = {
	.name = "fwtrace-vboard",
	.summary = "Run firmware on a model of its board, CoreSight trace included",
	.operands = "ELF",
	.min_operands = 1,
	.max_operands = 1,
	.description =
		"The board's console is standard input and output. Mistakes in programming the\n"
		"trace hardware are diagnosed on standard error. The run ends when the core halts.\n",
	.examples = "fwtrace-vboard --board zynqmp firmware.elf >serial.log\n"
		    "fwtrace-vboard --board stm32h743 --fault locked:etf0 firmware.elf\n",
	.options = { options },
	.run = run,
};

int main(int argc, char **argv)
{
	return cli_main(command.name, &command, argc, argv);
}
