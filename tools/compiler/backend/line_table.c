// SPDX-License-Identifier: MIT
/* Which line of the source each instruction came from, if the input says. */
#include <string.h>

#include "compiler/backend/encode.h"

/* What our headers and clang's do belongs to the line that called them. */
static bool is_system_header(const char *name)
{
	return strstr(name, "/tycho/devlib/") ||
	       strstr(name, "/compiler/devlib/") || strstr(name, "/lib/clang/");
}

static uint32_t find_file(const struct unit *unit, uint32_t number)
{
	uint32_t file = 0;

	while (file < unit->files.count &&
	       unit->files.at[file].number != number)
		file++;
	return file;
}

/* Offsets must rise, so a record replaces one that has the same. */
static void add_record(struct unit *unit, struct program *program,
		       uint32_t file, uint32_t line)
{
	uint32_t offset = program->code.count * sizeof(*program->code.at);
	uint32_t count = program->lines.count;

	if (count) {
		struct tycho_line_record last = program->lines.at[count - 1];

		if (last.file == file && last.line == line)
			return;
		program->lines.count -= last.offset == offset;
	}
	vector_push(&unit->module, &program->lines, { offset, file, line });
}

void end_line(struct unit *unit, struct program *program)
{
	uint32_t count = program->lines.count;

	if (count)
		add_record(unit, program, program->lines.at[count - 1].file, 0);
}

void note_line(struct unit *unit, struct program *program,
	       const struct source_location *location)
{
	uint32_t file;

	if (!location->source_line)
		return;
	file = find_file(unit, location->source_file);
	if (file < unit->files.count &&
	    !is_system_header(unit->files.at[file].name))
		add_record(unit, program, file, location->source_line);
}
