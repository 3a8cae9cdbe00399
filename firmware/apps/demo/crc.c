#include "crc.h"

#define POLYNOMIAL 0x07

static uint8_t crc8_update(uint8_t crc, uint8_t byte)
{
	crc ^= byte;
	for (int bit = 0; bit < 8; bit++)
		crc = (uint8_t)(crc << 1) ^ (crc & 0x80 ? POLYNOMIAL : 0);
	return crc;
}

uint8_t crc8(const uint8_t *bytes, size_t length)
{
	uint8_t crc = 0;

	for (size_t i = 0; i < length; i++)
		crc = crc8_update(crc, bytes[i]);
	return crc;
}
