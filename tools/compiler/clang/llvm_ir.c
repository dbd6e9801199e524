// SPDX-License-Identifier: MIT
/* The IR has one global variable, named type or instruction on each line. */
#include "compiler/clang/llvm_ir.h"

#include <stdbool.h>
#include <string.h>

#define THREE_ELEMENTS "<3 x "
#define THREAD_LOCAL " thread_local"
#define THREAD_LOCAL_ADDRESS "@llvm.threadlocal.address.p0("
#define REGISTRATION ", ptr @__cuda_module_ctor,"
#define FIRST_PRIORITY "{ i32 101"
#define LAST_PRIORITY "{ i32 65535"
#define OPENMP_HOOK "@__kmpc_dispatch_deinit("
/* Far above the numbers of clang's own metadata. */
#define FIRST_METADATA 1000000000U

struct line {
	const char *start, *end;
};

#define for_each_line(line, text)                                             \
	for (struct line line = { text, strchrnul(text, '\n') }; *line.start; \
	     line.start = line.end + !!*line.end,                             \
			 line.end = strchrnul(line.start, '\n'))

static const char *find(struct line line, const char *text)
{
	return memmem(line.start, line.end - line.start, text, strlen(text));
}

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static void put(FILE *out, const char *start, const char *end)
{
	fwrite(start, 1, end - start, out);
}

/* Of the @name that a line defines. */
static int name_length(struct line line)
{
	return (int)(find(line, " = ") - line.start);
}

static bool is_managed(struct line line)
{
	return *line.start == '@' && find(line, MANAGED_SECTION);
}

/* Writes <3 x T> <T a, T b, T c> with a fourth element; returns its end. */
static const char *put_padded_vector(FILE *out, const char *vector)
{
	const char *type = vector + strlen(THREE_ELEMENTS);
	const char *end = strchr(type, '>');
	int type_length = (int)(end - type);

	if (starts_with(end, "> <"))
		end = strchr(end + 1, '>');
	fprintf(out, "<4 x %.*s", (int)(end - type), type);
	if (end != type + type_length)
		fprintf(out, ", %.*s zeroinitializer", type_length, type);
	return end;
}

/*
 * A vector of three takes the room of four, but the PTX back end leaves the gap
 * out of an initial value. So those get vectors of four, and twins of the named
 * types that have them likewise.
 */
static void put_padded(FILE *out, struct line line)
{
	bool in_string = false;

	for (const char *at = line.start; at < line.end; at++) {
		if (!in_string && starts_with(at, THREE_ELEMENTS))
			at = put_padded_vector(out, at);
		fputc(*at, out);
		in_string ^= *at == '"';
		if (in_string ? *at == '"' && at[-1] == '%' :
				*at == '%' && at[1] != '"')
			fputs("padded.", out);
	}
}

/*
 * Clang would fold away a const variable that cudaMemcpyFromSymbol() names. Any
 * at namespace scope is kept: those of a function start with _ZZ.
 */
static bool is_const_variable(struct line line)
{
	return (starts_with(line.start, "@_ZL") ||
		starts_with(line.start, "@_ZN")) &&
	       starts_with(line.start + name_length(line),
			   " = internal addrspace(4) constant ");
}

/* A variable that points to it does so, and its section is never written. */
static void put_keeping(FILE *out, struct line line)
{
	int length = name_length(line);

	fprintf(out,
		"@\"tycho.keep.%.*s\" = weak addrspace(1) global ptr addrspace(4) %.*s, section \"llvm.metadata\"\n",
		length - 1, line.start + 1, length, line.start);
}

/*
 * Clang takes a static variable that host code does not name for unchanging, but
 * cuModuleGetGlobal() can reach it. A constant one looks like a const table here, so it
 * counts only if it starts as zero. Returns where to say so in the line, or NULL.
 */
static const char *written_by_host(struct line line)
{
	if (!starts_with(line.start, "@_ZL"))
		return NULL;
	if (find(line, " = internal addrspace(1) global "))
		return find(line, " global ");
	if (is_const_variable(line) &&
	    (find(line, " zeroinitializer, align ") ||
	     find(line, " 0, align ") || find(line, " null, align ") ||
	     find(line, " 0.000000e+00, align ")))
		return find(line, " constant ");
	return NULL;
}

void llvm_correct_device_ir(FILE *out, const char *ir)
{
	bool pads = strstr(ir, THREE_ELEMENTS);
	unsigned int metadata = FIRST_METADATA;

	for_each_line(line, ir) {
		const char *kind = is_managed(line) ? NULL :
						      written_by_host(line);
		bool is_variable = *line.start == '@';

		if (is_managed(line)) {
			const char *section = find(line, MANAGED_SECTION);

			fprintf(out,
				"!nvvm.annotations = !{!%u}\n!%u = !{ptr addrspace(1) %.*s, !\"managed\", i32 1}\n",
				metadata, metadata, name_length(line),
				line.start);
			metadata++;
			put(out, line.start, section);
			line.start = section + strlen(MANAGED_SECTION);
		} else if (*line.start == '@' && is_const_variable(line)) {
			put_keeping(out, line);
		} else if (pads && *line.start == '%') {
			put_padded(out, line);
			fputc('\n', out);
		}
		if (kind) {
			put(out, line.start, kind);
			fputs(" externally_initialized", out);
			line.start = kind;
		}
		if (pads && is_variable)
			put_padded(out, line);
		else
			put(out, line.start, line.end);
		fputc('\n', out);
	}
}

/* The globals come before the functions, and so does any such variable. */
static bool names_managed(const char *globals, size_t bytes, const char *name)
{
	size_t length = strcspn(name, ")");
	const char *at = globals;

	while ((at = memmem(at, globals + bytes - at, name, length))) {
		if (at[-1] == '\n' && at[length] == ' ')
			return is_managed(
				(struct line){ at, strchrnul(at, '\n') });
		at += length;
	}
	return false;
}

/*
 * In host code a managed variable is declared thread-local, which makes clang
 * ask for its address at each use and never take it for a constant. Here the
 * variable becomes a pointer, and the CUDA library answers the question.
 */
static void put_managed_pointer(FILE *out, struct line line)
{
	put(out, line.start, find(line, THREAD_LOCAL));
	fprintf(out, " global ptr%s%s\n",
		find(line, " = external ") ? "" : " null",
		find(line, ", comdat") ? ", comdat" : "");
}

void llvm_correct_host_ir(FILE *out, const char *ir)
{
	size_t globals = (strstr(ir, "\ndefine ") ?: ir) - ir;

	for_each_line(line, ir) {
		const char *call = find(line, THREAD_LOCAL_ADDRESS);
		const char *constructor =
			find(line, LAST_PRIORITY REGISTRATION);
		const char *name =
			call ? memchr(call + 1, '@', line.end - call - 1) :
			       NULL;

		if (is_managed(line)) {
			put_managed_pointer(out, line);
		} else if (constructor) {
			/* Kernels are registered before any static initialiser. */
			put(out, line.start, constructor);
			fputs(FIRST_PRIORITY, out);
			put(out, constructor + strlen(LAST_PRIORITY),
			    line.end + 1);
		} else if (starts_with(line.start,
				       "declare void " OPENMP_HOOK)) {
			/* It does nothing, and Debian 12's libomp lacks it. */
			fputs("define weak void " OPENMP_HOOK
			      "ptr %0, i32 %1) { ret void }\n",
			      out);
		} else if (name && names_managed(ir, globals, name)) {
			put(out, line.start, call);
			fputs("@__cudaManagedAddress(ptr ", out);
			put(out, name, line.end + 1);
		} else {
			put(out, line.start, line.end + !!*line.end);
		}
	}
	fputs("declare ptr @__cudaManagedAddress(ptr) nounwind\n", out);
}
