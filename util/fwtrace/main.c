/* fwtrace COMMAND: finds the command and hands over to it. */
#include <stdio.h>

#include "common/cli.h"

/* Each is defined in cmd_NAME.c. */
extern const struct cli_command annotate_command, autofdo_command, callgrind_command,
	coverage_command, diff_command, flame_command, flow_command, gmon_command, graph_command,
	html_command, info_command, packets_command, record_command, report_command,
	snapshot_command, timeline_command, timing_command, top_command, tree_command;

static const struct group {
	const char *purpose;
	const struct cli_command *commands[6]; /* up to a NULL */
} groups[] = {
	{ "to watch a board", { &record_command, &top_command } },
	{ "for a first look", { &html_command, &info_command } },
	{ "for where the time went",
	  { &report_command, &flame_command, &graph_command, &annotate_command, &diff_command } },
	{ "for what happened when", { &tree_command, &timeline_command, &timing_command } },
	{ "that write files for other tools",
	  { &coverage_command, &gmon_command, &callgrind_command, &autofdo_command } },
	{ "for CoreSight trace itself", { &flow_command, &packets_command, &snapshot_command } },
};

static const struct cli_command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		for (const struct cli_command *const *command = groups[i].commands; *command;
		     command++)
			if (!strcmp(name, (*command)->name))
				return *command;
	return NULL;
}

static void print_overview(FILE *file)
{
	fputs("Usage: fwtrace COMMAND [options] CAPTURE\n\n"
	      "Show what firmware ran, who called it and where the time went.\n\n"
	      "A capture is a console log, the bytes of RTT or SWO, a raw trace buffer, a hex\n"
	      "or memory dump, a snapshot directory or a perf.data file; - is standard input.\n"
	      "'fwtrace COMMAND --help' tells more.\n",
	      file);
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		fprintf(file, "\nCommands %s:\n", groups[i].purpose);
		for (const struct cli_command *const *command = groups[i].commands; *command;
		     command++)
			fprintf(file, "  %-11s%s\n", (*command)->name, (*command)->summary);
	}
	fputs("\nOptions:\n"
	      "  --help     show this help\n"
	      "  --version  show the version\n"
	      "\nExamples:\n"
	      "  fwtrace record --port /dev/ttyUSB0 -o serial.log\n"
	      "  fwtrace html -e firmware.elf -o report.html serial.log\n"
	      "  fwtrace graph -e firmware.elf -o calls.png serial.log\n",
	      file);
}

int main(int argc, char **argv)
{
	static char program[64];
	int result = 0;

	if (argc < 2) {
		print_overview(stderr);
		return EXIT_USAGE;
	}
	if (argc == 3 && !strcmp(argv[1], "help")) {
		argv[1] = argv[2];
		argv[2] = "--help";
	}

	const struct cli_command *command = find_command(argv[1]);

	if (command) {
		snprintf(program, sizeof(program), "fwtrace %s", command->name);
		return cli_main(program, command, argc - 1, argv + 1);
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
		print_overview(stdout);
	else if (!strcmp(argv[1], "--version"))
		cli_print_version("fwtrace");
	else
		result = diag_fail(&cli_diag, ERR_USAGE, "unknown command '%s'", argv[1]);
	return cli_finish("fwtrace", result);
}
