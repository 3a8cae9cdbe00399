/* The registers that ETB10, the TMC and the TPIU share: Arm DDI 0314H and DDI 0461B. */
#pragma once

#include "coresight_driver.h"

#define BUF_SIZE              0x004 /* RDP or RSZ, in words */
#define BUF_STS               0x00c
#define BUF_STS_FULL          (1u << 0)
#define BUF_STS_TRIGGERED     (1u << 1)
#define BUF_RRD               0x010
#define BUF_RRP               0x014
#define BUF_RWP               0x018
#define BUF_TRG               0x01c
#define BUF_CTL               0x020
#define BUF_CTL_CAPTURE       (1u << 0)
#define BUF_FFSR              0x300
#define BUF_FFSR_STOPPED      (1u << 1)
#define BUF_FFCR              0x304
#define BUF_FFCR_FORMAT       0x3u
#define BUF_FFCR_FLUSH        (1u << 6)
#define BUF_FFCR_STOP_FLUSH   (1u << 12)
#define BUF_FFCR_STOP_TRIGGER (1u << 13)

#define FORMATTER_FRAME_SIZE 16u

/* The last steps of a start: sets up the formatter and the trigger count, and enables capture. */
void coresight_buffer_capture(struct coresight *cs);
int coresight_buffer_armed(struct coresight *cs);
/* Flushes everything upstream into the buffer, and then stops the formatter. */
int coresight_buffer_flush(struct coresight *cs);
/* Fills in cs->capture from the Full flag and the write position, in bytes. */
void coresight_buffer_measure(struct coresight *cs, size_t written);
void coresight_buffer_close(struct coresight *cs);
