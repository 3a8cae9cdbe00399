#include "pipeline/live/swo_filter.h"

#include "base/util.h"
#include "decode/coresight/itm/itm.h"
#include "fwtrace_wire.h"

/* Bytes that may be SWO are kept from the screen for this long. */
#define HOLD_MS 50
/* Some other binary stream is not tried for ever. */
#define REFUSED_MAX 65536

#define EXCEPTION_ENTERED 1

/* Control characters that a console does not send. Most ITM packets have one. */
static bool may_be_swo(const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if ((uint8_t)bytes[i] < ' ' && (!bytes[i] || !strchr("\a\b\t\n\f\r\033", bytes[i])))
			return true;
	return false;
}

static void count_packet(struct swo_filter *filter, const struct packet *packet)
{
	bool is_bad = !itm_packet_is_defined(packet) || packet->flags & IN_DOUBT;

	filter->losses += (is_bad && !filter->in_loss) || packet->kind == PACKET_OVERFLOW;
	filter->in_loss = is_bad;
	if (is_bad || packet->kind != PACKET_DWT)
		return;
	if (packet->detail == DWT_PC_SAMPLE)
		filter->samples++;
	else if (packet->detail == DWT_EXCEPTION &&
		 DWT_EXCEPTION_ACTION(packet->value) == EXCEPTION_ENTERED)
		filter->exceptions++;
}

/* Leaves the start of an unfinished packet in the window. */
static void parse_window(struct swo_filter *filter)
{
	const struct trace_source source = { .protocol = &itm_protocol };
	char text[SWO_WINDOW_SIZE];
	size_t at = 0, text_size = 0;
	struct packet packet;

	for (; at < filter->size && packet_parse(&filter->parser, &source, filter->window + at,
						 filter->size - at, false, &packet);
	     at += packet.size) {
		count_packet(filter, &packet);
		if (!filter->in_loss && packet.kind == PACKET_STIMULUS &&
		    packet.detail == FWTRACE_WIRE_ITM_TEXT_PORT) {
			memcpy(text + text_size, filter->window + at + 1,
			       itm_payload_size(&packet));
			text_size += itm_payload_size(&packet);
		}
	}
	filter->size -= at;
	memmove(filter->window, filter->window + at, filter->size);
	filter->emit(filter->ctx, text, text_size);
}

void swo_filter_flush(struct swo_filter *filter)
{
	if (filter->is_swo)
		return;
	filter->emit(filter->ctx, (const char *)filter->window + filter->emitted,
		     filter->size - filter->emitted);
	filter->emitted = filter->size;
}

static void try_window(struct swo_filter *filter)
{
	if (!filter->is_swo)
		filter->is_swo = itm_recognise(filter->window, filter->size);
	if (filter->is_swo) {
		parse_window(filter);
	} else if (filter->size == SWO_WINDOW_SIZE) {
		swo_filter_flush(filter);
		filter->refused += filter->size;
		filter->size = filter->emitted = 0;
	}
}

void swo_filter_feed(struct swo_filter *filter, const char *bytes, size_t size, int64_t now)
{
	filter->bytes += size;
	while (size) {
		size_t some = MIN(size, SWO_WINDOW_SIZE - filter->size);

		if (!filter->is_swo && filter->emitted == filter->size) {
			if (filter->refused >= REFUSED_MAX || !may_be_swo(bytes, size)) {
				filter->size = filter->emitted = 0;
				break;
			}
			filter->held_since = now;
		}
		memcpy(filter->window + filter->size, bytes, some);
		filter->size += some;
		bytes += some;
		size -= some;
		try_window(filter);
	}
	if (now - filter->held_since >= HOLD_MS)
		swo_filter_flush(filter);
	filter->emit(filter->ctx, bytes, size);
}
