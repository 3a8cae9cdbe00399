/* Line editing, the table of commands, and the commands that start, stop, dump and self-test. */
#include "coresight_commands.h"
#include "coresight_driver.h"
#include "coresight_text.h"

#define WORDS_MAX 6
#define DELETE    0x7f

bool coresight_parse_number(const char *word, uintptr_t maximum, uintptr_t *value)
{
	bool hex = word[0] == '0' && (word[1] | 0x20) == 'x';
	uintptr_t base = hex ? 16 : 10;

	word += hex ? 2 : 0;
	*value = 0;
	do {
		unsigned int letter = (unsigned int)(*word | 0x20) - 'a';
		uintptr_t digit = letter < 6 ? letter + 10 : (unsigned int)*word - '0';

		if (digit >= (letter < 6 ? base : 10) ||
		    *value > (hex ? UINTPTR_MAX / 16 : UINTPTR_MAX / 10) ||
		    __builtin_add_overflow(*value * base, digit, value))
			return false;
	} while (*++word);
	return *value <= maximum;
}

static int running(struct coresight_monitor *monitor, int count, char *const *words)
{
	struct coresight *cs = monitor->session;
	uintptr_t value;

	if (!count) {
		coresight_print(cs, cs->state == CORESIGHT_RUNNING ? "1\n" : "0\n");
		return 0;
	}
	if (!coresight_parse_number(words[0] + (words[0][0] == '-'), UINTPTR_MAX, &value))
		return CORESIGHT_USAGE;
	return value ? coresight_start(cs) : coresight_stop(cs);
}

static int dump(struct coresight_monitor *monitor, int count, char *const *words)
{
	if (count && !coresight_same_text(words[0], "legacy"))
		return CORESIGHT_USAGE;
	if (count || monitor->legacy)
		return coresight_dump_legacy(monitor->session);
	return coresight_dump(monitor->session, CORESIGHT_CAUSE_REQUEST);
}

static int selftest(struct coresight_monitor *monitor, int count, char *const *words)
{
	(void)count;
	(void)words;
	return coresight_selftest(monitor->session);
}

static const struct command {
	const char *name, *arguments;
	int max_arguments;
	coresight_command_fn *run;
} commands[] = {
	{ "trace_running", " [N]", 1, running },
	{ "trace_dump", " [legacy]", 1, dump },
	{ "trace_info", "", 0, coresight_command_info },
	{ "trace_status", "", 0, coresight_command_status },
	{ "trace_mode", " [CYCLE_ACCURATE PORT_SIZE]", 2, coresight_command_mode },
	{ "trace_option", " [NAME VALUE]", 2, coresight_command_option },
	{ "trace_range", " [include START END | exclude START END | clear]", 3,
	  coresight_command_range },
	{ "trace_config",
	  " [list | describe NAME | select NAME [PRESET] | set PARAMETER VALUE | off]", 3,
	  coresight_command_config },
	{ "trace_selftest", "", 0, selftest },
	{ "trace_discover", "", 0, coresight_command_discover },
};

static int run_command(struct coresight_monitor *monitor, const struct command *command, int count,
		       char *const *words)
{
	struct coresight *cs = monitor->session;
	int result = CORESIGHT_USAGE;

	if (cs->state == CORESIGHT_BUSY) {
		coresight_print(cs, "coresight: %s\n", coresight_strerror(CORESIGHT_ERR_BUSY));
		return CORESIGHT_ERR_BUSY;
	}
	coresight_begin(cs);
	if (count <= command->max_arguments)
		result = command->run(monitor, count, words);
	if (result == CORESIGHT_USAGE) {
		coresight_print(cs, "usage: %s%s\n", command->name, command->arguments);
		return CORESIGHT_ERR_ARGUMENT;
	}
	if (result)
		coresight_print_failure(cs);
	return result;
}

int coresight_monitor_run(struct coresight_monitor *monitor, int count, char *const *words)
{
	if (count <= 0)
		return 0;
	for (size_t n = 0; n < CORESIGHT_COUNT(commands); n++)
		if (coresight_same_text(words[0], commands[n].name))
			return run_command(monitor, &commands[n], count - 1, words + 1);
	if (!coresight_same_text(words[0], "help")) {
		coresight_print(monitor->session, "coresight: no command %s; try help\n", words[0]);
		return CORESIGHT_ERR_ARGUMENT;
	}
	for (size_t n = 0; n < CORESIGHT_COUNT(commands); n++)
		coresight_print(monitor->session, "%s%s\n", commands[n].name,
				commands[n].arguments);
	return 0;
}

static void run_line(struct coresight_monitor *monitor)
{
	char *words[WORDS_MAX], *line = monitor->line;
	size_t length = monitor->length;
	int count = 0;

	monitor->length = 0;
	if (length > CORESIGHT_MONITOR_LINE_MAX) {
		coresight_print(monitor->session, "coresight: the line is too long\n");
		return;
	}
	line[length] = '\0';
	/* WORDS_MAX is more than any command takes, so dropping the rest changes nothing. */
	for (size_t at = 0; at < length; at++) {
		if (line[at] == ' ')
			line[at] = '\0';
		else if ((!at || !line[at - 1]) && count < WORDS_MAX)
			words[count++] = &line[at];
	}
	coresight_monitor_run(monitor, count, words);
}

static void echo(struct coresight_monitor *monitor, const char *text)
{
	if (monitor->echo)
		coresight_print(monitor->session, "%s", text);
}

void coresight_monitor_feed(struct coresight_monitor *monitor, char c)
{
	const char text[] = { c == '\t' ? ' ' : c, '\0' };
	bool ends_crlf = c == '\n' && monitor->after_cr;

	monitor->after_cr = c == '\r';
	if ((c == '\r' || c == '\n') && !ends_crlf) {
		echo(monitor, "\n");
		run_line(monitor);
	} else if ((c == '\b' || c == DELETE) && monitor->length) {
		echo(monitor, "\b \b");
		monitor->length--;
	} else if (text[0] >= ' ' && text[0] <= '~') {
		echo(monitor, text);
		if (monitor->length < CORESIGHT_MONITOR_LINE_MAX)
			monitor->line[monitor->length] = text[0];
		monitor->length++;
	}
}
