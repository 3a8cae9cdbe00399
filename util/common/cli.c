#include "common/cli.h"

#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>

#include "base/quote.h"

#define OPTIONS_MAX     64
#define FIRST_LONG_ONLY 256
#define HELP_CODE       (FIRST_LONG_ONLY + OPTIONS_MAX)
#define VERSION_CODE    (HELP_CODE + 1)

static const char *program_name = "fwtrace";

static void print_message(void *ctx, const char *message)
{
	(void)ctx;
	/* If both streams go to one place, the message must not split a line of the result. */
	fflush(stdout);
	fprintf(stderr, "%s: ", program_name);
	escape_line(stderr, message);
	fputc('\n', stderr);
}

struct diag cli_diag = { .note = print_message };

/* A command's options in the form that getopt_long() takes. */
struct option_table {
	const struct cli_option *by_code[HELP_CODE];
	struct option longs[OPTIONS_MAX + 3];
	char letters[3 * OPTIONS_MAX + 2];
};

static void build_table(struct option_table *table, const struct cli_command *command)
{
	struct option *next_long = table->longs;
	char *next_letter = stpcpy(table->letters, ":");
	int next_code = FIRST_LONG_ONLY;

	*next_long++ = (struct option){ "help", no_argument, NULL, HELP_CODE };
	*next_long++ = (struct option){ "version", no_argument, NULL, VERSION_CODE };
	for (size_t group = 0; group < CLI_OPTION_GROUPS && command->options[group]; group++) {
		for (const struct cli_option *o = command->options[group]; o->set; o++) {
			int code = o->letter ? o->letter : next_code++;
			int argument = !o->value          ? no_argument :
				       o->value[0] == '[' ? optional_argument :
							    required_argument;

			table->by_code[code] = o;
			if (o->name)
				*next_long++ = (struct option){ o->name, argument, NULL, code };
			if (o->letter)
				next_letter += sprintf(next_letter, "%c%s", o->letter,
						       argument == required_argument ? ":" : "");
		}
	}
}

static int set_option(const struct cli_option *option, const char *value)
{
	const char letter[] = { option->letter, '\0' };
	const char *expected = option->set(option->target, value);

	if (!expected)
		return 0;
	return diag_fail(&cli_diag, ERR_USAGE, "%s%s takes %s, not '%s'", option->name ? "--" : "-",
			 option->name ? option->name : letter, expected, value ? value : "");
}

static int parse_and_run(const char *program, const struct cli_command *command, int argc,
			 char **argv)
{
	struct option_table table = { 0 };
	const char *output = NULL;
	int code;

	build_table(&table, command);
	while ((code = getopt_long(argc, argv, table.letters, table.longs, NULL)) != -1) {
		if (code == HELP_CODE || (code == '?' && optopt == 'h')) {
			cli_print_help(program, command);
			return 0;
		}
		if (code == VERSION_CODE) {
			cli_print_version(program);
			return 0;
		}
		if (code == ':')
			return diag_fail(&cli_diag, ERR_USAGE, "%s needs a value",
					 argv[optind - 1]);
		if (code == '?' && optopt && optopt < FIRST_LONG_ONLY && !table.by_code[optopt])
			return diag_fail(&cli_diag, ERR_USAGE, "unknown option -%c", optopt);
		if (code == '?')
			return diag_fail(&cli_diag, ERR_USAGE, "unknown option %s",
					 argv[optind - 1]);
		if (set_option(table.by_code[code], optarg))
			return ERR_USAGE;
		if (code == 'o')
			output = optarg;
	}

	int count = argc - optind;

	if (count < command->min_operands)
		return diag_fail(&cli_diag, ERR_USAGE, "expected %s", command->operands);
	if (command->max_operands != CLI_ANY_NUMBER && count > command->max_operands)
		return diag_fail(&cli_diag, ERR_USAGE, "unexpected argument '%s'",
				 argv[optind + command->max_operands]);
	int err = output ? named_files_add_output(output) : 0;

	for (int i = optind; !err && !command->works_in_place && i < argc; i++)
		err = named_files_add_input(argv[i]);
	return err ? err : command->run(count, argv + optind);
}

int cli_finish(const char *program, int result)
{
	diag_note_left_out(&cli_diag);
	if ((fflush(stdout) || ferror(stdout)) && (result >= 0 || !cli_diag.error[0]))
		result = diag_fail(&cli_diag, ERR_IO, "standard output: cannot write: %s",
				   strerror(errno ? errno : EIO));
	if (result >= 0)
		return result;
	if (result == ERR_MEMORY)
		diag_set_error(&cli_diag, "out of memory");
	print_message(NULL, cli_diag.error);
	if (result != ERR_USAGE)
		return EXIT_FAILURE;
	fprintf(stderr, "Try '%s --help'.\n", program);
	return EXIT_USAGE;
}

int cli_main(const char *program, const struct cli_command *command, int argc, char **argv)
{
	program_name = program;
	/* A file-size limit should be a write error with a message, like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	return cli_finish(program, parse_and_run(program, command, argc, argv));
}
