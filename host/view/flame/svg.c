#include <inttypes.h>

#include "base/quote.h"
#include "view/amount.h"
#include "view/flame/flame.h"

/* In pixels. The script reads them from the SVG's data attributes. */
#define WIDTH       1200
#define MARGIN      10
#define HEADER      74
#define ROW         19
#define PADDING     3
#define CHARACTER   7.25 /* of a 12-pixel monospaced font */
#define NARROWEST   0.05 /* too thin to see, but zooming shows it */
#define LABEL_LEAST 3

__asm__(".pushsection .rodata\n"
	"flame_script: .incbin \"host/view/flame/flame.js\"\n"
	".byte 0\n"
	".popsection");
extern const char flame_script[] __attribute__((visibility("hidden")));

static const char style[] =
	"text { font: 12px 'DejaVu Sans Mono', Menlo, monospace; fill: #1f2328; }\n"
	"#heading, #legend, #reset, #found { font-family: 'DejaVu Sans', Verdana, sans-serif; }\n"
	"#heading { font-size: 16px; font-weight: bold; }\n"
	"#legend { fill: #59636e; }\n"
	"#reset { fill: #0b5cad; cursor: pointer; }\n"
	"#frames g { cursor: pointer; }\n"
	"#frames g:hover rect { stroke: #1f2328; }\n"
	"#frames .above { opacity: 0.5; }\n"
	"#frames .match rect { fill: #c9a2f7; }\n"
	".hidden { display: none; }\n";

struct picture {
	FILE *file;
	enum cost_unit unit;
	uint64_t whole;
	double scale; /* pixels for each unit of weight */
};

struct place {
	uint64_t offset;
	unsigned int row;
	bool in_interrupt;
};

static bool is_drawn(const struct picture *picture, const struct stack_node *node)
{
	return (double)node->weight * picture->scale >= NARROWEST;
}

/* This and write_frames() recurse STACK_LEVELS_MAX deep at most. */
static unsigned int count_rows(const struct picture *picture, const struct stack_node *node)
{
	unsigned int below = 0;

	for (const struct stack_node *child = node->first_child; child;
	     child = child->next_sibling) {
		unsigned int rows = is_drawn(picture, child) ? count_rows(picture, child) : 0;

		below = MAX(below, rows);
	}
	return below + 1;
}

/* A hash from 0 to 1, so that a name has the same colour in every picture. */
static double hash_fraction(const char *text)
{
	uint32_t hash = 2166136261u;

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * 16777619u;
	return (double)(hash * 2654435761u >> 16) / 65535;
}

/* The functions of one file share a hue: red to yellow, or in interrupts green to blue. */
static unsigned int colour_of(const struct function *function, bool in_interrupt)
{
	static const uint8_t ends[2][2][3] = { { { 0xf4, 0x7c, 0x5c }, { 0xf9, 0xd8, 0x5e } },
					       { { 0x74, 0xcf, 0xc0 }, { 0x82, 0xb4, 0xf0 } } };

	if (!function)
		return 0xdde2e8;

	const char *file = function->declared.file;
	double hue = hash_fraction(file ? basename(file) : function->name);
	double paleness = 0.05 + 0.3 * hash_fraction(function->name);
	unsigned int rgb = 0;

	for (int i = 0; i < 3; i++) {
		double value =
			ends[in_interrupt][0][i] * (1 - hue) + ends[in_interrupt][1][i] * hue;

		rgb = rgb << 8 | (unsigned int)(value + (255 - value) * paleness);
	}
	return rgb;
}

static void write_weight(const struct picture *picture, uint64_t weight)
{
	char amount[AMOUNT_SIZE];
	const char *unit = cost_unit_name(picture->unit);

	fputs(amount_format(weight, picture->unit, amount), picture->file);
	if (picture->unit != UNIT_NANOSECONDS)
		fprintf(picture->file, " %.*s", (int)strlen(unit) - (weight == 1), unit);
}

static void write_details(const struct picture *picture, const struct stack_node *node)
{
	const struct function *function = node->key.function;
	FILE *file = picture->file;
	char amount[AMOUNT_SIZE];

	write_weight(picture, node->weight);
	fprintf(file, " (%.2f%%)", percent_of(node->weight, picture->whole));
	if (!function)
		return;
	if (picture->unit)
		fprintf(file, ", self %s", amount_format(node->self, picture->unit, amount));
	if (node->calls)
		fprintf(file, ", called %" PRIu64 " time%s", node->calls, plural(node->calls));
	if (function->declared.file) {
		fputs(", ", file);
		escape_xml(file, basename(function->declared.file));
		fprintf(file, ":%u", function->declared.line);
	}
}

/* The size in bytes of the first characters of a name. */
static size_t prefix_size(const char *name, size_t characters)
{
	size_t size = 0;

	while (name[size] && ((name[size] & 0xc0) == 0x80 || characters--))
		size++;
	return size;
}

static void write_label(FILE *file, const char *name, double width)
{
	long room = (long)((width - 2 * PADDING) / CHARACTER);
	char start[WIDTH];

	if (room > 0 && !name[prefix_size(name, room)]) {
		escape_xml(file, name);
	} else if (room >= LABEL_LEAST) {
		snprintf(start, sizeof(start), "%.*s", (int)prefix_size(name, room - 1), name);
		escape_xml(file, start);
		fputs("…", file);
	}
}

static void write_frame(const struct picture *picture, const struct stack_node *node,
			struct place place)
{
	const char *name = place.row ? stack_node_name(node) : "all";
	double x = MARGIN + (double)place.offset * picture->scale;
	double width = (double)node->weight * picture->scale;
	unsigned int y = HEADER + place.row * ROW;
	FILE *file = picture->file;

	fputs("<g data-name=\"", file);
	escape_xml(file, name);
	fprintf(file,
		"\" data-row=\"%u\" data-offset=\"%" PRIu64 "\" data-weight=\"%" PRIu64
		"\"><title>",
		place.row, place.offset, node->weight);
	escape_xml(file, name);
	fputs(": ", file);
	write_details(picture, node);
	fprintf(file,
		"</title><rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" rx=\"2\" fill=\"#%06x\"/>"
		"<text x=\"%.2f\" y=\"%u\">",
		x, y, width - MIN(width / 4, 1), ROW - 1,
		colour_of(node->key.function, place.in_interrupt), x + PADDING, y + ROW - 6);
	write_label(file, name, width);
	fputs("</text></g>\n", file);
}

static void write_frames(const struct picture *picture, const struct stack_node *node,
			 struct place place)
{
	place.in_interrupt |= node->track_kind == TRACK_INTERRUPT;
	write_frame(picture, node, place);
	place.row++;
	for (const struct stack_node *child = node->first_child; child;
	     child = child->next_sibling) {
		if (is_drawn(picture, child))
			write_frames(picture, child, place);
		place.offset += child->weight;
	}
}

static void write_header(const struct picture *picture, const char *title, unsigned int height)
{
	FILE *file = picture->file;

	fprintf(file,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\">\n"
		"<style>\n%s</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n"
		"<text id=\"heading\" x=\"%d\" y=\"24\">",
		WIDTH, height, WIDTH, height, style, MARGIN);
	write_label(file, title, WIDTH * 0.45);
	fprintf(file, "</text>\n<text id=\"legend\" x=\"%d\" y=\"44\">", MARGIN);
	write_weight(picture, picture->whole);
	fprintf(file,
		" in all. Width is %s. Each function stands over those that it calls, in the order of their first calls.</text>\n",
		picture->unit ? cost_quantity_name(picture->unit) :
				"the number of calls, not time");
}

void flame_write_svg(FILE *file, const struct stack_tree *tree, const char *title)
{
	const struct picture picture = { file, tree->events->unit, tree->root.weight,
					 (WIDTH - 2 * MARGIN) / (double)tree->root.weight };

	write_header(&picture, title, HEADER + count_rows(&picture, &tree->root) * ROW + MARGIN);
	fprintf(file,
		"<g id=\"frames\" data-left=\"%d\" data-width=\"%d\" data-padding=\"%d\" data-character=\"%.2f\">\n",
		MARGIN, WIDTH - 2 * MARGIN, PADDING, CHARACTER);
	write_frames(&picture, &tree->root, (struct place){ 0 });
	fprintf(file, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", flame_script);
}
