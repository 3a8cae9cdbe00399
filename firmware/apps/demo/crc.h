#ifndef DEMO_CRC_H
#define DEMO_CRC_H

#include <stddef.h>
#include <stdint.h>

/* The CRC-8 of SMBus. */
uint8_t crc8(const uint8_t *bytes, size_t length);

#endif
