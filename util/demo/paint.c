/* Paints a picture for the stb-image app to decode, and saves it as a JPEG and a PNG file. */
#include <complex.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef __clang_analyzer__
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb_image_write.h>

#define CHANNELS     3
#define WIDTH_MAX    4096
#define JPEG_QUALITY 85

struct colour {
	double channels[CHANNELS];
};

/* x runs from 0 to 1, and y from 0 to 0.75. */
typedef struct colour scene_fn(double x, double y);

static double between(double from, double to, double part)
{
	return from + (to - from) * part;
}

static double lattice(double x, double y)
{
	uint32_t bits = (uint32_t)x * 0x9e3779b1u ^ (uint32_t)y * 0x85ebca77u;

	bits = (bits ^ bits >> 15) * 0xc2b2ae3du;
	return (double)(bits >> 16) / 65536;
}

/* From 0 to 1, with detail at every scale, as in a photograph. */
static double noise(double x, double y)
{
	double sum = 0;

	for (int scale = 2; scale <= 64; scale *= 2) {
		double u = x * scale, v = y * scale;
		double above = between(lattice(u, v), lattice(u + 1, v), fmod(u, 1));
		double below = between(lattice(u, v + 1), lattice(u + 1, v + 1), fmod(u, 1));

		sum += between(above, below, fmod(v, 1)) / scale;
	}
	return sum;
}

static struct colour landscape(double x, double y)
{
	double cloud = noise(2 * x, 5 * y), rock = noise(9 * x, 9 * y);

	if (y < 0.15 + 0.4 * noise(2 * x, 7))
		return (struct colour){ { 0.2 + 0.8 * cloud, 0.45 + 0.55 * cloud, 0.95 } };
	return (struct colour){ { rock * (1 - y), rock * 0.8, rock * 0.35 } };
}

static struct colour fractal(double x, double y)
{
	double complex z = 3.2 * (x - 0.5) + 3.2 * (y - 0.375) * I;
	int steps = 0;

	for (; steps < 80 && cabs(z) < 4; steps++)
		z = z * z - 0.8 + 0.156 * I;

	double shade = steps / 80.0, paper = 0.25 * noise(6 * x, 6 * y);

	return (struct colour){ { paper + 0.75 * sqrt(shade), paper + 0.75 * shade, 1 - shade } };
}

static void paint(scene_fn *scene, uint8_t *pixels, int width, int height)
{
	for (int y = 0; y < height; y++) {
		for (int x = 0; x < width; x++) {
			struct colour colour = scene((double)x / width, (double)y / width);

			for (int i = 0; i < CHANNELS; i++)
				*pixels++ = (uint8_t)(255 * colour.channels[i]);
		}
	}
}

int main(int argc, char **argv)
{
	long wanted = argc == 5 ? strtol(argv[2], NULL, 10) : 0;

	if (wanted < 2 || wanted > WIDTH_MAX ||
	    (strcmp(argv[1], "landscape") && strcmp(argv[1], "fractal"))) {
		fprintf(stderr, "usage: paint landscape|fractal WIDTH JPEG PNG (WIDTH: 2 to %d)\n",
			WIDTH_MAX);
		return 2;
	}

	int width = (int)wanted, height = width * 3 / 4;
	uint8_t *pixels = calloc((size_t)width * height, CHANNELS);

	if (pixels)
		paint(argv[1][0] == 'l' ? landscape : fractal, pixels, width, height);

	int saved = pixels &&
		    stbi_write_jpg(argv[3], width, height, CHANNELS, pixels, JPEG_QUALITY) &&
		    stbi_write_png(argv[4], width, height, CHANNELS, pixels, 0);

	if (!saved)
		perror("paint: cannot save the pictures");
	free(pixels);
	return !saved;
}
