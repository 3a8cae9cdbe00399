#include "view/listing/instruction_text.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/quote.h"
#include "base/util.h"
#include "image/image.h"
#include "image/names.h"
#include "image/scopes.h"

#define CACHE_SIZE    SMALLER_IF_FUZZING(65536, 64)
#define NAME_MAX_SIZE 80 /* quoting can make a name three times as long */

static void print_name(FILE *file, const char *name)
{
	char cut[NAME_MAX_SIZE + 1];

	if (snprintf(cut, sizeof(cut), "%s", name) > NAME_MAX_SIZE)
		strcpy(cut + sizeof(cut) - sizeof("..."), "...");
	escape_line(file, cut);
}

static void print_symbol(FILE *file, struct image *image, const char *symbol)
{
	struct function_names names;

	print_name(file, image_function_names(image, symbol, &names) ? names.label : symbol);
}

static void print_location(FILE *file, struct image *image, uint64_t address)
{
	const struct symbol *function = image_function_at(image, address);
	struct source_line source = image_line_at(image, address);
	const struct scope *scope = image_scope_at(image, address);

	if (function) {
		const struct shared_functions *shared = image_shared_functions(image, function);

		fputs("  ", file);
		if (shared)
			print_name(file, shared->label);
		else
			print_symbol(file, image, function->name);
		fprintf(file, "+0x%" PRIx64, address - function->start);
	}
	if (function && scope && scope->parent && strcmp(scope->name, function->name)) {
		fputs(" [", file);
		print_symbol(file, image, scope->signature ? scope->signature : scope->name);
		fputc(']', file);
	}
	if (source.file) {
		const char *slash = strrchr(source.file, '/');

		fputs("  ", file);
		print_name(file, slash ? slash + 1 : source.file);
		fprintf(file, ":%u", source.line);
	}
}

static bool find_details(struct instruction_texts *texts, struct instruction_text *text)
{
	const struct machine_instruction *instruction = &text->instruction;
	FILE *file = open_memstream(&text->details, &text->details_size);
	char disassembly[DISASSEMBLY_TEXT_MAX];
	uint64_t linked;

	if (!file)
		return false;

	const struct mapping *mapping =
		address_map_find(text->images, instruction->address, &linked);

	if (mapping)
		print_location(file, mapping->image, linked);
	if (instruction->code)
		fprintf(file, "  %s", disassemble(&texts->disassembler, instruction, disassembly));
	if (fclose(file))
		return false;
	text->details_size = MIN(text->details_size, INSTRUCTION_DETAILS_MAX);
	return true;
}

static bool is_same(const struct machine_instruction *a, const struct machine_instruction *b)
{
	return a->address == b->address && a->code == b->code && a->isa == b->isa &&
	       a->it_state == b->it_state && a->m_profile == b->m_profile;
}

const struct instruction_text *instruction_text_of(struct instruction_texts *texts,
						   const struct machine_instruction *instruction,
						   const struct address_map *images)
{
	if (!texts->cache && !(texts->cache = calloc(CACHE_SIZE, sizeof(*texts->cache))))
		return NULL;

	uint64_t slot = instruction->address >> (instruction->isa == ISA_T32 ? 1 : 2);
	struct instruction_text *text = &texts->cache[(slot ^ slot / CACHE_SIZE) % CACHE_SIZE];

	if (likely(text->images == images && text->generation == texts->generation &&
		   is_same(&text->instruction, instruction)))
		return text;
	free(text->details);
	*text = (struct instruction_text){ *instruction, images, texts->generation, .opcode = "X" };
	if (instruction->code) {
		opcode_text(instruction, text->opcode);
		text->next_it_state = it_state_after(instruction);
	}
	text->opcode_size = strlen(text->opcode);
	if (!texts->with_details || find_details(texts, text))
		return text;
	text->images = NULL;
	return NULL;
}

void instruction_texts_invalidate(struct instruction_texts *texts)
{
	texts->generation++;
}

void instruction_texts_free(struct instruction_texts *texts)
{
	for (size_t i = 0; texts->cache && i < CACHE_SIZE; i++)
		free(texts->cache[i].details);
	free(texts->cache);
	disassembler_free(&texts->disassembler);
}
