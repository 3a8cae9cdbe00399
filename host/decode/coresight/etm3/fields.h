/* The fields and packets that PTM took over from ETMv3. */
#pragma once

#include "decode/coresight/reading.h"

/* A branch address as it stands in a packet. Its meaning depends on the instruction set. */
struct compressed_address {
	uint32_t value;
	uint8_t width;
	uint8_t fifth_byte; /* if there was one, it names the instruction set */
	bool is_full;
	bool info_follows;
};

/* In the alternative encoding a short address can be followed by exception information. */
struct compressed_address etm3_read_address(struct reading *in, uint8_t first, bool alternative);
/* Gives the packet its address. False if the fifth byte names no instruction set. */
bool etm3_expand_address(struct reading *in, const struct compressed_address *address);

/* The first exception information byte, after the address has been expanded. */
void etm3_take_exception_byte(struct reading *in, uint8_t byte);
/* The one that holds the upper bits of the exception number. */
void etm3_take_second_exception_byte(struct reading *in, uint8_t byte);
/* Tells ThumbEE from Thumb. */
void etm3_take_alternative_isa(struct reading *in, bool alternative);

void etm3_take_isync(struct reading *in, uint32_t address, uint8_t info);
void etm3_read_context_id(struct reading *in);

/* The packets that are the same in both; PACKET_RESERVED for any other. */
enum packet_kind etm3_read_shared_packet(struct reading *in, uint8_t header);
