/* --help and --version. */
#include <stdio.h>

#include "common/cli.h"

#define HELP_COLUMN 28

static void print_option(const struct cli_option *option)
{
	int width = option->letter ? printf("  -%c%s", option->letter, option->name ? ", " : "") :
				     printf("      ");

	if (option->name)
		width += printf("--%s", option->name);
	if (option->value)
		width += printf("%s%s", option->value[0] == '[' ? "" : " ", option->value);
	printf("%*s%s\n", MAX(HELP_COLUMN - width, 2), "", option->help);
}

void cli_print_help(const char *program, const struct cli_command *command)
{
	printf("Usage: %s [options] %s\n\n%s.\n", program, command->operands, command->summary);
	if (command->description)
		printf("\n%s", command->description);
	printf("\nOptions:\n");
	for (size_t group = 0; group < CLI_OPTION_GROUPS && command->options[group]; group++)
		for (const struct cli_option *o = command->options[group]; o->set; o++)
			print_option(o);
	print_option(&(struct cli_option){ .name = "help", .help = "show this help" });
	print_option(&(struct cli_option){ .name = "version", .help = "show the version" });
	printf("\nExamples:\n");
	for (const char *line = command->examples; *line;) {
		int length = (int)strcspn(line, "\n");

		printf("  %.*s\n", length, line);
		line += length + (line[length] == '\n');
	}
}

void cli_print_version(const char *program)
{
	printf("%.*s %s\n", (int)strcspn(program, " "), program, FWTRACE_VERSION);
}
