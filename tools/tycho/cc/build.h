/* SPDX-License-Identifier: MIT */
/* tycho cc: what its command line asks for, and the steps of a build. */
#ifndef BUILD_H
#define BUILD_H

#include "compiler/clang/frontend.h"
#include "lib/chip/chip.h"
#include "lib/words.h"

/* That of the default chip. */
#define USUAL_CAPABILITY 35

enum goal {
	GOAL_PROGRAM,
	GOAL_OBJECTS,
	GOAL_PTX,
	GOAL_ARCHIVE,
	/* nvcc's -dlink. We link device code at load, so the object is empty. */
	GOAL_DEVICE_LINK,
	GOAL_PREPROCESSED,
	/* nvcc's -cuda: C++ for the host's compiler, with the device code in it. */
	GOAL_HOST_SOURCE,
	GOAL_HELP,
	GOAL_VERSION,
};

struct build {
	enum goal goal;
	/* With GOAL_PTX, "fatbin" or "cubin": either is a fat binary that holds the PTX. */
	const char *image_suffix;
	/* --object: a code object for libgpu, with no host code. */
	bool makes_code_object;
	const char *ptx_path, *depfile, *dump_after;
	const char *output;
	/* Files and libraries, in their order. */
	struct words inputs;
	/* For every compiler, for device code, for host code and for linking. */
	struct words common, device, host, link;
	/* For C++ alone, and for the files of dependencies. */
	struct words cxx, dependencies;
	bool names_dependency_file, names_dependency_target;
	const char *chip;
	const char *host_compiler;
	/* Times ten, or 0. */
	unsigned int capability;
	unsigned int max_registers;
	bool is_relocatable;
	bool all_are_cuda;
	bool reports_resources;
	bool is_verbose;
	bool keeps_scratch, runs_program;
	const char *keep_directory;
	/* One that has been named, and is to be read next. */
	const char *options_file;
	/* The directory of temporary files. */
	char *scratch;
};

/* options.c: a mistake is a usage_error(). */
void parse_build(struct build *build, char **argv);
/* options_file.c */
struct words read_options_file(const char *path);

/* command.c: runs a tool; false if it fails, which it or we have explained. */
bool run_tool(const struct build *build, const struct words *command);

/* object.c: all of --object; returns the exit status. */
int make_code_object(struct build *build);

/* device_code.c */
struct device_code {
	const char *path;
	/* Flags that make clang read mend_syntax()'s copies of the sources. */
	struct words remaps;
	bool uses_thrust;
	/* It ends in a NUL, which the bytes leave out. */
	struct text ptx;
};

bool load_chip(const struct build *build, struct chip *chip);
bool make_ptx(const struct build *build, struct device_code *code,
	      bool with_lines);
/* Translates files that make a module, to report its errors and resources. */
bool check_module(const struct build *build, struct device_code *codes,
		  size_t count, bool is_complete);
/* The flags that both of clang's passes over a file need. */
void add_cuda_flags(const struct build *build, const struct device_code *code,
		    struct words *flags);
/* Of the PTX identifier that the text starts with. */
size_t name_length(const char *text);

/* host_code.c */
/* Writes the file of dependencies, if one is wanted, and fills in the remaps. */
bool scan_sources(const struct build *b, struct device_code *code,
		  const char *output);
bool compile_host_half(const struct build *b, const struct device_code *code,
		       const char *output);

/* nvcc_syntax.c: rewrites in place what only nvcc takes; false if there is none. */
bool mend_syntax(char *source);
/* Likewise for Thrust, whose text it replaces by a longer one. */
bool mend_thrust(struct text *source);

/* output.c */
/* The flags that ask for a source's dependencies, given its final output. */
void add_dependency_flags(const struct build *b, const char *source,
			  const char *output, struct words *flags);
/* A path with another suffix, in the current directory. */
const char *with_suffix(const char *path, const char *suffix);
/* For an object's LLVM IR. It lies beside it: clang names coverage files after it. */
const char *name_for_ir(const struct build *b, const char *object);
/* A usage_error() if the output, which may be NULL, is the input's file. */
void refuse_overwriting(const char *input, const char *output);
/* A name to write to, so that a failure leaves an older output as it was. */
const char *stage_output(const char *output);
/* Gives the staged file its name if it is done, and otherwise removes it. */
bool commit_output(const char *staged, const char *output, bool done);

/* relocatable.c */
bool make_linkable(const struct build *b, const struct device_code *code,
		   const char *object);

#endif
