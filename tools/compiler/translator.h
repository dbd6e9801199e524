/* SPDX-License-Identifier: MIT */
/* The translator: PTX text or SPIR-V in, a code object out. Calls share no state. */
#ifndef TRANSLATOR_H
#define TRANSLATOR_H

#include "compiler/ir/translation.h"
#include "compiler/spirv/pipeline.h"

/* Returns 0, or -EINVAL or -ENOMEM with a message and no object. */
int translate_ptx(const char *text, size_t bytes,
		  const struct translator_options *options,
		  struct translator_result *result);

/* The same for several files, which share what they declare as visible. */
int translate_linked(const struct translator_text *texts, size_t count,
		     const struct translator_options *options,
		     struct translator_result *result);

/*
 * The same for a pipeline's SPIR-V, which may be malformed in any way. It also
 * returns -EOPNOTSUPP, for a valid shader that needs what Tycho lacks. It
 * is built only with Vulkan.
 */
int translate_spirv(const struct spirv_pipeline *pipeline,
		    const struct translator_options *options,
		    struct translator_result *result,
		    struct spirv_interface *interface);

/* The passes in order; NULL past the last. */
const char *translator_pass_name(size_t index);

#endif
