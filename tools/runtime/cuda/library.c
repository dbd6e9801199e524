// SPDX-License-Identifier: MIT
#include "runtime/cuda/library.h"

#include <string.h>

#include "library_stamp.h"

#define EMBED(name)                                                         \
	extern const char name##_ptx[];                                     \
	__asm__(".section .rodata\n" #name "_ptx: .incbin \"" PTX_DIRECTORY \
		"/" #name ".ptx\"\n.byte 0\n.previous")

EMBED(heap);
EMBED(manager);
EMBED(nest);
EMBED(print);
EMBED(status);

static struct translator_text library(const char *text, unsigned int features)
{
	return (struct translator_text){ "the device library", text,
					 strlen(text), true, features };
}

void library_texts(struct translator_text *texts)
{
	texts[0] = library(nest_ptx, TYCHO_FEATURE_DEVICE_LAUNCH);
	/* The first calls a function of this one, which brings in its kernel. */
	texts[1] = library(manager_ptx, TYCHO_FEATURE_DEVICE_LAUNCH);
	texts[2] = library(status_ptx, 0);
	texts[3] = library(print_ptx, 0);
	texts[4] = library(heap_ptx, 0);
}
