/* Packets that ETMv3 (Arm IHI 0014) and PTM (Arm IHI 0035) have in common. */
#pragma once

#include "vboard/encode/encoder.h"

#define ETM3_A_SYNC_ZEROS 5
#define ETM3_I_SYNC       0x08
#define ETM3_TRIGGER      0x0c
#define ETM3_TIMESTAMP    0x42
#define ETM3_CONTEXT_ID   0x6e

/* `full` forbids compression. An exception byte has to follow if `exception`. */
void etm3_put_branch(struct encoder *encoder, struct pc_state target, bool full, bool exception);
void etm3_put_exception(struct encoder *encoder, const struct exception *exception, bool cancel);
void etm3_put_sync_address(struct encoder *encoder, struct pc_state pc);
void etm3_put_sync_information(struct encoder *encoder, enum sync_reason reason);

/* For struct encoder_ops. */
void etm3_put_context(struct encoder *encoder);
void etm3_put_timestamp(struct encoder *encoder, uint64_t time);
void etm3_put_trigger(struct encoder *encoder);
