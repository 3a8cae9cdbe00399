#include "vboard/debug/debugger.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "vboard/machine.h"

/* A core that runs freely looks for requests this often. */
#define POLL_CYCLES    2048
#define SIGNAL_POLL_MS 100

int debugger_open(struct debugger *debugger, struct machine *machine, uint16_t port, uint64_t step)
{
	struct sockaddr_in address = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) }, { 0 } };
	socklen_t size = sizeof(address);
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	*debugger = (struct debugger){ .machine = machine,
				       .tap.dap.machine = machine,
				       .listener = fd,
				       .connection = -1,
				       .step = step,
				       .random = 1 };
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, (struct sockaddr *)&address, size) || listen(fd, 1) ||
	    getsockname(fd, (struct sockaddr *)&address, &size))
		return diag_fail(machine->diag, ERR_IO, "cannot listen on 127.0.0.1:%u: %s", port,
				 strerror(errno));
	diag_note(machine->diag, "JTAG is on 127.0.0.1:%u", ntohs(address.sin_port));
	return 0;
}

void debugger_close(struct debugger *debugger)
{
	if (debugger->listener >= 0)
		close(debugger->listener);
	if (debugger->connection >= 0)
		close(debugger->connection);
}

static void accept_debugger(struct debugger *debugger)
{
	debugger->connection = accept4(debugger->listener, NULL, NULL, SOCK_CLOEXEC);
	if (debugger->connection < 0)
		return;
	setsockopt(debugger->connection, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	close(debugger->listener);
	debugger->listener = -1;
}

/* Sends the replies so far, and fetches more requests. False if there are none. */
static bool exchange(struct debugger *debugger, int timeout_ms)
{
	struct pollfd wanted = { MAX(debugger->listener, debugger->connection), POLLIN, 0 };

	if (debugger->reply_count)
		send(debugger->connection, debugger->replies, debugger->reply_count, MSG_NOSIGNAL);
	debugger->reply_count = 0;
	if (timeout_ms)
		fflush(stdout);
	if (poll(&wanted, 1, timeout_ms) <= 0)
		return false;
	if (debugger->connection < 0) {
		accept_debugger(debugger);
		return false;
	}

	ssize_t size = read(debugger->connection, debugger->requests, sizeof(debugger->requests));

	debugger->has_left = size <= 0;
	debugger->request_count = MAX(size, 0);
	debugger->served = 0;
	return size > 0;
}

static void take_request(struct debugger *debugger, char request)
{
	if (request >= '0' && request <= '7')
		tap_set_pins(&debugger->tap, request & 4, request & 2, request & 1);
	else if (request == 'R')
		debugger->replies[debugger->reply_count++] = tap_tdo(&debugger->tap) ? '1' : '0';
	else if (request == 't' || request == 'u') /* TRST; the system's reset is not wired */
		tap_reset(&debugger->tap);
	else if (request == 'Q')
		debugger->has_left = true;
}

/* Takes requests up to the next access to the board. False if none came. */
static bool serve_access(struct debugger *debugger, bool waits)
{
	const struct dap *dap = &debugger->tap.dap;
	uint64_t before = dap->accesses;

	while (dap->accesses == before && !debugger->has_left && !machine_is_cancelled()) {
		bool must_wait = waits || dap_core_is_halted(dap);

		if (debugger->served < debugger->request_count)
			take_request(debugger, debugger->requests[debugger->served++]);
		else if (!exchange(debugger, must_wait ? SIGNAL_POLL_MS : 0) && !must_wait)
			break;
	}
	return dap->accesses != before;
}

/* From half a step to one and a half, so that samples cannot lock on to a loop. */
static uint64_t next_step(struct debugger *debugger)
{
	debugger->random = debugger->random * 1664525 + 1013904223;
	return 1 + debugger->step / 2 + (debugger->step * debugger->random >> 32);
}

uint64_t debugger_update(struct debugger *debugger)
{
	struct machine *machine = debugger->machine;
	uint64_t now = core_time(&machine->core);

	while (debugger->next_at <= now) {
		bool has_accessed = serve_access(debugger, debugger->step);

		if (!has_accessed)
			debugger->next_at = now + POLL_CYCLES;
		else if (!dap_core_is_halted(&debugger->tap.dap))
			debugger->next_at = debugger->step ?
						    debugger->next_at + next_step(debugger) :
						    now + STATUS_DELAY_CYCLES;
	}
	if (debugger->has_left && machine->state == MACHINE_RUNNING)
		machine->state = MACHINE_HALTED;
	return debugger->next_at - now;
}

void debugger_serve_to_end(struct debugger *debugger)
{
	/* The status bits of the trace hardware follow the core's clock. */
	while (serve_access(debugger, true))
		debugger->machine->core.cycle += STATUS_DELAY_CYCLES;
}
