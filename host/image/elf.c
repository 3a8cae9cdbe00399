/* Opens an ELF file: its segments, symbols and build ID. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "image/internal.h"

struct segments {
	ARRAY(struct image_segment) list;
	const uint8_t *file;
	size_t file_size;
};

static bool add_segment(struct segments *segments, struct image_segment segment)
{
	if (!segment.size || segment.file_offset > segments->file_size ||
	    segment.size > segments->file_size - segment.file_offset ||
	    segment.address + segment.size < segment.address)
		return true;
	segment.bytes = segments->file + segment.file_offset;
	return array_push(&segments->list, segment);
}

static bool is_known_loaded(const struct image *image, const GElf_Shdr *section)
{
	const struct overlay *overlay = overlay_of(image, image->internal->file.elf, section);

	return !overlay || overlay->state == OVERLAY_CHOSEN;
}

/* Sections tell code from constants. Program headers serve when those have been stripped. */
static bool collect_segments(const struct image *image, struct segments *segments)
{
	Elf *elf = image->internal->file.elf;
	GElf_Shdr section;
	GElf_Phdr program;
	bool ok = true;

	for (Elf_Scn *scn = NULL; ok && (scn = elf_nextscn(elf, scn));)
		if (gelf_getshdr(scn, &section) && (section.sh_flags & SHF_ALLOC) &&
		    section.sh_type != SHT_NOBITS && is_known_loaded(image, &section))
			ok = add_segment(segments,
					 (struct image_segment){ .address = section.sh_addr,
								 .size = section.sh_size,
								 .file_offset = section.sh_offset,
								 .executable = section.sh_flags &
									       SHF_EXECINSTR });
	if (segments->list.count || image->overlay_count)
		return ok;
	for (int i = 0; ok && gelf_getphdr(elf, i, &program); i++)
		if (program.p_type == PT_LOAD)
			ok = add_segment(segments, (struct image_segment){
							   .address = program.p_vaddr,
							   .size = program.p_filesz,
							   .file_offset = program.p_offset,
							   .executable = program.p_flags & PF_X });
	return ok;
}

static int segments_by_address(const void *left, const void *right)
{
	const struct image_segment *a = left, *b = right;

	return a->address != b->address ? COMPARE(a->address, b->address) :
					  COMPARE(b->executable, a->executable);
}

static int read_segments(struct image *image)
{
	struct segments segments = { 0 };
	struct image_segment *last = NULL;

	segments.file =
		(const uint8_t *)elf_rawfile(image->internal->file.elf, &segments.file_size);

	bool ok = collect_segments(image, &segments);

	array_sort(&segments.list, segments_by_address);
	image->segments = segments.list.items;
	for (size_t i = 0; i < segments.list.count; i++) {
		struct image_segment next = segments.list.items[i];

		if (last && next.address < last->address + last->size)
			continue;
		if (last && next.executable == last->executable &&
		    next.address == last->address + last->size &&
		    next.bytes == last->bytes + last->size) {
			last->size += next.size;
			continue;
		}
		last = &image->segments[image->segment_count++];
		*last = next;
	}
	return ok ? 0 : ERR_MEMORY;
}

static bool add_mapping_symbol(struct image *image, const char *name, uint64_t address,
			       const char *object)
{
	static const char letters[] = "atxd";
	static const enum image_contents kinds[] = { CONTENTS_A32, CONTENTS_T32, CONTENTS_A64,
						     CONTENTS_DATA };
	const char *letter = name[1] ? strchr(letters, name[1]) : NULL;

	if (!letter || (name[2] && name[2] != '.'))
		return true;
	return array_push(&image->internal->mapping_symbols,
			  (struct mapping_symbol){ address, kinds[letter - letters], object });
}

static bool add_symbol(struct image *image, Elf *elf, const GElf_Sym *symbol, const char *name,
		       const char *object)
{
	unsigned int type = GELF_ST_TYPE(symbol->st_info), binding = GELF_ST_BIND(symbol->st_info);
	bool typed = type == STT_FUNC || type == STT_GNU_IFUNC;
	GElf_Shdr section;

	if (!name || !name[0] || !strncmp(name, ".L", 2) || symbol->st_shndx == SHN_UNDEF ||
	    symbol->st_shndx >= SHN_LORESERVE ||
	    !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) ||
	    !(section.sh_flags & SHF_ALLOC))
		return true;

	const struct overlay *overlay = overlay_of(image, elf, &section);

	if (name[0] == '$' && !typed)
		return (overlay && overlay->state != OVERLAY_CHOSEN) ||
		       add_mapping_symbol(image, name, symbol->st_value, object);

	bool thumb = typed && image->machine == EM_ARM && (symbol->st_value & 1);
	uint64_t start = symbol->st_value - thumb;
	bool is_label = type == STT_NOTYPE && (section.sh_flags & SHF_EXECINSTR) &&
			start - section.sh_addr < section.sh_size;
	struct raw_symbol raw = {
		.symbol = { name, start,
			    symbol->st_size ? start + symbol->st_size :
					      section.sh_addr + section.sh_size,
			    thumb, binding == STB_LOCAL },
		.sized = symbol->st_size,
		.typed = typed,
		.weak = binding == STB_WEAK,
		.overlay = overlay,
		.object = binding == STB_LOCAL ? object : NULL,
	};

	return !(typed || is_label) || array_push(&image->internal->symbols, raw);
}

static Elf_Scn *find_section(Elf *elf, unsigned int type, GElf_Shdr *header)
{
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn));)
		if (gelf_getshdr(scn, header) && header->sh_type == type)
			return scn;
	return NULL;
}

static int mapping_symbols_by_address(const void *left, const void *right)
{
	const struct mapping_symbol *a = left, *b = right;

	/* The last one at an address wins. Data sorts first, so that it cannot hide code. */
	return a->address != b->address ? COMPARE(a->address, b->address) :
					  COMPARE(b->contents, a->contents);
}

/* A label in data is not a function. Mapping symbols tell which of the others are Thumb. */
static void classify_labels(struct image *image)
{
	for (size_t i = 0; i < image->internal->symbols.count; i++) {
		struct raw_symbol *raw = &image->internal->symbols.items[i];
		uint64_t end;

		if (raw->typed)
			continue;

		enum image_contents contents = image_contents_at(image, raw->symbol.start, &end);

		raw->symbol.thumb = contents == CONTENTS_T32;
		if (contents == CONTENTS_DATA)
			raw->symbol.end = raw->symbol.start;
	}
}

static int read_symbols(struct image *image)
{
	Elf *elf = debug_elf(image);
	GElf_Shdr header;
	GElf_Sym symbol;
	const char *object = NULL;

	if (!find_section(elf, SHT_SYMTAB, &header))
		elf = image->internal->file.elf;

	Elf_Scn *table = find_section(elf, SHT_SYMTAB, &header);

	image->stripped = !table;
	if (!table)
		table = find_section(elf, SHT_DYNSYM, &header);

	Elf_Data *data = table ? elf_getdata(table, NULL) : NULL;

	for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

		if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
			object = name;
		else if (!add_symbol(image, elf, &symbol, name, object))
			return ERR_MEMORY;
	}
	array_sort(&image->internal->mapping_symbols, mapping_symbols_by_address);
	classify_labels(image);
	return symbols_find_functions(image);
}

bool image_find_sized_data(const struct image *image, const char *name, uint64_t *address,
			   uint64_t *size)
{
	Elf *elf = image->internal->file.elf ? debug_elf(image) : NULL;
	GElf_Shdr header;
	GElf_Sym symbol;
	Elf_Scn *table = elf ? find_section(elf, SHT_SYMTAB, &header) : NULL;
	Elf_Data *data = table ? elf_getdata(table, NULL) : NULL;

	for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
		const char *found = elf_strptr(elf, header.sh_link, symbol.st_name);

		if (found && symbol.st_shndx != SHN_UNDEF && !strcmp(found, name)) {
			*address = symbol.st_value;
			*size = symbol.st_size;
			return true;
		}
	}
	return false;
}

bool image_find_data(const struct image *image, const char *name, uint64_t *address)
{
	return image_find_sized_data(image, name, address, &(uint64_t){ 0 });
}

size_t image_find_variables(const struct image *image, uint64_t address, uint64_t mask,
			    struct variable *found)
{
	Elf *elf = image->internal->file.elf ? debug_elf(image) : NULL;
	GElf_Shdr header, section;
	GElf_Sym symbol;
	Elf_Scn *table = elf ? find_section(elf, SHT_SYMTAB, &header) : NULL;
	Elf_Data *data = table ? elf_getdata(table, NULL) : NULL;
	size_t count = 0;

	for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
		const struct variable variable = { elf_strptr(elf, header.sh_link, symbol.st_name),
						   (address - symbol.st_value) & mask };

		if (variable.name && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT &&
		    variable.offset < symbol.st_size &&
		    gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &section) &&
		    (section.sh_flags & SHF_WRITE)) {
			*found = variable;
			count++;
		}
	}
	return count;
}

/* Reads a build ID note that starts at an address. */
static bool parse_build_id_note(const struct image *image, uint64_t address, struct build_id *id)
{
	const size_t head_size = sizeof(Elf32_Nhdr) + sizeof(ELF_NOTE_GNU);
	size_t available;
	const uint8_t *note = image_code(image, address, &available);

	if (!note || available < head_size)
		return false;

	size_t size = read_uint(note + 4, 4, image->big_endian);

	if (read_uint(note, 4, image->big_endian) != sizeof(ELF_NOTE_GNU) ||
	    read_uint(note + 8, 4, image->big_endian) != NT_GNU_BUILD_ID ||
	    memcmp(note + sizeof(Elf32_Nhdr), ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) != 0 || !size ||
	    size > available - head_size)
		return false;
	id->size = MIN(size, BUILD_ID_MAX);
	memcpy(id->bytes, note + head_size, id->size);
	return true;
}

/*
 * A linker script may put the note inside .text, where no header points to it. An image that is
 * embedded in this one may have a note too, so a search counts only if it finds just one.
 */
static void find_build_id_in_code(struct image *image)
{
	struct build_id id = { 0 };
	unsigned int found = 0;
	uint64_t start;

	if (image_find_data(image, "__build_id_start", &start) &&
	    parse_build_id_note(image, start, &image->build_id))
		return;
	for (size_t i = 0; i < image->segment_count; i++) {
		const struct image_segment *segment = &image->segments[i];
		const uint8_t *at = segment->bytes, *end = at + segment->size;

		for (; segment->executable &&
		       (at = memmem(at, end - at, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)));
		     at++)
			found += parse_build_id_note(
				image,
				segment->address + (at - segment->bytes) - sizeof(Elf32_Nhdr), &id);
	}
	if (found == 1)
		image->build_id = id;
}

static void read_build_id(struct image *image)
{
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(image->internal->file.elf, &bytes);

	if (size > 0) {
		image->build_id.size = MIN((size_t)size, BUILD_ID_MAX);
		memcpy(image->build_id.bytes, bytes, image->build_id.size);
	}
}

const char *elf_file_open(struct elf_file *file, const char *path)
{
	struct stat status;
	GElf_Ehdr header;

	file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (file->fd < 0 || fstat(file->fd, &status))
		return strerror(errno);
	if (!S_ISREG(status.st_mode))
		return S_ISDIR(status.st_mode) ? "is a directory, not an ELF file" :
						 "is not a regular file";
	elf_version(EV_CURRENT);
	file->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
	if (!file->elf || !gelf_getehdr(file->elf, &header))
		return "is not an ELF file (a .bin or .hex file has no symbols: use the linker's output)";
	if (header.e_type == ET_REL)
		return "is an object file; use the linked image";
	if (header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize >
	    (uint64_t)status.st_size)
		return "is cut off: its section table lies past its end";
	return NULL;
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	if (file->fd >= 0)
		close(file->fd);
	*file = (struct elf_file){ .fd = -1 };
}

const char *section_name(Elf *elf, const GElf_Shdr *header)
{
	size_t names;
	const char *name =
		elf_getshdrstrndx(elf, &names) ? NULL : elf_strptr(elf, names, header->sh_name);

	return name ? name : "";
}

static int read_image(struct image *image, const struct elf_options *options, struct diag *diag)
{
	GElf_Ehdr header = { 0 };
	const char *problem = elf_file_open(&image->internal->file, image->path);

	if (problem)
		return diag_fail(diag, ERR_FORMAT, "%s: %s", image->path, problem);
	gelf_getehdr(image->internal->file.elf, &header);
	image->machine = header.e_machine;
	image->pointer_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	image->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
	read_build_id(image);

	int err = debug_info_open(image, options->debug_path, diag);

	if (!err && (overlays_find(image, options) || read_segments(image) || read_symbols(image)))
		return diag_no_memory(diag);
	if (!err && !image->build_id.size)
		find_build_id_in_code(image);
	return err;
}

int image_open_elf_with(const char *path, const struct elf_options *options, struct diag *diag,
			struct image **image)
{
	*image = image_new(path);

	int err = *image ? read_image(*image, options, diag) : diag_no_memory(diag);

	if (err) {
		image_close(*image);
		*image = NULL;
	}
	return err;
}

int image_open_elf(const char *path, struct diag *diag, struct image **image)
{
	return image_open_elf_with(path, &(struct elf_options){ 0 }, diag, image);
}

const char *image_text_section(const struct image *image)
{
	Elf *elf = image->internal->file.elf;
	const char *highest = NULL;
	uint64_t address = 0;
	GElf_Shdr header;

	for (Elf_Scn *scn = NULL;
	     elf && (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header);) {
		if (!strcmp(section_name(elf, &header), ".text"))
			return ".text";
		if ((header.sh_flags & SHF_EXECINSTR) && header.sh_size &&
		    header.sh_addr >= address) {
			highest = section_name(elf, &header);
			address = header.sh_addr;
		}
	}
	return highest;
}

uint64_t image_first_load_address(const struct image *image)
{
	GElf_Phdr header;

	for (int i = 0;
	     image->internal->file.elf && gelf_getphdr(image->internal->file.elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			return header.p_vaddr;
	return 0;
}
