// SPDX-License-Identifier: MIT
/* Takes each kernel of a module through the passes. */
#include "compiler/translator.h"

#include <string.h>

#include "compiler/backend/encode.h"
#include "compiler/passes/passes.h"
#include "compiler/ptx/read.h"
#include "compiler/spirv/read.h"

static void lower(struct kernel *k)
{
	k->module->lower(k);
}

static const struct pass {
	const char *name;
	void (*run)(struct kernel *k);
} passes[] = {
	{ "lower", lower },
	{ "loops", shape_loops },
	{ "demote", demote_variables },
	{ "ssa", enter_ssa },
	{ "simplify", simplify },
	{ "narrow", narrow },
	{ "resimplify", simplify },
	{ "dead", remove_dead_code },
	{ "idempotence", mark_idempotent_stores },
	{ "yield", mark_spin_loops },
	{ "unssa", leave_ssa },
	{ "legalize", legalize },
	{ "coalesce", coalesce },
	{ "hoist", hoist_loads },
	{ "allocate", allocate_registers },
	{ "predicate", predicate_branches },
};

const char *translator_pass_name(size_t index)
{
	return index < ARRAY_SIZE(passes) ? passes[index].name : NULL;
}

static void run_pass(struct kernel *k, const struct pass *pass)
{
	const struct translator_options *options = k->unit->options;
	const char *wanted = options->dump_after;

	k->unit->location = k->function->location;
	pass->run(k);
	arena_clear(k->scratch);
	if (wanted && (!strcmp(wanted, pass->name) || !strcmp(wanted, "all"))) {
		fprintf(options->dump, "%s after %s:\n", k->function->name,
			pass->name);
		ir_print(options->dump, k);
	}
}

static void run_passes(struct kernel *k)
{
	for (size_t p = 0; p < ARRAY_SIZE(passes); p++)
		run_pass(k, &passes[p]);
}

static const struct subroutine_version *
find_version(const struct function *f, const struct convention *wanted)
{
	for (uint32_t n = 0; n < f->versions.count; n++) {
		const struct convention *has = &f->versions.at[n].convention;

		if (has->register_limit == wanted->register_limit &&
		    has->frame_align == wanted->frame_align &&
		    has->shared_layout == wanted->shared_layout)
			return &f->versions.at[n];
	}
	return NULL;
}

/*
 * A version calls others of its own convention, so a kernel that finds one finds
 * all that it calls.
 */
static void supply_subroutine(struct kernel k, struct program *program)
{
	struct function *f = k.function;
	const struct convention convention = {
		register_limit(&k),
		k.graph->frame_align,
		f->uses_shared ? k.graph->shared_layout : NULL,
	};
	const struct subroutine_version *found = find_version(f, &convention);
	struct subroutine_version version;

	if (!found) {
		run_passes(&k);
		version = encode_subroutine(&k, program);
		version.convention = convention;
		vector_push(&k.unit->module, &f->versions, version);
	}
	use_version(k.graph, f, found ?: &version);
}

static void translate(struct unit *unit, struct module *module)
{
	struct program program = { 0 };

	for (uint32_t n = 0; n < module->kernels.count; n++) {
		struct call_graph *graph = &module->kernels.at[n];
		struct kernel k;

		unit->location = graph->kernel->location;
		for (uint32_t s = 0; s < graph->subroutines.count; s++)
			supply_subroutine(
				ir_new_kernel(unit, module, graph,
					      graph->subroutines.at[s]),
				&program);
		k = ir_new_kernel(unit, module, graph, graph->kernel);
		run_passes(&k);
		encode_kernel(&k, &program);
	}
	write_object(unit, module, &program);
}

/*
 * A function of its own, since longjmp() may lose the variables of the one that
 * called setjmp().
 */
static __attribute__((__noinline__)) void
try_translation(struct unit *unit, struct module *(*read)(struct unit *unit))
{
	if (!setjmp(unit->escape))
		translate(unit, read(unit));
}

static int run_unit(struct unit *unit,
		    struct module *(*read)(struct unit *unit))
{
	unit->module.unit = unit;
	unit->kernel.unit = unit;
	unit->scratch.unit = unit;
	*unit->result = (struct translator_result){ 0 };
	try_translation(unit, read);
	arena_clear(&unit->scratch);
	arena_clear(&unit->kernel);
	arena_clear(&unit->module);
	return unit->status;
}

int translate_linked(const struct translator_text *texts, size_t count,
		     const struct translator_options *options,
		     struct translator_result *result)
{
	struct unit unit = { .options = options,
			     .texts = texts,
			     .text_count = count,
			     .result = result,
			     .location.line = 1 };

	return run_unit(&unit, ptx_read);
}

int translate_ptx(const char *text, size_t bytes,
		  const struct translator_options *options,
		  struct translator_result *result)
{
	const struct translator_text only = { options->name, text, bytes };

	return translate_linked(&only, 1, options, result);
}

#ifdef HAS_SPIRV
int translate_spirv(const struct spirv_pipeline *pipeline,
		    const struct translator_options *options,
		    struct translator_result *result,
		    struct spirv_interface *interface)
{
	struct spirv_unit spirv = {
		.base = { .options = options, .result = result },
		.pipeline = pipeline,
		.interface = interface,
	};

	return run_unit(&spirv.base, spirv_read);
}
#endif
