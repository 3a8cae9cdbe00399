/*
 * Runs DWARF's line programs (DWARF 5, section 6.2). libdw could, but it sorts a unit's rows
 * into one list. Code that the linker discarded is left at address 0, so on a chip whose flash
 * starts there its rows would be mixed with real ones.
 */
#include <dwarf.h>
#include <gelf.h>

#include "image/internal.h"

struct cursor {
	const uint8_t *at, *end;
	bool big_endian;
};

struct line_machine {
	struct image *image;
	Dwarf_Die *unit;
	struct cursor code;
	const uint8_t *operand_counts;
	unsigned int instruction_size, line_range, opcode_base;
	int line_base;
	unsigned int column;
	bool default_is_statement, out_of_memory;

	struct line_span row; /* the registers; `end` is unused */
	struct line_sequence sequence;
	bool has_rows;
	bool row_open; /* the last span still lacks its end */
};

static uint64_t take(struct cursor *cursor, size_t size)
{
	size = MIN(size, (size_t)(cursor->end - cursor->at));
	cursor->at += size;
	return read_uint(cursor->at - size, size, cursor->big_endian);
}

static uint64_t take_leb128(struct cursor *cursor, bool is_signed)
{
	uint64_t value = 0, byte;
	unsigned int shift = 0;

	do {
		byte = take(cursor, 1);
		value |= (byte & 0x7f) << shift;
		shift += 7;
	} while ((byte & 0x80) && shift < 64);
	return is_signed && (byte & 0x40) && shift < 64 ? value | UINT64_MAX << shift : value;
}

/* Splits off the next `size` bytes. */
static struct cursor take_part(struct cursor *cursor, uint64_t size)
{
	struct cursor part = *cursor;

	cursor->at += MIN(size, (uint64_t)(cursor->end - cursor->at));
	part.end = cursor->at;
	return part;
}

static void start_sequence(struct line_machine *m)
{
	m->column = 0;
	m->row = (struct line_span){ .source = { source_path(m->image, m->unit, 1), 1, 0 },
				     .is_statement = m->default_is_statement };
	m->sequence = (struct line_sequence){ .unit = *m->unit,
					      .first_span = m->image->internal->lines.count };
	m->has_rows = false;
}

/* Of several rows for one address the last describes the instruction, as in addr2line. */
static void close_row(struct line_machine *m)
{
	struct image_internal *internal = m->image->internal;

	if (!m->row_open)
		return;

	struct line_span *last = &internal->lines.items[internal->lines.count - 1];

	last->end = m->row.start;
	internal->lines.count -= last->end <= last->start;
	m->row_open = false;
}

/* Gives a new row its own statement, and those of the earlier rows for its address. */
static void add_statements(struct line_machine *m, struct line_span *row)
{
	struct image_internal *internal = m->image->internal;
	const struct line_span *last =
		m->row_open ? &internal->lines.items[internal->lines.count - 1] : NULL;
	const struct statement own = { row->start, row->source.file, row->source.line, m->column };

	row->first_statement = last && last->start == row->start ? last->first_statement :
								   internal->statements.count;
	if (m->row.is_statement && own.file && own.line && !array_push(&internal->statements, own))
		m->out_of_memory = true;
	row->statement_count = internal->statements.count - row->first_statement;
}

static void add_row(struct line_machine *m)
{
	struct image_internal *internal = m->image->internal;
	struct line_span row = m->row;

	if (!m->has_rows) {
		m->sequence.start = row.start;
		m->sequence.first = row.source;
		m->has_rows = true;
	}
	/* Line 0 marks code that comes from no line. */
	if (!row.source.line)
		row.source.file = NULL;
	/* GCC begins a statement in one row, and gives the instruction's column in the next. */
	if (m->row_open) {
		const struct line_span *last = &internal->lines.items[internal->lines.count - 1];

		row.is_statement |= last->is_statement && last->start == row.start &&
				    last->source.line == row.source.line;
	}
	add_statements(m, &row);
	close_row(m);
	m->row_open = array_push(&internal->lines, row);
	m->out_of_memory |= !m->row_open;
	m->row.source.discriminator = 0;
}

static void end_sequence(struct line_machine *m)
{
	struct image_internal *internal = m->image->internal;

	close_row(m);
	m->sequence.end = m->row.start;
	m->sequence.span_count = internal->lines.count - m->sequence.first_span;
	if (m->sequence.span_count && !array_push(&internal->sequences, m->sequence))
		m->out_of_memory = true;
	start_sequence(m);
}

static void run_extended(struct line_machine *m)
{
	struct cursor operands = take_part(&m->code, take_leb128(&m->code, false));

	switch (take(&operands, 1)) {
	case DW_LNE_end_sequence:
		end_sequence(m);
		break;
	case DW_LNE_set_address:
		m->row.start = take(&operands, 8);
		if (m->image->machine == EM_ARM)
			m->row.start &= ~(uint64_t)1;
		break;
	case DW_LNE_set_discriminator:
		m->row.source.discriminator = take_leb128(&operands, false);
		break;
	default:
		break;
	}
}

static void run_standard(struct line_machine *m, unsigned int opcode)
{
	switch (opcode) {
	case DW_LNS_copy:
		add_row(m);
		break;
	case DW_LNS_advance_pc:
		m->row.start += take_leb128(&m->code, false) * m->instruction_size;
		break;
	case DW_LNS_advance_line:
		m->row.source.line += take_leb128(&m->code, true);
		break;
	case DW_LNS_set_file:
		m->row.source.file = source_path(m->image, m->unit, take_leb128(&m->code, false));
		break;
	case DW_LNS_set_column:
		m->column = take_leb128(&m->code, false);
		break;
	case DW_LNS_negate_stmt:
		m->row.is_statement = !m->row.is_statement;
		break;
	case DW_LNS_const_add_pc:
		m->row.start += (255 - m->opcode_base) / m->line_range * m->instruction_size;
		break;
	case DW_LNS_fixed_advance_pc:
		m->row.start += take(&m->code, 2);
		break;
	default:
		for (unsigned int n = m->operand_counts[opcode - 1]; n; n--)
			take_leb128(&m->code, false);
	}
}

static bool read_header(struct line_machine *m, struct cursor section)
{
	uint64_t length = take(&section, 4);
	size_t offset_size = length == 0xffffffff ? 8 : 4;

	m->code = take_part(&section, offset_size == 8 ? take(&section, 8) : length);

	uint64_t version = take(&m->code, 2);

	take(&m->code, version >= 5 ? 2 : 0); /* address and segment sizes */

	struct cursor header = take_part(&m->code, take(&m->code, offset_size));

	m->instruction_size = take(&header, 1);
	take(&header, version >= 4 ? 1 : 0); /* operations in a VLIW instruction */
	m->default_is_statement = take(&header, 1);
	m->line_base = (int)(take(&header, 1) ^ 0x80) - 0x80;
	m->line_range = take(&header, 1);
	m->opcode_base = take(&header, 1);
	m->operand_counts = header.at;
	return version >= 2 && version <= 5 && m->line_range && m->opcode_base &&
	       m->opcode_base - 1 <= header.end - header.at;
}

static void run_program(struct line_machine *m)
{
	start_sequence(m);
	while (m->code.at < m->code.end && !m->out_of_memory) {
		unsigned int opcode = take(&m->code, 1), special = opcode - m->opcode_base;

		if (opcode >= m->opcode_base) {
			m->row.start += special / m->line_range * m->instruction_size;
			m->row.source.line += m->line_base + (int)(special % m->line_range);
			add_row(m);
		} else if (opcode) {
			run_standard(m, opcode);
		} else {
			run_extended(m);
		}
	}
	m->image->internal->lines.count = m->sequence.first_span;
}

/* libdw has already uncompressed the section. */
static Elf_Data *line_section(Elf *elf)
{
	GElf_Shdr header;

	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn));) {
		const char *name = gelf_getshdr(scn, &header) ? section_name(elf, &header) : "";

		if (!strcmp(name, ".debug_line") || !strcmp(name, ".zdebug_line"))
			return elf_getdata(scn, NULL);
	}
	return NULL;
}

static void read_lines(struct image *image)
{
	struct image_internal *internal = image->internal;
	Elf_Data *data = image->has_lines ? line_section(debug_elf(image)) : NULL;
	Dwarf_CU *unit = NULL;
	Dwarf_Attribute attribute;
	Dwarf_Word offset;
	Dwarf_Die die;
	uint8_t type;

	internal->lines_read = true;
	if (!data || !data->d_buf)
		return;
	while (!dwarf_get_units(internal->dwarf, unit, &unit, NULL, &type, &die, NULL)) {
		struct line_machine machine = { .image = image, .unit = &die };
		const uint8_t *bytes = data->d_buf;

		if (type != DW_UT_type &&
		    !dwarf_formudata(dwarf_attr(&die, DW_AT_stmt_list, &attribute), &offset) &&
		    offset < data->d_size &&
		    read_header(&machine, (struct cursor){ bytes + offset, bytes + data->d_size,
							   image->big_endian }))
			run_program(&machine);
	}
	sequences_resolve(image);
}

size_t image_line_spans(struct image *image, const struct line_span **spans)
{
	if (!image->internal->lines_read)
		read_lines(image);
	*spans = image->internal->lines.items;
	return image->internal->lines.count;
}

struct source_line image_line_at(struct image *image, uint64_t address)
{
	const struct line_span *spans;
	size_t count = image_line_spans(image, &spans);
	const struct line_span *span = FIND_BY_ADDRESS(spans, count, start, address);

	return span && address < span->end ? span->source : (struct source_line){ 0 };
}

bool image_starts_statement(struct image *image, uint64_t address)
{
	const struct line_span *spans;
	size_t count = image_line_spans(image, &spans);
	const struct line_span *span = FIND_BY_ADDRESS(spans, count, start, address);

	return span && span->start == address && span->is_statement;
}

size_t image_statements_at(struct image *image, uint64_t address,
			   const struct statement **statements)
{
	const struct line_span *spans;
	size_t count = image_line_spans(image, &spans);
	const struct line_span *span = FIND_BY_ADDRESS(spans, count, start, address);

	if (!span || !span->statement_count)
		return 0;
	*statements = &image->internal->statements.items[span->first_statement];
	return (*statements)->address == address ? span->statement_count : 0;
}
