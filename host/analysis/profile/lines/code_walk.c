#include "analysis/profile/lines/code_profile.h"

#include <elf.h>

/* Stands for any instruction set that is not Arm's. */
#define ISA_FOREIGN ISA_JAZELLE

static enum isa isa_of(const struct image *image, enum image_contents contents, uint64_t address)
{
	if (image->machine == EM_AARCH64)
		return ISA_A64;
	if (image->machine != EM_ARM)
		return ISA_FOREIGN;
	if (contents != CONTENTS_UNKNOWN)
		return contents == CONTENTS_T32 ? ISA_T32 : ISA_A32;

	const struct symbol *symbol = image_function_at(image, address);

	return symbol && symbol->thumb ? ISA_T32 : ISA_A32;
}

/* Fills in an instruction that never ran. At data, returns false and sets `limit` to its end. */
static bool find_code(struct instruction_count *found, uint64_t *limit)
{
	const struct image *image = found->program->image;
	uint64_t end;
	enum image_contents contents = image_contents_at(image, found->address, &end);

	if (contents == CONTENTS_DATA || !image_segment_at(image, found->address)) {
		*limit = MIN(*limit, end);
		return false;
	}
	found->isa = isa_of(image, contents, found->address);
	found->size = 1;
	return true;
}

int code_walk(const struct code_profile *profile, struct program *program, uint64_t start,
	      uint64_t end, code_visitor *visit, void *ctx)
{
	const struct instruction_count *ran = profile->instructions.items;
	size_t next = code_profile_seek(profile, program, start);
	size_t stop = code_profile_seek(profile, program, end);
	unsigned int in_it_block = 0;
	int err = 0;

	for (uint64_t address = start; !err && address < end;) {
		struct instruction_count here = { .program = program, .address = address };
		struct instruction decoded = { 0 };
		size_t available;

		if (next < stop && ran[next].address == address)
			here = ran[next++];

		/* Never skip an executed instruction, even where the image says it is data. */
		uint64_t limit = next < stop ? ran[next].address : end;

		if (!here.runs && !find_code(&here, &limit)) {
			address = limit;
			continue;
		}

		const uint8_t *code = image_code(program->image, address, &available);

		if (code && here.isa != ISA_FOREIGN &&
		    isa_classify(here.isa, 0, address, code, available, &decoded)) {
			here.size = decoded.size;
			here.flags |= decoded.flags | (in_it_block ? INSN_CONDITIONAL : 0);
		}
		in_it_block = in_it_block ? in_it_block - 1 : decoded.it_length;
		err = visit(ctx, &here, decoded.target);
		address += MIN(here.size, limit - address);
	}
	return err;
}

int code_walk_lines(const struct code_profile *profile, code_visitor *visit, void *ctx)
{
	int err = 0;

	for (size_t id = 0; !err && id < profile->catalog->programs.count; id++) {
		struct program *program = profile->catalog->programs.items[id];
		const struct line_span *spans = NULL;
		size_t count = program->image ? image_line_spans(program->image, &spans) : 0;

		/* Neighbouring spans are walked as one, because an IT block may cross them. */
		for (size_t first = 0, last = 0; !err && first < count; first = ++last) {
			while (last + 1 < count && spans[last + 1].start == spans[last].end)
				last++;
			err = code_walk(profile, program, spans[first].start, spans[last].end,
					visit, ctx);
		}
	}
	return err;
}
