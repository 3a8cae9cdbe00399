#include "archive.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "crc.h"

/* Pairs of a count and a byte. The fan curve has a duty in percent for each degree Celsius. */
static const uint8_t logo[] = { 12, 0x00, 8, 0xff, 24, 0x81, 8, 0xff, 12, 0x00 };
static const uint8_t fan_curve[] = { 40, 20, 4, 35, 4, 50, 4, 70, 8, 85, 20, 100 };

static const struct file {
	const char *name;
	const uint8_t *packed;
	size_t packed_size;
	uint8_t crc;
} files[] = {
	{ "logo", logo, sizeof(logo), 0x71 },
	{ "fan-curve", fan_curve, sizeof(fan_curve), 0x11 },
};

#define FILES_END (files + sizeof(files) / sizeof(files[0]))

static bool file_is_intact(const struct file *file)
{
	return crc8(file->packed, file->packed_size) == file->crc;
}

static size_t file_size(const struct file *file)
{
	size_t size = 0;

	for (size_t i = 0; i < file->packed_size; i += 2)
		size += file->packed[i];
	return size;
}

static const struct file *file_find(const char *name)
{
	for (const struct file *file = files; file < FILES_END; file++)
		if (!strcmp(file->name, name))
			return file;
	return NULL;
}

static void file_unpack(const struct file *file, uint8_t *out)
{
	for (size_t i = 0; i < file->packed_size; i += 2) {
		memset(out, file->packed[i + 1], file->packed[i]);
		out += file->packed[i];
	}
}

bool archive_verify(void)
{
	for (const struct file *file = files; file < FILES_END; file++)
		if (!file_is_intact(file))
			return false;
	return true;
}

void archive_list(void)
{
	for (const struct file *file = files; file < FILES_END; file++)
		printf("  %s, %u bytes\n", file->name, (unsigned int)file_size(file));
}

uint8_t *archive_load(const char *name, size_t *size)
{
	const struct file *file = file_find(name);

	if (!file)
		return NULL;
	*size = file_size(file);

	uint8_t *contents = *size ? malloc(*size) : NULL;

	if (contents)
		file_unpack(file, contents);
	return contents;
}
