// SPDX-License-Identifier: MIT
/* Tells the emulator what a code object says of its instructions. */
#include <err.h>
#include <gelf.h>
#include <stdlib.h>

#include "tycho/check/check.h"
#include "tycho_isa.h"

#define INSTRUCTION_BYTES sizeof(struct tycho_instruction)
/* How far a compare-and-swap may be from the load of its first guess. */
#define GUESS_REACH 256

struct reader {
	struct session *session;
	const struct client *client;
	struct known_module *module;
	uint64_t addresses[GPU_SEGMENT_COUNT];
	Elf *elf;
	size_t strings;
};

static struct variable variable_of(const struct reader *reader,
				   const struct tycho_access_record *record)
{
	const struct gpu_symbol *symbol;
	const char *name;

	if (record->flags & TYCHO_ACCESS_TO_SYMBOL) {
		symbol = gpu_object_symbol_at(reader->module->object,
					      record->start);
		/* A runtime moves those that the CPU shares. */
		if (!symbol || symbol->is_managed || symbol->bytes > UINT32_MAX)
			return (struct variable){};
		return (struct variable){ symbol->name, TYCHO_MEMORY_GLOBAL,
					  reader->addresses[symbol->segment] +
						  symbol->offset,
					  symbol->bytes };
	}
	name = elf_strptr(reader->elf, reader->strings, record->name);
	if (!name ||
	    !(record->flags & (TYCHO_ACCESS_TO_SHARED | TYCHO_ACCESS_TO_LOCAL)))
		return (struct variable){};
	return (struct variable){ strdup(name),
				  record->flags & TYCHO_ACCESS_TO_SHARED ?
					  TYCHO_MEMORY_SHARED :
					  TYCHO_MEMORY_LOCAL,
				  record->start, record->bytes };
}

static void read_record(const struct reader *reader,
			const struct tycho_access_record *record)
{
	struct known_module *module = reader->module;
	struct variable variable;
	uint32_t flags =
		record->flags & TYCHO_ACCESS_VOLATILE ? CHECK_VOLATILE : 0;
	uint32_t index = record->offset / INSTRUCTION_BYTES;

	if (record->flags & TYCHO_ACCESS_LIBRARY) {
		tell(reader->session, reader->client, CHECK_INSTRUCTIONS, index,
		     CHECK_LIBRARY, 0, record->bytes / INSTRUCTION_BYTES);
		return;
	}
	variable = variable_of(reader, record);
	if (variable.name) {
		flags |= CHECK_HAS_VARIABLE | variable.memory;
		module->accesses = grown(module->accesses, module->access_count,
					 sizeof(*module->accesses));
		module->accesses[module->access_count++] =
			(struct named_access){ record->offset, variable };
	}
	tell(reader->session, reader->client, CHECK_INSTRUCTION, index, flags,
	     variable.address, variable.bytes);
}

static void read_accesses(struct reader *reader)
{
	Elf_Scn *section = NULL;
	size_t names = 0;

	elf_getshdrstrndx(reader->elf, &names);
	while ((section = elf_nextscn(reader->elf, section))) {
		const Elf_Data *data = elf_rawdata(section, NULL);
		struct tycho_access_record record;
		GElf_Shdr header;

		if (!data || !data->d_buf || !gelf_getshdr(section, &header) ||
		    header.sh_entsize < sizeof(record) ||
		    strcmp(elf_strptr(reader->elf, names, header.sh_name) ?: "",
			   TYCHO_SECTION_ACCESSES) != 0)
			continue;
		reader->strings = header.sh_link;
		for (size_t i = 0; i < data->d_size / header.sh_entsize; i++) {
			memcpy(&record,
			       (const char *)data->d_buf +
				       i * header.sh_entsize,
			       sizeof(record));
			read_record(reader, &record);
		}
	}
}

/* The compiler ends each iteration of such a loop with one of two instructions. */
static void mark_polling_loops(const struct reader *reader,
			       const struct tycho_instruction *code,
			       size_t count)
{
	size_t spin = SIZE_MAX;

	for (size_t i = 0; i < count; i++) {
		unsigned int opcode = code[i].operation & TYCHO_OPCODE_MASK;
		size_t target = code[i].immediate / INSTRUCTION_BYTES;

		if (opcode == TYCHO_OP_SPIN_REPEAT || opcode == TYCHO_OP_YIELD)
			spin = i;
		if (opcode != TYCHO_OP_BRA || spin == SIZE_MAX || target > spin)
			continue;
		tell(reader->session, reader->client, CHECK_INSTRUCTIONS,
		     target, CHECK_POLLS, 0, i - target);
		spin = SIZE_MAX;
	}
}

static unsigned int load_like(const struct tycho_instruction *atomic)
{
	switch (atomic->operation & TYCHO_OPCODE_MASK) {
	case TYCHO_OP_ATOMG:
		return TYCHO_OP_LDG;
	case TYCHO_OP_ATOMS:
		return TYCHO_OP_LDS;
	case TYCHO_OP_ATOM:
		return TYCHO_OP_LD;
	default:
		return 0;
	}
}

static bool have_same_address(const struct tycho_instruction *a,
			      const struct tycho_instruction *b)
{
	return a->source[0] == b->source[0] && a->immediate == b->immediate &&
	       (a->kinds ^ b->kinds) % (1 << TYCHO_KIND_BITS) == 0;
}

/* In "old = *p; do ... atomicCAS(p, old, ...)", a stale value only costs another round. */
static void mark_first_guesses(const struct reader *reader,
			       const struct tycho_instruction *code,
			       size_t count)
{
	for (size_t i = 0; i < count; i++) {
		unsigned int load = load_like(&code[i]);

		if (!load || (code[i].modifiers & TYCHO_MOD_FUNCTION) !=
				     TYCHO_ATOMIC_CAS)
			continue;
		for (size_t back = 1; back <= i && back <= GUESS_REACH;
		     back++) {
			size_t at = i - back;

			if ((code[at].operation & TYCHO_OPCODE_MASK) != load ||
			    !have_same_address(&code[at], &code[i]))
				continue;
			tell(reader->session, reader->client,
			     CHECK_INSTRUCTIONS, at,
			     CHECK_VOLATILE | CHECK_POLLS, 0, 1);
			break;
		}
	}
}

bool module_add(struct session *session, const struct client *client,
		const struct text *text)
{
	struct reader reader = { session, client };
	size_t bytes = text->bytes - sizeof(reader.addresses), code_bytes;
	char *file = text->data + sizeof(reader.addresses);
	struct gpu_object *object;
	void *code;

	if (text->bytes < sizeof(reader.addresses) ||
	    gpu_object_parse(file, bytes, &object))
		return false;
	memcpy(reader.addresses, text->data, sizeof(reader.addresses));
	session->modules = grown(session->modules, session->module_count,
				 sizeof(*session->modules));
	reader.module = &session->modules[session->module_count++];
	*reader.module = (struct known_module){ object };
	code_bytes = gpu_object_segment_bytes(object, GPU_SEGMENT_CODE);
	code = malloc(code_bytes + 1);
	if (!code)
		err(EXIT_FAILURE, "cannot go on");

	tell(session, client, CHECK_MODULE, session->module_count, 0,
	     reader.addresses[GPU_SEGMENT_CODE], code_bytes);
	gpu_object_place(object, GPU_SEGMENT_CODE, reader.addresses, code);
	mark_polling_loops(&reader, code, code_bytes / INSTRUCTION_BYTES);
	mark_first_guesses(&reader, code, code_bytes / INSTRUCTION_BYTES);
	free(code);
	reader.elf = elf_memory(file, bytes);
	read_accesses(&reader);
	elf_end(reader.elf);
	return true;
}
