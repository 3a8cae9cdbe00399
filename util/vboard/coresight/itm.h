/* What passes between the DWT, the ITM and the SWO. A board without an ITM drops the packets. */
#pragma once

#include "vboard/coresight/system.h"

/* The ITM has no clock of its own: dwt_update() tells it the time. */
void itm_pass_time(struct coresight *system, uint64_t cycles);
/* `size` is 1, 2 or 4. */
void itm_hardware_packet(struct coresight *system, unsigned int id, unsigned int size,
			 uint32_t payload);
void itm_sync(struct coresight *system);

/* How long the pin takes to send one of the ITM's bytes. */
uint64_t swo_cycles_per_byte(const struct coresight *system);
