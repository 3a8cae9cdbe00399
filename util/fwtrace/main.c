/* fwtrace COMMAND: finds the command and hands over to it. */
#include <stdio.h>

#include "common/cli.h"

#define COMMAND(name) extern const struct cli_command name##_command;
#include "commands.inc"
#undef COMMAND

static const struct cli_command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "commands.inc" /* NOLINT(readability-duplicate-include) */
	NULL,
};

static void print_overview(FILE *file)
{
	fputs("Usage: fwtrace COMMAND [options] CAPTURE\n\n"
	      "Show what firmware ran, who called it and where the time went.\n\n"
	      "A capture is a console log, a raw trace buffer, a hex dump, a snapshot directory\n"
	      "or a perf.data file; - is standard input. 'fwtrace COMMAND --help' tells more.\n\n"
	      "Commands:\n",
	      file);
	for (const struct cli_command *const *command = commands; *command; command++)
		fprintf(file, "  %-11s%s\n", (*command)->name, (*command)->summary);
	fputs("\nOptions:\n"
	      "  --help     show this help\n"
	      "  --version  show the version\n"
	      "\nExamples:\n"
	      "  fwtrace record --port /dev/ttyUSB0 -o serial.log\n"
	      "  fwtrace info serial.log\n"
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
	for (const struct cli_command *const *command = commands; *command; command++) {
		if (!strcmp(argv[1], (*command)->name)) {
			snprintf(program, sizeof(program), "fwtrace %s", (*command)->name);
			return cli_main(program, *command, argc - 1, argv + 1);
		}
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
		print_overview(stdout);
	else if (!strcmp(argv[1], "--version"))
		cli_print_version("fwtrace");
	else
		result = diag_fail(&cli_diag, ERR_USAGE, "unknown command '%s'", argv[1]);
	return cli_finish("fwtrace", result);
}
