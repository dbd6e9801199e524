/* SPDX-License-Identifier: MIT */
/*
 * For writing out a struct tycho_instruction. Its fields are: operation, d, kinds,
 * sources, modifiers and immediate.
 */
#ifndef ASSEMBLY_H
#define ASSEMBLY_H

#include "tycho_isa.h"

#define GUARDED(name, predicate) \
	(TYCHO_OP_##name | (predicate) << TYCHO_GUARD_SHIFT)
#define OP(name) GUARDED(name, TYCHO_PREDICATE_TRUE)
#define KINDS(a, b, c)                                            \
	(TYCHO_SOURCE_##a | TYCHO_SOURCE_##b << TYCHO_KIND_BITS | \
	 TYCHO_SOURCE_##c << 2 * TYCHO_KIND_BITS)
#define WORD (2 << TYCHO_MOD_SIZE_SHIFT)

#endif
