#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "common/cli.h"
#include "pipeline/live/recorder.h"

/* After a signal or --time, how long a stopped terminal may keep the program from exiting. */
#define EXIT_DEADLINE_S 3

struct pattern {
	regex_t regex;
	bool given;
};

static struct recorder_options recording = { .baud = 115200 };
static struct cli_strings commands;
static struct pattern until, send_after;
static bool quiet;
static sigset_t stop_signals;
static int64_t started_at;
static volatile sig_atomic_t status_at_deadline;

static const char *set_baud(void *target, const char *value)
{
	uint64_t baud;

	if (cli_set_number(&baud, value) || !baud || baud > INT_MAX)
		return "a speed such as 115200";
	*(int *)target = (int)baud;
	return NULL;
}

static const char *set_seconds(void *target, const char *value)
{
	if (cli_set_real(target, value) || strchr(value, '%') || *(double *)target <= 0)
		return "a number of seconds, more than zero";
	return NULL;
}

static const char *set_pattern(void *target, const char *value)
{
	struct pattern *pattern = target;

	if (pattern->given)
		return "one pattern (join several with |)";
	pattern->given = value[0] && !regcomp(&pattern->regex, value, REG_EXTENDED | REG_NOSUB);
	return pattern->given ? NULL : "an extended regular expression";
}

static const struct cli_option options[] = {
	{ "port", 'p', "DEVICE", "the serial port", cli_set_string, &recording.port },
	{ "baud", 'b', "N", "its speed (default: 115200)", set_baud, &recording.baud },
	{ "tcp", 0, "HOST:PORT", "a console server or an emulator instead", cli_set_string,
	  &recording.address },
	{ "output", 'o', "FILE", "the log; - is standard output", cli_set_string,
	  &recording.log_path },
	{ "append", 0, NULL, "add to the log instead of replacing it", cli_set_flag,
	  &recording.append },
	{ "send", 0, "COMMAND", "type a command and Enter; repeatable", cli_add_string, &commands },
	{ "send-after", 0, "PATTERN", "hold the commands until the console prints this",
	  set_pattern, &send_after },
	{ "until-dump", 0, NULL, "stop after a CoreSight dump", cli_set_flag,
	  &recording.until_dump },
	{ "until", 0, "PATTERN", "stop when the console prints this", set_pattern, &until },
	{ "time", 0, "SECONDS", "stop after this long", set_seconds, &recording.seconds },
	{ "idle", 0, "SECONDS", "stop when the console falls silent for this long", set_seconds,
	  &recording.idle_seconds },
	{ "wait", 0, NULL, "wait for a port or server that is not there yet", cli_set_flag,
	  &recording.wait },
	{ "no-reconnect", 0, NULL, "stop when the port or connection goes", cli_set_flag,
	  &recording.no_reconnect },
	{ "quiet", 'q', NULL, "show neither the console nor the running counts", cli_set_flag,
	  &quiet },
	{ 0 },
};

/* If SIGHUP is ignored, as under nohup, it stays ignored. */
static int open_stop_signals(void)
{
	struct sigaction hangup;

	sigemptyset(&stop_signals);
	sigaddset(&stop_signals, SIGINT);
	sigaddset(&stop_signals, SIGTERM);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&stop_signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &stop_signals, NULL);
	signal(SIGPIPE, SIG_IGN);
	return signalfd(-1, &stop_signals, SFD_NONBLOCK | SFD_CLOEXEC);
}

static void exit_at_deadline(int signal_number)
{
	(void)signal_number;
	_exit(status_at_deadline);
}

/* The log is saved, so signals get their default action again. */
static void on_saved(void *ctx, bool has_succeeded)
{
	double seconds_left = recording.seconds - (double)(now_ms() - started_at) / 1000;
	struct signalfd_siginfo received;

	(void)ctx;
	status_at_deadline = has_succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
	signal(SIGALRM, exit_at_deadline);
	if (recording.seconds > 0 && seconds_left < INT_MAX)
		alarm((unsigned int)MAX(seconds_left, 0) + EXIT_DEADLINE_S);
	while (read(recording.stop_fd, &received, sizeof(received)) > 0)
		alarm(EXIT_DEADLINE_S);
	pthread_sigmask(SIG_UNBLOCK, &stop_signals, NULL);
}

static int run(int count, char **operands)
{
	(void)count;
	(void)operands;
	if (!recording.port == !recording.address)
		return diag_fail(&cli_diag, ERR_USAGE,
				 "expected either --port DEVICE or --tcp HOST:PORT");
	if (!recording.log_path)
		return diag_fail(&cli_diag, ERR_USAGE, "expected -o FILE, for the log");
	if (send_after.given && !commands.list.count)
		return diag_fail(&cli_diag, ERR_USAGE, "--send-after needs a --send");
	recording.text = quiet || !strcmp(recording.log_path, "-") ? NULL : stdout;
	recording.status = quiet ? NULL : stderr;
	recording.commands = commands.list.items;
	recording.command_count = commands.list.count;
	recording.send_after = send_after.given ? &send_after.regex : NULL;
	recording.until = until.given ? &until.regex : NULL;
	recording.saved = on_saved;
	recording.stop_fd = open_stop_signals();
	if (recording.stop_fd < 0)
		return diag_fail(&cli_diag, ERR_IO, "cannot wait for signals: %s", strerror(errno));
	started_at = now_ms();
	return recorder_run(&recording, &cli_diag);
}

const struct cli_command record_command = {
	.name = "record",
	.summary = "Save a board's console from a serial port or a TCP server",
	.operands = "(--port DEVICE | --tcp HOST:PORT) -o FILE",
	.description =
		"It shows the console's text and counts calls, dumps and losses until Ctrl-C. Each\n"
		"byte is written as it arrives, and a lost port is opened again. A PATTERN is an\n"
		"extended regular expression, matched against lines of text and prompts.\n",
	.examples =
		"fwtrace record --port /dev/ttyUSB0 --baud 115200 -o boot.log\n"
		"fwtrace record --port /dev/ttyACM0 --send trace_dump --until-dump -o dump.log\n"
		"fwtrace record --tcp localhost:4444 --until 'login:' --time 60 -o boot.log\n",
	.options = { options },
	.run = run,
};
