#include "decode/samples/bad_call.h"

#include <elf.h>
#include <stdio.h>

#include "base/util.h"
#include "decode/records/attribution.h"
#include "decode/records/branches.h"

/* The branches that take their target from a register, as it is. */
static const struct register_branch {
	unsigned int machine;
	bool thumb, links;
	unsigned int size;
	uint32_t mask, bits;
	unsigned int shift, register_mask;
} branches[] = {
	{ EM_ARM, true, true, 2, 0xff87, 0x4780, 3, 0xf },                /* BLX */
	{ EM_ARM, true, false, 2, 0xff87, 0x4700, 3, 0xf },               /* BX */
	{ EM_ARM, false, true, 4, 0x0ffffff0, 0x012fff30, 0, 0xf },       /* BLX */
	{ EM_ARM, false, false, 4, 0x0ffffff0, 0x012fff10, 0, 0xf },      /* BX */
	{ EM_AARCH64, false, true, 4, 0xfffffc1f, 0xd63f0000, 5, 0x1f },  /* BLR */
	{ EM_AARCH64, false, false, 4, 0xfffffc1f, 0xd61f0000, 5, 0x1f }, /* BR */
	{ EM_RISCV, false, true, 4, 0xfff07fff, 0xe7, 15, 0x1f },         /* JALR */
	{ EM_RISCV, false, false, 4, 0xfff07fff, 0x67, 15, 0x1f },        /* JR */
	{ EM_RISCV, false, true, 2, 0xf07f, 0x9002, 7, 0x1f },            /* C.JALR */
	{ EM_RISCV, false, false, 2, 0xf07f, 0x8002, 7, 0x1f },           /* C.JR */
};

struct search {
	const struct image *image;
	const struct crash *crash;
	uint64_t pc;
};

/* Bit 0 may be Thumb's. */
static bool holds_pc(const struct search *search, unsigned int number)
{
	char digits[12];

	snprintf(digits, sizeof(digits), "%u", number);
	for (size_t i = 0; i < search->crash->register_count; i++) {
		const struct crash_register *found = &search->crash->registers[i];

		if ((found->name[0] == 'r' || found->name[0] == 'x') &&
		    !strcmp(found->name + 1, digits))
			return (found->value | 1) == (search->pc | 1);
	}
	return false;
}

/* Whether the instruction that ends at `end` is a call, or else a jump, that goes to the PC. */
static bool branches_to_pc(const struct search *search, uint64_t end, bool thumb, bool links)
{
	for (size_t i = 0; i < ARRAY_SIZE(branches); i++) {
		const struct register_branch *branch = &branches[i];
		size_t available;
		const uint8_t *code = image_code(search->image, end - branch->size, &available);

		if (branch->machine != search->image->machine || branch->thumb != thumb ||
		    branch->links != links || !code || available < branch->size)
			continue;

		uint32_t word = (uint32_t)read_uint(code, branch->size, false);

		if ((word & branch->mask) == branch->bits &&
		    holds_pc(search, word >> branch->shift & branch->register_mask))
			return true;
	}
	return false;
}

/* Counts the function's jumps to the PC. `address` gets a place inside the last. */
static size_t count_tail_calls(const struct search *search, const struct symbol *function,
			       uint64_t *address)
{
	unsigned int step = function->thumb || search->image->machine == EM_RISCV ? 2 : 4;
	size_t count = 0, available;

	for (uint64_t at = function->start;
	     at < function->end && image_code(search->image, at, &available); at += step)
		if (branches_to_pc(search, at + step, function->thumb, false)) {
			*address = at;
			count++;
		}
	return count;
}

bool find_bad_call(const struct address_map *images, const struct crash *crash, uint64_t pc,
		   uint64_t link, uint64_t *tail_call)
{
	uint64_t linked, callee, jump;
	const struct mapping *mapping = address_map_find(images, pc, &linked);

	if ((mapping && image_function_at(mapping->image, linked)) ||
	    !(mapping = address_map_find(images, call_site_of(link), &linked)) ||
	    mapping->image->big_endian)
		return false;

	const struct search search = { mapping->image, crash, pc };
	uint64_t returns_to = mapping_link_address(mapping, link);
	bool thumb = search.image->machine == EM_ARM && returns_to & 1;

	*tail_call = 0;
	if (!direct_call_target(search.image, returns_to, &callee))
		return branches_to_pc(&search, returns_to - thumb, thumb, true);

	const struct symbol *function = image_function_at(search.image, callee);
	size_t count = function ? count_tail_calls(&search, function, &jump) : 0;

	/* With several, the line is not known, and the callee is left out as after any tail call.
	 */
	if (count == 1)
		*tail_call = mapping_run_time_address(mapping, jump);
	return count != 0;
}
