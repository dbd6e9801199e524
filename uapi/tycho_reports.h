/* SPDX-License-Identifier: MIT */
/* What the device reports and the driver hands to user space. */
#ifndef TYCHO_REPORTS_H
#define TYCHO_REPORTS_H

#include <linux/types.h>

#define TYCHO_CHIP_NAME_BYTES 32

#define TYCHO_FEATURE_DOUBLE (1 << 0)
#define TYCHO_FEATURE_ECC (1 << 1)
#define TYCHO_FEATURE_DEVICE_LAUNCH (1 << 2)

/**
 * struct tycho_limits - a chip's identity and limits; grows only at its end
 * @name: the chip's name, ended by a NUL
 * @capability: the compute capability times ten
 * @features: ``TYCHO_FEATURE_*`` bits
 * @sms: streaming multiprocessors
 * @hardware_queues: queues that a program should use side by side
 * @concurrent_kernels: grids that can be on the chip at once
 * @va_bits: the width of a GPU address
 * @clock_khz: the shader clock
 * @memory_mb_per_s: memory bandwidth, in millions of bytes a second
 * @registers_per_sm: 32-bit registers in an SM
 * @registers_per_thread: the most that a thread may have
 * @register_unit: registers are allotted in multiples of this; to a whole block
 *	before capability 2.0, and to each warp from then on
 * @warp_granularity: warps are given registers in groups of this many
 * @warps_per_sm: the most resident warps
 * @blocks_per_sm: the most resident blocks
 * @threads_per_block: the most threads in a block
 * @shared_bytes_per_sm: shared memory in an SM
 * @shared_bytes_per_block: the most that a block may have
 * @shared_unit_bytes: shared memory is allotted in multiples of this
 * @max_block: the most threads in each dimension of a block
 * @max_grid: the most blocks in each dimension of a grid
 */
struct tycho_limits {
	char name[TYCHO_CHIP_NAME_BYTES];
	__u32 capability;
	__u32 features;
	__u32 sms;
	__u32 hardware_queues;
	__u32 concurrent_kernels;
	__u32 va_bits;
	__u32 clock_khz;
	__u32 memory_mb_per_s;
	__u32 registers_per_sm;
	__u32 registers_per_thread;
	__u32 register_unit;
	__u32 warp_granularity;
	__u32 warps_per_sm;
	__u32 blocks_per_sm;
	__u32 threads_per_block;
	__u32 shared_bytes_per_sm;
	__u32 shared_bytes_per_block;
	__u32 shared_unit_bytes;
	__u32 max_block[3];
	__u32 max_grid[3];
};

#define TYCHO_MAX_COPY_ENGINES 4

/**
 * struct tycho_memory_limits - a card's own memory, and its link to the system's
 * @memory_mib: the size of device memory
 * @link_mb_per_s: the data that the link carries in each direction, in millions
 *	of bytes a second
 * @link_latency_ns: how long a read of system memory takes to come back
 * @copy_engines: copies that can run at once, beside kernels and draws; with
 *	none, a copy needs the chip to itself
 */
struct tycho_memory_limits {
	__u32 memory_mib;
	__u32 link_mb_per_s;
	__u32 link_latency_ns;
	__u32 copy_engines;
};

/**
 * enum tycho_fault_kind - why the device failed a queue
 * @TYCHO_FAULT_NONE: it did not
 * @TYCHO_FAULT_UNMAPPED: no page is mapped at the address
 * @TYCHO_FAULT_PROTECTION: the page, or the space, forbids the access
 * @TYCHO_FAULT_MISALIGNED: the address is no multiple of the access's size
 * @TYCHO_FAULT_OUT_OF_RANGE: past the end of shared or local memory, the
 *	parameters or the code
 * @TYCHO_FAULT_BUS: a page table points at no memory
 * @TYCHO_FAULT_INSTRUCTION: an illegal instruction, or barrier number
 * @TYCHO_FAULT_TRAP: the kernel ran ``trap``
 * @TYCHO_FAULT_PACKET: a malformed packet, at the address
 * @TYCHO_FAULT_LAUNCH: the launch packet at the address is past a limit, which
 *	the detail names as an &enum tycho_launch_error
 * @TYCHO_FAULT_CONTEXT: the save area does not hold a valid context
 * @TYCHO_FAULT_DEADLOCK: every live thread of a block waits for another
 * @TYCHO_FAULT_STATE: the draw, clear or texture at the address is impossible;
 *	the detail is what its check in tycho_graphics_check.h gives
 * @TYCHO_FAULT_ECC: a grid's on-chip state, or device memory that its address
 *	space maps, has an error that cannot be corrected
 * @TYCHO_FAULT_ABSENT: the page would have to be brought first, and only the
 *	kernels and copies of a long-running queue can wait for that
 */
enum tycho_fault_kind {
	TYCHO_FAULT_NONE,
	TYCHO_FAULT_UNMAPPED,
	TYCHO_FAULT_PROTECTION,
	TYCHO_FAULT_MISALIGNED,
	TYCHO_FAULT_OUT_OF_RANGE,
	TYCHO_FAULT_BUS,
	TYCHO_FAULT_INSTRUCTION,
	TYCHO_FAULT_TRAP,
	TYCHO_FAULT_PACKET,
	TYCHO_FAULT_LAUNCH,
	TYCHO_FAULT_CONTEXT,
	TYCHO_FAULT_DEADLOCK,
	TYCHO_FAULT_STATE,
	TYCHO_FAULT_ECC,
	TYCHO_FAULT_ABSENT,
};

enum tycho_access {
	TYCHO_ACCESS_NONE,
	TYCHO_ACCESS_READ,
	TYCHO_ACCESS_WRITE,
	TYCHO_ACCESS_ATOMIC,
	TYCHO_ACCESS_EXECUTE,
};

enum tycho_memory {
	TYCHO_MEMORY_GLOBAL,
	TYCHO_MEMORY_SHARED,
	TYCHO_MEMORY_LOCAL,
	TYCHO_MEMORY_PARAM,
};

/* What made an access. */
enum tycho_requester {
	TYCHO_REQUESTER_PROGRAM, /* a load, store, instruction fetch or packet */
	TYCHO_REQUESTER_INDEX,
	TYCHO_REQUESTER_TEXTURE,
	TYCHO_REQUESTER_TARGET,
	TYCHO_REQUESTER_DEPTH,
	TYCHO_REQUESTER_COPY,
	TYCHO_REQUESTER_STENCIL,
	TYCHO_REQUESTER_OCCLUSION,
};

enum tycho_launch_error {
	TYCHO_LAUNCH_OK,
	TYCHO_LAUNCH_GRID,
	TYCHO_LAUNCH_BLOCK,
	TYCHO_LAUNCH_THREADS,
	TYCHO_LAUNCH_REGISTERS,
	TYCHO_LAUNCH_REGISTER_FILE,
	TYCHO_LAUNCH_SHARED,
	TYCHO_LAUNCH_LOCAL,
	TYCHO_LAUNCH_PARAMS,
	TYCHO_LAUNCH_CODE,
};

/**
 * struct tycho_fault - the fault that failed a queue
 * @kind: an &enum tycho_fault_kind
 * @access: an &enum tycho_access
 * @memory: the &enum tycho_memory that @address lies in
 * @detail: as @kind says; for a memory access, an &enum tycho_requester
 * @address: what was accessed
 * @kernel_address: the GPU address of the kernel's entry; zero outside a kernel
 * @instruction_address: that of the instruction; zero if none was at fault
 * @block: that instruction's block
 * @thread: its thread's number in the block, with x counting fastest
 */
struct tycho_fault {
	__u32 kind;
	__u32 access;
	__u32 memory;
	__u32 detail;
	__u64 address;
	__u64 kernel_address;
	__u64 instruction_address;
	__u32 block[3];
	__u32 thread;
};

/**
 * struct tycho_timing - how a queue last got the GPU, all in device time
 * @switches: how often it has: from idle, or back after being preempted
 * @preemptions: how often it has lost blocks, or a whole grid, to a save
 * @request_ns: when the firmware saw that it had work and leave to run
 * @first_instruction_ns: when its first instruction after that was issued; if
 *	some of its blocks ran on meanwhile, when the first of the others could
 * @stop_ns: how much of the time between the two went on stopping other grids,
 *	or on waiting for them to drain
 * @save_ns: how much on saving them
 * @launch_ns: how much on launching or restoring its first block; the rest is
 *	the firmware's
 * @saved_bytes: context bytes written in @save_ns
 * @last_instruction_ns: when its most recent grid ended
 * @restored_ns: when the last of its saved blocks that had room was back on an
 *	SM, since it was last preempted; written later than the others
 */
struct tycho_timing {
	__u32 switches;
	__u32 preemptions;
	__u64 request_ns;
	__u64 first_instruction_ns;
	__u64 stop_ns;
	__u64 save_ns;
	__u64 launch_ns;
	__u64 saved_bytes;
	__u64 last_instruction_ns;
	__u64 restored_ns;
};

/**
 * struct tycho_switch_costs - what the hardware did for a queue's last switch
 * @pipelines_ns: emptying the SMs' pipelines, and waiting for their accesses
 * @read_ns: reading the saved blocks' registers, live or not, and shared memory
 * @write_ns: writing what is kept of those
 * @clear_ns: zeroing registers and shared memory
 * @flush_ns: invalidating L1 caches and TLBs
 * @setup_ns: loading the other mode's fixed-function state
 * @cold_ns: fetching the queue's own state, parameters and first instructions
 * @saved_blocks: how many blocks were saved
 * @restarted_blocks: how many were thrown away, to be run again
 * @pad: zero
 *
 * Each is device time on the slowest SM. They overlap, and so may add up to more
 * than the switch took.
 */
struct tycho_switch_costs {
	__u32 pipelines_ns;
	__u32 read_ns;
	__u32 write_ns;
	__u32 clear_ns;
	__u32 flush_ns;
	__u32 setup_ns;
	__u32 cold_ns;
	__u32 saved_blocks;
	__u32 restarted_blocks;
	__u32 pad;
};

#define TYCHO_MAX_SMS 128

/**
 * struct tycho_sm_mask - a set of SMs
 * @words: SM n is bit n % 32 of word n / 32
 */
struct tycho_sm_mask {
	__u32 words[TYCHO_MAX_SMS / 32];
};

enum tycho_mode {
	TYCHO_MODE_COMPUTE,
	TYCHO_MODE_GRAPHICS,
};

#define TYCHO_MODES 2

/**
 * struct tycho_modes - the device's mode, since the firmware started
 * @mode: the &enum tycho_mode of the work that last started or went on
 * @switches_to: how often it has changed to each; these wrap
 */
struct tycho_modes {
	__u32 mode;
	__u32 switches_to[TYCHO_MODES];
};

#endif
