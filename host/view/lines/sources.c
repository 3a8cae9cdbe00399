#include "view/lines/sources.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define SOURCE_SIZE_MAX ((size_t)32 << 20)
#define TAB_WIDTH       8

/* An image's paths have forward slashes, but the user may write them as Windows does. */
static bool is_in_directory(const char *path, const char *directory, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (path[i] != (directory[i] == '\\' ? '/' : directory[i]))
			return false;
	return path[size] == '/';
}

const char *source_path_remap(const struct path_remaps *remaps, const char *path,
			      char buffer[PATH_MAX])
{
	for (size_t i = 0; i < remaps->list.count; i++) {
		const struct path_remap *remap = &remaps->list.items[i];
		size_t size = remap->from_size, to_size = strlen(remap->to);

		while (size && strchr("/\\", remap->from[size - 1]))
			size--;
		if (!is_in_directory(path, remap->from, size))
			continue;
		to_size -= to_size && remap->to[to_size - 1] == '/';
		if (snprintf(buffer, PATH_MAX, "%.*s%s", (int)to_size, remap->to, path + size) >=
		    PATH_MAX)
			continue;
		return buffer;
	}
	return path;
}

/* Whether it is a regular file that can be read. */
static bool source_exists(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, R_OK);
}

static bool is_newer(const char *path, const char *image_path)
{
	struct stat source, image;

	return !stat(path, &source) && !stat(image_path, &image) &&
	       source.st_mtime > image.st_mtime;
}

bool source_check(struct source_problems *problems, const struct file_counts *file,
		  const char *path)
{
	bool exists = source_exists(path);

	if (!exists && !problems->missing++)
		problems->first_missing = file->path;
	if (is_newer(path, file->lines[0].function->program->image->path) && !problems->newer++)
		problems->first_newer = file->path;
	return exists;
}

static void note_files(struct diag *diag, const char *first, size_t count, const char *what)
{
	if (count == 1)
		diag_note(diag, "%s: %s", first, what);
	else if (count)
		diag_note(diag, "%s and %zu more: %s", first, count - 1, what);
}

void source_note_problems(const struct source_problems *problems, const char *consequence,
			  struct diag *diag)
{
	char what[DIAG_MESSAGE_SIZE];

	snprintf(what, sizeof(what), "source not found (--remap OLD=NEW says where it is now); %s",
		 consequence);
	note_files(diag, problems->first_missing, problems->missing, what);
	note_files(diag, problems->first_newer, problems->newer,
		   "newer than the image, so lines may have moved");
}

struct splitter {
	struct source_text *text;
	bool in_line, after_cr;
	size_t column;
};

/* CR, LF and CRLF each end a line, as they do for GCC. */
static bool add_character(struct splitter *s, char c)
{
	struct source_text *text = s->text;
	bool ends_crlf = s->after_cr && c == '\n';

	s->after_cr = c == '\r';
	if (ends_crlf)
		return true;
	if (!s->in_line && !array_push(&text->starts, text->bytes.count))
		return false;
	s->in_line = c != '\r' && c != '\n';
	if (!s->in_line) {
		s->column = 0;
		return array_push(&text->bytes, '\0');
	}
	do {
		s->column += (c & 0xc0) != 0x80;
		if (!array_push(&text->bytes, (char)(c == '\t' || c == '\f' || !c ? ' ' : c)))
			return false;
	} while (c == '\t' && s->column % TAB_WIDTH);
	return true;
}

static int split_lines(struct source_text *text, struct text *reader)
{
	struct splitter splitter = { .text = text };
	const char *piece;
	ssize_t size;

	while (text->bytes.count < SOURCE_SIZE_MAX && (size = text_next(reader, &piece)) > 0)
		for (ssize_t i = 0; i < size; i++)
			if (!add_character(&splitter, piece[i]))
				return ERR_MEMORY;
	return array_push(&text->bytes, '\0') ? 0 : ERR_MEMORY;
}

int source_text_read(struct source_text *text, const char *path)
{
	struct diag ignored = { 0 };
	struct input input;
	struct text reader;

	text->bytes.count = text->starts.count = 0;
	if (!source_exists(path) || !strcmp(path, "-") || input_open(&input, path, &ignored))
		return 0;

	int err = text_open(&reader, &input) ? 0 : split_lines(text, &reader);

	text_close(&reader);
	input_close(&input);
	return err;
}

const char *source_text_line(const struct source_text *text, size_t line)
{
	return line && line <= text->starts.count ?
		       text->bytes.items + text->starts.items[line - 1] :
		       NULL;
}

void source_text_free(struct source_text *text)
{
	free(text->bytes.items);
	free(text->starts.items);
}
