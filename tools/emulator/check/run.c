// SPDX-License-Identifier: MIT
/* The probe on a grid, and the state that follows the grid and its blocks. */
#include "emulator/check/process.h"

static uint8_t *cleared(uint8_t *bits, size_t count)
{
	size_t bytes = count / 8 + 1;

	return memset(bits ?: reserve(bytes), 0, bytes);
}

static void start_watch(struct run *run, struct block_watch *watch,
			uint64_t serial)
{
	const struct grid *grid = run->grid;

	*watch = (struct block_watch){ serial, .shared = watch->shared,
				       .set_shared = watch->set_shared,
				       .set_local = watch->set_local };
	races_note_barrier(run, watch);
	if (!(run->process->tools & CHECK_INIT))
		return;
	watch->set_shared =
		cleared(watch->set_shared, grid->record.launch.shared_bytes);
	watch->set_local = cleared(watch->set_local,
				   (size_t)grid->threads *
					   grid->record.launch.local_bytes);
}

static struct block_watch *watch_of(struct run *run, const struct warp *warp)
{
	const uint32_t *size = run->grid->record.launch.grid,
		       *id = warp->block->order.id;
	uint64_t serial =
		((uint64_t)id[2] * size[1] + id[1]) * size[0] + id[0] + 1;
	struct block_watch **watch = &run->blocks[warp->block->order.number %
						  TYCHO_MAX_BLOCKS_IN_FLIGHT];

	/* One that began again would seem to race with itself. */
	warp->block->is_committed = true;
	if (!*watch)
		*watch = allocate(sizeof(**watch));
	if ((*watch)->serial != serial)
		start_watch(run, *watch, serial);
	return *watch;
}

static void on_access(struct probe *probe, const struct probed_access *access)
{
	struct run *run = (struct run *)probe;
	struct block_watch *watch;

	if (!run->process->tools || access->memory == TYCHO_MEMORY_PARAM)
		return;
	watch = watch_of(run, access->warp);
	check_access(run, watch, access);
	if (!run->grid->source)
		sync_note_access(run, watch, access);
}

static void on_step(struct probe *probe, const struct probed_step *step)
{
	struct run *run = (struct run *)probe;

	if (run->process->tools && !run->grid->source)
		sync_note_step(run, watch_of(run, step->warp), step);
}

void run_free(struct run *run)
{
	while (!LIST_EMPTY(&run->shadows))
		shadow_free(LIST_FIRST(&run->shadows));
	for (size_t i = 0; i < TYCHO_MAX_BLOCKS_IN_FLIGHT; i++) {
		if (!run->blocks[i])
			continue;
		free(run->blocks[i]->set_shared);
		free(run->blocks[i]->set_local);
		free(run->blocks[i]);
	}
	module_put(run->module);
	LIST_REMOVE(run, link);
	free(run->releases);
	free(run);
}

static struct run *new_run(struct check_process *process,
			   const struct grid *grid)
{
	struct run *run = allocate(sizeof(*run));

	run->probe = (struct probe){ on_access, on_step };
	run->process = process;
	run->module = module_get(process, grid->record.launch.code_address);
	run->context_address = grid->context_address;
	run->launch = grid->record.launch;
	LIST_INSERT_HEAD(&process->runs, run, link);
	return run;
}

/* A saved grid is known by its save area. */
void checker_attach(struct checker *checker, struct grid *grid,
		    bool is_restored)
{
	struct check_process *process = process_of(checker, grid->space);
	struct run *run;

	if (!process)
		return;
	LIST_FOREACH(run, &process->runs, link)
		if (!run->grid && run->context_address == grid->context_address)
			break;
	if (run && (!is_restored || memcmp(&run->launch, &grid->record.launch,
					   sizeof(run->launch)))) {
		run_free(run);
		run = NULL;
	}
	run = run ?: new_run(process, grid);
	run->grid = grid;
	grid->probe = &run->probe;
	checker->probed_grids++;
}

void checker_detach(struct grid *grid)
{
	struct run *run = (struct run *)grid->probe;
	struct check_process *process;

	if (!run)
		return;
	process = run->process;
	process->checker->probed_grids--;
	run->grid = NULL;
	if (process->has_ended || grid->source ||
	    !grid_has_pending_blocks(grid))
		run_free(run);
	process_free_if_unused(process);
}
