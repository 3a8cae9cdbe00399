/* What every program shares: options, --help, messages and exit statuses. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/diag.h"
#include "base/output.h"
#include "base/util.h"

#define EXIT_USAGE 2

/* Stores an option's value. Returns NULL, or what the value should have been ("a number"). */
typedef const char *cli_setter(void *target, const char *value);

struct cli_option {
	const char *name; /* without the dashes; NULL if there is only a letter */
	char letter;
	/* What --help calls the value; NULL for a flag. "[=X]" makes it optional. */
	const char *value;
	const char *help;
	cli_setter *set;
	void *target;
};

struct cli_strings {
	ARRAY(const char *) list;
};

cli_setter cli_set_flag;   /* bool */
cli_setter cli_set_string; /* const char * */
cli_setter cli_set_number; /* uint64_t; decimal, or hex after 0x */
cli_setter cli_set_real;   /* double, not negative; a final % is allowed */
cli_setter cli_add_string; /* struct cli_strings */

/* The index of `value` among the names, some of which may be NULL; or -1. */
int cli_find_name(const char *value, const char *const *names, size_t count);

/* For a setter of an enum: stores the index of `value` among the names. False if it has none. */
#define CLI_CHOOSE(target, value, names) \
	((int)(*(target) = cli_find_name(value, names, ARRAY_SIZE(names))) >= 0)

#define CLI_OPTION_GROUPS 10
#define CLI_ANY_NUMBER    (-1)

/* The usual operands, for the initialiser of a struct cli_command. */
#define CLI_ONE_CAPTURE .operands = "CAPTURE", .min_operands = 1, .max_operands = 1
#define CLI_CAPTURES    .operands = "CAPTURE...", .min_operands = 1, .max_operands = CLI_ANY_NUMBER

struct cli_command {
	const char *name;
	const char *summary;  /* one line, with no full stop */
	const char *operands; /* for the usage line, such as "CAPTURE..." */
	int min_operands, max_operands;
	bool works_in_place;     /* -o may name the input */
	const char *description; /* optional lines, each ending in a newline */
	const char *examples;    /* command lines, each ending in a newline */
	/* Each group ends with an empty option. */
	const struct cli_option *options[CLI_OPTION_GROUPS];
	/* Returns an exit status, or a library error whose message is in cli_diag. */
	int (*run)(int count, char **operands);
};

/* Prints notes on standard error, under the program's name. */
extern struct diag cli_diag;

/* Parses the arguments after argv[0], runs the command, and returns the exit status. */
int cli_main(const char *program, const struct cli_command *command, int argc, char **argv);

void cli_print_help(const char *program, const struct cli_command *command);
void cli_print_version(const char *program);

/* Turns a command's result into an exit status, printing its error. Checks standard output. */
int cli_finish(const char *program, int result);

/* These register a command's files, and fail if an output would overwrite an input. */
int named_files_add_input(const char *path);
int named_files_add_output(const char *path);

/* -o and --json. */
extern const struct cli_option output_options[], json_options[];
extern const char *output_path; /* NULL without -o */
extern bool output_json;

/* Opens -o's file, or standard output. Finish with output_close(). */
int result_open(struct output *output);
