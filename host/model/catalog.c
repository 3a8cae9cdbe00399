#include "model/catalog.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "image/image.h"
#include "model/stage_name.h"

/* The hash key of a function or a call. A function's name follows it in memory, as part of the key.
 */
struct identity {
	const void *owner, *detail;
	uint64_t numbers[3];
};

struct catalog_entry {
	UT_hash_handle hh;
	union {
		struct function function;
		struct call call;
	};
	struct identity identity;
	char name[];
};

void catalog_free(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->programs.count; i++) {
		free(catalog->programs.items[i]->name);
		free(catalog->programs.items[i]);
	}
	HASH_RELEASE(catalog->function_index, free);
	HASH_RELEASE(catalog->call_index, free);
	free(catalog->programs.items);
	free(catalog->functions.items);
	free(catalog->calls.items);
	*catalog = (struct catalog){ .diag = catalog->diag };
}

static int too_many(struct catalog *catalog, int limit, const char *what)
{
	return diag_fail(catalog->diag, ERR_LIMIT,
			 "the capture names more than %d different %s; is it damaged?", limit,
			 what);
}

static char *name_program(const struct catalog *catalog, const struct program *program)
{
	char text[2 * BUILD_ID_MAX + 1];

	if (program->image)
		return stage_name_of_image(program->image, catalog->images);
	if (program->build_id.size)
		return strndup(build_id_format(&program->build_id, text), 8);
	/* Records that come before the first notice may be of any stage. */
	if (!program->fingerprint)
		return strdup("(unknown)");
	snprintf(text, sizeof(text), "#%zu", catalog->stage_count + 1);
	return strdup(text);
}

static int find_program(struct catalog *catalog, struct image *image, const struct build_id *id,
			uint64_t fingerprint, struct program **program)
{
	struct program wanted = { .id = catalog->programs.count,
				  .image = image,
				  .fingerprint = fingerprint };

	if (image) {
		wanted.build_id = image->build_id;
		wanted.pointer_size = image->pointer_size;
		wanted.big_endian = image->big_endian;
	} else if (id) {
		wanted.build_id = *id;
	}
	for (size_t i = 0; i < catalog->programs.count; i++) {
		*program = catalog->programs.items[i];
		if ((*program)->image == image && (*program)->fingerprint == fingerprint &&
		    (*program)->build_id.size == wanted.build_id.size &&
		    !memcmp((*program)->build_id.bytes, wanted.build_id.bytes,
			    wanted.build_id.size))
			return 0;
	}
	if (wanted.id == CATALOG_PROGRAMS_MAX)
		return too_many(catalog, CATALOG_PROGRAMS_MAX, "images");
	wanted.name = name_program(catalog, &wanted);
	if (!wanted.name || !(*program = array_push_new(&catalog->programs))) {
		free(wanted.name);
		return diag_no_memory(catalog->diag);
	}
	**program = wanted;
	return 0;
}

int catalog_program(struct catalog *catalog, struct image *image, const struct build_id *id,
		    struct program **program)
{
	return find_program(catalog, image, id, 0, program);
}

int catalog_stage(struct catalog *catalog, struct image *image, const struct build_id *id,
		  uint64_t fingerprint, struct program **program)
{
	int err = find_program(catalog, image, id, image || id->size ? 0 : fingerprint, program);

	if (err)
		return err;
	catalog->stage_count += !(*program)->is_stage;
	(*program)->is_stage = true;
	return 0;
}

/* Finds or adds an entry. Returns 1 if it is new. */
static int intern(struct catalog *catalog, struct catalog_entry **index,
		  const struct identity *identity, const char *name, size_t name_size,
		  struct catalog_entry **entry)
{
	struct catalog_entry *fresh = calloc(1, sizeof(*fresh) + name_size + 1);
	size_t key_size = sizeof(*identity) + name_size;

	if (!fresh)
		return diag_no_memory(catalog->diag);
	fresh->identity = *identity;
	memcpy(fresh->name, name, name_size);
	HASH_FIND(hh, *index, &fresh->identity, key_size, *entry);
	if (*entry) {
		free(fresh);
		return 0;
	}
	HASH_ADD(hh, *index, identity, key_size, fresh);
	if (!HASH_ADDED(fresh)) {
		free(fresh);
		return diag_no_memory(catalog->diag);
	}
	*entry = fresh;
	return 1;
}

static bool set_names(struct function *function)
{
	struct image *image = function->program ? function->program->image : NULL;
	bool ok = image_function_names(image, function->linkage_name, &function->names);

	if (function->shared) {
		const char *label = function->shared->label;

		function->names = (struct function_names){ label, label, label, label };
	}
	function->name = function->names.label;
	return ok;
}

static bool any_matches(const char *key, const struct function_names *names, const char *pattern,
			bool (*matches)(const char *pattern, const char *name))
{
	return matches(pattern, key) || matches(pattern, names->brief) ||
	       matches(pattern, names->full);
}

bool function_has_name(const struct function *function, const char *pattern,
		       bool (*matches)(const char *pattern, const char *name))
{
	const struct shared_functions *shared = function->shared;

	for (size_t i = 0; shared && i < shared->count; i++)
		if (any_matches(shared->items[i].key, &shared->items[i].names, pattern, matches))
			return true;
	return matches(pattern, function->name) ||
	       any_matches(function->linkage_name, &function->names, pattern, matches);
}

static int add_function_as(struct catalog *catalog, const struct function *wanted, size_t name_size,
			   struct function **function)
{
	const char *file = wanted->declared.file;
	const struct identity identity = { wanted->program,
					   wanted->shared ? (const void *)wanted->shared : file,
					   { file ? wanted->declared.line : wanted->address } };
	struct catalog_entry *entry;
	int status = intern(catalog, &catalog->function_index, &identity, wanted->linkage_name,
			    name_size, &entry);

	if (status < 0)
		return status;
	*function = &entry->function;
	if (!status) {
		if (!entry->function.symbol && wanted->symbol) {
			entry->function.symbol = wanted->symbol;
			entry->function.address = wanted->address;
		}
		return 0;
	}
	if (catalog->functions.count == CATALOG_FUNCTIONS_MAX)
		return too_many(catalog, CATALOG_FUNCTIONS_MAX, "functions");
	if (!array_push(&catalog->functions, *function))
		return diag_no_memory(catalog->diag);
	entry->function = *wanted;
	entry->function.id = catalog->functions.count - 1;
	entry->function.linkage_name = entry->name;
	return set_names(&entry->function) ? 0 : diag_no_memory(catalog->diag);
}

static int add_function(struct catalog *catalog, const struct function *wanted,
			struct function **function)
{
	return add_function_as(catalog, wanted, symbol_stem_size(wanted->linkage_name), function);
}

int catalog_clone(struct catalog *catalog, struct program *program, const struct symbol *symbol,
		  struct function **function)
{
	const struct scope *scope = image_real_scope_at(program->image, symbol->start);
	const struct function wanted = {
		.linkage_name = symbol->name,
		.shared = image_shared_functions(program->image, symbol),
		.program = program,
		.symbol = symbol,
		.address = symbol->start,
		.declared = scope ? scope->declared : (struct source_line){ 0 },
	};

	return add_function_as(catalog, &wanted, strlen(symbol->name), function);
}

int catalog_function_of(struct catalog *catalog, struct program *program, const struct scope *scope,
			struct function **function)
{
	const struct shared_functions *shared =
		scope->body ? image_shared_functions(program->image, scope->body) : NULL;
	/* An inlined copy is known to be of this function, even if its body serves others too. */
	const struct symbol *body = shared && scope->parent ? NULL : scope->body;
	const struct function wanted = {
		.linkage_name = body             ? body->name :
				scope->signature ? scope->signature :
						   scope->name,
		.shared = body ? shared : NULL,
		.program = program,
		.symbol = body,
		.address = body ? body->start : scope->address,
		.declared = scope->declared,
	};
	const struct symbol *own =
		scope->parent ? NULL : image_function_at(program->image, scope->address);

	if (own && image_shared_functions(program->image, own))
		return catalog_function_at(catalog, program, scope->address, function);
	return add_function(catalog, &wanted, function);
}

int catalog_function_named_after(struct catalog *catalog, struct program *program, uint64_t address,
				 struct function **function)
{
	char digits[sizeof("0x") + 16];
	const struct function wanted = { .linkage_name = digits,
					 .program = program,
					 .address = address };

	snprintf(digits, sizeof(digits), "0x%08" PRIx64, address);
	return add_function(catalog, &wanted, function);
}

int catalog_function_at(struct catalog *catalog, struct program *program, uint64_t address,
			struct function **function)
{
	struct image *image = program->image;
	const struct symbol *symbol = image ? image_function_at(image, address) : NULL;

	if (!symbol)
		return catalog_function_named_after(catalog, program, address, function);

	const struct scope *scope = image_real_scope_at(image, symbol->start);
	const struct symbol *original =
		image_shared_functions(image, symbol) ? symbol : image_original_of(image, symbol);
	const struct function wanted = {
		.linkage_name = original->name,
		.shared = image_shared_functions(image, original),
		.program = program,
		.symbol = original,
		.address = original->start,
		.declared = scope ? scope->declared : (struct source_line){ 0 },
	};

	return add_function(catalog, &wanted, function);
}

int catalog_function_named(struct catalog *catalog, struct program *program, const char *name,
			   struct function **function)
{
	uint64_t address;

	if (program->image && image_find_symbol(program->image, name, &address))
		return catalog_function_at(catalog, program, address, function);
	return add_function(catalog, &(struct function){ .linkage_name = name, .program = program },
			    function);
}

static uint64_t entry_of(const struct function *function)
{
	return function->address | (function->symbol && function->symbol->thumb);
}

int catalog_call(struct catalog *catalog, const struct call *wanted, const struct call **call)
{
	struct call filled = *wanted;

	filled.id = catalog->calls.count;
	filled.from = wanted->from ? wanted->from : entry_of(wanted->caller);
	filled.to = wanted->to ? wanted->to : entry_of(wanted->callee);

	const struct identity identity = { filled.caller,
					   filled.callee,
					   { filled.site, filled.to, filled.at.line } };
	struct catalog_entry *entry;
	int status = intern(catalog, &catalog->call_index, &identity, "", 0, &entry);

	if (status < 0)
		return status;
	*call = &entry->call;
	if (!status)
		return 0;
	entry->call = filled;
	if (filled.id == CATALOG_CALLS_MAX)
		return too_many(catalog, CATALOG_CALLS_MAX, "calls");
	return array_push(&catalog->calls, &entry->call) ? 0 : diag_no_memory(catalog->diag);
}
