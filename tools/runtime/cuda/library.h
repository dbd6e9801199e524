/* SPDX-License-Identifier: MIT */
/* The device library, and the PTX that "tycho cc" puts in programs. */
#ifndef LIBRARY_H
#define LIBRARY_H

#include "compiler/translator.h"

#define LIBRARY_TEXTS 5

/* A program's PTX starts with this, the register limit or 0, and its source. */
#define PTX_STAMP "// tycho cc: "
/* It ends with this, and ten times the capability that it was compiled for. */
#define PTX_CAPABILITY "\n// for capability "

/* Fills in LIBRARY_TEXTS texts, which go after the program's own. */
void library_texts(struct translator_text *texts);

#endif
