// SPDX-License-Identifier: MIT
#include "runtime/nvrtc/options.h"

#include <stdint.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define USUAL_CAPABILITY 35
#define MAX_FLAGS_OF_OPTION 2

/* Those of CUDA 11.8. Any from 1.0 is taken, since our older chips report them. */
static const int listed[] = { 35, 37, 50, 52, 53, 60, 61, 62,
			      70, 72, 75, 80, 86, 87, 89, 90 };

enum action {
	/* With no value: */
	ADD_FLAGS,
	DEFAULT_DEVICE,
	/* With true or false: */
	ADD_IF_TRUE,
	ADD_IF_FALSE,
	/* With any other: */
	JOIN_VALUE,
	IGNORE_VALUE,
	STANDARD,
	ARCHITECTURE,
	MAX_REGISTERS,
	PRE_INCLUDE,
};

/* One with no flags is a hint, or asks for what is always so. */
static const struct option {
	const char *long_name, *short_name;
	enum action action;
	const char *flags[MAX_FLAGS_OF_OPTION];
} known_options[] = {
	{ "gpu-architecture", "arch", ARCHITECTURE },
	{ "device-c", "dc", ADD_FLAGS, { "-fgpu-rdc", "-D__CUDACC_RDC__" } },
	{ "device-w", "dw", ADD_FLAGS },
	{ "relocatable-device-code",
	  "rdc",
	  ADD_IF_TRUE,
	  { "-fgpu-rdc", "-D__CUDACC_RDC__" } },
	{ "extensible-whole-program",
	  "ewp",
	  ADD_FLAGS,
	  { "-fgpu-rdc", "-D__CUDACC_RDC__" } },
	{ "device-debug", "G", ADD_FLAGS, { "-gline-tables-only" } },
	{ "generate-line-info",
	  "lineinfo",
	  ADD_FLAGS,
	  { "-gline-tables-only" } },
	{ "dopt", "dopt", IGNORE_VALUE },
	{ "ptxas-options", "Xptxas", IGNORE_VALUE },
	{ "maxrregcount", "maxrregcount", MAX_REGISTERS },
	{ "ftz", "ftz", ADD_IF_TRUE, { "-fgpu-flush-denormals-to-zero" } },
	{ "prec-sqrt", "prec-sqrt", ADD_IF_TRUE },
	{ "prec-div", "prec-div", ADD_IF_TRUE },
	{ "fmad", "fmad", ADD_IF_FALSE, { "-ffp-contract=off" } },
	{ "use_fast_math",
	  "use_fast_math",
	  ADD_FLAGS,
	  { "-D__USE_FAST_MATH__", "-fgpu-flush-denormals-to-zero" } },
	{ "extra-device-vectorization", "extra-device-vectorization",
	  ADD_FLAGS },
	{ "define-macro", "D", JOIN_VALUE, { "-D" } },
	{ "undefine-macro", "U", JOIN_VALUE, { "-U" } },
	{ "include-path", "I", JOIN_VALUE, { "-I" } },
	{ "pre-include", "include", PRE_INCLUDE },
	{ "std", "std", STANDARD, { "-std=" } },
	{ "builtin-move-forward", "builtin-move-forward", ADD_IF_TRUE },
	{ "builtin-initializer-list", "builtin-initializer-list", ADD_IF_TRUE },
	{ "disable-warnings", "w", ADD_FLAGS, { "-w" } },
	{ "diag-suppress", "diag-suppress", IGNORE_VALUE },
	{ "diag-warn", "diag-warn", IGNORE_VALUE },
	{ "display-error-number", "err-no", ADD_FLAGS },
	{ "no-display-error-number", "no-err-no", ADD_FLAGS },
	{ "no-source-include", "no-source-include", ADD_FLAGS },
	{ "modify-stack-limit", "modify-stack-limit", ADD_IF_TRUE },
	{ "version-ident", "dQ", ADD_IF_TRUE },
	{ "restrict", "restrict", ADD_FLAGS },
	{ "device-int128", "device-int128", ADD_FLAGS },
	{ "device-as-default-execution-space", "default-device",
	  DEFAULT_DEVICE },
};

nvrtcResult nvrtcGetNumSupportedArchs(int *count)
{
	if (!count)
		return NVRTC_ERROR_INVALID_INPUT;
	*count = COUNT(listed);
	return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *capabilities)
{
	if (!capabilities)
		return NVRTC_ERROR_INVALID_INPUT;
	memcpy(capabilities, listed, sizeof(listed));
	return NVRTC_SUCCESS;
}

/* What follows a prefix, or NULL if the text does not start with it. */
static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL :
						       text + strlen(prefix);
}

/* The value follows an equals sign or spaces, or the letter of -D, -U or -I. */
static const struct option *find_option(const char *word, const char **value)
{
	const char *name = after(word, "--") ?: after(word, "-");

	for (size_t n = 0; name && n < COUNT(known_options); n++) {
		const struct option *option = &known_options[n];
		const char *rest = after(name, word[1] == '-' ?
						       option->long_name :
						       option->short_name);

		if (!rest || (!strchr("= ", *rest) &&
			      (word[1] == '-' || option->action != JOIN_VALUE)))
			continue;
		rest += strspn(rest, " ");
		*value = rest + (*rest == '=');
		return option;
	}
	return NULL;
}

static nvrtcResult add_flags(struct settings *s, const struct option *option,
			     const char *value)
{
	for (int n = 0; n < MAX_FLAGS_OF_OPTION && option->flags[n]; n++) {
		if (asprintf(&s->flags[s->flag_count], "%s%s", option->flags[n],
			     value) < 0)
			return NVRTC_ERROR_OUT_OF_MEMORY;
		s->flag_count++;
	}
	return NVRTC_SUCCESS;
}

static nvrtcResult read_number(const char *text, unsigned long least,
			       unsigned long most, unsigned int *number)
{
	char *end = NULL;
	unsigned long value = text ? strtoul(text, &end, 10) : 0;

	if (!text || *end || end == text || value < least || value > most)
		return NVRTC_ERROR_INVALID_OPTION;
	*number = value;
	return NVRTC_SUCCESS;
}

static nvrtcResult apply_switch(struct settings *s, const struct option *option,
				const char *value)
{
	bool is_on = !strcmp(value, "true") || !strcmp(value, "1");

	if (!is_on && strcmp(value, "false") && strcmp(value, "0"))
		return NVRTC_ERROR_INVALID_OPTION;
	return is_on == (option->action == ADD_IF_TRUE) ?
		       add_flags(s, option, "") :
		       NVRTC_SUCCESS;
}

static nvrtcResult set_standard(struct settings *s, const struct option *option,
				const char *value)
{
	static const char *const standards[] = { "c++11", "c++14", "c++17",
						 "c++20" };

	/* Our headers need C++11. */
	if (!strcmp(value, "c++03"))
		value = standards[0];
	for (size_t n = 0; n < COUNT(standards); n++)
		if (!strcmp(value, standards[n]))
			return add_flags(s, option, value);
	return NVRTC_ERROR_INVALID_OPTION;
}

static nvrtcResult apply(struct settings *s, const struct option *option,
			 const char *value)
{
	if (!*value != (option->action <= DEFAULT_DEVICE))
		return NVRTC_ERROR_INVALID_OPTION;
	switch (option->action) {
	case ADD_FLAGS:
	case JOIN_VALUE:
		return add_flags(s, option, value);
	case ADD_IF_TRUE:
	case ADD_IF_FALSE:
		return apply_switch(s, option, value);
	case STANDARD:
		return set_standard(s, option, value);
	case ARCHITECTURE:
		s->is_real = after(value, "sm_");
		return read_number(
			after(value, "sm_") ?: after(value, "compute_"), 10,
			listed[COUNT(listed) - 1], &s->capability);
	case MAX_REGISTERS:
		return read_number(value, 0, UINT16_MAX, &s->max_registers);
	case DEFAULT_DEVICE:
		s->all_is_device_code = true;
		break;
	case PRE_INCLUDE:
		fprintf(s->prologue, "#include \"%s\"\n", value);
		break;
	case IGNORE_VALUE:
		break;
	}
	return NVRTC_SUCCESS;
}

nvrtcResult settings_read(struct settings *s, int count,
			  const char *const *options, const char **bad)
{
	nvrtcResult result = NVRTC_SUCCESS;

	s->capability = USUAL_CAPABILITY;
	s->flags = calloc(count + 1L, MAX_FLAGS_OF_OPTION * sizeof(*s->flags));
	if (!s->flags)
		return NVRTC_ERROR_OUT_OF_MEMORY;
	for (int n = 0; n < count && !result; n++) {
		const struct option *option;
		const char *value;

		*bad = options[n];
		if (!*bad)
			return NVRTC_ERROR_INVALID_INPUT;
		option = find_option(*bad, &value);
		if (!option)
			return NVRTC_ERROR_INVALID_OPTION;
		/* The value may be the next of the options. */
		if (!*value && option->action > DEFAULT_DEVICE && n + 1 < count)
			value = options[++n] ?: "";
		result = apply(s, option, value);
	}
	return result;
}

void settings_free(struct settings *s)
{
	while (s->flag_count)
		free(s->flags[--s->flag_count]);
	free(s->flags);
}
