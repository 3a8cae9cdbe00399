/* Loads an ELF file at its load addresses. host/image/ cannot: it has only run-time addresses. */
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "vboard/memory.h"

static int load_segment(struct memory *memory, Elf *elf, const GElf_Phdr *segment, const char *path,
			struct diag *diag)
{
	uint8_t *target = memory_at(memory, segment->p_paddr, segment->p_filesz);
	size_t size = 0;
	const char *file = elf_rawfile(elf, &size);

	if (!file || segment->p_offset > size || segment->p_filesz > size - segment->p_offset)
		return diag_fail(diag, ERR_FORMAT,
				 "%s: the file ends inside the segment for 0x%" PRIx64, path,
				 segment->p_paddr);
	if (!target)
		return diag_fail(diag, ERR_FORMAT,
				 "%s: the segment at 0x%" PRIx64
				 " is outside this board's memory; was it built for another board?",
				 path, segment->p_paddr);
	memcpy(target, file + segment->p_offset, segment->p_filesz);
	return 0;
}

static int load_segments(struct memory *memory, Elf *elf, const char *path, unsigned int machine,
			 uint64_t *entry, struct diag *diag)
{
	GElf_Ehdr header;
	size_t count, loaded = 0;

	if (!elf || !gelf_getehdr(elf, &header) || elf_getphdrnum(elf, &count))
		return diag_fail(diag, ERR_FORMAT, "%s: not an ELF file, or one cut short", path);
	if (header.e_machine != machine || header.e_ident[EI_DATA] != ELFDATA2LSB)
		return diag_fail(diag, ERR_FORMAT, "%s: this board runs little-endian %s code",
				 path, machine == EM_AARCH64 ? "AArch64" : "32-bit Arm");
	for (size_t n = 0; n < count; n++) {
		GElf_Phdr segment;
		int status;

		if (!gelf_getphdr(elf, (int)n, &segment))
			return diag_fail(diag, ERR_FORMAT, "%s: program header %zu: %s", path, n,
					 elf_errmsg(-1));
		if (segment.p_type != PT_LOAD || !segment.p_filesz)
			continue;
		status = load_segment(memory, elf, &segment, path, diag);
		if (status < 0)
			return status;
		loaded++;
	}
	*entry = header.e_entry;
	return loaded ? 0 : diag_fail(diag, ERR_EMPTY, "%s: nothing to load; is it linked?", path);
}

int memory_load_elf(struct memory *memory, const char *path, unsigned int machine, uint64_t *entry,
		    struct diag *diag)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), status;
	Elf *elf;

	if (fd < 0)
		return diag_fail(diag, ERR_IO, "%s: %s", path, strerror(errno));
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	status = load_segments(memory, elf, path, machine, entry, diag);
	elf_end(elf);
	close(fd);
	return status;
}
