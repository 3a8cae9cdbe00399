#include "image/toolchain.h"

#include <dwarf.h>
#include <gelf.h>

#include "image/private.h"

bool image_built_by_clang(const struct image *image, const struct scope *scope)
{
	Dwarf_Attribute attribute;
	Dwarf_Die function, unit;

	if (!dwarf_offdie(image->private->dwarf, scope->origin, &function) ||
	    !dwarf_diecu(&function, &unit, NULL, NULL))
		return false;

	const char *producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));

	return producer && (strcasestr(producer, "clang") || strstr(producer, "Arm Compiler"));
}

uint64_t image_first_load_address(const struct image *image)
{
	GElf_Phdr header;

	for (int i = 0; image->private->elf && gelf_getphdr(image->private->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			return header.p_vaddr;
	return 0;
}
