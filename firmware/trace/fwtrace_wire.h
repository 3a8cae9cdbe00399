/*
 * The constants of the formats that the firmware sends and the host reads. docs/formats/ describes
 * them in console.md, packed.md and dump.md. Released captures depend on every value here.
 *
 * The CoreSight drivers and fwtrace_frame.c are copied into other firmware without this file, so
 * fwtrace_frame.h and coresight_dump.h repeat the few values that they need. A test compares them.
 */
#pragma once

/* Starts every call record, notice and wire line. */
#define FWTRACE_WIRE_PREFIX '~'

/* What the ring sends today. The host reads every earlier version too. */
#define FWTRACE_WIRE_VERSION 2
/* No line of function records is longer, without its line ending. */
#define FWTRACE_WIRE_COLUMNS 79

/* Notices: ~fwtrace VERSION KIND KEY=VALUE... */

#define FWTRACE_WIRE_NOTICE_TAG     "fwtrace"
#define FWTRACE_WIRE_NOTICE_VERSION 2

#define FWTRACE_WIRE_NOTICE_START   "start"   /* an image has started */
#define FWTRACE_WIRE_NOTICE_MOVED   "moved"   /* it has relocated itself */
#define FWTRACE_WIRE_NOTICE_RUNNING "running" /* for a host that joins late */
#define FWTRACE_WIRE_NOTICE_IMAGE   "image"   /* more keys for the next of those three */
#define FWTRACE_WIRE_NOTICE_DROPPED "dropped" /* call records were not sent */

#define FWTRACE_WIRE_KEY_ID    "id"    /* the GNU build ID, in hex */
#define FWTRACE_WIRE_KEY_HOOK  "hook"  /* the run-time address of __cyg_profile_func_enter */
#define FWTRACE_WIRE_KEY_CODE  "code"  /* FWTRACE_WIRE_CODE_SYMBOL less the hook, modulo 2^32 */
#define FWTRACE_WIRE_KEY_DATA  "data"  /* the same for FWTRACE_WIRE_DATA_SYMBOL */
#define FWTRACE_WIRE_KEY_PTR   "ptr"   /* version 1: the size of a pointer, in bytes */
#define FWTRACE_WIRE_KEY_ORDER "order" /* FWTRACE_WIRE_ORDER_BIG; left out if little-endian */
#define FWTRACE_WIRE_KEY_COUNT "count" /* call records dropped since the last such notice */
#define FWTRACE_WIRE_KEY_SUM   "sum"   /* the checksum of the notice, from its tag up to here */
#define FWTRACE_WIRE_ORDER_BIG "big"

/* Every image has these two, and the linker puts them at different distances from the hook. */
#define FWTRACE_WIRE_CODE_SYMBOL  "fwtrace_identify"
#define FWTRACE_WIRE_DATA_SYMBOL  "fwtrace_notice_head"
#define FWTRACE_WIRE_BUILD_ID_MAX 24

/* Wire lines: ~K12ab{PAYLOAD}34cd, with a stream letter, a line number and a checksum. */

#define FWTRACE_WIRE_STREAM_RING        'R' /* timed events */
#define FWTRACE_WIRE_STREAM_COUNT       'C' /* call counts */
#define FWTRACE_WIRE_STREAM_NAME        'N' /* the name of a task */
#define FWTRACE_WIRE_STREAM_BLOCK       'B' /* a block of the ring; a binary unit, never a line */
#define FWTRACE_WIRE_STREAM_DESCRIPTION 'E' /* a CoreSight dump's description, as text */
#define FWTRACE_WIRE_STREAM_DATA        'D' /* a CoreSight dump's trace bytes */

#define FWTRACE_WIRE_HEAD_SIZE   7   /* characters before the payload: ~K12ab{ */
#define FWTRACE_WIRE_TAIL_SIZE   5   /* characters after it, without the line ending: }34cd */
#define FWTRACE_WIRE_PAYLOAD_MAX 108 /* the most characters that the firmware puts in a payload */
#define FWTRACE_WIRE_BINARY_MAX  81  /* the bytes that so many characters hold */

/* Each character of a binary payload is the first digit plus a 6-bit value. */
#define FWTRACE_WIRE_DIGIT_BITS  6
#define FWTRACE_WIRE_FIRST_DIGIT '!'
#define FWTRACE_WIRE_LAST_DIGIT  '`'

/* The initial value of the checksum, which is CRC-16/CCITT-FALSE. */
#define FWTRACE_WIRE_CHECKSUM_START 0xffff

/*
 * Packed records: the payload of C lines, and of R lines in version 1, is a string of
 * variable-length numbers. A number's "width" is how many low bits it always has. A 1 bit then
 * announces each further group of bits, and a 0 bit ends the number.
 */

#define FWTRACE_WIRE_PACKED_VERSION 1
#define FWTRACE_WIRE_GROUP_BITS     2  /* the size of each further group */
#define FWTRACE_WIRE_ADDRESS_WIDTH  11 /* of an address, or of the difference between two */

/* The first number of every line holds two flags, and the version above them. */
#define FWTRACE_WIRE_FLAGS_WIDTH   3
#define FWTRACE_WIRE_FLAG_LAST     1 /* the line ends a flush */
#define FWTRACE_WIRE_FLAG_64_BIT   2 /* pointers have 64 bits, not 32 */
#define FWTRACE_WIRE_VERSION_SHIFT 2

/* C lines: two totals, then callee, caller and count for each arc. */

#define FWTRACE_WIRE_TOTAL_WIDTH  16 /* of the calls in all earlier lines */
#define FWTRACE_WIRE_MISSED_WIDTH 0  /* of the calls missed because the table was full */
#define FWTRACE_WIRE_COUNT_WIDTH  4  /* of one arc's count */

/* R lines in version 1: the core's number, a header of fields, then events. */

#define FWTRACE_WIRE_CORE_WIDTH 0

/* The header: the program's state before the line's first event. Each field has 32 bits. */
enum fwtrace_wire_field {
	FWTRACE_WIRE_FIELD_CALLS,      /* entries since the start, lost ones included */
	FWTRACE_WIRE_FIELD_TIME,       /* the clock; in version 1, less the tracer's slow path */
	FWTRACE_WIRE_FIELD_DEPTH,      /* open calls, those of interrupt handlers included */
	FWTRACE_WIRE_FIELD_TASK,       /* the running task's number; 0 before any switch */
	FWTRACE_WIRE_FIELD_SENDER,     /* 1 + the depth at which this task sends the ring, or 0 */
	FWTRACE_WIRE_FIELD_RATE,       /* the clock's rate in Hz */
	FWTRACE_WIRE_FIELD_ENTER_COST, /* the hooks' share of the time before an entry */
	FWTRACE_WIRE_FIELD_EXIT_COST,  /* the same, before an exit */
	FWTRACE_WIRE_FIELD_LOSS,       /* an enum fwtrace_wire_loss */
	/*
	 * 1 + the number of outer calls that stayed open throughout that loss or, if there was
	 * none, throughout the previous line. 0 if unknown.
	 */
	FWTRACE_WIRE_FIELD_KEPT,
	FWTRACE_WIRE_FIELD_TIME_HIGH, /* from version 2: the clock's upper 32 bits */
	FWTRACE_WIRE_V2_FIELDS,
	FWTRACE_WIRE_FIELDS = FWTRACE_WIRE_FIELD_TIME_HIGH /* in version 1 */
};

/* Initialises an array with the width of each field. */
/* clang-format off */
#define FWTRACE_WIRE_FIELD_WIDTHS { 16, 30, 4, 0, 0, 26, 10, 10, 0, 4 }
/* clang-format on */

/* Version 1's sender field, which holds the task as well as the depth. */
#define FWTRACE_WIRE_SENDER(task, depth) (((task) << 16) + (depth) + 1)
/* The highest task number, which has 16 bits there. The next task is number 1 again. */
#define FWTRACE_WIRE_TASK_MAX 0xffffu

/* The two costs are in clock ticks, multiplied by this. */
#define FWTRACE_WIRE_COST_SCALE 16

/* What the firmware lost just before a line. */
enum fwtrace_wire_loss {
	FWTRACE_WIRE_LOSS_NONE,
	FWTRACE_WIRE_LOSS_DROPPED,     /* the ring was full, so new events were not stored */
	FWTRACE_WIRE_LOSS_OVERWRITTEN, /* old events made way for new ones */
};

/* An exit starts with a 0 bit. Any other event starts with a 1 bit and one of these codes. */
enum fwtrace_wire_code {
	FWTRACE_WIRE_CODE_NOTE,      /* two values follow, a and b, and then the note's kind */
	FWTRACE_WIRE_CODE_INTERRUPT, /* the first entry in an interrupt; an arc's code follows */
	FWTRACE_WIRE_CODE_NEW_ARC,   /* an entry; its callee and caller follow */
	FWTRACE_WIRE_CODE_FIRST_ARC, /* plus i: an entry on the line's new arc number i again */
};

#define FWTRACE_WIRE_ARCS_MAX    14 /* only a line's first so many new arcs get a number */
#define FWTRACE_WIRE_CODE_WIDTH  3
#define FWTRACE_WIRE_TICKS_WIDTH 7 /* of the time since the previous event, or of a note's kind */
#define FWTRACE_WIRE_VALUE_WIDTH 6 /* of a note's a and b */

/*
 * A note is any event but an entry or an exit. A reader skips kinds that it does not know. In a
 * "named" note, a is the length of the name, which TEXT notes have sent just before.
 */
enum fwtrace_wire_note {
	FWTRACE_WIRE_NOTE_TIME,        /* a * 2^32 + b ticks pass */
	FWTRACE_WIRE_NOTE_SET,         /* field a, from SENDER to EXIT_COST, becomes b */
	FWTRACE_WIRE_NOTE_SWITCH,      /* task a runs, with b calls open */
	FWTRACE_WIRE_NOTE_TEXT,        /* b is piece number a of the next name, first byte lowest */
	FWTRACE_WIRE_NOTE_MARK,        /* named; b is an enum fwtrace_wire_mark */
	FWTRACE_WIRE_NOTE_TASK_NAME,   /* named; b is the task */
	FWTRACE_WIRE_NOTE_CRASH,       /* named for its reason; the backtrace lacks b inner calls */
	FWTRACE_WIRE_NOTE_REGISTER,    /* named; b is its value at the crash */
	FWTRACE_WIRE_NOTE_STACK_FRAME, /* callee a, call site b; the innermost comes first */
	FWTRACE_WIRE_NOTE_LINE,        /* a line of console text ended; b hashes its last a bytes */
	FWTRACE_WIRE_NOTE_LINES_DUE,   /* a printed lines still await their LINE notes */
	/* From version 2. */
	FWTRACE_WIRE_NOTE_INTERRUPT,   /* in a block, an interrupt's first entry: callee a, caller b
					*/
	FWTRACE_WIRE_NOTE_TRACER_TIME, /* a * 2^32 + b of the next event's ticks are the tracer's */
	FWTRACE_WIRE_NOTE_THRESHOLD,   /* calls under a ns are hidden; b since the start */
	FWTRACE_WIRE_NOTE_OPERANDS,    /* a and b are the next note's third and fourth values */
	FWTRACE_WIRE_NOTE_SHORT_CALLS, /* b hidden calls of a; then their total and self times */
	/* An RTOS. A priority is 1 + its value with the sign in bit 0, or 0 if it is unknown. */
	FWTRACE_WIRE_NOTE_TASK_CREATED = 16, /* task a, with priority b */
	FWTRACE_WIRE_NOTE_TASK_DELETED,      /* task a */
	FWTRACE_WIRE_NOTE_TASK_READY,        /* task a, whose own priority is b */
	FWTRACE_WIRE_NOTE_TASK_BLOCKED,      /* a is the task, above a reason; b is the object */
	FWTRACE_WIRE_NOTE_TASK_PRIORITY,     /* task a's own is b */
	FWTRACE_WIRE_NOTE_TASK_INHERITED,    /* task a runs at priority b */
	FWTRACE_WIRE_NOTE_GIVEN,             /* object a; b is its level, above its kind */
	FWTRACE_WIRE_NOTE_TAKEN,             /* the same */
	FWTRACE_WIRE_NOTE_FAILED,            /* the same, with level 0 */
	FWTRACE_WIRE_NOTE_ALLOCATED,         /* b bytes at a; the third value is the caller */
	FWTRACE_WIRE_NOTE_FREED,             /* the block at a */
	FWTRACE_WIRE_NOTE_SLEEP,             /* it begins if a is 1, and ends if a is 0 */
	FWTRACE_WIRE_NOTE_VALUE,             /* named; b is the value, with the sign in bit 0 */
	FWTRACE_WIRE_NOTE_OBJECT_NAME,       /* named; b is the object */
	FWTRACE_WIRE_NOTE_TASK_STATE,        /* in a crash dump: task a, and its reason b */
	FWTRACE_WIRE_NOTE_TASK_WAIT,         /* that task waits for object a, in a call from b */
	FWTRACE_WIRE_NOTE_UNMEASURED_HOOKS,  /* a filter or a pause left their cost in the times */
};

/* Added to READY, GIVEN, TAKEN and FAILED in an interrupt handler, which may not be traced. */
#define FWTRACE_WIRE_NOTE_IN_HANDLER 0x100u

/* An object is known by the low 32 bits of its address; a notification, by its task's number. */
enum fwtrace_wire_object_kind {
	FWTRACE_WIRE_OBJECT_QUEUE = 1,
	FWTRACE_WIRE_OBJECT_SEMAPHORE,
	FWTRACE_WIRE_OBJECT_MUTEX,
	FWTRACE_WIRE_OBJECT_NOTIFICATION,
	FWTRACE_WIRE_OBJECT_EVENT_GROUP,
};

enum fwtrace_wire_state {
	FWTRACE_WIRE_STATE_UNKNOWN,
	FWTRACE_WIRE_STATE_READY,
	FWTRACE_WIRE_STATE_DELAYED,
	FWTRACE_WIRE_STATE_SUSPENDED,
	FWTRACE_WIRE_STATE_TO_TAKE,
	FWTRACE_WIRE_STATE_TO_GIVE,
};

#define FWTRACE_WIRE_OBJECT_KIND_BITS 3
#define FWTRACE_WIRE_STATE_BITS       3
/* A "reason" is a task's state, with the kind of object that it waits for above it. */
#define FWTRACE_WIRE_REASON(state, kind) ((uint32_t)(kind) << FWTRACE_WIRE_STATE_BITS | (state))
#define FWTRACE_WIRE_REASON_BITS         (FWTRACE_WIRE_STATE_BITS + FWTRACE_WIRE_OBJECT_KIND_BITS)

enum fwtrace_wire_mark {
	FWTRACE_WIRE_MARK_POINT,
	FWTRACE_WIRE_MARK_SPAN_BEGIN,
	FWTRACE_WIRE_MARK_SPAN_END,
};

#define FWTRACE_WIRE_NAME_MAX        40 /* bytes in a name */
#define FWTRACE_WIRE_NAME_PIECE_SIZE 4  /* bytes in a TEXT note */

/*
 * The 32-bit hash in a LINE note: hash = hash * MULTIPLIER + (c | 0x20) for each visible character,
 * sent modulo MODULUS. The multiplier is even, so only the last LENGTH characters affect it.
 */
#define FWTRACE_WIRE_HASH_MULTIPLIER 34
#define FWTRACE_WIRE_HASH_MODULUS    65521
#define FWTRACE_WIRE_HASH_LENGTH     32

/*
 * R lines in version 2 are made of 6-bit digits, one to a character. A number has 5 bits in each
 * digit, lowest first.
 */

#define FWTRACE_WIRE_DIGIT_VALUE_BITS 5
#define FWTRACE_WIRE_DIGIT_MORE       32 /* another digit of the number follows */

/* The first digit. Its low bits make a reader of version 1 see a later version. */
#define FWTRACE_WIRE_LINE_VERSION_MASK 7
#define FWTRACE_WIRE_LINE_V2           6
#define FWTRACE_WIRE_LINE_LAST         8  /* the line ends a flush */
#define FWTRACE_WIRE_LINE_FULL         16 /* the header has every field, whole */
#define FWTRACE_WIRE_LINE_CONTEXT      32 /* a short header also has the core, task and sender */

#define FWTRACE_WIRE_FULL_HEADER_PERIOD 32 /* at least every so many lines have a full header */
#define FWTRACE_WIRE_CALLS_DIGITS       2  /* a short header has only the low digits of these two */
#define FWTRACE_WIRE_TIME_DIGITS        5

/* An event's first digit is one of these, plus so many low bits of its ticks. */
#define FWTRACE_WIRE_V2_EXIT      0
#define FWTRACE_WIRE_V2_EXIT_BITS 4
#define FWTRACE_WIRE_V2_ARC       16 /* plus 4 * i: an entry on the line's new arc number i again */
#define FWTRACE_WIRE_V2_ARC_BITS  2
#define FWTRACE_WIRE_V2_ARCS_MAX  8
#define FWTRACE_WIRE_V2_NEW_ARC   48 /* an entry; its callee and caller follow */
/* Added to that: the caller is relative to the last new arc's callee, not to its caller. */
#define FWTRACE_WIRE_V2_FROM_CALLEE  4
#define FWTRACE_WIRE_V2_NEW_ARC_BITS 2
#define FWTRACE_WIRE_V2_NOTE         56 /* its kind, a and b follow */
#define FWTRACE_WIRE_V2_NOTE_BITS    2
/* These take no time. */
#define FWTRACE_WIRE_V2_INTERRUPT 60 /* the entry that follows is an interrupt's first */
#define FWTRACE_WIRE_V2_TRACER    61 /* a TRACER_TIME note; b follows */
#define FWTRACE_WIRE_V2_LINES_DUE 62 /* a LINES_DUE note; a follows */

/* N lines: these bytes, then the name. */
enum fwtrace_wire_name_byte {
	FWTRACE_WIRE_NAME_OF, /* an enum fwtrace_wire_name_of; a reader skips other values */
	FWTRACE_WIRE_NAME_CORE,
	FWTRACE_WIRE_NAME_NUMBER, /* four bytes, lowest first */
	FWTRACE_WIRE_NAME_TEXT = FWTRACE_WIRE_NAME_NUMBER + 4
};

enum fwtrace_wire_name_of {
	FWTRACE_WIRE_NAME_OF_TASK,
	FWTRACE_WIRE_NAME_OF_OBJECT,
};

/* Blocks, as they are in RAM. An event starts with 16 bits: one of these types, plus its ticks. */

#define FWTRACE_WIRE_EVENT_EXIT   0x0000u
#define FWTRACE_WIRE_EVENT_ENTRY  0x4000u /* the callee and the caller follow */
#define FWTRACE_WIRE_EVENT_NOTE   0x8000u /* a, b and a 16-bit kind follow */
#define FWTRACE_WIRE_EVENT_TRACER 0xc000u /* a TRACER_TIME note, with b in place of the ticks */
#define FWTRACE_WIRE_TICKS_MAX    0x3fffu

/* A block starts with its number, size, boot and count of text lines, and then has the fields. */
#define FWTRACE_WIRE_BLOCK_SIZE_AT     4
#define FWTRACE_WIRE_BLOCK_BOOT_AT     6
#define FWTRACE_WIRE_BLOCK_FIELDS_AT   12
#define FWTRACE_WIRE_BLOCK_HEADER_SIZE 56
#define FWTRACE_WIRE_BLOCK_MAX         1024

/*
 * A binary unit: '~', two sync bytes, the stream, a 16-bit number and size, four bytes that
 * describe the block (flags, core, loss, version), the block, and two sums.
 */
#define FWTRACE_WIRE_BINARY_SYNC_1    0xf5
#define FWTRACE_WIRE_BINARY_SYNC_2    0xc1
#define FWTRACE_WIRE_BINARY_HEAD_SIZE 12
#define FWTRACE_WIRE_BINARY_PREFACE_SIZE \
	4 /* the last bytes of the head, which describe the block */
#define FWTRACE_WIRE_BINARY_TAIL_SIZE 8

#define FWTRACE_WIRE_BLOCK_LAST       1 /* the unit ends a flush */
#define FWTRACE_WIRE_BLOCK_64_BIT     2
#define FWTRACE_WIRE_BLOCK_BIG_ENDIAN 4

/* The 32-bit words by which a ring in RAM describes itself. Offsets count from the core's state. */
enum fwtrace_wire_ring_word {
	FWTRACE_WIRE_RING_MAGIC,      /* FWTRACE_WIRE_RING_FIRST_WORD */
	FWTRACE_WIRE_RING_LAYOUT,     /* FWTRACE_WIRE_RING_SECOND_WORD */
	FWTRACE_WIRE_RING_OWN_OFFSET, /* of these words */
	FWTRACE_WIRE_RING_POINTER_SIZE,
	FWTRACE_WIRE_RING_HEAD_OFFSET, /* of the open block's number */
	FWTRACE_WIRE_RING_BLOCKS_OFFSET,
	FWTRACE_WIRE_RING_BLOCK_SIZE,
	FWTRACE_WIRE_RING_IDENTITIES,       /* how many follow these words */
	FWTRACE_WIRE_RING_THRESHOLD_OFFSET, /* of a THRESHOLD note's two values; 0 if none */
	FWTRACE_WIRE_RING_TASK_COUNT,
	FWTRACE_WIRE_RING_TASKS_OFFSET,
	FWTRACE_WIRE_RING_TASK_SIZE,
	FWTRACE_WIRE_RING_TASK_NAME_OFFSET, /* within a task, which starts with a handle and number
					     */
	FWTRACE_WIRE_RING_BLOCK_COUNT,
	FWTRACE_WIRE_RING_ADDRESS, /* the low 32 bits of the state's address */
	FWTRACE_WIRE_RING_CORE,
	FWTRACE_WIRE_RING_WORDS
};

#define FWTRACE_WIRE_RING_FIRST_WORD  0x72747766u /* "fwtr", if little-endian */
#define FWTRACE_WIRE_RING_SECOND_WORD 0x32f5c1d2u

/* An identity in RAM: the 32-bit words below, then the build ID. */
enum fwtrace_wire_identity_word {
	FWTRACE_WIRE_IDENTITY_HOOK,
	FWTRACE_WIRE_IDENTITY_HOOK_HIGH,
	FWTRACE_WIRE_IDENTITY_CODE,
	FWTRACE_WIRE_IDENTITY_DATA,
	FWTRACE_WIRE_IDENTITY_ID_SIZE,
	FWTRACE_WIRE_IDENTITY_WORDS
};

/* The ITM's stimulus ports. An announcement is the 32-bit words below, and then their sum. */

#define FWTRACE_WIRE_ITM_TEXT_PORT      0
#define FWTRACE_WIRE_SWO_PORT           27
#define FWTRACE_WIRE_SWO_MAGIC          0xf5d0a100u
#define FWTRACE_WIRE_SWO_LENGTH_MASK    0xffu
#define FWTRACE_WIRE_SWO_SUM_MULTIPLIER 31u
#define FWTRACE_WIRE_SWO_WATCHES        4
#define FWTRACE_WIRE_SWO_ID_BYTES       20

enum fwtrace_wire_swo_word {
	FWTRACE_WIRE_SWO_HEAD, /* the magic number, plus the number of words before the sum */
	FWTRACE_WIRE_SWO_CORE_HZ,
	FWTRACE_WIRE_SWO_PERIOD,
	FWTRACE_WIRE_SWO_WATCHED, /* an address for each comparator */
	FWTRACE_WIRE_SWO_ID_SIZE = FWTRACE_WIRE_SWO_WATCHED + FWTRACE_WIRE_SWO_WATCHES,
	FWTRACE_WIRE_SWO_ID,
	FWTRACE_WIRE_SWO_WORDS = FWTRACE_WIRE_SWO_ID + FWTRACE_WIRE_SWO_ID_BYTES / 4
};

/* The CoreSight dump: a description in E lines, the data in D lines, and the description again. */

#define FWTRACE_WIRE_DUMP_VERSION 2
#define FWTRACE_WIRE_DUMP_COLUMNS 79
/* The number of the first line in each copy of the description. */
#define FWTRACE_WIRE_DUMP_OPENING_COPY 0x000
#define FWTRACE_WIRE_DUMP_CLOSING_COPY 0x100
/* Trace bytes in a D line: whole formatter frames, so that a lost line leaves the rest aligned. */
#define FWTRACE_WIRE_DUMP_LINE_BYTES    48
#define FWTRACE_WIRE_DUMP_V1_LINE_BYTES 80

/* A compressed dump has blocks in place of D lines. */
#define FWTRACE_WIRE_DUMP_STREAM_BLOCK     'Y' /* any line of a block but its last */
#define FWTRACE_WIRE_DUMP_STREAM_BLOCK_END 'Z'
#define FWTRACE_WIRE_DUMP_BLOCK_LINE_BYTES 50
#define FWTRACE_WIRE_DUMP_BLOCK_BYTES      4096 /* the most of the buffer that one block covers */
/* After the LZ4 data, little-endian: its size (2), and the block's length (2) and offset (4). */
#define FWTRACE_WIRE_DUMP_TRAILER_SIZE 8
