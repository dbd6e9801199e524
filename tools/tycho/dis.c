// SPDX-License-Identifier: MIT
/* tycho dis: lists a code object. */
#include <inttypes.h>
#include <stdlib.h>

#include "gpu_object.h"
#include "lib/isa/isa.h"
#include "lib/options.h"
#include "tycho/commands.h"

static const char usage[] =
	"Usage: tycho dis FILE.gpu\n\n"
	"Lists a code object: each kernel's registers, memory, parameters and\n"
	"instructions, then the functions that kernels call, and the variables.\n"
	"Addresses of variables are shown as offsets into their segment.\n";

static void print_params(const struct gpu_kernel *kernel)
{
	static const char *const kinds[] = { "bytes", "integer", "float",
					     "pointer", "shared" };
	const struct tycho_param_record *param;

	for (size_t n = 0; (param = gpu_kernel_param(kernel, n)); n++)
		printf("  parameter %zu: %s, %u bytes at offset %u\n", n,
		       param->kind <= TYCHO_PARAM_SHARED ? kinds[param->kind] :
							   "unknown",
		       param->bytes, param->offset);
}

static void print_code(const struct tycho_instruction *code, size_t entry,
		       size_t bytes)
{
	for (size_t n = 0; n < bytes / sizeof(*code); n++) {
		size_t offset = entry + n * sizeof(*code);

		printf("  %06zx  ", offset);
		isa_print(stdout, &code[offset / sizeof(*code)]);
		putchar('\n');
	}
	putchar('\n');
}

static void print_kernel(const struct gpu_kernel *kernel,
			 const struct tycho_instruction *code)
{
	const struct tycho_kernel_record *record = gpu_kernel_record(kernel);
	const uint32_t *block = record->required_block;

	printf("kernel %s\n", gpu_kernel_name(kernel));
	printf("  registers: %u\n", record->registers);
	printf("  shared memory: %u bytes\n", record->shared_bytes);
	printf("  local memory: %u bytes, %u of them spills\n",
	       record->local_bytes, record->spill_bytes);
	if (record->max_threads)
		printf("  most threads: %u\n", record->max_threads);
	if (block[0])
		printf("  required block: %u,%u,%u\n", block[0], block[1],
		       block[2]);
	if (record->features & TYCHO_FEATURE_DOUBLE)
		puts("  needs: double precision");
	print_params(kernel);
	print_code(code, record->entry, record->code_bytes);
}

static bool is_subroutine(const struct gpu_object *object,
			  const struct gpu_symbol *symbol)
{
	const struct gpu_kernel *kernel;

	for (size_t n = 0; (kernel = gpu_object_kernel_at(object, n)); n++)
		if (gpu_kernel_record(kernel)->entry == symbol->offset)
			return false;
	return true;
}

static int print_object(const struct gpu_object *object)
{
	const uint64_t addresses[GPU_SEGMENT_COUNT] = { 0 };
	void *code =
		malloc(gpu_object_segment_bytes(object, GPU_SEGMENT_CODE) + 1);
	const struct gpu_symbol *symbol;
	const struct gpu_kernel *kernel;

	if (!code)
		return failure("%m");
	gpu_object_place(object, GPU_SEGMENT_CODE, addresses, code);
	for (size_t n = 0; (kernel = gpu_object_kernel_at(object, n)); n++)
		print_kernel(kernel, code);
	for (size_t n = 0; (symbol = gpu_object_symbol_at(object, n)); n++) {
		if (symbol->segment != GPU_SEGMENT_CODE ||
		    !is_subroutine(object, symbol))
			continue;
		printf("function %s\n", symbol->name);
		print_code(code, symbol->offset, symbol->bytes);
	}
	free(code);
	for (size_t n = 0; (symbol = gpu_object_symbol_at(object, n)); n++)
		if (symbol->segment != GPU_SEGMENT_CODE)
			printf("%s %s: %" PRIu64 " bytes at offset %#" PRIx64
			       "\n",
			       symbol->segment == GPU_SEGMENT_CONSTANT ?
				       "constant" :
				       "global",
			       symbol->name, symbol->bytes, symbol->offset);
	return EXIT_SUCCESS;
}

int command_dis(int argc, char **argv)
{
	const struct command_line line = { usage, .max_operands = argc };
	char **files = options_parse(&line, argc, argv);
	struct gpu_object *object;
	int status;

	if (!files[0] || files[1])
		usage_error("name one code object");
	if (gpu_object_read(files[0], &object))
		return failure("%s", gpu_error());
	status = print_object(object);
	gpu_object_free(object);
	return status;
}
