// SPDX-License-Identifier: MIT
/*
 * Compiled objects hold PTX, which the translator links. LLVM's IR would allow more
 * optimisation between sources, but is tied to one release of clang, and an
 * application may hand us any bytes as a binary.
 */
#include "compiler/opencl/program.h"

#include <err.h>
#include <stdlib.h>

#include "compiler/devlib/opencl_abi.h"
#include "compiler/opencl/kernels.h"
#include "compiler/opencl/options.h"
#include "compiler/translator.h"
#include "lib/json_writer.h"

static const char *extension_flag(const struct tycho_limits *chip)
{
	char *rest = text_of("%s %s", opencl_extensions(chip),
			     opencl_features(chip));
	const char *flag = "-cl-ext=-all", *name;

	while ((name = strsep(&rest, " ")))
		flag = text_of("%s,+%s", flag, name);
	return flag;
}

static const char *const *platform_libraries(const struct tycho_limits *chip)
{
	struct words names = { 0 };

	if (!(chip->features & TYCHO_FEATURE_DOUBLE))
		words_add(&names, "opencl/gamma");
	words_add(&names, "opencl/image_overloads", "opencl/images",
		  "opencl/print", "opencl/version_3", "opencl/work_items");
	return names.at;
}

struct frontend_job opencl_source(const char *path, const struct words *flags,
				  const struct tycho_limits *chip)
{
	struct frontend_job job = {
		.path = path,
		.language = LANGUAGE_OPENCL,
		.capability = chip->capability,
		.libraries = platform_libraries(chip),
	};
	struct words all = { 0 };
	bool is_strict = false;

	words_add(&all, "-Xclang", extension_flag(chip),
		  "-D__OPENCL_VERSION__=300", "-D__IMAGE_SUPPORT__=1",
		  "-DFP_FAST_FMAF=1", "-U__CUDA_ARCH__", "-cl-kernel-arg-info",
		  /* So that a fault, a profile or a check can name the line. */
		  "-gline-tables-only", "-fdebug-compilation-dir=.");
	for (size_t n = 0; n < flags->count; n++) {
		is_strict |= !strcmp(flags->at[n], "-Werror");
		/* Clang's own meaning would leave out inline functions. */
		if (!strcmp(flags->at[n], OPENCL_NO_OPTIMISATION))
			job.is_unoptimised = true;
		/* It ignores this one, for PTX. */
		else if (!strcmp(flags->at[n], "-cl-denorms-are-zero"))
			words_add(&all, "-Xclang",
				  "-fdenormal-fp-math-f32=preserve-sign");
		else
			words_add(&all, flags->at[n]);
	}
	/* Older compilers only warned of these, and programs count on that. */
	if (!is_strict)
		words_add(&all, "-Wno-error=incompatible-pointer-types",
			  "-Wno-error=int-conversion");
	job.flags = all.at;
	job.flag_count = all.count;
	return job;
}

static bool translate(const struct text *sources, size_t count,
		      const struct tycho_limits *chip, struct text *object)
{
	const struct translator_options options = {
		.chip = chip,
		.environment_bytes = sizeof(struct clc_environment),
		.source_lines = true,
	};
	struct translator_text *texts = calloc(count, sizeof(*texts));
	struct translator_result result;

	if (!texts)
		err(EXIT_FAILURE, NULL);
	for (size_t n = 0; n < count; n++)
		texts[n] = (struct translator_text){
			text_of("source %zu (its PTX)", n + 1), sources[n].data,
			sources[n].bytes
		};
	if (translate_linked(texts, count, &options, &result))
		fprintf(stderr, "%s\n", result.error);
	*object = (struct text){ result.object, result.bytes };
	free(texts);
	return object->data;
}

static bool finish(enum binary_type type, const struct tycho_limits *chip,
		   struct json_object *description, const struct text *sources,
		   size_t count, struct text *binary)
{
	struct text object;
	bool done;

	if (type != BINARY_EXECUTABLE)
		return binary_make(type, chip, description, sources, count,
				   binary);
	done = translate(sources, count, chip, &object) &&
	       binary_make(type, chip, description, &object, 1, binary);
	free(object.data);
	return done;
}

bool opencl_compile(struct frontend_job source, const struct tycho_limits *chip,
		    enum binary_type type, struct text *binary)
{
	struct kernel_reader reader = {
		.is_whole_program = type == BINARY_EXECUTABLE,
		.threads_per_block = chip->threads_per_block,
		.description = json_object_new_object(),
	};
	struct text ptx;
	bool done;

	source.adapt = opencl_adapt_ir;
	source.context = &reader;
	*binary = (struct text){ 0 };
	done = frontend_ptx(&source, &ptx) &&
	       finish(type, chip, reader.description, &ptx, 1, binary);
	json_object_put(reader.description);
	free(ptx.data);
	return done;
}

/* What the inputs of a link have between them. */
struct linked {
	struct json_object *description;
	struct text *sources;
	size_t count;
};

static bool add_input(struct linked *all, const struct text *bytes,
		      const struct tycho_limits *chip)
{
	struct json_object *kernel;
	struct binary input;
	struct text source;

	if (!binary_open(bytes, chip, &input))
		return false;
	if (json_object_get_boolean(
		    json_object_object_get(input.description, "prints")))
		json_add_bool(all->description, "prints", true);
	for (size_t n = 0;
	     (kernel = element_in(input.description, "kernels", n)); n++)
		json_object_array_add(json_object_object_get(all->description,
							     "kernels"),
				      json_object_get(kernel));
	json_object_put(input.description);
	while (binary_take_part(&input.parts, &source)) {
		all->sources = reallocarray(all->sources, all->count + 1,
					    sizeof(source));
		if (!all->sources)
			err(EXIT_FAILURE, NULL);
		all->sources[all->count++] = source;
	}
	return input.type != BINARY_EXECUTABLE;
}

bool opencl_link(const struct text *inputs, size_t count,
		 const struct tycho_limits *chip, enum binary_type type,
		 struct text *binary)
{
	struct linked all = { json_object_new_object() };
	bool done = true;

	json_add_array(all.description, "kernels");
	*binary = (struct text){ 0 };
	for (size_t n = 0; done && n < count; n++)
		done = add_input(&all, &inputs[n], chip);
	if (!done || !all.count)
		fprintf(stderr,
			"only compiled objects and libraries for %s can be linked\n",
			chip->name);
	done = done && all.count &&
	       finish(type, chip, all.description, all.sources, all.count,
		      binary);
	json_object_put(all.description);
	free(all.sources);
	return done;
}
