/* SPDX-License-Identifier: MIT */
/*
 * Code objects: little-endian ELF64 files of type ET_REL, with the format's
 * version in e_flags.
 *
 * .text holds all the code and needs no linking, since code addresses count
 * from its start. .rodata holds constant memory, .data and .bss global
 * variables. .symtab names functions and variables, and .rela.* sections ask
 * for the variables' addresses. A reader skips sections that it does not know.
 *
 * The four tables below have their record size in sh_entsize, so that records
 * can grow at their end, and their string table in sh_link.
 */
#ifndef TYCHO_OBJECT_H
#define TYCHO_OBJECT_H

#include <linux/types.h>

/* Unregistered. */
#define TYCHO_ELF_MACHINE 0x5459
#define TYCHO_OBJECT_VERSION 1

#define TYCHO_SECTION_KERNELS ".tycho.kernels"
#define TYCHO_SECTION_PARAMS ".tycho.params"
#define TYCHO_SECTION_LINES ".tycho.lines"
#define TYCHO_SECTION_ACCESSES ".tycho.accesses"

/*
 * In device code, the address of a module's nth kernel or other function is
 * only a name for it, n strides after the first.
 */
#define TYCHO_KERNEL_NAMES 0x40000000000ULL
#define TYCHO_FUNCTION_NAMES 0x50000000000ULL
#define TYCHO_NAME_STRIDE 16
/* In a kernel with subroutines, this word of local memory starts as zero. */
#define TYCHO_LOCAL_LAST_ERROR 4

/* In a symbol's st_other: the variable is one that host code uses too. */
#define TYCHO_SYMBOL_MANAGED 0x04

#define TYCHO_LIVE_ALIGN 32
#define TYCHO_MAX_LIVE_ENTRY_BYTES 32

/**
 * enum tycho_relocation - where the GPU address of symbol + addend goes
 * @TYCHO_RELOCATION_DATA: into 64 bits of .data or .rodata
 * @TYCHO_RELOCATION_PACK: into a ``pack`` instruction: the low word into its
 *	immediate (long source a), the high word into its short source b
 */
enum tycho_relocation {
	TYCHO_RELOCATION_DATA = 1,
	TYCHO_RELOCATION_PACK = 2,
};

enum tycho_stage {
	TYCHO_STAGE_COMPUTE,
	TYCHO_STAGE_VERTEX,
	TYCHO_STAGE_GEOMETRY,
	TYCHO_STAGE_PIXEL,
};

/**
 * struct tycho_kernel_record - one entry of .tycho.kernels
 * @name: an offset into the string table
 * @entry: the offset of its first instruction in .text
 * @code_bytes: the size of its own code, without the functions that it calls
 * @features: the ``TYCHO_FEATURE_*`` bits that it needs
 * @registers: registers per thread
 * @shared_bytes: static shared memory, padded to where dynamic memory starts
 * @local_bytes: local memory per thread, a multiple of 16
 * @spill_bytes: how much of that holds spilled registers
 * @param_bytes: the size of all its parameters
 * @first_param: the index of the first in .tycho.params
 * @param_count: how many there are
 * @max_threads: the most threads in a block that it was built for, or zero
 * @required_block: the only block shape that it accepts, or zeros
 * @stack_bytes: how much of @local_bytes, at its end, is the stack of the
 *	functions that it calls; a launch may give it more
 * @live_offset: where the table of live registers starts in .rodata, a multiple
 *	of 32. Entry n is for the instruction at offset 16 n of .text, and has
 *	bit r set if, from just before that instruction, register r may be read
 *	before it is written.
 * @live_entry_bytes: the size of an entry, a multiple of 4 up to 32, or zero if
 *	there is no table; registers past its end are never live
 */
struct tycho_kernel_record {
	__u32 name;
	__u32 entry;
	__u32 code_bytes;
	__u32 features;
	__u32 registers;
	__u32 shared_bytes;
	__u32 local_bytes;
	__u32 spill_bytes;
	__u32 param_bytes;
	__u32 first_param;
	__u32 param_count;
	__u32 max_threads;
	__u32 required_block[3];
	__u32 stack_bytes;
	__u32 live_offset;
	__u32 live_entry_bytes;
};

/**
 * enum tycho_param_kind - what a kernel's parameter holds
 * @TYCHO_PARAM_BYTES: a structure, or bits of unknown meaning
 * @TYCHO_PARAM_INTEGER: an integer; one of 64 bits may be an unmarked pointer
 * @TYCHO_PARAM_FLOAT: a single or a double
 * @TYCHO_PARAM_POINTER: a GPU address
 * @TYCHO_PARAM_SHARED: the offset of dynamic shared memory, whose size the
 *	caller chooses (an OpenCL ``local`` pointer)
 */
enum tycho_param_kind {
	TYCHO_PARAM_BYTES,
	TYCHO_PARAM_INTEGER,
	TYCHO_PARAM_FLOAT,
	TYCHO_PARAM_POINTER,
	TYCHO_PARAM_SHARED,
};

/**
 * struct tycho_param_record - one entry of .tycho.params
 * @kind: an &enum tycho_param_kind
 * @offset: where it lies in the kernel's parameters
 * @bytes: its size
 * @pointee_align: for %TYCHO_PARAM_SHARED, the alignment of the memory
 */
struct tycho_param_record {
	__u32 kind;
	__u32 offset;
	__u32 bytes;
	__u32 pointee_align;
};

/**
 * struct tycho_line_record - one entry of .tycho.lines
 * @offset: the first instruction that it is for, in .text; it holds until the
 *	next entry's, which is greater
 * @file: the source file's name, as an offset into the string table
 * @line: the line there, or zero for code that has none
 */
struct tycho_line_record {
	__u32 offset;
	__u32 file;
	__u32 line;
};

/**
 * enum tycho_access_flag - what the source says of an access to memory
 * @TYCHO_ACCESS_TO_SHARED: it is meant for a variable in shared memory
 * @TYCHO_ACCESS_TO_LOCAL: or for one in local memory
 * @TYCHO_ACCESS_TO_SYMBOL: or for a global or constant one. Then the record's start
 *	is its number in .symtab, less one, and it has no name or bytes.
 * @TYCHO_ACCESS_VOLATILE: it is volatile, or has a memory order
 * @TYCHO_ACCESS_LIBRARY: the record is instead about so many bytes of code, which
 *	belong to a runtime's own library
 */
enum tycho_access_flag {
	TYCHO_ACCESS_TO_SHARED = 1 << 0,
	TYCHO_ACCESS_TO_LOCAL = 1 << 1,
	TYCHO_ACCESS_TO_SYMBOL = 1 << 2,
	TYCHO_ACCESS_VOLATILE = 1 << 3,
	TYCHO_ACCESS_LIBRARY = 1 << 4,
};

/**
 * struct tycho_access_record - one entry of .tycho.accesses, which only checkers read
 * @offset: of the instruction, in .text
 * @flags: &enum tycho_access_flag bits
 * @name: the variable's, as an offset into the string table
 * @start: its address
 * @bytes: its size
 */
struct tycho_access_record {
	__u32 offset;
	__u32 flags;
	__u32 name;
	__u32 start;
	__u32 bytes;
};

#endif
