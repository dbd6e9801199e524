// SPDX-License-Identifier: MIT
#include "runtime/cuda/module.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/common/cache.h"
#include "runtime/cuda/device/heap.h"
#include "runtime/cuda/device/print.h"
#include "runtime/cuda/heap.h"
#include "runtime/cuda/library.h"
#include "runtime/cuda/nested/nesting.h"
#include "runtime/cuda/output.h"
#include "tycho_packets.h"

static LIST_HEAD(, CUmod_st) modules;

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct module_symbol *)a)->name,
		      ((const struct module_symbol *)b)->name);
}

static struct module_symbol find(CUmodule module, const char *name)
{
	const struct module_symbol key = { name }, *found;

	found = bsearch(&key, module->symbols, module->symbol_count,
			sizeof(key), compare_names);
	return found ? *found : key;
}

CUfunction module_function(CUmodule module, const char *name)
{
	return find(module, name).function;
}

struct region *module_variable(CUmodule module, const char *name)
{
	return find(module, name).region;
}

/* Where libgpu has put a variable. It searches, so it is asked once a segment. */
static struct allocation locate(CUmodule module,
				const struct gpu_symbol *symbol,
				struct allocation *segments)
{
	struct allocation *base = &segments[symbol->segment];

	if (!base->cpu) {
		gpu_module_symbol(module->gpu, symbol->name,
				  (void **)&base->cpu, &base->address, NULL);
		base->cpu -= symbol->offset;
		base->address -= symbol->offset;
	}
	return (struct allocation){ base->address + symbol->offset,
				    base->cpu + symbol->offset };
}

/* A symbol's offset is all that the object says of its alignment. */
static cudaError_t allocate_managed(const struct gpu_symbol *symbol,
				    struct region **region)
{
	uint64_t align = 1ULL
			 << __builtin_ctzll(symbol->offset | TYCHO_PAGE_BYTES);
	cudaError_t error = region_allocate(roundup(symbol->bytes, align),
					    REGION_MANAGED_VARIABLE, region);

	if (!error)
		(*region)->bytes = symbol->bytes;
	return error;
}

static cudaError_t add_variable(CUmodule module, size_t index, CUmodule sibling,
				struct allocation *segments)
{
	const struct gpu_symbol *symbol =
		gpu_object_symbol_at(gpu_module_object(module->gpu), index);
	const struct region loaded = { locate(module, symbol, segments),
				       symbol->bytes, REGION_VARIABLE,
				       .module = module->gpu };
	struct region *region = NULL;

	if (symbol->is_managed) {
		region = sibling ? module_variable(sibling, symbol->name) :
				   NULL;
		if (!region && allocate_managed(symbol, &region))
			return cudaErrorMemoryAllocation;
		region->users++;
		module->has_managed = true;
		gpu_module_move_symbol(module->gpu, index,
				       region->memory.address);
	} else if (region_add(&loaded)) {
		return cudaErrorMemoryAllocation;
	}
	/* NOLINTNEXTLINE(*ArrayBound): add_functions() made room for each. */
	module->symbols[module->symbol_count++] = (struct module_symbol){
		symbol->name, NULL, region ?: region_at(region_start(&loaded))
	};
	if (symbol->segment == GPU_SEGMENT_CONSTANT)
		module->constant_bytes += symbol->bytes;
	return cudaSuccess;
}

static bool is_variable(const struct gpu_symbol *symbol)
{
	return symbol->segment != GPU_SEGMENT_CODE && symbol->bytes;
}

static cudaError_t add_variables(CUmodule module, CUmodule sibling)
{
	const struct gpu_object *object = gpu_module_object(module->gpu);
	struct allocation segments[GPU_SEGMENT_COUNT] = { 0 };
	const struct gpu_symbol *symbol;

	for (size_t n = 0; (symbol = gpu_object_symbol_at(object, n)); n++)
		if (is_variable(symbol) &&
		    add_variable(module, n, sibling, segments))
			return cudaErrorMemoryAllocation;
	qsort(module->symbols, module->symbol_count, sizeof(*module->symbols),
	      compare_names);
	/* Only now, since an initial value may point to one that has moved. */
	for (size_t n = 0; (symbol = gpu_object_symbol_at(object, n)); n++) {
		struct region *region = module_variable(module, symbol->name);

		if (symbol->is_managed && region && region->users == 1)
			memcpy(region->memory.cpu,
			       locate(module, symbol, segments).cpu,
			       symbol->bytes);
	}
	return cudaSuccess;
}

static cudaError_t add_functions(CUmodule module)
{
	const struct gpu_object *object = gpu_module_object(module->gpu);
	size_t kernels = 0, others = 0;

	while (gpu_object_kernel_at(object, kernels))
		kernels++;
	while (gpu_object_symbol_at(object, others))
		others++;
	module->functions = calloc(kernels + 1, sizeof(*module->functions));
	module->symbols =
		calloc(kernels + others + 1, sizeof(*module->symbols));
	if (!module->functions || !module->symbols)
		return cudaErrorMemoryAllocation;
	for (size_t n = 0; n < kernels; n++) {
		const struct gpu_kernel *kernel =
			gpu_object_kernel_at(object, n);

		module->functions[n] =
			(struct CUfunc_st){ module, kernel, -1, -1 };
		module->symbols[n] =
			(struct module_symbol){ gpu_kernel_name(kernel),
						&module->functions[n] };
	}
	module->function_count = kernels;
	module->symbol_count = kernels;
	return cudaSuccess;
}

static cudaError_t load(const struct translator_result *translation,
			CUmodule sibling, CUmodule *result)
{
	CUmodule module = calloc(1, sizeof(*module));
	cudaError_t error;

	if (!module)
		return cudaErrorMemoryAllocation;
	error = cuda_from_errno(
		gpu_module_load_memory(runtime.device, translation->object,
				       translation->bytes, &module->gpu));
	if (error) {
		free(module);
		return error;
	}
	module->context = context;
	LIST_INSERT_HEAD(&modules, module, link);
	error = add_functions(module) ?: add_variables(module, sibling);
	if (error)
		module_unload(module);
	else
		*result = module;
	return error;
}

cudaError_t module_translate(const struct module_source *source,
			     CUmodule *module,
			     char message[MODULE_MESSAGE_BYTES])
{
	const char *no_cache = getenv("CUDA_CACHE_DISABLE");
	size_t count = source->count;
	struct translator_text *all =
		calloc(count + LIBRARY_TEXTS, sizeof(*all));
	struct tycho_limits chip = *runtime.chip;
	const struct translator_options options = {
		.chip = &chip,
		.max_registers = source->max_registers,
		.source_lines = true,
	};
	struct translator_result result;
	cudaError_t error;
	int status;

	*message = '\0';
	if (!all)
		return cudaErrorMemoryAllocation;
	memcpy(all, source->texts, count * sizeof(*all));
	library_texts(all + count);
	/* What the chip lacks fails only the kernels that need it, at launch. */
	chip.features |= TYCHO_FEATURE_DOUBLE | TYCHO_FEATURE_DEVICE_LAUNCH;
	count += LIBRARY_TEXTS;
	if (no_cache && *no_cache == '1')
		status = translate_linked(all, count, &options, &result);
	else
		status = cache_translate(secure_getenv("CUDA_CACHE_PATH"), all,
					 count, &options, &result);
	free(all);
	if (status) {
		snprintf(message, MODULE_MESSAGE_BYTES, "%s", result.error);
		return status == -ENOMEM ? cudaErrorMemoryAllocation :
					   cudaErrorInvalidPtx;
	}
	error = load(&result, source->sibling, module);
	free(result.object);
	return error;
}

void module_unload(CUmodule module)
{
	nesting_free(module);
	for (size_t n = 0; n < module->symbol_count; n++) {
		struct region *region = module->symbols[n].region;

		if (region &&
		    (region->kind == REGION_VARIABLE || !--region->users))
			region_remove(region);
	}
	gpu_module_unload(module->gpu);
	LIST_REMOVE(module, link);
	free(module->symbols);
	free(module->functions);
	free(module);
}

void module_disown(CUmodule module)
{
	nesting_free(module);
	module->context = NULL;
}

cudaError_t module_check(CUmodule handle)
{
	CUmodule module;

	LIST_FOREACH(module, &modules, link)
		if (module == handle)
			return cudaSuccess;
	return cudaErrorInvalidResourceHandle;
}

cudaError_t function_check(CUfunction function)
{
	CUmodule module;

	LIST_FOREACH(module, &modules, link)
		if ((uintptr_t)function - (uintptr_t)module->functions <
		    module->function_count * sizeof(*function))
			return cudaSuccess;
	return cudaErrorInvalidResourceHandle;
}

cudaError_t module_prepare(CUmodule module)
{
	struct region *output, *heap;
	cudaError_t error = cudaSuccess;

	if (module->is_prepared)
		return cudaSuccess;
	output = module_variable(module, PRINT_SYMBOL);
	heap = module_variable(module, HEAP_SYMBOL);
	if (output)
		error = output_address((uint64_t *)output->memory.cpu);
	if (heap && !error)
		error = heap_address((uint64_t *)heap->memory.cpu);
	module->is_prepared = !error;
	return error;
}

void modules_unprepare(void)
{
	CUmodule module;

	LIST_FOREACH(module, &modules, link)
		if (module->context == context)
			module->is_prepared = false;
}

void modules_clear(void)
{
	for (CUmodule m = LIST_FIRST(&modules), next; m; m = next) {
		next = LIST_NEXT(m, link);
		if (m->context == context)
			module_unload(m);
	}
}
