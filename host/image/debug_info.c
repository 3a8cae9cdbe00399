/* Finds an image's DWARF, in its own file or in another, or says why it cannot be read. */
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#include "image/internal.h"

#define COMPRESS_ZSTD 2 /* ELFCOMPRESS_ZSTD, which glibc 2.36 lacks */

#define set_problem(image, ...) \
	message_clause((image)->debug_problem, sizeof((image)->debug_problem), __VA_ARGS__)

static bool next_section(Elf *elf, Elf_Scn **scn, GElf_Shdr *header)
{
	*scn = elf_nextscn(elf, *scn);
	return *scn && gelf_getshdr(*scn, header);
}

static bool has_dwarf(Elf *elf)
{
	GElf_Shdr header;

	for (Elf_Scn *scn = NULL; next_section(elf, &scn, &header);)
		if (!strcmp(section_name(elf, &header), ".debug_info") ||
		    !strcmp(section_name(elf, &header), ".zdebug_info"))
			return true;
	return false;
}

static bool has_crc(Elf *elf, uint32_t crc)
{
	size_t size;
	const char *bytes = elf_rawfile(elf, &size);

	return bytes && crc32_z(0, (const Bytef *)bytes, size) == crc;
}

/* Looks where GDB does. */
static void follow_debuglink(struct image *image)
{
	static const struct {
		const char *before, *after;
	} places[] = { { "", "" }, { "", "/.debug" }, { "/usr/lib/debug", "" } };
	struct elf_file *file = &image->internal->debug_file;
	char directory[PATH_MAX], path[2 * PATH_MAX];
	GElf_Word crc;
	const char *name = dwelf_elf_gnu_debuglink(image->internal->file.elf, &crc);

	if (!name || !realpath(image->path, directory))
		return;
	*strrchr(directory, '/') = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		snprintf(path, sizeof(path), "%s%s%s/%s", places[i].before, directory,
			 places[i].after, basename(name));
		if (access(path, F_OK))
			continue;

		const char *problem = elf_file_open(file, path);

		if (!problem && has_crc(file->elf, crc)) {
			image->debug_problem[0] = '\0';
			return;
		}
		set_problem(image, "its debug file %s: %s", path,
			    problem ? problem :
				      "is of another build: the CRC in .gnu_debuglink differs");
		elf_file_close(file);
	}
	if (!image->debug_problem[0])
		set_problem(image,
			    "its debug file %s (.gnu_debuglink) is not beside it; add it with -e",
			    name);
}

/* libdw would pass over such a section in silence. */
static bool has_unreadable_zstd(Elf *elf)
{
	GElf_Shdr header;
	GElf_Chdr compression;

	for (Elf_Scn *scn = NULL; next_section(elf, &scn, &header);)
		if ((header.sh_flags & SHF_COMPRESSED) && gelf_getchdr(scn, &compression) &&
		    compression.ch_type == COMPRESS_ZSTD && elf_compress(scn, 0, 0) < 0)
			return true;
	return false;
}

static void check_units(struct image *image)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Attribute attribute;
	Dwarf_Die die, split;
	const char *example = NULL;
	size_t missing = 0;
	uint8_t type;

	while (!dwarf_get_units(image->internal->dwarf, unit, &unit, NULL, &type, &die, &split)) {
		image->has_lines = true;
		if (type == DW_UT_skeleton && !split.addr && !missing++ &&
		    (dwarf_attr(&die, DW_AT_dwo_name, &attribute) ||
		     dwarf_attr(&die, DW_AT_GNU_dwo_name, &attribute)))
			example = dwarf_formstring(&attribute);
	}
	if (missing)
		set_problem(
			image,
			"inlined functions are unknown in %zu unit%s of split DWARF: %s is missing or of another build (a .dwp file needs elfutils 0.191)",
			missing, plural(missing), example ? example : "a .dwo file");
}

int debug_info_open(struct image *image, const char *debug_path, struct diag *diag)
{
	struct image_internal *internal = image->internal;
	const char *problem = debug_path ? elf_file_open(&internal->debug_file, debug_path) : NULL;

	if (problem)
		return diag_fail(diag, ERR_FORMAT, "%s: %s", debug_path, problem);
	if (!debug_path && !has_dwarf(internal->file.elf))
		follow_debuglink(image);
	if (has_unreadable_zstd(debug_elf(image))) {
		set_problem(
			image,
			"its DWARF is compressed with zstd, which this libelf cannot read; run objcopy --decompress-debug-sections on it");
		return 0;
	}
	internal->dwarf = dwarf_begin_elf(debug_elf(image), DWARF_C_READ, NULL);
	if (internal->dwarf)
		check_units(image);
	if (!image->has_lines && has_dwarf(debug_elf(image)))
		set_problem(image, "its DWARF cannot be read: %s", dwarf_errmsg(-1));
	return 0;
}

static bool next_loaded_section(Elf *elf, Elf_Scn **scn, GElf_Shdr *header)
{
	while (next_section(elf, scn, header))
		if ((header->sh_flags & SHF_ALLOC) && header->sh_size)
			return true;
	return false;
}

/* A debug file keeps the headers of the loaded sections, but not the code in them. */
static bool is_outline_of(Elf *debug, Elf *whole)
{
	Elf_Scn *ours = NULL, *theirs = NULL;
	GElf_Shdr a, b;

	while (next_loaded_section(debug, &ours, &a))
		if (!next_loaded_section(whole, &theirs, &b) || a.sh_addr != b.sh_addr ||
		    a.sh_size != b.sh_size ||
		    ((a.sh_flags & SHF_EXECINSTR) && a.sh_type != SHT_NOBITS))
			return false;
	return theirs && !next_loaded_section(whole, &theirs, &b);
}

bool image_is_completed_by(const struct image *image, const struct image *debug)
{
	Elf *elf = image->internal->file.elf, *other = debug->internal->file.elf;

	if (!elf || !other || image->machine != debug->machine ||
	    !((image->stripped && !debug->stripped) || (!has_dwarf(elf) && has_dwarf(other))))
		return false;
	if (!image->build_id.size || !debug->build_id.size)
		return is_outline_of(other, elf);
	return image->build_id.size == debug->build_id.size &&
	       !memcmp(image->build_id.bytes, debug->build_id.bytes, image->build_id.size);
}
