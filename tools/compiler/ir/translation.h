/* SPDX-License-Identifier: MIT */
/* What a caller gives the translator, and what it gets back. */
#ifndef TRANSLATION_H
#define TRANSLATION_H

#include <stdbool.h>
#include <stdio.h>

#include "tycho_reports.h"

#define TRANSLATOR_MIN_REGISTERS 8

struct translator_options {
	/* What messages call the input, where it is a single text. */
	const char *name;
	const struct tycho_limits *chip;
	/* Registers per thread, or 0 to let the largest block launch. */
	unsigned int max_registers;
	/*
	 * If not 0, each kernel gets a first parameter of this size, whose words any
	 * function reads as %envreg0 and on.
	 */
	unsigned int environment_bytes;
	/* Messages name the source that debug information gives, if any. */
	bool source_lines;
	/* Print each kernel to dump after this pass, or after "all". */
	const char *dump_after;
	FILE *dump;
};

/* One of several files that are linked into a module. */
struct translator_text {
	const char *name;
	const char *text;
	size_t bytes;
	/* It is read only if it names a function that the earlier ones lack. */
	bool is_library;
	/* The TYCHO_FEATURE_* bits that a kernel needs to call a library. */
	unsigned int features;
	/* A location in it is a word's index, rather than a line. */
	bool is_binary;
};

struct translator_result {
	/* The caller frees it. */
	void *object;
	size_t bytes;
	/* "file:line: reason", or for SPIR-V "vertex shader, word 57: reason" */
	char error[1024];
	/* The file in the error is one that debug information named. */
	bool names_source;
};

#endif
