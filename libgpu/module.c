// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "encode.h"
#include "error.h"
#include "object.h"
#include "trace.h"

static const struct gpu_buffer_options segment_options[GPU_SEGMENT_COUNT] = {
	[GPU_SEGMENT_CODE].flags = GPU_BUFFER_READ_ONLY | GPU_BUFFER_EXECUTABLE,
	[GPU_SEGMENT_CONSTANT].flags = GPU_BUFFER_READ_ONLY,
};

static int place_segments(struct gpu_module *module)
{
	uint64_t addresses[GPU_SEGMENT_COUNT] = { 0 };
	struct gpu_buffer **segments = module->segments;

	for (int i = 0; i < GPU_SEGMENT_COUNT; i++) {
		size_t bytes = gpu_object_segment_bytes(module->object, i);
		int err;

		if (!bytes)
			continue;
		err = gpu_buffer_create(module->device, bytes,
					&segment_options[i], &segments[i]);
		if (err)
			return err;
		addresses[i] = segments[i]->address;
	}
	for (int i = 0; i < GPU_SEGMENT_COUNT; i++) {
		if (segments[i])
			gpu_object_place(module->object, i, addresses,
					 segments[i]->cpu);
	}
	return 0;
}

static void free_module(struct gpu_module *module)
{
	gpu_buffer_destroy(module->writable_constants);
	for (int i = 0; i < GPU_SEGMENT_COUNT; i++)
		gpu_buffer_destroy(module->segments[i]);
	gpu_object_free(module->object);
	free(module);
}

/* Takes over the object, also on failure. */
static int load(struct gpu_device *device, struct gpu_object *object,
		struct gpu_module **module)
{
	struct gpu_module *loaded = calloc(1, sizeof(*loaded));
	int err;

	if (!loaded) {
		gpu_object_free(object);
		return gpu_fail_memory();
	}
	loaded->device = device;
	loaded->object = object;
	object->module = loaded;
	err = place_segments(loaded);
	if (err) {
		free_module(loaded);
		return err;
	}
	pthread_mutex_lock(&device->lock);
	LIST_INSERT_HEAD(&device->modules, loaded, link);
	pthread_mutex_unlock(&device->lock);
	gpu_trace_name_kernels(loaded);
	gpu_check_note_module(loaded);
	*module = loaded;
	return 0;
}

int gpu_module_load(struct gpu_device *device, const char *path,
		    struct gpu_module **module)
{
	struct gpu_object *object;

	return gpu_object_read(path, &object) ?: load(device, object, module);
}

int gpu_module_load_memory(struct gpu_device *device, const void *data,
			   size_t bytes, struct gpu_module **module)
{
	struct gpu_object *object;
	int err = gpu_object_parse(data, bytes, &object);

	return err ?: load(device, object, module);
}

void gpu_module_unload(struct gpu_module *module)
{
	if (!module)
		return;
	pthread_mutex_lock(&module->device->lock);
	LIST_REMOVE(module, link);
	pthread_mutex_unlock(&module->device->lock);
	free_module(module);
}

const struct gpu_object *gpu_module_object(const struct gpu_module *module)
{
	return module->object;
}

int gpu_module_kernel(const struct gpu_module *module, const char *name,
		      const struct gpu_kernel **kernel)
{
	return gpu_object_kernel(module->object, name, kernel);
}

int gpu_kernel_locate(const struct gpu_kernel *kernel,
		      struct tycho_launch *launch)
{
	const struct gpu_module *module = kernel->object->module;
	const struct gpu_launch one = { kernel, { 1 }, { 1 } };

	if (!module)
		return gpu_fail(-EINVAL, "%s is not loaded", kernel->name);
	*launch = gpu_describe_grid(&one, kernel->record.shared_bytes);
	gpu_module_relocate(module, launch);
	return 0;
}

void gpu_module_relocate(const struct gpu_module *module,
			 struct tycho_launch *launch)
{
	launch->code_address = module->segments[GPU_SEGMENT_CODE]->address;
	if (launch->live_entry_bytes)
		launch->live_address +=
			module->segments[GPU_SEGMENT_CONSTANT]->address;
}

int gpu_module_symbol(const struct gpu_module *module, const char *name,
		      void **cpu, uint64_t *address, size_t *bytes)
{
	for (size_t i = 0; i < module->object->symbol_count; i++) {
		const struct gpu_symbol *symbol = &module->object->symbols[i];
		struct gpu_buffer *segment = module->segments[symbol->segment];

		if (!segment || strcmp(symbol->name, name))
			continue;
		if (cpu)
			*cpu = (char *)segment->cpu + symbol->offset;
		if (address)
			*address = segment->address + symbol->offset;
		if (bytes)
			*bytes = symbol->bytes;
		return 0;
	}
	return gpu_fail(-ENOENT, "the module has no symbol %s", name);
}

int gpu_module_writable_address(struct gpu_module *module, uint64_t *address)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct gpu_buffer *constants = module->segments[GPU_SEGMENT_CONSTANT];
	int err = 0;

	if (!constants || *address - constants->address >= constants->bytes)
		return 0;
	pthread_mutex_lock(&lock);
	if (!module->writable_constants)
		err = gpu_buffer_alias(constants, &module->writable_constants);
	pthread_mutex_unlock(&lock);
	if (!err)
		*address += module->writable_constants->address -
			    constants->address;
	return err;
}

int gpu_module_move_symbol(struct gpu_module *module, size_t index,
			   uint64_t address)
{
	const struct gpu_object *object = module->object;
	const struct gpu_symbol *symbol = gpu_object_symbol_at(object, index);

	if (!symbol || symbol->segment == GPU_SEGMENT_CODE)
		return gpu_fail(-ENOENT, "symbol %zu is no variable", index);
	for (size_t i = 0; i < object->relocation_count; i++) {
		const struct gpu_relocation *entry = &object->relocations[i];

		if (entry->target == symbol->segment &&
		    entry->target_offset - entry->addend == symbol->offset)
			gpu_relocate(entry,
				     module->segments[entry->segment]->cpu,
				     address + entry->addend);
	}
	return 0;
}
