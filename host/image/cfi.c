#include "image/cfi.h"

#include <dwarf.h>

#include "base/hash.h"
#include "image/internal.h"

/* Damaged samples can be anywhere. */
#define ROWS_MAX 200000

/* The rules at one address. libdw runs the function's whole program to find them. */
struct row {
	uint64_t address;
	Dwarf_Frame *rules; /* NULL if there are none */
	UT_hash_handle hh;
};

struct cfi {
	/* A private copy of the file with the DWARF, since its .debug_frame is edited. */
	Elf *elf;
	Dwarf *dwarf;
	Dwarf_CFI *debug_frame, *eh_frame;
	struct row *rows;
};

static void free_row(struct row *row)
{
	free(row->rules);
	free(row);
}

void cfi_free(struct image *image)
{
	struct cfi *cfi = image->internal->cfi;

	if (!cfi)
		return;
	HASH_RELEASE(cfi->rows, free_row);
	dwarf_cfi_end(cfi->eh_frame);
	dwarf_end(cfi->dwarf);
	elf_end(cfi->elf);
	free(cfi);
}

/*
 * The linker leaves the entries of discarded functions at address 0, where many chips have code.
 * libdw takes the first entry that covers an address, but passes over one whose size is 0.
 */
static void empty_discarded_entries(const struct image *image, Elf *elf, Elf_Data *data)
{
	const unsigned char *ident = (const unsigned char *)elf_getident(elf, NULL);
	const struct symbol *first = image_function_at(image, 0);
	size_t size = image->pointer_size;
	Dwarf_CFI_Entry entry;

	for (Dwarf_Off at = 0, next; !dwarf_next_cfi(ident, data, false, at, &next, &entry);
	     at = next) {
		if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < 2 * (long)size)
			continue;

		uint8_t *range = (uint8_t *)entry.fde.start;

		if (read_uint(range, size, image->big_endian) <= 1 &&
		    !(first && first->end == read_uint(range + size, size, image->big_endian)))
			memset(range + size, 0, size);
	}
}

static void open_debug_frame(const struct image *image, struct cfi *cfi)
{
	const struct image_internal *internal = image->internal;
	GElf_Shdr header;

	cfi->elf = elf_begin(internal->debug_file.elf ? internal->debug_file.fd : internal->file.fd,
			     ELF_C_READ_MMAP_PRIVATE, NULL);
	for (Elf_Scn *scn = NULL; cfi->elf && (scn = elf_nextscn(cfi->elf, scn));) {
		if (!gelf_getshdr(scn, &header) ||
		    strcmp(section_name(cfi->elf, &header), ".debug_frame") != 0 ||
		    ((header.sh_flags & SHF_COMPRESSED) && elf_compress(scn, 0, 0) < 0))
			continue;

		Elf_Data *data = elf_getdata(scn, NULL);

		if (!data || !data->d_buf)
			return;
		empty_discarded_entries(image, cfi->elf, data);
		cfi->dwarf = dwarf_begin_elf(cfi->elf, DWARF_C_READ, NULL);
		cfi->debug_frame = dwarf_getcfi(cfi->dwarf);
		return;
	}
}

/* Running out of memory only cuts a stack. */
static Dwarf_Frame *rules_at(struct image *image, uint64_t address)
{
	struct image_internal *internal = image->internal;
	struct row *row;

	if (!internal->cfi && internal->file.elf &&
	    (internal->cfi = calloc(1, sizeof(struct cfi)))) {
		open_debug_frame(image, internal->cfi);
		internal->cfi->eh_frame = dwarf_getcfi_elf(internal->file.elf);
	}

	struct cfi *cfi = internal->cfi;

	if (!cfi)
		return NULL;
	HASH_FIND(hh, cfi->rows, &address, sizeof(address), row);
	if (row)
		return row->rules;
	if (HASH_COUNT(cfi->rows) == ROWS_MAX)
		HASH_RELEASE(cfi->rows, free_row);
	row = HASH_ADD_NEW(cfi->rows, address, &address, sizeof(address));
	if (!row || (dwarf_cfi_addrframe(cfi->debug_frame, address, &row->rules) &&
		     dwarf_cfi_addrframe(cfi->eh_frame, address, &row->rules)))
		return NULL;
	return row->rules;
}

struct evaluation {
	const struct cfi_frame *frame;
	uint64_t mask; /* of an address */
	uint64_t cfa;
};

/* Compilers use no other operations for the frames of C and C++ functions. */
static bool evaluate(const struct evaluation *in, const Dwarf_Op *ops, size_t count,
		     uint64_t *value)
{
	const struct cfi_frame *frame = in->frame;
	bool ok = count != 0;

	*value = 0;
	for (const Dwarf_Op *op = ops; ok && op < ops + count; op++) {
		if (op->atom == DW_OP_call_frame_cfa) {
			*value = in->cfa;
		} else if (op->atom == DW_OP_plus_uconst) {
			*value += op->number;
		} else if (op->atom == DW_OP_regx || op->atom == DW_OP_bregx) {
			ok = cfi_get(&frame->registers, op->number, value);
			*value += op->atom == DW_OP_bregx ? op->number2 : 0;
		} else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
			ok = cfi_get(&frame->registers, op->atom - DW_OP_breg0, value);
			*value += op->number;
		} else if (op->atom == DW_OP_deref) {
			ok = frame->read(frame->ctx, *value, value);
		} else {
			ok = op->atom == DW_OP_stack_value;
		}
		*value &= in->mask;
	}
	return ok;
}

/* The value that a register has in the caller. CFI_OUTERMOST stands for "undefined". */
static enum cfi_result restore(const struct evaluation *in, Dwarf_Frame *rules, int number,
			       uint64_t *value)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(rules, number, room, &ops, &count))
		return CFI_NO_RULES;
	if (!count && ops)
		return CFI_OUTERMOST;
	if (!count)
		return cfi_get(&in->frame->registers, number, value) ? CFI_STEPPED : CFI_NO_DATA;

	bool is_value = ops[count - 1].atom == DW_OP_stack_value || ops->atom == DW_OP_regx;

	return evaluate(in, ops, count, value) &&
			       (is_value || in->frame->read(in->frame->ctx, *value, value)) ?
		       CFI_STEPPED :
		       CFI_NO_DATA;
}

static struct cfi_registers restore_all(const struct evaluation *in, Dwarf_Frame *rules)
{
	struct cfi_registers caller = { 0 };
	uint64_t value;

	for (int number = 0; number < CFI_REGISTERS; number++) {
		enum cfi_result result = restore(in, rules, number, &value);

		cfi_set(&caller, number, result == CFI_STEPPED ? &value : NULL);
	}
	return caller;
}

enum cfi_result image_step_frame(struct image *image, uint64_t address, struct cfi_frame *frame,
				 uint64_t *return_address)
{
	struct evaluation in = { frame, image->pointer_size == 8 ? UINT64_MAX : UINT32_MAX, 0 };
	Dwarf_Frame *rules = rules_at(image, address);
	int column = rules ? dwarf_frame_info(rules, NULL, NULL, NULL) : -1;
	Dwarf_Op *ops;
	size_t count;
	uint64_t cfa;

	if (column < 0 || dwarf_frame_cfa(rules, &ops, &count))
		return CFI_NO_RULES;
	if (!evaluate(&in, ops, count, &cfa))
		return CFI_NO_DATA;
	in.cfa = cfa;

	enum cfi_result result = restore(&in, rules, column, return_address);

	if (result != CFI_STEPPED)
		return result;
	frame->registers = restore_all(&in, rules);
	cfi_set(&frame->registers, column, NULL); /* the call overwrote it */
	cfi_set(&frame->registers, frame->sp, &cfa);
	return CFI_STEPPED;
}

bool image_is_in_entry_function(const struct image *image, uint64_t address)
{
	const struct symbol *function = image_function_at(image, address);
	GElf_Ehdr header;

	return function && gelf_getehdr(image->internal->file.elf, &header) &&
	       function->start == (header.e_entry & ~(uint64_t)function->thumb);
}
