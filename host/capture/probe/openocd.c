#include "capture/probe/openocd.h"

#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"
#include "base/util.h"

#define TERMINATOR    '\x1a'
#define CORE_NAME_MAX 64
#define COMMAND_SIZE  (CORE_NAME_MAX + 128)
#define POLL_MS       20
/* How long work in progress may delay the end of a recording. */
#define GRACE_MS 2000

/* The port sends a command's result or its error message alike, so the status is put first. */
#define WITH_STATUS "format {%%d %%s} [catch {%s} fwtrace_reply] $fwtrace_reply\x1a"

struct request {
	const char *verb; /* for messages */
	uint64_t address;
	char command[COMMAND_SIZE];
	char reply[OPENOCD_REPLY_MAX + 1];
};

#define request_fail(openocd, request, code, format, ...)                           \
	target_fail(&(openocd)->target, code, "cannot %s 0x%08" PRIx64 ": " format, \
		    (request)->verb, (request)->address, ##__VA_ARGS__)

bool openocd_name_is_plain(const char *name)
{
	size_t size = 0;

	while (isalnum((unsigned char)name[size]) || (name[size] && strchr("._-", name[size])))
		size++;
	return size && size < CORE_NAME_MAX && !name[size];
}

static int wait_for_reply(struct openocd *openocd, const struct request *request, int64_t deadline)
{
	struct pollfd readable = { openocd->fd, POLLIN, 0 };

	for (;;) {
		if (!openocd->give_up_at && openocd->stop.has_come(openocd->stop.ctx))
			openocd->give_up_at = now_ms() + GRACE_MS;
		if (openocd->give_up_at && now_ms() >= openocd->give_up_at)
			return request_fail(openocd, request, ERR_IO, "the recording has ended");
		if (poll(&readable, 1, POLL_MS) > 0)
			return 0;
		if (now_ms() >= deadline)
			return request_fail(
				openocd, request, ERR_LIMIT,
				"no answer in %g s; is that OpenOCD's Tcl port, which is usually 6666?",
				openocd->reply_ms / 1000.0);
	}
}

/* Leaves the reply in printable ASCII, without its terminator. */
static int receive(struct openocd *openocd, struct request *request)
{
	int64_t deadline = now_ms() + openocd->reply_ms;
	char *reply = request->reply, *end = NULL;

	for (size_t size = 0; !end;) {
		int err = wait_for_reply(openocd, request, deadline);

		if (err)
			return err;

		ssize_t got = read(openocd->fd, reply + size, OPENOCD_REPLY_MAX - size);

		if (got < 0 && (errno == EAGAIN || errno == EINTR))
			continue;
		if (got <= 0)
			return request_fail(openocd, request, ERR_IO, "%s",
					    got ? strerror(errno) :
						  "OpenOCD closed the connection");
		end = memchr(reply + size, TERMINATOR, got);
		size += got;
		if ((!isdigit((unsigned char)reply[0]) && reply[0] != '-') ||
		    (end ? end + 1 != reply + size : size == OPENOCD_REPLY_MAX) ||
		    (!end && now_ms() >= deadline))
			return request_fail(
				openocd, request, ERR_LIMIT,
				"the answer is not from OpenOCD's Tcl port, which is usually 6666");
	}
	*end = '\0';
	for (char *at = reply; at < end; at++)
		if (*at < ' ' || *at > '~')
			*at = ' ';
	return 0;
}

/* Runs the command, and gives its result. */
static int run(struct openocd *openocd, struct request *request, char **result)
{
	char text[sizeof(WITH_STATUS) + COMMAND_SIZE];
	int size = snprintf(text, sizeof(text), WITH_STATUS, request->command);

	/* The last command has been answered, so the socket has room for all of this one. */
	if (send(openocd->fd, text, size, MSG_NOSIGNAL) != size)
		return request_fail(openocd, request, ERR_IO, "OpenOCD closed the connection");

	int err = receive(openocd, request);

	if (err)
		return err;
	*result = strchrnul(request->reply, ' ');
	*result += strspn(*result, " ");
	if (!strncmp(request->reply, "0 ", 2))
		return 0;
	return request_fail(openocd, request, ERR_FORMAT, "OpenOCD says \"%.200s\"%s", *result,
			    strstr(*result, "invalid command name \"read_memory\"") ?
				    "; it needs version 0.12 or later" :
				    "");
}

static int read_words(struct target *target, uint64_t address, uint32_t *words, size_t count,
		      bool repeats)
{
	struct openocd *openocd = (struct openocd *)target;
	struct request request = { .verb = "read", .address = address };
	char *result, *word;
	size_t got = 0;
	uint64_t value;

	/* read_memory always steps through memory, so OpenOCD is asked to repeat it. */
	snprintf(request.command, sizeof(request.command),
		 repeats ? "subst [string repeat {[%s read_memory 0x%" PRIx64 " 32 1] } %zu]" :
			   "%s read_memory 0x%" PRIx64 " 32 %zu",
		 openocd->core ?: "", address, count);

	int err = run(openocd, &request, &result);

	if (err)
		return err;
	while ((word = strtok_r(result, " ", &result)) && got < count && !strncmp(word, "0x", 2) &&
	       text_to_number(word, 16, UINT32_MAX, &value))
		words[got++] = (uint32_t)value;
	if (word || got < count)
		return request_fail(openocd, &request, ERR_FORMAT,
				    "OpenOCD's answer is not %zu word%s in hex", count,
				    plural(count));
	return 0;
}

static int write_word(struct target *target, uint64_t address, uint32_t value)
{
	struct openocd *openocd = (struct openocd *)target;
	struct request request = { .verb = "write", .address = address };
	char *result;

	snprintf(request.command, sizeof(request.command),
		 "%s write_memory 0x%" PRIx64 " 32 0x%" PRIx32, openocd->core ?: "", address,
		 value);
	return run(openocd, &request, &result);
}

void openocd_init(struct openocd *openocd, int fd, const char *core, struct stop_check stop)
{
	*openocd = (struct openocd){ .target = { .read = read_words, .write = write_word },
				     .fd = fd,
				     .core = core,
				     .reply_ms = OPENOCD_REPLY_MS,
				     .stop = stop };
}
