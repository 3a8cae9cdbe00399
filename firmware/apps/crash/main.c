/*
 * A sensor hub that crashes, long after its ring has wrapped. One message names a channel that
 * does not exist, and nothing checks that.
 */
#include <stdint.h>
#include <stdio.h>

#include "platform/tick.h"
#include "trace/fwtrace.h"

#define CHANNELS    4
#define MESSAGES    500
#define BAD_MESSAGE 437

struct message {
	uint8_t channel, value, checksum;
};

struct channel {
	uint32_t sum, count;
};

static struct channel channels[CHANNELS];

/* The entry past the end stands for whatever a real image has there. */
static struct channel *const volatile channel_table[CHANNELS + 1] = {
	&channels[0], &channels[1], &channels[2], &channels[3], (struct channel *)0xdeadbee0,
};

static volatile uint32_t milliseconds;

static void on_tick(void)
{
	milliseconds++;
}

static uint8_t checksum_of(const struct message *message)
{
	return (uint8_t) ~(message->channel + message->value);
}

static void receive_message(unsigned int number, struct message *message)
{
	message->channel = number == BAD_MESSAGE ? CHANNELS : number % CHANNELS;
	message->value = (uint8_t)(number * 37);
	message->checksum = checksum_of(message);
}

static struct channel *find_channel(unsigned int index)
{
	return channel_table[index];
}

static void add_sample(struct channel *channel, uint8_t value)
{
	channel->sum += value;
	channel->count++;
}

static void handle_message(const struct message *message)
{
	if (message->checksum == checksum_of(message))
		add_sample(find_channel(message->channel), message->value);
}

static void serve(void)
{
	for (unsigned int number = 0; number < MESSAGES; number++) {
		struct message message;

		receive_message(number, &message);
		handle_message(&message);
	}
}

int main(void)
{
	puts("sensor hub: serving");
	fwtrace_mark("serving");
	tick_start(1000, on_tick);
	serve();
	return 0;
}
