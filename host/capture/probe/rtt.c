/* Empties an up channel of an RTT control block. Only the channel's read offset is written. */
#include "capture/probe/probe.h"

#define ID           "SEGGER RTT"
#define UP_COUNT_AT  16
#define CHANNELS_AT  24
#define CHANNELS_MAX 255
#define OUR_NAME     "fwtrace"
#define SEARCH_PIECE 1024
/* One turn takes no more than this, so that a full buffer gets room soon. */
#define READ_MAX 4096

struct channel {
	uint64_t name, buffer;
	uint32_t size, write, read;
};

static size_t pointer_size(const struct probe *probe)
{
	return probe->mapping && probe->mapping->image->pointer_size == 8 ? 8 : 4;
}

static size_t channel_size(const struct probe *probe)
{
	return 2 * pointer_size(probe) + 16;
}

static int read_channel(const struct probe *probe, uint64_t address, struct channel *channel)
{
	size_t pointer = pointer_size(probe);
	bool big = probe->target->big_endian;
	uint8_t bytes[32];
	const uint8_t *words = bytes + 2 * pointer;
	int err = target_read_bytes(probe->target, address, bytes, channel_size(probe));

	if (!err)
		*channel = (struct channel){ read_uint(bytes, pointer, big),
					     read_uint(bytes + pointer, pointer, big),
					     read_uint(words, 4, big), read_uint(words + 4, 4, big),
					     read_uint(words + 8, 4, big) };
	return err;
}

/* A control block is aligned to a word. */
static int find_control_block(const struct probe *probe, uint64_t *address)
{
	const struct address_range *range = &probe->range;
	uint64_t size = MIN(MAX(range->size, sizeof(ID)), PROBE_RANGE_MAX);
	uint8_t bytes[SEARCH_PIECE + sizeof(ID)];

	for (uint64_t done = -range->address % 4; done < size; done += SEARCH_PIECE) {
		size_t piece = MIN(size - done, sizeof(bytes));
		int err = target_read_bytes(probe->target, range->address + done, bytes, piece);

		if (err)
			return err;
		for (size_t at = 0; at + sizeof(ID) <= piece; at += 4) {
			*address = range->address + done + at;
			if (!memcmp(bytes + at, ID, sizeof(ID)))
				return 0;
		}
	}
	return target_fail(probe->target, ERR_IO,
			   "there is no RTT control block at 0x%08" PRIx64
			   "; the firmware sets it up when tracing starts",
			   range->address);
}

/* Finds the channel that the runtime has named, or else channel 0. */
static int choose_channel(const struct probe *probe, uint64_t first, uint32_t count,
			  uint64_t *number)
{
	for (*number = count - 1; *number; --*number) {
		struct channel channel;
		char name[sizeof(OUR_NAME)] = "";
		int err = read_channel(probe, first + *number * channel_size(probe), &channel);

		if (!err && channel.size && channel.name)
			err = target_read_bytes(probe->target, channel.name, name, sizeof(name));
		if (err || !memcmp(name, OUR_NAME, sizeof(name)))
			return err;
	}
	return 0;
}

/* ERR_IO, since a reset of the board also leaves a channel like this for a while. */
static int read_sound_channel(const struct probe *probe, struct channel *channel)
{
	int err = read_channel(probe, probe->rtt_channel, channel);

	if (err || (channel->write < channel->size && channel->read < channel->size))
		return err;
	if (!channel->size)
		return target_fail(probe->target, ERR_IO,
				   "the RTT channel at 0x%08" PRIx64 " is not set up",
				   probe->rtt_channel);
	return target_fail(probe->target, ERR_IO,
			   "the RTT channel at 0x%08" PRIx64 " is damaged: its offsets are %" PRIu32
			   " and %" PRIu32 ", in a buffer of %" PRIu32 " bytes",
			   probe->rtt_channel, channel->write, channel->read, channel->size);
}

int rtt_open(struct probe *probe)
{
	uint64_t block, number = probe->options->channel;
	struct channel channel;
	uint32_t count;
	int err = find_control_block(probe, &block);

	if (err || (err = target_read_word(probe->target, block + UP_COUNT_AT, &count)))
		return err;
	if (number >= count || count > CHANNELS_MAX)
		return target_fail(probe->target, ERR_FORMAT,
				   "cannot read RTT channel %" PRIu64
				   ": the control block at 0x%08" PRIx64
				   " says that it has %" PRIu32 " up channel%s",
				   number, block, count, plural(count));
	if (!probe->options->has_channel &&
	    (err = choose_channel(probe, block + CHANNELS_AT, count, &number)))
		return err;
	probe->rtt_channel = block + CHANNELS_AT + number * channel_size(probe);
	if (!(err = read_sound_channel(probe, &channel)))
		target_note(probe->target, "reading RTT channel %" PRIu64 ", of %" PRIu32 " bytes",
			    number, channel.size);
	return err;
}

int rtt_read(struct probe *probe, FILE *out)
{
	struct channel channel;
	uint8_t bytes[READ_MAX];
	size_t total = 0;
	int err = read_sound_channel(probe, &channel);

	/* The bytes may wrap round the end of the buffer. */
	while (!err && channel.read != channel.write && total < READ_MAX) {
		uint32_t end = channel.write > channel.read ? channel.write : channel.size;
		size_t size = MIN(end - channel.read, READ_MAX - total);

		if ((err = target_read_bytes(probe->target, channel.buffer + channel.read, bytes,
					     size)))
			return err;
		fwrite(bytes, 1, size, out);
		total += size;
		channel.read = (channel.read + size) % channel.size;
	}
	if (err || !total)
		return err;
	return probe->target->write(probe->target, probe->rtt_channel + 2 * pointer_size(probe) + 8,
				    channel.read);
}
