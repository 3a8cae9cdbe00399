/*
 * Puts a sample's piece of stack in the queue. A whole stack would take a console too long, so only
 * the words that an unwinder could ask for are kept: return addresses, frame pointers, and parts of
 * exception frames. Stale words get in too. The host's call-frame information tells them apart.
 * Most of a stack is as it was at the last sample, and is sent as a repeat of that.
 */
#include "fwtrace_sampler.h"

#if FWTRACE_SAMPLE

/* Ordinary numbers are often below this, so there a word must also follow a call to be kept. */
#define SMALL_ADDRESS 0x100000
/* But not in these outermost words, where a kernel puts a task's made-up return address. */
#define OUTERMOST_WORDS 16

/* Every so many stacks, one repeats nothing. A lost line cuts the stacks up to the next such. */
#define WHOLE_STACK_PERIOD 32

#define EXC_RETURN_PREFIX 0xffffff80u
#define XPSR_FIXED_BITS   0x01f00000u /* Thumb state, and four that are reserved */
#define XPSR_THUMB        0x01000000u

typedef uintptr_t __attribute__((__may_alias__)) stack_word;

struct scan {
	uintptr_t code_start, code_size;
	bool has_frames;      /* exception frames may be among the words */
	uintptr_t process_sp; /* then the other stack's pointer, or 0 */
	uint32_t room;        /* for so many more words */
	uintptr_t next;       /* the address after the last word that an item covers */
	/* Unless `copy` is NULL: the last sample's words from here on, and where this one's go. */
	const struct fwtrace_stack_word *old, *old_end;
	struct fwtrace_stack_word *copy;
	uintptr_t repeat_start, repeat_end; /* of the words that await an item; equal if none do */
};

FWTRACE_INLINE bool follows_call(const struct scan *scan, uintptr_t address)
{
	if (address - scan->code_start < 4)
		return false;
#if defined(__arm__) && !FWTRACE_BIG_ENDIAN
	const uint16_t *before = (const uint16_t *)(address & ~(uintptr_t)1) - 2;

	if (address & 1) /* Thumb's BL, and BLX with an offset or a register */
		return (before[0] >> 11 == 0x1e && before[1] >> 14 == 3) || before[1] >> 7 == 0x8f;
	/* Arm's, and BX after MOV LR, PC. */
	return !FWTRACE_CORTEX_M && address % 4 == 0 &&
	       ((before[1] >> 8 & 0xf) == 0xb || before[1] >> 9 == 0x7d ||
		(before[1] & 0xfff) == 0x12f);
#elif defined(__aarch64__) && !FWTRACE_BIG_ENDIAN
	const uint32_t *before = (const uint32_t *)address - 1;

	return address % 4 == 0 && (*before >> 26 == 0x25 || *before >> 16 == 0xd63f);
#else
	return true;
#endif
}

FWTRACE_SKIP static void end_repeat(struct scan *scan)
{
	if (scan->repeat_start == scan->repeat_end)
		return;
	fwtrace_put_item(FWTRACE_WIRE_ITEM_STACK,
			 FWTRACE_WIRE_STACK_REPEAT +
				 (scan->repeat_start - scan->next) / sizeof(stack_word),
			 scan->repeat_end);
	scan->next = scan->repeat_start = scan->repeat_end;
}

/* False if the last sample did not have this word. A repeat never spans a word that has gone. */
FWTRACE_INLINE bool add_to_repeat(struct scan *scan, uintptr_t address, uintptr_t value)
{
	if (!FWTRACE_SAMPLE_STACKS || !scan->copy)
		return false;
	scan->copy->address = address;
	scan->copy++->value = value;
	for (; scan->old != scan->old_end && scan->old->address < address; scan->old++)
		end_repeat(scan);
	if (scan->old == scan->old_end || scan->old->address != address ||
	    scan->old++->value != value) {
		end_repeat(scan);
		return false;
	}
	if (scan->repeat_start == scan->repeat_end)
		scan->repeat_start = address;
	scan->repeat_end = address + sizeof(stack_word);
	return true;
}

FWTRACE_SKIP static void keep(struct scan *scan, uintptr_t address, uintptr_t value)
{
	bool is_code = value - scan->code_start <= scan->code_size;

	if (!scan->room || address < scan->next)
		return;
	scan->room--;
	if (add_to_repeat(scan, address, value))
		return;
	fwtrace_put_item(is_code ? FWTRACE_WIRE_ITEM_CODE : FWTRACE_WIRE_ITEM_WORD,
			 (address - scan->next) / sizeof(stack_word), value);
	scan->next = address + sizeof(stack_word);
}

/* Where the piece that starts at `sp` ends. That is `sp` itself if it is in no known RAM. */
FWTRACE_INLINE uintptr_t end_of_piece(uintptr_t sp)
{
	const struct fwtrace_range *ram = fwtrace_sampler.memory->ram;
	const struct fwtrace_range *const last = ram + 3;

	while (sp < ram->start || sp >= ram->end)
		if (ram++ == last)
			return sp;

	uintptr_t size = sp % sizeof(stack_word) ? 0 : ram->end - sp;

#if FWTRACE_TASKS
	/* Kernels often put a task's control block just above its stack, and never inside it. */
	uintptr_t handle = fwtrace_sampler.task ? (uintptr_t)fwtrace_sampler.task->handle : 0;

	if (handle - sp < size)
		size = handle - sp;
#endif
	size = size < FWTRACE_SAMPLE_STACK_SIZE ? size : FWTRACE_SAMPLE_STACK_SIZE;
	return sp + size - size % sizeof(stack_word);
}

/* The first word from `at` on that is in one of two ranges, or `end`. Sampling is mostly this. */
__attribute__((__noinline__)) FWTRACE_SKIP static const stack_word *
find_pointer(const struct scan *scan, const stack_word *at, const stack_word *end)
{
	uintptr_t code_start = scan->code_start, code_size = scan->code_size;
	uintptr_t start = (uintptr_t)at, size = (uintptr_t)end - start;

	for (; at != end; at++) {
		uintptr_t value = *at;

		/* A Cortex-M's return addresses are odd. And 0 is none, even if code starts there.
		 */
		if (value - code_start <= code_size ? (FWTRACE_CORTEX_M ? value & 1 : value) != 0 :
						      value - start <= size)
			break;
	}
	return at;
}

/* A handler saves the frame pointer of the task that it has interrupted. */
FWTRACE_INLINE bool is_in_process_stack(const struct scan *scan, uintptr_t value)
{
	return scan->process_sp && value - scan->process_sp <= FWTRACE_SAMPLE_STACK_SIZE;
}

FWTRACE_INLINE bool is_in_exception_frame(const struct scan *scan, const stack_word *at,
					  const stack_word *end)
{
	return *at - scan->code_start < scan->code_size && !(*at & 1) && at + 1 != end &&
	       (at[1] & XPSR_FIXED_BITS) == XPSR_THUMB;
}

FWTRACE_SKIP static void put_piece(struct scan *scan, uint32_t which, uintptr_t sp)
{
	const stack_word *const start = (const stack_word *)sp, *const end = (const stack_word *)
									end_of_piece(sp);

	if (!scan->room)
		return;
	scan->room--;
	fwtrace_put_item(FWTRACE_WIRE_ITEM_STACK, which, sp);
	scan->next = sp;
	for (const stack_word *at = start; at != end && scan->room; at++) {
		if (!scan->has_frames && (at = find_pointer(scan, at, end)) == end)
			break;

		uintptr_t value = *at, address = (uintptr_t)at;

		if (scan->has_frames && is_in_exception_frame(scan, at, end)) {
			keep(scan, address, value);
			keep(scan, address + sizeof(stack_word), at[1]);
		} else if (value - scan->code_start <= scan->code_size) {
			if (value >= SMALL_ADDRESS || (value && end - at <= OUTERMOST_WORDS) ||
			    follows_call(scan, value))
				keep(scan, address, value);
		} else if (value - address <= (uintptr_t)end - address ||
			   (scan->has_frames &&
			    (value >= EXC_RETURN_PREFIX || is_in_process_stack(scan, value)))) {
			/* A saved frame pointer points further out than where it is saved. */
			keep(scan, address, value);
		}
	}
}

/* For a sample in thread mode, which has one piece. */
FWTRACE_INLINE void put_piece_with_repeats(struct scan *scan, uintptr_t sp)
{
#if FWTRACE_SAMPLE_STACKS
	struct fwtrace_sampler *sampler = &fwtrace_sampler;
	uint32_t turn = sampler->stacks++;
	struct fwtrace_stack_word *copy = sampler->words[turn % 2];

	scan->copy = copy;
	scan->old = sampler->words[!(turn % 2)];
	scan->old_end = scan->old + (turn % WHOLE_STACK_PERIOD ? sampler->last_word_count : 0);
	put_piece(scan, FWTRACE_WIRE_STACK_CURRENT, sp);
	end_repeat(scan);
	sampler->last_word_count = (uint32_t)(scan->copy - copy);
#else
	put_piece(scan, FWTRACE_WIRE_STACK_CURRENT, sp);
#endif
}

FWTRACE_SKIP void fwtrace_put_stack(const struct fwtrace_interrupted *at, bool is_crash)
{
	const struct fwtrace_range *code = &fwtrace_sampler.memory->code;
	struct scan scan;

	scan.code_start = code->start;
	scan.code_size = code->end - code->start;
	scan.room = FWTRACE_SAMPLE_WORDS;
	scan.next = scan.repeat_start = scan.repeat_end = 0;
	scan.copy = NULL;
	scan.has_frames = FWTRACE_CORTEX_M && at->exception;
	scan.process_sp = scan.has_frames ? at->process_sp : 0;

	/* The registers count as words at address 0. A function may use LR for data. */
	if (at->lr - code->start <= scan.code_size || scan.has_frames)
		keep(&scan, 0, at->lr);
	if (at->fp - at->sp <= FWTRACE_SAMPLE_STACK_SIZE || is_in_process_stack(&scan, at->fp))
		keep(&scan, sizeof(stack_word), at->fp);
	if (at->extra - at->sp <= FWTRACE_SAMPLE_STACK_SIZE ||
	    is_in_process_stack(&scan, at->extra) ||
	    (at->extra >= SMALL_ADDRESS && at->extra - code->start <= scan.code_size))
		keep(&scan, 2 * sizeof(stack_word), at->extra);
	if (!scan.has_frames && !is_crash) {
		put_piece_with_repeats(&scan, at->sp);
		return;
	}
	fwtrace_sampler.last_word_count = 0;
	put_piece(&scan, FWTRACE_WIRE_STACK_CURRENT, at->sp);
	if (scan.process_sp)
		put_piece(&scan, FWTRACE_WIRE_STACK_PROCESS, scan.process_sp);
}

#endif
