/* SPDX-License-Identifier: MIT */
/*
 * Control memory: the start of the PCI function's BAR2, and of the firmware's
 * address map. It is plain little-endian memory in which each 32-bit word has
 * one writer. The doorbell and the interrupt both mean only "look again".
 */
#ifndef TYCHO_HW_CONTROL_H
#define TYCHO_HW_CONTROL_H

#include "tycho_hw_display.h"
#include "tycho_reports.h"

#define TYCHO_MAGIC 0x48435954 /* "TYCH" */
#define TYCHO_FIRMWARE_MAGIC 0x57465954 /* "TYFW" */
/* Hardware, firmware and driver must all have the same one. */
#define TYCHO_INTERFACE_VERSION 3
#define TYCHO_FIRMWARE_NAME "tycho/scheduler.bin"

#define TYCHO_CONTROL_BAR 2
#define TYCHO_CONTROL_BYTES 0x40000
#define TYCHO_FIRMWARE_OFFSET 0x10000
#define TYCHO_FIRMWARE_BYTES (TYCHO_CONTROL_BYTES - TYCHO_FIRMWARE_OFFSET)

/* Where device memory starts in the same BAR. */
#define TYCHO_MEMORY_OFFSET 0x200000

#define TYCHO_SLOTS 32
#define TYCHO_MAILBOX_COMMANDS 128
#define TYCHO_MAX_MOVES 512
#define TYCHO_ABSENT_PAGES 16
#define TYCHO_POISONED_PAGES 8

/* On the ivshmem carrier: write 0 to this offset in BAR0; MSI-X vector 0. */
#define TYCHO_IVSHMEM_VENDOR 0x1af4
#define TYCHO_IVSHMEM_DEVICE 0x1110
#define TYCHO_IVSHMEM_DOORBELL 12

/**
 * struct tycho_firmware_header - the start of a firmware image
 * @magic: %TYCHO_FIRMWARE_MAGIC
 * @interface_version: the %TYCHO_INTERFACE_VERSION that it was built for
 * @firmware_version: major << 16 | minor << 8 | patch
 * @image_bytes: the size of the file, which is copied whole to
 *	%TYCHO_FIRMWARE_OFFSET; the core starts just after this header
 */
struct tycho_firmware_header {
	__u32 magic;
	__u32 interface_version;
	__u32 firmware_version;
	__u32 image_bytes;
};

/**
 * struct tycho_identity - written by the hardware
 * @magic: %TYCHO_MAGIC
 * @interface_version: its %TYCHO_INTERFACE_VERSION
 * @context_bytes: the size of a queue's save area, a multiple of 4 KiB
 * @pad: zero
 * @limits: the chip
 * @memory: the card
 */
struct tycho_identity {
	__u32 magic;
	__u32 interface_version;
	__u32 context_bytes;
	__u32 pad;
	struct tycho_limits limits;
	struct tycho_memory_limits memory;
};

/**
 * struct tycho_reset_request - written by the driver, @sequence last
 * @sequence: a value other than the core status's asks for a reset, which halts
 *	the core, drops all work and ends all DMA but the display engine's
 * @run: 1 to zero the firmware's and the slots' status and start the firmware;
 *	0 to stay halted, with those as the firmware left them
 */
struct tycho_reset_request {
	__u32 sequence;
	__u32 run;
};

enum tycho_core_state {
	TYCHO_CORE_HALTED,
	TYCHO_CORE_RUNNING,
	TYCHO_CORE_CRASHED,
};

/**
 * struct tycho_core_status - written by the hardware, which then interrupts
 * @sequence: that of the last reset completed
 * @state: an &enum tycho_core_state
 * @crash_cause: a RISC-V exception code
 * @crash_pc: where the firmware crashed
 * @ecc_corrected: one-bit errors since power-on; a change raises no interrupt
 * @ecc_uncorrected: two-bit errors; likewise
 * @poisoned: how many of those were in device memory; a change interrupts
 * @poisoned_pages: the page of device memory that error n was in, at n modulo
 *	the length. Accesses to it fault until the bad word is overwritten.
 */
struct tycho_core_status {
	__u32 sequence;
	__u32 state;
	__u32 crash_cause;
	__u32 crash_pc;
	__u32 ecc_corrected;
	__u32 ecc_uncorrected;
	__u32 poisoned;
	__u32 poisoned_pages[TYCHO_POISONED_PAGES];
};

/**
 * struct tycho_firmware_status - written by the firmware, which then interrupts
 * @ready: %TYCHO_FIRMWARE_MAGIC once it takes commands
 * @commands_done: the count of commands carried out; run lists, heartbeats and
 *	moves raise no interrupt
 * @expired_list: the ID of the last run list whose slice has ended
 * @modes: a change raises no interrupt
 * @moves_done: the count of %TYCHO_COMMAND_MOVE commands whose lists have ended
 * @move_fault: the &enum tycho_fault_kind that the last of those ended with
 */
struct tycho_firmware_status {
	__u32 ready;
	__u32 commands_done;
	__u32 expired_list;
	struct tycho_modes modes;
	__u32 moves_done;
	__u32 move_fault;
};

/**
 * enum tycho_command_type - what the driver asks of the firmware
 * @TYCHO_COMMAND_BIND: put a queue in a free slot, where its save area says
 *	that it left off; the slot's status is valid once this is done
 * @TYCHO_COMMAND_UNBIND: stop the slot's queue, save it and free the slot,
 *	whose status is then final; nothing more is accessed for it
 * @TYCHO_COMMAND_KILL: the same, but the queue's work is dropped, not saved
 * @TYCHO_COMMAND_INVALIDATE: once done, no access for the slots in the mask
 *	uses an older translation
 * @TYCHO_COMMAND_RUN_LIST: replace the run list
 * @TYCHO_COMMAND_HEARTBEAT: bring up to date the slots' device time, and the
 *	save areas of queues that wait for the chip; post one at least every
 *	four seconds while a slot has work
 * @TYCHO_COMMAND_MOVE: start the paging engine, which must be idle, on the list
 *	in &tycho_control.moves
 */
enum tycho_command_type {
	TYCHO_COMMAND_BIND = 1,
	TYCHO_COMMAND_UNBIND,
	TYCHO_COMMAND_KILL,
	TYCHO_COMMAND_INVALIDATE,
	TYCHO_COMMAND_RUN_LIST,
	TYCHO_COMMAND_HEARTBEAT,
	TYCHO_COMMAND_MOVE,
};

#define TYCHO_BIND_RESTART (1U << 0)
/* It may wait for values and for absent pages. */
#define TYCHO_BIND_LONG_RUNNING (1U << 1)
/* It may not launch, draw or clear, so its save area needs only its first page. */
#define TYCHO_BIND_COPIES_ONLY (1U << 2)

/**
 * struct tycho_bind - a queue, as the firmware knows it
 * @page_table: the physical address of its address space's root table
 * @ring_address: the GPU address of its ring, privileged
 * @context_address: that of its save area, privileged; zeros are a new queue
 * @ring_entries: the ring's length, a power of two
 * @flags: ``TYCHO_BIND_*`` bits. %TYCHO_BIND_RESTART is for a queue that a reset
 *	left with %TYCHO_RESUME_NEXT_JOB: go on from @first_job, with no saved
 *	work and no notifications.
 * @first_job: the queue's count of completed jobs, for a restart
 * @copy_group: if not zero, it takes no copy engine from a slot that has the
 *	same group and @page_table
 * @sms: the SMs that it may use, which must be the chip's; none stands for all
 */
struct tycho_bind {
	__u64 page_table;
	__u64 ring_address;
	__u64 context_address;
	__u32 ring_entries;
	__u32 flags;
	__u32 first_job;
	__u32 copy_group;
	struct tycho_sm_mask sms;
};

/**
 * struct tycho_run_list - who runs, and who gives way to whom
 * @id: the driver's name for this list, not zero
 * @slice_ns: this much device time after the switch to the list, report @id as
 *	expired and go on as before; zero for never
 * @count: the slots listed
 * @slots: bound slots, most urgent first
 *
 * Listed slots run side by side as far as their blocks fit on their SMs. When a
 * grid has blocks that do not fit, blocks of later slots give way, last slot first,
 * by the method of its ``TYCHO_PREEMPT_*`` flags. Meanwhile no later slot starts a
 * block on its SMs. A slot so preempted keeps the blocks that it has left, and
 * gets the others back when any slot before it runs out of work, or with the next
 * list or unbind. A slot that is not listed is saved and does nothing. Idle slots
 * may stay listed.
 *
 * The first slot with work on an SM sets that SM's mode, and blocks of the other
 * mode give way. There is one draw or clear at a time. A slot that earlier ones
 * leave no SM, or no turn to draw, waits and holds back no other slot.
 *
 * A copy takes its engine from a later slot, whose copy is stopped and goes on
 * afterwards. A slot that copies, or is blocked, counts as out of work for those
 * that it has preempted.
 */
struct tycho_run_list {
	__u32 id;
	__u32 slice_ns;
	__u32 count;
	__u8 slots[TYCHO_SLOTS];
};

/**
 * struct tycho_command - a mailbox entry; a malformed one crashes the firmware
 * @type: an &enum tycho_command_type
 * @slot: the slot to bind, unbind or kill
 * @bind: for %TYCHO_COMMAND_BIND
 * @slot_mask: for %TYCHO_COMMAND_INVALIDATE; free slots are allowed
 * @run_list: for %TYCHO_COMMAND_RUN_LIST
 * @move_count: for %TYCHO_COMMAND_MOVE, up to %TYCHO_MAX_MOVES
 * @words: sets the size
 */
struct tycho_command {
	__u32 type;
	__u32 slot;
	union {
		struct tycho_bind bind;
		__u32 slot_mask;
		struct tycho_run_list run_list;
		__u32 move_count;
		__u32 words[14];
	};
};

/**
 * struct tycho_move - pages for the paging engine to copy or clear
 * @to: a physical address
 * @from: likewise; ignored for a clear
 * @pages: how many, which are contiguous at both ends
 * @clears: not zero to write zeros
 */
struct tycho_move {
	__u64 to;
	__u64 from;
	__u32 pages;
	__u32 clears;
};

/**
 * struct tycho_ring_entry - a job; job n lies at n modulo the ring's length
 * @address: the GPU address of its packets, read without privilege
 * @bytes: their size
 * @pad: zero
 */
struct tycho_ring_entry {
	__u64 address;
	__u32 bytes;
	__u32 pad;
};

/**
 * enum tycho_slot_state - what a slot is doing
 * @TYCHO_SLOT_FREE: it holds no queue
 * @TYCHO_SLOT_IDLE: its queue has no work
 * @TYCHO_SLOT_WAITING: it has work, but no room, or is not in the run list
 * @TYCHO_SLOT_RUNNING: its packets or blocks are being executed
 * @TYCHO_SLOT_FAULTED: its work was dropped, and it waits to be killed
 * @TYCHO_SLOT_BLOCKED: it waits, off the chip, for a value or for absent pages
 */
enum tycho_slot_state {
	TYCHO_SLOT_FREE,
	TYCHO_SLOT_IDLE,
	TYCHO_SLOT_WAITING,
	TYCHO_SLOT_RUNNING,
	TYCHO_SLOT_FAULTED,
	TYCHO_SLOT_BLOCKED,
};

/**
 * enum tycho_resume - how a slot's queue could go on, were the core halted now
 * @TYCHO_RESUME_NEVER: it could not, since its work is on the chip
 * @TYCHO_RESUME_SAVE_AREA: by an ordinary bind; its save area is up to date
 * @TYCHO_RESUME_NEXT_JOB: by %TYCHO_BIND_RESTART; it is between two jobs
 */
enum tycho_resume {
	TYCHO_RESUME_NEVER,
	TYCHO_RESUME_SAVE_AREA,
	TYCHO_RESUME_NEXT_JOB,
};

/* After so many restarts a block is saved instead, so that it ends some time. */
#define TYCHO_MAX_RESTARTS 8
#define TYCHO_MAX_WEIGHT 32
#define TYCHO_MAX_PACKET_INTERRUPTS 32

/**
 * struct tycho_slot_status - written by the firmware
 * @state: an &enum tycho_slot_state; only a fault interrupts
 * @jobs_done: the queue's count of completed jobs; a change interrupts
 * @notifications: counts the queue's %TYCHO_WRITE_NOTIFY packets, likewise
 * @mode: the &enum tycho_mode of its queue's latest launch, draw or clear,
 *	started or not; a change interrupts
 * @device_ns: the device time that it has used since it was bound, as of when
 *	it last stopped, a job or a slice ended, or a heartbeat came. Time that
 *	slots spend on the chip together is divided by weight. A grid's is 1, and
 *	1 more for each whole 32nd of the chip's warps that it has, up to
 *	%TYCHO_MAX_WEIGHT. A draw has the most, as has the first slot with work
 *	while it waits for others to drain. Packets and copies have 1. None has
 *	more than its SMs' share of the most, rounded up.
 * @resume: an &enum tycho_resume, withdrawn before it stops being true
 * @page_faults: how often it has blocked on absent pages since it was bound; a
 *	change interrupts
 * @timing_sequence: odd while @timing, or the slot's costs, are being changed
 * @timing: covers a job by the time that @jobs_done does
 * @fault: written before @state says so, and kept until the next bind
 *
 * Between two heartbeats, only the first %TYCHO_MAX_PACKET_INTERRUPTS changes of
 * a slot's @notifications and @mode interrupt. The driver has to look for more.
 */
struct tycho_slot_status {
	__u32 state;
	__u32 jobs_done;
	__u32 notifications;
	__u32 mode;
	__u32 device_ns;
	__u32 resume;
	__u32 page_faults;
	__u32 timing_sequence;
	struct tycho_timing timing;
	struct tycho_fault fault;
};

/* The rest of the word is to be used, even if it is zero. */
#define TYCHO_SETTINGS_PREEMPT (1U << 7)

/**
 * struct tycho_slot_settings - written by the driver at any time, before it rings
 * @alarm_ns: if not zero, interrupt once, with the slot's ``device_ns`` up to date,
 *	when that has reached this
 * @preempt_flags: if not zero, %TYCHO_SETTINGS_PREEMPT and the ``TYCHO_PREEMPT_*``
 *	flags that replace its packets' own
 * @copy_engine: if not zero, one more than the engine for its later copies
 * @pad: zero
 */
struct tycho_slot_settings {
	__u32 alarm_ns;
	__u32 preempt_flags;
	__u32 copy_engine;
	__u32 pad;
};

/**
 * struct tycho_slot_costs - written by the firmware, with the slot's timing
 * @last: of its last switch since it was bound
 * @lost_ns: what preemptions have cost it since then, in time of the whole chip
 * @discarded_ns: for each of them, the age of the oldest block that was restarted
 */
struct tycho_slot_costs {
	struct tycho_switch_costs last;
	__u32 lost_ns;
	__u32 discarded_ns;
};

/**
 * struct tycho_control - control memory, up to the firmware's RAM
 * @identity: at 0
 * @reset: at 0x400
 * @core: at 0x440
 * @firmware: at 0x480
 * @commands_posted: at 0x4c0, the driver's count of commands; command n lies at
 *	n modulo the mailbox's length. Zero it before starting the firmware.
 * @jobs_posted: at 0x500, the driver's count of jobs in each slot's ring; set
 *	it before binding the slot
 * @faults_served: at 0x580. A slot that is blocked on absent pages tries again
 *	once the driver has copied its ``page_faults`` here; zero it before binding.
 * @settings: at 0x600; set a slot's before binding it
 * @display: at 0x800
 * @mailbox: at 0x1000, written by the driver
 * @slots: at 0x3000
 * @absent_pages: at 0x4400, written by the firmware: the numbers of the pages
 *	that each slot last blocked on, up to a zero
 * @moves: at 0x4c00, written by the driver while the paging engine is idle
 * @costs: at 0x7c00
 *
 * All counts wrap at 32 bits.
 */
struct tycho_control {
	struct tycho_identity identity;
	/* private: */
	__u32 reserved0[216];
	/* public: */
	struct tycho_reset_request reset;
	/* private: */
	__u32 reserved1[14];
	/* public: */
	struct tycho_core_status core;
	/* private: */
	__u32 reserved2[1];
	/* public: */
	struct tycho_firmware_status firmware;
	/* private: */
	__u32 reserved3[8];
	/* public: */
	__u32 commands_posted;
	/* private: */
	__u32 reserved4[15];
	/* public: */
	__u32 jobs_posted[TYCHO_SLOTS];
	__u32 faults_served[TYCHO_SLOTS];
	struct tycho_slot_settings settings[TYCHO_SLOTS];
	struct tycho_display_registers display;
	/* private: */
	__u32 reserved5[440];
	/* public: */
	struct tycho_command mailbox[TYCHO_MAILBOX_COMMANDS];
	struct tycho_slot_status slots[TYCHO_SLOTS];
	__u32 absent_pages[TYCHO_SLOTS][TYCHO_ABSENT_PAGES];
	struct tycho_move moves[TYCHO_MAX_MOVES];
	struct tycho_slot_costs costs[TYCHO_SLOTS];
};

#define TYCHO_ASSERT_SIZE(type, bytes) \
	_Static_assert(sizeof(struct type) == (bytes), #type " changed size")
#define TYCHO_ASSERT_OFFSET(type, member, bytes)                           \
	_Static_assert(__builtin_offsetof(struct type, member) == (bytes), \
		       #member " moved")

TYCHO_ASSERT_SIZE(tycho_limits, 128);
TYCHO_ASSERT_SIZE(tycho_memory_limits, 16);
TYCHO_ASSERT_SIZE(tycho_fault, 56);
TYCHO_ASSERT_SIZE(tycho_timing, 72);
TYCHO_ASSERT_SIZE(tycho_firmware_header, 16);
TYCHO_ASSERT_SIZE(tycho_command, 64);
TYCHO_ASSERT_SIZE(tycho_move, 24);
TYCHO_ASSERT_SIZE(tycho_ring_entry, 16);
TYCHO_ASSERT_SIZE(tycho_slot_status, 160);
TYCHO_ASSERT_SIZE(tycho_slot_costs, 48);
TYCHO_ASSERT_SIZE(tycho_display_plane, 40);
TYCHO_ASSERT_SIZE(tycho_display_state, 104);
TYCHO_ASSERT_OFFSET(tycho_control, reset, 0x400);
TYCHO_ASSERT_OFFSET(tycho_control, core, 0x440);
TYCHO_ASSERT_OFFSET(tycho_control, firmware, 0x480);
TYCHO_ASSERT_OFFSET(tycho_control, commands_posted, 0x4c0);
TYCHO_ASSERT_OFFSET(tycho_control, jobs_posted, 0x500);
TYCHO_ASSERT_OFFSET(tycho_control, faults_served, 0x580);
TYCHO_ASSERT_OFFSET(tycho_control, settings, 0x600);
TYCHO_ASSERT_OFFSET(tycho_control, display, 0x800);
TYCHO_ASSERT_OFFSET(tycho_control, display.status, 0x888);
TYCHO_ASSERT_OFFSET(tycho_control, display.edid, 0x8a0);
TYCHO_ASSERT_OFFSET(tycho_control, mailbox, 0x1000);
TYCHO_ASSERT_OFFSET(tycho_control, slots, 0x3000);
TYCHO_ASSERT_OFFSET(tycho_control, absent_pages, 0x4400);
TYCHO_ASSERT_OFFSET(tycho_control, moves, 0x4c00);
TYCHO_ASSERT_OFFSET(tycho_control, costs, 0x7c00);

#endif
