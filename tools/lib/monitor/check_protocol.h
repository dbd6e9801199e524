/* SPDX-License-Identifier: MIT */
/*
 * What `tycho check` and the emulator say to each other, on the monitor:
 *
 *   check EVENT PROCESS ID FLAGS ADDRESS BYTES   in hexadecimal; it has no answer
 *   check-findings PROCESS   "ok COUNT": so many are ready, and more may follow
 *   check-read               those, each a struct check_finding, and no line of answer
 *
 * PROCESS is a random number. A grid or copy is checked if its address space has
 * that number at GPU_CHECK_ADDRESS, so neither driver nor firmware takes any part.
 */
#ifndef CHECK_PROTOCOL_H
#define CHECK_PROTOCOL_H

#include <stdint.h>

/* Well within a socket's buffer. */
#define CHECK_FINDINGS_AT_ONCE 256

enum check_tool {
	CHECK_MEMORY = 1 << 0,
	CHECK_RACE = 1 << 1,
	CHECK_SYNC = 1 << 2,
	CHECK_INIT = 1 << 3,
};

enum check_event {
	/* FLAGS has the tools. */
	CHECK_BEGIN,
	/* With FLAGS of 1, what is left in its heaps has leaked. */
	CHECK_END,
	/* The allocation with this ID takes the place of any that it overlaps. */
	CHECK_ALLOCATE,
	/* The next four are about the allocation at ADDRESS. */
	CHECK_FREE,
	/* It is no allocation itself, but is to be cut into some. */
	CHECK_DIVIDE,
	/* It holds nothing until the GPU writes it. */
	CHECK_UNSET,
	/*
	 * Library code allocates from it. It stores an allocation's size in bytes 16
	 * bytes before it, and frees it by storing 0 in the 8 bytes before it.
	 */
	CHECK_HEAP,
	/* The code of module ID. */
	CHECK_MODULE,
	/* Instruction number ID of the last module has FLAGS, and perhaps a variable. */
	CHECK_INSTRUCTION,
	/* So have BYTES instructions, from that one on. */
	CHECK_INSTRUCTIONS,
};

enum check_instruction_flag {
	/* Its variable is in the &enum tycho_memory of these bits. */
	CHECK_VARIABLE_MEMORY = 3,
	CHECK_HAS_VARIABLE = 1 << 2,
	CHECK_VOLATILE = 1 << 3,
	/* It is in a loop that waits for another thread. */
	CHECK_POLLS = 1 << 4,
	/* It is the runtime's, and is trusted. */
	CHECK_LIBRARY = 1 << 5,
};

enum check_problem {
	/* Of an allocation, of the variable that the code names, or of a whole space. */
	CHECK_OUTSIDE_ALLOCATION,
	CHECK_OUTSIDE_VARIABLE,
	CHECK_OUTSIDE_SPACE,
	CHECK_AFTER_FREE,
	CHECK_MISALIGNED,
	CHECK_HEAP_LEAK,
	CHECK_UNSET_READ,
	CHECK_DATA_RACE,
	/* The threads of a block wait at different barriers, or some go around one. */
	CHECK_OTHER_BARRIER,
	CHECK_SKIPPED_BARRIER,
	/* A mask lacks the lane that gives it, or names one that gives another or goes around. */
	CHECK_LANE_NOT_IN_MASK,
	CHECK_OTHER_MASK,
	CHECK_SKIPPED_WARP_SYNC,
	CHECK_DEADLOCK,
	/* The checker has reached a limit, and may miss problems from here on. */
	CHECK_GAVE_UP,
	CHECK_PROBLEMS
};

/* A thread at an instruction. */
struct check_side {
	/* Offsets in the module's code. */
	uint32_t kernel, instruction;
	uint32_t block[3], thread[3];
	/* An &enum tycho_access. */
	uint32_t access;
};

struct check_finding {
	uint32_t problem;
	/* 0 for code that no module has. */
	uint32_t module;
	struct check_side here;
	/* The other thread, if has_other. */
	struct check_side other;
	uint32_t has_other;
	/* An &enum tycho_memory. */
	uint32_t memory;
	/* Or, for a problem with a warp's mask, that. */
	uint64_t address;
	uint64_t bytes;
	/* The allocation, variable or space that it is about. It has no bytes if none. */
	uint64_t object_address, object_bytes;
	/* 0 unless that is an allocation of the host's. */
	uint32_t allocation;
	/* For one of a heap: its module, and the offsets of malloc()'s and free()'s calls. */
	uint32_t heap_module, allocated_at, freed_at;
};

#endif
