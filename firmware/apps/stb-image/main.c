/* Decodes the built-in pictures, and prints a checksum of their pixels. */
#include <inttypes.h>
#include <stb_image.h>
#include <stdio.h>

#include "coresight_port/etm.h"

#define CHANNELS        3
#define DUMP_AT_PERCENT 60

struct picture {
	int32_t size;
	uint8_t bytes[];
};

extern const struct picture jpeg_picture, png_picture;

static int decode(const struct picture *picture, uint32_t *checksum)
{
	int width, height, channels;
	uint8_t *pixels = stbi_load_from_memory(picture->bytes, picture->size, &width, &height,
						&channels, CHANNELS);

	if (!pixels) {
		printf("cannot decode: %s\n", stbi_failure_reason());
		return -1;
	}

	uint32_t sum = *checksum;

	for (int i = 0; i < width * height * CHANNELS; i++)
		sum = sum * 33 + pixels[i];
	*checksum = sum;
	stbi_image_free(pixels);
	/* With hardware trace on, this lets a run be longer than the buffer. */
	etm_dump_when_full(DUMP_AT_PERCENT);
	return 0;
}

int main(void)
{
	uint32_t checksum = 0;

	for (int round = 0; round < ROUNDS; round++)
		if (decode(&jpeg_picture, &checksum) || decode(&png_picture, &checksum))
			return 1;
	printf("checksum of the pixels: %08" PRIx32 "\n", checksum);
	return 0;
}
