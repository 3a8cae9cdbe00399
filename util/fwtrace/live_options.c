#include "fwtrace/live_options.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "common/image_options.h"

/* After a signal or --time, how long a stopped terminal may keep the program from exiting. */
#define EXIT_DEADLINE_S 3

struct pattern {
	regex_t regex;
	bool given;
};

struct recorder_options recording = { .link.baud = 115200 };
static const char *link_names[LINK_OPENOCD + 1];
static bool reads_stdin, has_read_option;
static struct cli_strings commands;
static struct pattern until, send_after;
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

const char *live_set_seconds(void *target, const char *value)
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

static const char *set_read(void *target, const char *value)
{
	static const char *const names[] = {
		[READ_RTT] = "rtt", [READ_PCSR] = "pcsr", [READ_RING] = "ring", [READ_ETB] = "etb"
	};

	has_read_option = true;
	return CLI_CHOOSE((enum probe_read *)target, value, names) ? NULL :
								     "rtt, pcsr, ring or etb";
}

static const char *set_core(void *target, const char *value)
{
	*(const char **)target = value;
	return openocd_name_is_plain(value) ?
		       NULL :
		       "the name of an OpenOCD target, such as stm32h7x.cpu0";
}

static const char *add_range(void *target, const char *value)
{
	struct probe_options *probe = target;
	const char *colon = strchrnul(value, ':');
	struct address_range range = { 0 };
	char *address = strndup(value, colon - value);
	bool is_valid = address && !cli_set_number(&range.address, address) &&
			(!*colon || (!cli_set_number(&range.size, colon + 1) && range.size &&
				     range.size <= PROBE_RANGE_MAX));

	free(address);
	return is_valid && array_push(&probe->ranges, range) ?
		       NULL :
		       "an address, or ADDRESS:SIZE with a size up to 64 MiB, such as 0x20000000:0x8000";
}

static const char *set_channel(void *target, const char *value)
{
	struct probe_options *probe = target;

	probe->has_channel = true;
	return cli_set_number(&probe->channel, value);
}

static const char *set_samples(void *target, const char *value)
{
	return cli_set_number(target, value) || !*(uint64_t *)target ? "a number, more than zero" :
								       NULL;
}

const struct cli_option link_option_group[] = {
	{ "port", 'p', "DEVICE", "the serial port", cli_set_string, &link_names[LINK_SERIAL] },
	{ "baud", 'b', "N", "its speed (default: 115200)", set_baud, &recording.link.baud },
	{ "tcp", 0, "HOST:PORT", "a console server or an emulator instead", cli_set_string,
	  &link_names[LINK_TCP] },
	{ "stdin", 0, NULL, "standard input instead", cli_set_flag, &reads_stdin },
	{ "openocd", 0, "HOST:PORT", "a debug probe instead, through OpenOCD's Tcl port",
	  cli_set_string, &link_names[LINK_OPENOCD] },
	{ "read", 0, "rtt|pcsr|ring|etb",
	  "what the probe reads (default: rtt if the ELF has it, else pcsr)", set_read,
	  &recording.link.probe.read },
	{ "target", 0, "NAME", "OpenOCD's target (default: its current one)", set_core,
	  &recording.link.core },
	{ "address", 0, "ADDRESS[:SIZE]",
	  "where to look for the RTT block, the ring or the trace hardware", add_range,
	  &recording.link.probe },
	{ "channel", 0, "N", "the RTT up channel (default: the one named fwtrace, else 0)",
	  set_channel, &recording.link.probe },
	{ "samples", 0, "N", "stop after N samples of the PC", set_samples,
	  &recording.link.probe.samples },
	{ 0 },
};

const struct cli_option recording_option_group[] = {
	{ "output", 'o', "FILE", "the log; for record, - is standard output", cli_set_string,
	  &recording.log_path },
	{ "append", 0, NULL, "add to the log instead of replacing it", cli_set_flag,
	  &recording.append },
	{ "send", 0, "COMMAND", "type a command and Enter; repeatable", cli_add_string, &commands },
	{ "send-after", 0, "PATTERN", "hold the commands until the console prints this",
	  set_pattern, &send_after },
	{ "until-dump", 0, NULL, "stop after a CoreSight dump", cli_set_flag,
	  &recording.until_dump },
	{ "until", 0, "PATTERN", "stop when the console prints this", set_pattern, &until },
	{ "time", 0, "SECONDS", "stop after this long", live_set_seconds, &recording.seconds },
	{ "idle", 0, "SECONDS", "stop when the console falls silent for this long",
	  live_set_seconds, &recording.idle_seconds },
	{ "wait", 0, NULL, "wait for a port or server that is not there yet", cli_set_flag,
	  &recording.wait },
	{ "no-reconnect", 0, NULL, "stop when the port or connection goes", cli_set_flag,
	  &recording.no_reconnect },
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

static int choose_link(struct link_options *link)
{
	int given = 0;

	link_names[LINK_STDIN] = reads_stdin ? "standard input" : NULL;
	for (enum link_kind kind = 0; kind < ARRAY_SIZE(link_names); kind++) {
		if (link_names[kind]) {
			link->kind = kind;
			link->name = link_names[kind];
			given++;
		}
	}
	if (given != 1)
		return diag_fail(
			&cli_diag, ERR_USAGE,
			"expected either --port DEVICE or --tcp HOST:PORT, or else --openocd HOST:PORT or --stdin");
	return reads_stdin ? named_files_add_input("/dev/stdin") : 0;
}

/* Without --read, the other options decide, or else the ELF. */
static int choose_reading(struct probe_options *probe)
{
	struct address_range unused;

	if (!has_read_option && probe->samples)
		probe->read = READ_PCSR;

	bool needs_symbol =
		(probe->read == READ_RTT || probe->read == READ_RING) && !probe->ranges.count;
	int err = (needs_symbol ? images_open_or_default : images_open)(&probe->images);

	if (!err && !has_read_option && needs_symbol && !probe->has_channel &&
	    !probe_find_variable(probe->images, RTT_SYMBOL, &unused)) {
		diag_note(&cli_diag, "the ELF has no RTT control block, so the PC is sampled");
		probe->read = READ_PCSR;
	}
	return err;
}

/* Returns what is wrong with the options, or NULL. */
static const char *find_misuse(void)
{
	const struct probe_options *probe = &recording.link.probe;
	enum link_kind kind = recording.link.kind;

	if (send_after.given && !commands.list.count)
		return "--send-after needs a --send";
	if (commands.list.count && kind != LINK_SERIAL && kind != LINK_TCP)
		return "--send needs --port or --tcp";
	if (kind != LINK_OPENOCD)
		return has_read_option || recording.link.core || probe->ranges.count ||
				       probe->has_channel || probe->samples ?
			       "--read, --target, --address, --channel and --samples need --openocd" :
			       NULL;
	if (probe->read != READ_RTT && (probe->has_channel || until.given || recording.until_dump))
		return "--channel, --until and --until-dump need --read rtt";
	if (probe->read != READ_PCSR && probe->samples)
		return "--samples needs --read pcsr";
	if (probe->read != READ_ETB && probe->ranges.count > (probe->read != READ_PCSR))
		return "--read pcsr takes no --address, and rtt and ring take one";
	if (probe->read == READ_RING && probe->ranges.count && !probe->ranges.items[0].size)
		return "--read ring needs a size too: --address ADDRESS:SIZE";
	return probe->read == READ_RING && recording.append ? "a ring cannot be appended to a log" :
							      NULL;
}

int live_prepare(void)
{
	int err = choose_link(&recording.link);

	if (!err && recording.link.kind == LINK_OPENOCD)
		err = choose_reading(&recording.link.probe);
	if (err)
		return err;
	if (find_misuse())
		return diag_fail(&cli_diag, ERR_USAGE, "%s", find_misuse());
	recording.commands = commands.list.items;
	recording.command_count = commands.list.count;
	recording.send_after = send_after.given ? &send_after.regex : NULL;
	recording.until = until.given ? &until.regex : NULL;
	recording.saved = on_saved;
	recording.stop_fd = open_stop_signals();
	if (recording.stop_fd < 0)
		return diag_fail(&cli_diag, ERR_IO, "cannot wait for signals: %s", strerror(errno));
	started_at = now_ms();
	return 0;
}
