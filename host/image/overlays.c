/* Code sections that take turns at the same addresses. */
#include "image/internal.h"

#define CODE_FLAGS (SHF_ALLOC | SHF_EXECINSTR)
/* Overlays are compared in pairs. */
#define OVERLAYS_MAX 1024

static int by_start(const void *left, const void *right)
{
	const struct overlay *a = left, *b = right;

	return a->start != b->start ? COMPARE(a->start, b->start) : strcmp(a->section, b->section);
}

static void choose(struct image *image, struct overlay *chosen)
{
	for (size_t i = 0; i < image->overlay_count; i++)
		if (image->overlays[i].start < chosen->end &&
		    chosen->start < image->overlays[i].end)
			image->overlays[i].state = OVERLAY_HIDDEN;
	chosen->state = OVERLAY_CHOSEN;
}

int overlays_find(struct image *image, const struct elf_options *options)
{
	Elf *elf = image->internal->file.elf;
	ARRAY(struct overlay) code = { 0 };
	GElf_Shdr header;
	uint64_t reached = 0;
	bool ok = true;

	for (Elf_Scn *scn = NULL; ok && (scn = elf_nextscn(elf, scn));)
		if (gelf_getshdr(scn, &header) && (header.sh_flags & CODE_FLAGS) == CODE_FLAGS &&
		    header.sh_size && header.sh_type != SHT_NOBITS)
			ok = array_push(&code, (struct overlay){ section_name(elf, &header),
								 header.sh_addr,
								 header.sh_addr + header.sh_size,
								 OVERLAY_UNDECIDED });
	if (!code.items)
		return ok ? 0 : ERR_MEMORY;
	array_sort(&code, by_start);
	image->overlays = code.items;
	for (size_t i = 0; i < code.count && image->overlay_count < OVERLAYS_MAX; i++) {
		struct overlay section = code.items[i];

		if (section.start < reached ||
		    (i + 1 < code.count && code.items[i + 1].start < section.end))
			image->overlays[image->overlay_count++] = section;
		reached = MAX(reached, section.end);
	}
	for (size_t n = 0; n < options->overlay_count; n++)
		for (size_t i = 0; i < image->overlay_count; i++)
			if (!strcmp(image->overlays[i].section, options->overlays[n]))
				choose(image, &image->overlays[i]);
	return ok ? 0 : ERR_MEMORY;
}

const struct overlay *overlay_of(const struct image *image, Elf *elf, const GElf_Shdr *section)
{
	for (size_t i = 0; i < image->overlay_count; i++) {
		const struct overlay *overlay = &image->overlays[i];

		if (overlay->start == section->sh_addr &&
		    overlay->end - overlay->start == section->sh_size &&
		    !strcmp(overlay->section, section_name(elf, section)))
			return overlay;
	}
	return NULL;
}

bool in_overlay(const struct image *image, uint64_t address)
{
	for (size_t i = 0; i < image->overlay_count; i++)
		if (image->overlays[i].start <= address && address < image->overlays[i].end)
			return true;
	return false;
}
