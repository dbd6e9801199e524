/* SPDX-License-Identifier: MIT */
/* A program's names, made fit for one line of a trace's log. */
#ifndef NVTX_TEXT_H
#define NVTX_TEXT_H

#include <stddef.h>

/* Longer ones are cut. Control characters become spaces. */
struct nvtx_text {
	char utf8[256];
};

/* These take NULL for an empty name. */
struct nvtx_text nvtx_narrow(const char *name);
struct nvtx_text nvtx_wide(const wchar_t *name);

#endif
