// SPDX-License-Identifier: MIT
/* Writes the code object, an ELF file that uapi/tycho_object.h describes. */
#include <libelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "compiler/backend/encode.h"
#include "compiler/backend/live_table.h"

#define RECENT_NAMES 127

enum section {
	TEXT = 1,
	RODATA,
	DATA,
	BSS,
	KERNELS,
	PARAMS,
	SYMBOLS,
	STRINGS,
	TEXT_RELOCATIONS,
	RODATA_RELOCATIONS,
	DATA_RELOCATIONS,
	LINES,
	ACCESSES,
	SECTION_COUNT
};

#define RELOCATIONS(name, target) \
	{ name, SHT_RELA, SHF_INFO_LINK, SYMBOLS, sizeof(Elf64_Rela), target }

static const struct layout {
	const char *name;
	uint32_t type, flags, link, entry_bytes, info;
} layouts[SECTION_COUNT] = {
	[TEXT] = { ".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR },
	[RODATA] = { ".rodata", SHT_PROGBITS, SHF_ALLOC },
	[DATA] = { ".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE },
	[BSS] = { ".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE },
	[KERNELS] = { TYCHO_SECTION_KERNELS, SHT_PROGBITS, 0, STRINGS,
		      sizeof(struct tycho_kernel_record) },
	[PARAMS] = { TYCHO_SECTION_PARAMS, SHT_PROGBITS, 0, STRINGS,
		     sizeof(struct tycho_param_record) },
	[SYMBOLS] = { ".symtab", SHT_SYMTAB, 0, STRINGS, sizeof(Elf64_Sym), 1 },
	[STRINGS] = { ".strtab", SHT_STRTAB },
	[TEXT_RELOCATIONS] = RELOCATIONS(".rela.text", TEXT),
	[RODATA_RELOCATIONS] = RELOCATIONS(".rela.rodata", RODATA),
	[DATA_RELOCATIONS] = RELOCATIONS(".rela.data", DATA),
	[LINES] = { TYCHO_SECTION_LINES, SHT_PROGBITS, 0, STRINGS,
		    sizeof(struct tycho_line_record) },
	[ACCESSES] = { TYCHO_SECTION_ACCESSES, SHT_PROGBITS, 0, STRINGS,
		       sizeof(struct tycho_access_record) },
};

struct contents {
	char *bytes;
	uint64_t size;
	uint64_t capacity;
	uint32_t align;
	uint32_t name;
};

struct writer {
	struct unit *unit;
	struct contents sections[SECTION_COUNT];
	uint32_t live_offset, live_entry_bytes;
};

/* Pads the data with zeros to size. Returns its offset in the section. */
static uint64_t add_padded(struct writer *w, enum section section,
			   const void *data, size_t data_bytes, uint64_t size,
			   uint32_t align)
{
	struct contents *c = &w->sections[section];
	uint64_t offset = align_up(c->size, align);

	if (section != BSS && offset + size > c->capacity) {
		char *old = c->bytes;

		c->capacity = MAX(offset + size, 2 * c->capacity);
		c->bytes = arena_alloc(&w->unit->scratch, c->capacity);
		if (old)
			memcpy(c->bytes, old, c->size);
	}
	if (data_bytes)
		memcpy(c->bytes + offset, data, data_bytes);
	c->size = offset + size;
	c->align = MAX(c->align, align);
	return offset;
}

static void add(struct writer *w, enum section section, const void *record)
{
	size_t bytes = layouts[section].entry_bytes;

	add_padded(w, section, record, bytes, bytes, 1);
}

static uint32_t add_string(struct writer *w, const char *text)
{
	return add_padded(w, STRINGS, text, strlen(text), strlen(text) + 1, 1);
}

/* Variables come first among the symbols, after the null one. */
static void add_relocation(struct writer *w, enum section section,
			   uint64_t base, const struct relocation *r)
{
	Elf64_Rela relocation = {
		.r_offset = base + r->offset,
		.r_info = ELF64_R_INFO(1 + r->variable,
				       section == TEXT ? TYCHO_RELOCATION_PACK :
							 TYCHO_RELOCATION_DATA),
		.r_addend = (int64_t)r->addend,
	};

	add(w,
	    section == TEXT ? TEXT_RELOCATIONS :
	    section == DATA ? DATA_RELOCATIONS :
			      RODATA_RELOCATIONS,
	    &relocation);
}

static void add_variable(struct writer *w, const struct variable *variable)
{
	enum section section = variable->data_bytes ? DATA : BSS;
	Elf64_Sym symbol = { .st_name = add_string(w, variable->name),
			     .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
			     .st_other = variable->is_managed ?
						 TYCHO_SYMBOL_MANAGED :
						 0,
			     .st_size = variable->bytes };

	w->unit->location = variable->location;
	if (variable->is_constant)
		section = RODATA;
	symbol.st_shndx = section;
	symbol.st_value = add_padded(w, section, variable->data,
				     variable->data_bytes,
				     MAX(variable->bytes, 1), variable->align);
	add(w, SYMBOLS, &symbol);
	for (uint32_t n = 0; n < variable->relocations.count; n++)
		add_relocation(w, section, symbol.st_value,
			       &variable->relocations.at[n]);
}

/* Returns the name's offset among the strings. */
static uint32_t add_code_symbol(struct writer *w, const char *name,
				uint32_t entry, uint32_t bytes)
{
	Elf64_Sym symbol = { .st_name = add_string(w, name),
			     .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
			     .st_shndx = TEXT,
			     .st_value = entry,
			     .st_size = bytes };

	add(w, SYMBOLS, &symbol);
	return symbol.st_name;
}

static void add_subroutine(struct writer *w, const struct function *f)
{
	for (uint32_t n = 0; n < f->versions.count; n++)
		add_code_symbol(w, f->name, f->versions.at[n].entry,
				f->versions.at[n].code_bytes);
}

static void add_kernel(struct writer *w, const struct function *kernel,
		       struct tycho_kernel_record record)
{
	record.name = add_code_symbol(w, kernel->name, record.entry,
				      record.code_bytes);
	record.first_param =
		w->sections[PARAMS].size / layouts[PARAMS].entry_bytes;
	record.live_offset = w->live_offset;
	record.live_entry_bytes = w->live_entry_bytes;
	record.param_count = kernel->params.count;
	record.max_threads = kernel->max_threads;
	memcpy(record.required_block, kernel->required_block,
	       sizeof(record.required_block));
	add(w, KERNELS, &record);
	for (uint32_t n = 0; n < kernel->params.count; n++)
		add(w, PARAMS, &kernel->params.at[n]);
}

static void add_live_table(struct writer *w, const struct program *program)
{
	struct live_table table = make_live_table(
		&w->unit->scratch, program->code.at, program->code.count);

	if (!table.bytes)
		return;
	w->live_offset = add_padded(w, RODATA, table.words, table.bytes,
				    table.bytes, TYCHO_LIVE_ALIGN);
	w->live_entry_bytes = table.entry_bytes;
}

static void add_lines(struct writer *w, const struct program *program)
{
	struct unit *unit = w->unit;
	uint32_t *names =
		arena_new(&unit->scratch, uint32_t, unit->files.count);

	for (uint32_t n = 0; n < program->lines.count; n++) {
		struct tycho_line_record record = program->lines.at[n];
		uint32_t *name = &names[record.file];

		*name = *name ?:
				add_string(w, unit->files.at[record.file].name);
		record.file = *name;
		add(w, LINES, &record);
	}
}

static void add_accesses(struct writer *w, const struct program *program)
{
	/* Accesses that are near each other mostly name the same few variables. */
	struct {
		const char *name;
		uint32_t offset;
	} recent[RECENT_NAMES] = {}, *entry;

	for (uint32_t n = 0; n < program->accesses.count; n++) {
		const struct noted_access *access = &program->accesses.at[n];
		const struct origin *origin = &access->origin;

		entry = &recent[(uintptr_t)origin->name % RECENT_NAMES];
		if (entry->name != origin->name) {
			entry->name = origin->name;
			entry->offset =
				origin->name ? add_string(w, origin->name) : 0;
		}
		add(w, ACCESSES,
		    &(struct tycho_access_record){
			    access->offset, origin->flags, entry->offset,
			    origin->start, origin->bytes });
	}
}

static bool describe_section(Elf *elf, const struct layout *layout,
			     const struct contents *contents)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);
	Elf64_Shdr *header = elf64_getshdr(section);

	if (!data || !header)
		return false;
	data->d_buf = contents->bytes;
	data->d_size = contents->size;
	data->d_align = MAX(contents->align, sizeof(uint64_t));
	header->sh_name = contents->name;
	header->sh_type = layout->type;
	header->sh_flags = layout->flags;
	header->sh_link = layout->link;
	header->sh_info = layout->info;
	header->sh_entsize = layout->entry_bytes;
	return true;
}

/* Returns the file's size, or -1. */
static int64_t write_elf(Elf *elf, const struct writer *w)
{
	Elf64_Ehdr *header = elf64_newehdr(elf);

	if (!header)
		return -1;
	header->e_ident[EI_DATA] = ELFDATA2LSB;
	header->e_type = ET_REL;
	header->e_machine = TYCHO_ELF_MACHINE;
	header->e_version = EV_CURRENT;
	header->e_flags = TYCHO_OBJECT_VERSION;
	header->e_shstrndx = STRINGS;
	for (int n = TEXT; n < SECTION_COUNT; n++)
		if (!describe_section(elf, &layouts[n], &w->sections[n]))
			return -1;
	return elf_update(elf, ELF_C_WRITE);
}

/* libelf writes only to files, so this one lives in memory. */
static void produce(struct writer *w)
{
	struct translator_result *result = w->unit->result;
	int fd = memfd_create("code object", MFD_CLOEXEC);
	void *object;
	int64_t size;
	Elf *elf;

	if (fd < 0)
		unit_fail(w->unit, "cannot make a file in memory: %m");
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_WRITE, NULL);
	size = write_elf(elf, w);
	elf_end(elf);
	object = size > 0 ? malloc(size) : NULL;
	if (object && pread(fd, object, size, 0) == size) {
		result->object = object;
		result->bytes = size;
	} else {
		free(object);
	}
	close(fd);
	if (size <= 0)
		unit_fail(w->unit, "cannot write the object: %s",
			  elf_errmsg(-1));
	if (!result->object)
		unit_out_of_memory(w->unit);
}

void write_object(struct unit *unit, const struct module *module,
		  const struct program *program)
{
	size_t code_bytes = program->code.count * sizeof(*program->code.at);
	struct writer w = { unit };

	add_string(&w, "");
	for (int n = TEXT; n < SECTION_COUNT; n++)
		w.sections[n].name = add_string(&w, layouts[n].name);
	add(&w, SYMBOLS, &(Elf64_Sym){ 0 });
	for (uint32_t n = 0; n < module->variables.count; n++)
		add_variable(&w, &module->variables.at[n]);
	add_live_table(&w, program);
	add_padded(&w, TEXT, program->code.at, code_bytes, code_bytes,
		   sizeof(*program->code.at));
	for (uint32_t n = 0; n < program->relocations.count; n++)
		add_relocation(&w, TEXT, 0, &program->relocations.at[n]);
	for (uint32_t n = 0; n < program->kernels.count; n++)
		add_kernel(&w, module->kernels.at[n].kernel,
			   program->kernels.at[n]);
	for (uint32_t n = 0; n < module->functions.count; n++)
		add_subroutine(&w, module->functions.at[n]);
	add_lines(&w, program);
	add_accesses(&w, program);
	produce(&w);
}
