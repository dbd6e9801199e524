/* SPDX-License-Identifier: MIT */
/*
 * A module, apart from its code and from the language that it was written in.
 *
 * A front end is one function that returns a struct module. The translator then
 * calls its lower() for the code of each kernel and subroutine. To find its own
 * data again, a front end starts a larger structure with the module or function.
 */
#ifndef IR_MODULE_H
#define IR_MODULE_H

#include "compiler/ir/unit.h"
#include "tycho_object.h"

/* The loader writes the address of a variable, plus addend, at this offset. */
struct relocation {
	uint64_t offset;
	/* An index into the module's variables. */
	uint32_t variable;
	uint64_t addend;
};

/* A variable in global or constant memory. */
struct variable {
	const char *name;
	struct source_location location;
	bool is_constant;
	/* The CPU and the GPU see it at one address. */
	bool is_managed;
	uint64_t bytes;
	uint32_t align;
	/* The first data_bytes of its initial value. The rest is zeros. */
	const uint8_t *data;
	uint32_t data_bytes;
	VECTOR(struct relocation) relocations;
};

/* The front end's. Kernels with the same one put shared variables alike. */
struct shared_layout;

/*
 * What a subroutine's code depends on, of the kernel that calls it. Kernels that
 * agree in this call the same code.
 */
struct convention {
	uint32_t register_limit;
	uint32_t frame_align;
	/* NULL for a subroutine that does not use shared memory. */
	const struct shared_layout *shared_layout;
};

/* A subroutine's code for one convention, and what it needs. */
struct subroutine_version {
	struct convention convention;
	uint32_t entry;
	uint32_t code_bytes;
	uint32_t features;
	uint32_t registers;
	uint32_t frame_bytes;
};

/* A kernel, or a function that kernels call. */
struct function {
	const char *name;
	struct source_location location;
	/* Its lanes may wait for each other anywhere, as from capability 7.0 on. */
	bool has_independent_lanes;
	/* It names a shared variable, or a function that it reaches does. */
	bool uses_shared;
	VECTOR(struct subroutine_version) versions;
	/* That of the version which the kernel being translated calls. */
	uint32_t entry;

	/* The rest is a kernel's: its parameters, and launch bounds or zeros. */
	VECTOR(struct tycho_param_record) params;
	uint32_t max_threads;
	uint32_t required_block[3];
	uint32_t min_blocks;
	uint32_t max_registers;
};

/*
 * A kernel and its subroutines: the functions that it reaches and that are not
 * inlined.
 */
struct call_graph {
	struct function *kernel;
	VECTOR(struct function *) subroutines;
	bool recurses;
	/* The local memory that comes before the kernel's frame; see ir.h. */
	uint32_t fixed_local_bytes;
	uint32_t frame_align;
	const struct shared_layout *shared_layout;

	/* These grow as its functions are translated, the kernel last. */
	uint32_t shared_bytes;
	uint32_t dynamic_align;
	uint32_t features;
	uint32_t registers;
	uint32_t stack_bytes;
	uint32_t largest_frame_bytes;
};

struct kernel;

struct module {
	VECTOR(struct call_graph) kernels;
	/* Those that are not kernels. A call names one by its index here. */
	VECTOR(struct function *) functions;
	VECTOR(struct variable) variables;
	/* Builds the blocks of k->function. They need not be in SSA form. */
	void (*lower)(struct kernel *k);
};

#endif
