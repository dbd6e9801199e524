/* SPDX-License-Identifier: MIT */
/* Answers to the clGet*Info() calls. */
#ifndef QUERY_H
#define QUERY_H

#include <CL/cl.h>

/* Such a call's last three arguments. */
struct query {
	size_t room;
	void *value;
	size_t *bytes;
};

cl_int answer(struct query query, const void *value, size_t bytes);
/* Also for cl_int, cl_bool and enumerations. */
cl_int answer_uint(struct query query, cl_uint value);
/* Also for bit fields. */
cl_int answer_ulong(struct query query, cl_ulong value);
cl_int answer_size(struct query query, size_t value);
cl_int answer_pointer(struct query query, const void *value);
/* NULL stands for "". */
cl_int answer_text(struct query query, const char *text);
/* Gives each word of a text as a cl_name_version. */
cl_int answer_names(struct query query, const char *words, cl_version version);

#endif
