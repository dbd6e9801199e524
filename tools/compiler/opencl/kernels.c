// SPDX-License-Identifier: MIT
/*
 * A kernel's line in the IR names its metadata, which has a line for each node:
 *
 *   define dso_local ptx_kernel void @k(i32 %0) #0 !kernel_arg_name !7 {
 *   !7 = !{!"count"}
 */
#include "compiler/opencl/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "lib/json_writer.h"
#include "lib/words.h"

#define KERNEL " ptx_kernel void @"
/* Clang puts a kernel's body in a function with this prefix, which others may call. */
#define BODY " @__clang_ocl_kern_imp_"
#define EXPORTED "define dso_local "
/* A C99 inline function, which has no code unless it is inlined. */
#define INLINE "define available_externally "

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* Moves past "text" or a bare word, and undoes escapes such as \C3. */
static const char *take_name(const char **at)
{
	bool is_quoted = **at == '"';
	size_t length = strcspn(*at + is_quoted, is_quoted ? "\"\n" : "(,}\n");
	char *name = text_of("%.*s", (int)length, *at + is_quoted), *to = name;

	*at += is_quoted + length;
	*at += is_quoted && **at;
	for (const char *from = name; *from; from++) {
		if (*from == '\\' && from[1] && from[2]) {
			*to++ = (char)strtol((char[]){ from[1], from[2], 0 },
					     NULL, 16);
			from += 2;
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
	return name;
}

/* The strings and numbers of the node that a line has under a key; perhaps none. */
static struct words read_node(const char *metadata, const char *line,
			      const char *key)
{
	const char *label = text_of(" !%s !", key), *at = strstr(line, label);
	struct words items = { 0 };

	if (!at)
		return items;
	label = text_of("\n!%lu = !{", strtoul(at + strlen(label), NULL, 10));
	at = strstr(metadata, label);
	for (at = at ? at + strlen(label) : ""; *at && !strchr("}\n", *at);) {
		const char *item;

		at += *at == '!';
		item = take_name(&at);
		/* vec_type_hint has a value only for the sake of its type. */
		if (starts_with(item, "i32 ") &&
		    strcmp(item, "i32 poison") != 0)
			item += strlen("i32 ");
		words_add(&items, item);
		at += strspn(at, ", ");
	}
	return items;
}

/* From "<4 x i32> poison" and "0", for not signed, to "uint4". */
static const char *hinted_type(const struct words *hint)
{
	static const char *const integers[] = { "char", "short", "int",
						"long" };
	const char *type = hint->at[0], *count = "";
	long bits;

	if (*type == '<') {
		count = text_of("%ld", strtol(type + 1, NULL, 10));
		type = (strstr(type, "x ") ?: "x ") + strlen("x ");
	}
	bits = *type == 'i' ? strtol(type + 1, NULL, 10) : 0;
	if (bits < 8 || bits > 64)
		return text_of("%.*s%s", (int)strcspn(type, "> "), type, count);
	return text_of("%s%s%s", *hint->at[1] == '0' ? "u" : "",
		       integers[__builtin_ctzl(bits / 8)], count);
}

static const char *attributes_of(const char *metadata, const char *line)
{
	static const char *const sizes[] = { "reqd_work_group_size",
					     "work_group_size_hint" };
	struct words node = read_node(metadata, line, "vec_type_hint");
	const char *all = "";

	if (node.count == 2)
		all = text_of(" vec_type_hint(%s)", hinted_type(&node));
	for (size_t n = 0; n < sizeof(sizes) / sizeof(*sizes); n++) {
		node = read_node(metadata, line, sizes[n]);
		if (node.count == 3)
			all = text_of("%s %s(%s,%s,%s)", all, sizes[n],
				      node.at[0], node.at[1], node.at[2]);
	}
	return all + !!*all;
}

static void describe_args(struct json_object *args, const char *metadata,
			  const char *line)
{
	static const char *const keys[][2] = {
		{ "name", "kernel_arg_name" },
		{ "type", "kernel_arg_type" },
		{ "base_type", "kernel_arg_base_type" },
		{ "space", "kernel_arg_addr_space" },
		{ "access", "kernel_arg_access_qual" },
		{ "qualifiers", "kernel_arg_type_qual" },
	};

	for (size_t k = 0; k < sizeof(keys) / sizeof(*keys); k++) {
		struct words node = read_node(metadata, line, keys[k][1]);

		for (size_t n = 0; n < node.count; n++) {
			if (n == json_object_array_length(args))
				json_object_array_add(args,
						      json_object_new_object());
			json_add_text(json_object_array_get_idx(args, n),
				      keys[k][0], node.at[n]);
		}
	}
}

/* Copies a line, with some text before its function attributes. */
static void put_with(FILE *out, const char *line, const char *text)
{
	const char *end = strrchr(line, ')');
	const char *group = end ? strstr(end, " #") : NULL;

	if (group)
		fprintf(out, "%.*s %s%s\n", (int)(group - line), line, text,
			group);
	else
		fprintf(out, "%s\n", line);
}

/* A required size becomes .reqntid, which tells the translator how to use registers. */
static void put_kernel(FILE *out, const char *metadata, const char *line,
		       const struct kernel_reader *reader)
{
	struct words required =
		read_node(metadata, line, "reqd_work_group_size");
	struct json_object *kernel = json_object_new_object();
	const char *name = strstr(line, KERNEL) + strlen(KERNEL);
	uint32_t size[3] = { 0 };
	double threads = 1;

	for (size_t axis = 0; axis < 3; axis++) {
		if (required.count == 3)
			size[axis] = strtoul(required.at[axis], NULL, 10);
		threads *= size[axis];
	}
	json_add_text(kernel, "name", take_name(&name));
	json_add_text(kernel, "attributes", attributes_of(metadata, line));
	json_add_shape(kernel, "required_size", size);
	describe_args(json_add_array(kernel, "args"), metadata, line);
	json_object_array_add(
		json_object_object_get(reader->description, "kernels"), kernel);
	put_with(out, line,
		 threads && threads <= reader->threads_per_block ?
			 text_of("\"nvvm.reqntid\"=\"%u,%u,%u\"", size[0],
				 size[1], size[2]) :
			 "");
}

static void put_line(FILE *out, const char *metadata, const char *line,
		     const struct kernel_reader *reader)
{
	if (starts_with(line, "define ") && strstr(line, KERNEL))
		put_kernel(out, metadata, line, reader);
	else if (starts_with(line, INLINE))
		fprintf(out, "define internal %s\n", line + strlen(INLINE));
	else if (starts_with(line, EXPORTED) && reader->is_whole_program)
		fprintf(out, "define internal %s\n", line + strlen(EXPORTED));
	else if (starts_with(line, "  call void" BODY))
		put_with(out, line, "alwaysinline");
	else
		fprintf(out, "%s\n", line);
}

void opencl_adapt_ir(FILE *out, const char *ir, void *context)
{
	const struct kernel_reader *reader = context;
	const char *metadata = strstr(ir, "\n!") ?: "";

	json_add_bool(reader->description, "prints",
		      strstr(ir, " @printf(") ||
			      strstr(ir, " @__tycho_printf_singles("));
	json_add_array(reader->description, "kernels");
	while (*ir) {
		size_t length = strcspn(ir, "\n");
		char *line = strndup(ir, length);

		if (line)
			put_line(out, metadata, line, reader);
		free(line);
		ir += length + !!ir[length];
	}
}
