#include "image/address_map.h"

#include <stdio.h>

int address_map_add(struct address_map *map, struct mapping mapping)
{
	return array_push(&map->mappings, mapping) ? 0 : ERR_MEMORY;
}

void address_map_free(struct address_map *map)
{
	free(map->mappings.items);
	*map = (struct address_map){ 0 };
}

uint64_t mapping_link_address(const struct mapping *mapping, uint64_t address)
{
	bool narrow = mapping->image->pointer_size == 4 && address <= UINT32_MAX;

	return narrow ? (uint32_t)(address - mapping->offset) : address - mapping->offset;
}

uint64_t mapping_run_time_address(const struct mapping *mapping, uint64_t link_address)
{
	uint64_t address = link_address + mapping->offset;

	return mapping->image->pointer_size == 4 ? (uint32_t)address : address;
}

const struct mapping *address_map_find(const struct address_map *map, uint64_t address,
				       uint64_t *link_address)
{
	for (size_t i = 0; i < map->mappings.count; i++) {
		const struct mapping *mapping = &map->mappings.items[i];
		uint64_t linked = mapping_link_address(mapping, address);

		if (image_has_code_at(mapping->image, linked)) {
			*link_address = linked;
			return mapping;
		}
	}
	return NULL;
}

/* How far a span reaches on each side of an address. */
struct reach {
	uint64_t below, above;
};

static void stop_at(struct reach *reach, uint64_t address, uint64_t boundary)
{
	if (boundary <= address)
		reach->below = MIN(reach->below, address - boundary);
	else
		reach->above = MIN(reach->above, boundary - address);
}

static void stop_at_wraps(struct reach *reach, uint64_t address)
{
	stop_at(reach, address, 0);
	stop_at(reach, address, (uint64_t)UINT32_MAX + 1);
	reach->above = MIN(reach->above, UINT64_MAX - address);
}

/* Stops at the nearest ends of segments and of functions, and where addresses wrap. */
static void stop_in_image(struct reach *reach, const struct image *image, uint64_t address)
{
	const struct image_segment *segments = image->segments;
	const struct symbol *functions = image->functions;
	size_t next = PARTITION_POINT(i, image->segment_count, segments[i].address <= address);

	for (size_t i = next - !!next; i <= next && i < image->segment_count; i++) {
		stop_at(reach, address, segments[i].address);
		stop_at(reach, address, segments[i].address + segments[i].size);
	}
	next = PARTITION_POINT(i, image->function_count, functions[i].start <= address);
	for (size_t i = next - !!next; i <= next && i < image->function_count; i++) {
		stop_at(reach, address, functions[i].start);
		stop_at(reach, address, functions[i].end);
	}
	stop_at_wraps(reach, address);
}

struct address_span address_map_span(const struct address_map *map, uint64_t address)
{
	struct reach reach = { UINT64_MAX, UINT64_MAX };

	stop_at_wraps(&reach, address);
	for (size_t i = 0; i < map->mappings.count; i++) {
		const struct mapping *mapping = &map->mappings.items[i];
		uint64_t linked = mapping_link_address(mapping, address);

		stop_in_image(&reach, mapping->image, linked);
		if (image_has_code_at(mapping->image, linked))
			break;
	}
	return (struct address_span){ address - reach.below, address + reach.above };
}

const uint8_t *address_map_code(const struct address_map *map, uint64_t address, size_t *available)
{
	uint64_t linked;
	const struct mapping *mapping = address_map_find(map, address, &linked);

	*available = 0;
	return mapping ? image_code(mapping->image, linked, available) : NULL;
}

bool build_id_matches(const struct build_id *whole, const struct build_id *start)
{
	return start->size && start->size <= whole->size &&
	       !memcmp(whole->bytes, start->bytes, start->size);
}

int address_map_pick(const struct address_map *map, const struct build_id *id, const char *place,
		     struct diag *diag, const struct mapping **mapping)
{
	char wanted[2 * BUILD_ID_MAX + 1], offered[2 * BUILD_ID_MAX + 1];
	const struct mapping *all = map->mappings.items;

	*mapping = NULL;
	for (size_t i = 0; i < map->mappings.count; i++) {
		if (build_id_matches(&all[i].image->build_id, id)) {
			*mapping = &all[i];
			return 0;
		}
		if (!*mapping && (!all[i].image->build_id.size || !id->size))
			*mapping = &all[i];
	}
	if (*mapping)
		return 0;
	build_id_format(id, wanted);
	if (map->mappings.count != 1)
		return diag_fail(
			diag, ERR_FORMAT,
			"%s: wrong ELF files: the firmware has build ID %s, and none of them has",
			place, wanted);
	return diag_fail(diag, ERR_FORMAT,
			 "%s: %s is the wrong ELF: the firmware has build ID %s, and it has %s",
			 place, all->image->path, wanted,
			 build_id_format(&all->image->build_id, offered));
}

char *build_id_format(const struct build_id *id, char text[2 * BUILD_ID_MAX + 1])
{
	text[0] = '\0';
	for (size_t i = 0; i < id->size; i++)
		sprintf(text + 2 * i, "%02x", id->bytes[i]);
	return text;
}

bool build_id_parse(const char *text, struct build_id *id)
{
	*id = (struct build_id){ 0 };
	for (; hex_digit(text[0]) >= 0; text += 2) {
		if (hex_digit(text[1]) < 0 || id->size == BUILD_ID_MAX)
			return false;
		id->bytes[id->size++] = hex_digit(text[0]) * 16 + hex_digit(text[1]);
	}
	return id->size;
}
