/* Tells bare ITM bytes from a console log and from other trace, with no help from the user. */
#include "decode/coresight/itm/announcement.h"
#include "decode/coresight/itm/itm.h"

#define PACKET_SIZE_LONGEST 5
#define TYPICAL_PACKETS_MIN 16
/* So many typical packets are needed for each other one, timestamps and syncs aside. */
#define TYPICAL_PER_OTHER 4

/* Their headers are control characters, which neither text nor instruction trace has many of. */
static bool is_typical(const struct packet *packet)
{
	if (!itm_packet_is_defined(packet))
		return false;
	if (packet->kind == PACKET_DWT)
		return packet->detail == DWT_PC_SAMPLE || packet->detail == DWT_EXCEPTION;
	/* A run of one byte, such as 01 01 01, is more likely a pattern in memory than text. */
	return packet->kind == PACKET_STIMULUS && packet->detail == FWTRACE_WIRE_ITM_TEXT_PORT &&
	       packet->bytes[1] >= '\t';
}

static bool is_neutral(const struct packet *packet)
{
	return packet->kind == PACKET_ASYNC || packet->kind == PACKET_OVERFLOW ||
	       packet->kind == PACKET_LOCAL_TIMESTAMP ||
	       (packet->kind == PACKET_DWT && packet->detail >= DWT_DATA_VALUE &&
		itm_packet_is_defined(packet));
}

static bool starts_with_itm(const uint8_t *bytes, size_t size)
{
	const struct trace_source source = { .protocol = &itm_protocol };
	struct announcement_reader announcement = { 0 };
	struct packet_parser parser = { 0 };
	size_t typical = 0, other = 0;
	struct packet packet;

	for (size_t at = 0;
	     at < size && packet_parse(&parser, &source, bytes + at, size - at, false, &packet);
	     at += packet.size) {
		if (packet.kind == PACKET_STIMULUS &&
		    announcement_feed(&announcement, packet.detail, itm_payload_size(&packet),
				      packet.value))
			return true;
		typical += is_typical(&packet);
		other += !is_typical(&packet) && !is_neutral(&packet);
	}
	return typical >= TYPICAL_PACKETS_MIN && typical >= TYPICAL_PER_OTHER * other;
}

/* A capture may start inside a packet. */
bool itm_recognise(const uint8_t *bytes, size_t size)
{
	for (size_t skip = 0; skip < PACKET_SIZE_LONGEST && skip < size; skip++)
		if (starts_with_itm(bytes + skip, size - skip))
			return true;
	return false;
}
