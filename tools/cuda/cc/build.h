/* SPDX-License-Identifier: MIT */
/* tycho cc, for whole programs: what its command line asks for. */
#ifndef BUILD_H
#define BUILD_H

#include "frontend.h"

/* Always followed by a NULL, once it has a word. */
struct words {
	const char **at;
	size_t count;
};

enum goal {
	GOAL_PROGRAM,
	GOAL_OBJECTS,
	GOAL_PTX,
	GOAL_ARCHIVE,
	/* nvcc's -dlink. We link device code at load, so the object is empty. */
	GOAL_DEVICE_LINK,
	GOAL_PREPROCESSED,
	GOAL_HELP,
	GOAL_VERSION,
};

struct build {
	enum goal goal;
	const char *output;
	/* Files and libraries, in their order. */
	struct words inputs;
	/* For every compiler, for device code, for host code and for linking. */
	struct words common, device, host, link;
	/* For C++ alone, and for the files of dependencies. */
	struct words cxx, dependencies;
	const char *chip;
	const char *host_compiler;
	/* Times ten, or 0. */
	unsigned int capability;
	unsigned int max_registers;
	bool is_relocatable;
	bool all_are_cuda;
	bool reports_resources;
	bool is_verbose;
	/* The directory of temporary files. */
	char *scratch;
};

/* words.c. These exit if there is no memory, and nothing is ever freed. */
void words_add_list(struct words *words, const char *const *list);
char *text_of(const char *format, ...)
	__attribute__((__format__(printf, 1, 2)));
/* Runs a command; false if it fails, which it or we have explained. */
bool words_run(const struct build *build, const struct words *command);

#define words_add(words, ...) \
	words_add_list(words, (const char *const[]){ __VA_ARGS__, NULL })

/* options.c: returns 0 or EXIT_USAGE. */
int parse_build(struct build *build, int argc, char **argv);

/* device_code.c */
struct device_code {
	const char *path;
	/* It ends in a NUL, which the bytes leave out. */
	struct text ptx;
};

bool make_ptx(const struct build *build, struct device_code *code,
	      bool with_lines);
/* Translates files that make a module, to report its errors and resources. */
bool check_module(const struct build *build, struct device_code *codes,
		  size_t count, bool is_complete);
/* The flags that both of clang's passes over a file need. */
void add_cuda_flags(const struct build *build, const char *path,
		    struct words *flags);
/* Of the PTX identifier that the text starts with. */
size_t name_length(const char *text);

/* relocatable.c */
bool make_linkable(const struct build *b, const struct device_code *code,
		   const char *object);

#endif
