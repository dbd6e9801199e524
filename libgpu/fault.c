// SPDX-License-Identifier: MIT
/* A fault in words: what happened, to which memory, and in which thread. */
#include <inttypes.h>

#include "device.h"
#include "encode.h"
#include "object.h"

/* How far from a buffer an address may be and still be put down to it. */
#define NEAR_BYTES (32 << 10)

#define NAME(names, index) \
	((index) < sizeof(names) / sizeof((names)[0]) ? (names)[index] : "?")

static const char *const accesses[] = {
	[TYCHO_ACCESS_NONE] = "access to",
	[TYCHO_ACCESS_READ] = "read of",
	[TYCHO_ACCESS_WRITE] = "write to",
	[TYCHO_ACCESS_ATOMIC] = "atomic update of",
	[TYCHO_ACCESS_EXECUTE] = "instruction fetch from",
};

static const char *const memories[] = {
	[TYCHO_MEMORY_GLOBAL] = "",
	[TYCHO_MEMORY_SHARED] = "shared ",
	[TYCHO_MEMORY_LOCAL] = "local ",
	[TYCHO_MEMORY_PARAM] = "parameter ",
};

static const char *const requesters[] = {
	[TYCHO_REQUESTER_PROGRAM] = "",
	[TYCHO_REQUESTER_INDEX] = "index ",
	[TYCHO_REQUESTER_TEXTURE] = "texture ",
	[TYCHO_REQUESTER_TARGET] = "target ",
	[TYCHO_REQUESTER_DEPTH] = "depth ",
	[TYCHO_REQUESTER_COPY] = "copy ",
	[TYCHO_REQUESTER_STENCIL] = "stencil ",
	[TYCHO_REQUESTER_OCCLUSION] = "occlusion ",
};

static const char *const limits[] = {
	[TYCHO_LAUNCH_OK] = "?",
	[TYCHO_LAUNCH_GRID] = "grid size",
	[TYCHO_LAUNCH_BLOCK] = "block size",
	[TYCHO_LAUNCH_THREADS] = "thread count",
	[TYCHO_LAUNCH_REGISTERS] = "register count",
	[TYCHO_LAUNCH_REGISTER_FILE] = "share of the register file",
	[TYCHO_LAUNCH_SHARED] = "shared memory size",
	[TYCHO_LAUNCH_LOCAL] = "local memory",
	[TYCHO_LAUNCH_PARAMS] = "parameter size",
	[TYCHO_LAUNCH_CODE] = "code range",
};

static void append_overrun(const struct gpu_device *device, uint64_t address)
{
	const struct gpu_buffer *buffer;

	TAILQ_FOREACH(buffer, &device->buffers, link) {
		uint64_t offset = address - gpu_buffer_address(buffer);

		if (offset + NEAR_BYTES < buffer->bytes + 2 * NEAR_BYTES) {
			gpu_error_append(" (offset %" PRId64
					 " of a buffer of %zu bytes)",
					 (int64_t)offset, buffer->bytes);
			return;
		}
	}
}

static void append_access(const struct gpu_device *device,
			  const struct tycho_fault *fault, const char *flaw)
{
	gpu_error_append("%s %s %s%saddress 0x%llx",
			 NAME(accesses, fault->access), flaw,
			 NAME(memories, fault->memory),
			 NAME(requesters, fault->detail), fault->address);
	if (fault->memory == TYCHO_MEMORY_GLOBAL)
		append_overrun(device, fault->address);
}

static void append_cause(const struct gpu_device *device,
			 const struct tycho_fault *fault)
{
	switch (fault->kind) {
	case TYCHO_FAULT_UNMAPPED:
		append_access(device, fault, "unmapped");
		break;
	case TYCHO_FAULT_PROTECTION:
		append_access(device, fault, "protected");
		break;
	case TYCHO_FAULT_MISALIGNED:
		append_access(device, fault, "misaligned");
		break;
	case TYCHO_FAULT_OUT_OF_RANGE:
		append_access(device, fault, "out-of-range");
		break;
	case TYCHO_FAULT_BUS:
		append_access(device, fault, "unbacked");
		break;
	case TYCHO_FAULT_ABSENT:
		append_access(device, fault, "absent");
		gpu_error_append(
			", which only a long-running queue's kernel or copy can wait for");
		break;
	case TYCHO_FAULT_INSTRUCTION:
		gpu_error_append("illegal instruction");
		break;
	case TYCHO_FAULT_TRAP:
		gpu_error_append("trap");
		break;
	case TYCHO_FAULT_PACKET:
		gpu_error_append("malformed packet at address 0x%llx",
				 fault->address);
		break;
	case TYCHO_FAULT_LAUNCH:
		gpu_error_append(
			"bad %s in the launch packet at address 0x%llx",
			NAME(limits, fault->detail), fault->address);
		break;
	case TYCHO_FAULT_CONTEXT:
		gpu_error_append("damaged saved context");
		break;
	case TYCHO_FAULT_DEADLOCK:
		gpu_error_append("deadlock of a block's threads");
		break;
	case TYCHO_FAULT_ECC:
		gpu_error_append("uncorrectable ECC error");
		break;
	case TYCHO_FAULT_STATE:
		gpu_error_append("state at address 0x%llx has a ",
				 fault->address);
		gpu_error_append_state(fault->detail);
		break;
	default:
		gpu_error_append("kind %u at address 0x%llx", fault->kind,
				 fault->address);
	}
}

static const struct gpu_kernel *kernel_at(const struct gpu_device *device,
					  uint64_t address)
{
	const struct gpu_module *module;

	LIST_FOREACH(module, &device->modules, link) {
		const struct gpu_object *object = module->object;

		for (size_t i = 0; i < object->kernel_count; i++) {
			if (module->segments[GPU_SEGMENT_CODE]->address +
				    object->kernels[i].record.entry ==
			    address)
				return &object->kernels[i];
		}
	}
	return NULL;
}

static void append_code_offset(const struct gpu_kernel *kernel, uint32_t offset)
{
	const char *file;
	uint32_t line;

	gpu_error_append(", code offset 0x%x", offset);
	if (!gpu_object_line(kernel->object, offset, &file, &line))
		gpu_error_append(", at %s:%u", file, line);
}

static void append_location(const struct gpu_device *device,
			    const struct tycho_fault *fault)
{
	const struct gpu_kernel *kernel =
		kernel_at(device, fault->kernel_address);

	if (kernel)
		gpu_error_append(" in kernel %s", kernel->name);
	else
		gpu_error_append(" in the kernel at 0x%llx",
				 fault->kernel_address);
	if (!fault->instruction_address)
		return;
	gpu_error_append(", block %u,%u,%u, thread %u", fault->block[0],
			 fault->block[1], fault->block[2], fault->thread);
	if (kernel)
		append_code_offset(kernel, fault->instruction_address -
						   fault->kernel_address +
						   kernel->record.entry);
	else
		gpu_error_append(", instruction 0x%llx",
				 fault->instruction_address);
}

void gpu_fault_describe(struct gpu_device *device,
			const struct tycho_fault *fault)
{
	pthread_mutex_lock(&device->lock);
	gpu_error_set("GPU fault: ");
	append_cause(device, fault);
	if (fault->kernel_address)
		append_location(device, fault);
	pthread_mutex_unlock(&device->lock);
}
