#include "image/toolchain.h"

#include <dwarf.h>
#include <gelf.h>

#include "image/internal.h"

bool image_built_by_clang(const struct image *image, const struct scope *scope)
{
	Dwarf_Attribute attribute;
	Dwarf_Die function, unit;

	if (!dwarf_offdie(image->internal->dwarf, scope->origin, &function) ||
	    !dwarf_diecu(&function, &unit, NULL, NULL))
		return false;

	const char *producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));

	return producer && (strcasestr(producer, "clang") || strstr(producer, "Arm Compiler"));
}

bool image_starts_statement(struct image *image, uint64_t address)
{
	const struct line_span *spans;
	size_t count = image_line_spans(image, &spans);
	const struct line_span *span = FIND_BY_ADDRESS(spans, count, start, address);

	return span && span->start == address && span->is_statement;
}

uint64_t image_first_load_address(const struct image *image)
{
	GElf_Phdr header;

	for (int i = 0; image->internal->elf && gelf_getphdr(image->internal->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			return header.p_vaddr;
	return 0;
}
