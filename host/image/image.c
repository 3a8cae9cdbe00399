#include "image/internal.h"

struct image *image_new(const char *path)
{
	struct image_internal *internal = calloc(1, sizeof(*internal));

	if (!internal || !(internal->image.path = strdup(path))) {
		free(internal);
		return NULL;
	}
	internal->file.fd = internal->debug_file.fd = -1;
	internal->image.internal = internal;
	return &internal->image;
}

const char *image_keep(struct image *image, char *text)
{
	if (text && array_push(&image->internal->names, text))
		return text;
	free(text);
	return NULL;
}

void image_close(struct image *image)
{
	if (!image)
		return;

	struct image_internal *internal = image->internal;

	for (size_t i = 0; i < internal->names.count; i++)
		free(internal->names.items[i]);
	for (size_t i = 0; i < internal->scopes.count; i++)
		free(internal->scopes.items[i]);
	free(internal->names.items);
	free(internal->scopes.items);
	free(internal->symbols.items);
	free(internal->mapping_symbols.items);
	free(internal->lines.items);
	free(internal->innermost.items);
	free(internal->by_address);
	free(internal->definitions.items);
	free(internal->labels.items);
	cxx_names_free(image);
	shared_code_free(image);
	cfi_free(image);
	free(internal->statements.items);
	free(internal->copies.items);
	source_paths_free(image);
	dwarf_end(internal->dwarf);
	elf_file_close(&internal->file);
	elf_file_close(&internal->debug_file);
	free(image->overlays);
	free(image->segments);
	free(image->functions);
	free(image->path);
	free(internal);
}

const struct image_segment *image_segment_at(const struct image *image, uint64_t address)
{
	const struct image_segment *segment =
		FIND_BY_ADDRESS(image->segments, image->segment_count, address, address);

	return segment && address - segment->address < segment->size ? segment : NULL;
}

const uint8_t *image_code(const struct image *image, uint64_t address, size_t *available)
{
	const struct image_segment *segment = image_segment_at(image, address);

	*available = segment ? segment->size - (address - segment->address) : 0;
	return segment ? segment->bytes + (address - segment->address) : NULL;
}

const struct symbol *image_function_at(const struct image *image, uint64_t address)
{
	const struct symbol *symbol =
		FIND_BY_ADDRESS(image->functions, image->function_count, start, address);

	return symbol && address < symbol->end ? symbol : NULL;
}

bool image_has_code_at(const struct image *image, uint64_t address)
{
	const struct image_segment *segment = image_segment_at(image, address);

	return (segment && segment->executable) || image_function_at(image, address);
}

enum image_contents image_contents_at(const struct image *image, uint64_t address, uint64_t *end)
{
	const struct mapping_symbol *mapping_symbols = image->internal->mapping_symbols.items;
	size_t count = image->internal->mapping_symbols.count;
	const struct mapping_symbol *symbol =
		FIND_BY_ADDRESS(mapping_symbols, count, address, address);
	const struct image_segment *segment = image_segment_at(image, address);
	size_t next = symbol ? (size_t)(symbol - mapping_symbols) + 1 : 0;

	*end = next < count ? mapping_symbols[next].address : UINT64_MAX;
	if (!segment)
		return CONTENTS_UNKNOWN;
	*end = MIN(*end, segment->address + segment->size);
	return symbol && symbol->address >= segment->address ? symbol->contents : CONTENTS_UNKNOWN;
}
