// SPDX-License-Identifier: MIT
/*
 * tycho cc's command line. It follows nvcc's, whose long options take one
 * dash or two, and so cannot use options_parse().
 */
#include "lib/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/translator.h"
#include "tycho/cc/build.h"
#include "tycho_isa.h"

#define MAX_OPTIONS_FILE_DEPTH 15

enum action {
	/* With no value: */
	IGNORE,
	REFUSE,
	SET_GOAL,
	MAKE_IMAGE,
	COMPILE_RELOCATABLE,
	ADD_TO_COMMON,
	ADD_TO_DEPENDENCIES,
	ADD_TO_LINK,
	DEBUG_HOST,
	DEBUG_DEVICE,
	FAST_MATH,
	REPORT_RESOURCES,
	VERBOSE,
	KEEP,
	RUN,
	/* With one: */
	IGNORE_VALUE,
	OUTPUT,
	KEEP_DIRECTORY,
	OPTIONS_FILE,
	COMMON_VALUE,
	DEPENDENCY_VALUE,
	LIBRARY,
	LIBRARY_PATH,
	STANDARD,
	ARCHITECTURE,
	HOST_OPTIONS,
	PTXAS_OPTIONS,
	LINKER_OPTIONS,
	MAX_REGISTERS,
	RELOCATABLE,
	FLUSH_TO_ZERO,
	FUSE,
	LANGUAGE,
	HOST_COMPILER,
	MACHINE,
	CHIP,
	DEFAULT_STREAM,
	CLANG_VALUE,
	OBJECT_REGISTERS,
	KEEP_PTX,
	DEPFILE,
	DUMP_AFTER,
};

/* The first of an option's names is the one that is passed on. */
struct known_option {
	const char *names;
	enum action action;
	enum goal goal;
};

static const struct known_option program_options[] = {
	{ "h help", SET_GOAL, GOAL_HELP },
	{ "V version", SET_GOAL, GOAL_VERSION },
	{ "c compile", SET_GOAL, GOAL_OBJECTS },
	{ "ptx", SET_GOAL, GOAL_PTX },
	{ "fatbin", MAKE_IMAGE, GOAL_PTX },
	{ "cubin", MAKE_IMAGE, GOAL_PTX },
	{ "cuda", SET_GOAL, GOAL_HOST_SOURCE },
	{ "lib", SET_GOAL, GOAL_ARCHIVE },
	{ "link", SET_GOAL, GOAL_PROGRAM },
	{ "dlink device-link", SET_GOAL, GOAL_DEVICE_LINK },
	{ "E preprocess", SET_GOAL, GOAL_PREPROCESSED },
	{ "M generate-dependencies", ADD_TO_DEPENDENCIES, GOAL_PREPROCESSED },
	{ "MM", ADD_TO_DEPENDENCIES, GOAL_PREPROCESSED },
	{ "MD", ADD_TO_DEPENDENCIES },
	{ "MMD", ADD_TO_DEPENDENCIES },
	{ "MP", ADD_TO_DEPENDENCIES },
	{ "MF", DEPENDENCY_VALUE },
	{ "MT", DEPENDENCY_VALUE },
	{ "dc device-c", COMPILE_RELOCATABLE },
	{ "w disable-warnings", ADD_TO_COMMON },
	{ "shared", ADD_TO_LINK },
	{ "g debug", DEBUG_HOST },
	{ "G device-debug lineinfo generate-line-info", DEBUG_DEVICE },
	{ "use_fast_math", FAST_MATH },
	{ "res-usage resource-usage", REPORT_RESOURCES },
	{ "v verbose", VERBOSE },
	{ "m64 Wno-deprecated-gpu-targets expt-relaxed-constexpr expt-extended-lambda extended-lambda restrict forward-unknown-to-host-compiler allow-unsupported-compiler",
	  IGNORE },
	{ "keep save-temps", KEEP },
	{ "keep-dir", KEEP_DIRECTORY },
	{ "run", RUN },
	{ "optf options-file", OPTIONS_FILE },
	{ "m32", REFUSE },
	{ "code gpu-code prec-div prec-sqrt cudart threads t Xcudafe Xnvlink Xfatbin Werror diag-suppress",
	  IGNORE_VALUE },
	{ "o output-file", OUTPUT },
	{ "I include-path", COMMON_VALUE },
	{ "D define-macro", COMMON_VALUE },
	{ "U undefine-macro", COMMON_VALUE },
	{ "include pre-include", COMMON_VALUE },
	{ "isystem system-include", COMMON_VALUE },
	{ "l library", LIBRARY },
	{ "L library-path", LIBRARY_PATH },
	{ "std", STANDARD },
	{ "arch gpu-architecture gencode generate-code", ARCHITECTURE },
	{ "Xcompiler compiler-options", HOST_OPTIONS },
	{ "Xptxas ptxas-options", PTXAS_OPTIONS },
	{ "Xlinker linker-options", LINKER_OPTIONS },
	{ "maxrregcount max-regs", MAX_REGISTERS },
	{ "rdc relocatable-device-code", RELOCATABLE },
	{ "ftz", FLUSH_TO_ZERO },
	{ "fmad", FUSE },
	{ "x", LANGUAGE },
	{ "ccbin compiler-bindir", HOST_COMPILER },
	{ "machine m", MACHINE },
	{ "chip", CHIP },
	{ "default-stream", DEFAULT_STREAM },
	{ NULL },
};

/* With --object. */
static const struct known_option object_options[] = {
	{ "h", SET_GOAL, GOAL_HELP },
	{ "help", SET_GOAL, GOAL_HELP },
	{ "object", IGNORE },
	{ "g", ADD_TO_COMMON },
	{ "o", OUTPUT },
	{ "I", CLANG_VALUE },
	{ "D", CLANG_VALUE },
	{ "U", CLANG_VALUE },
	{ "chip", CHIP },
	{ "max-regs", OBJECT_REGISTERS },
	{ "keep-ptx", KEEP_PTX },
	{ "depfile", DEPFILE },
	{ "dump-after", DUMP_AFTER },
	{ NULL },
};

static bool is_among(const char *name, size_t length, const char *names)
{
	while (*names) {
		size_t word = strcspn(names, " ");

		if (word == length && !strncmp(name, names, length))
			return true;
		names += word + !!names[word];
	}
	return false;
}

static const struct known_option *find_option(const struct build *b,
					      const char *name, size_t length)
{
	const struct known_option *option =
		b->makes_code_object ? object_options : program_options;

	while (option->names && !is_among(name, length, option->names))
		option++;
	return option->names ? option : NULL;
}

/* With --object, the start of just one long name will do: --max for --max-regs. */
static const struct known_option *find_abbreviated(const char *name,
						   size_t length)
{
	const struct known_option *option, *found = NULL;

	for (option = object_options; option->names; option++) {
		if (!option->names[1] || strncmp(name, option->names, length))
			continue;
		if (found)
			return NULL;
		found = option;
	}
	return found;
}

static const char *passed_on(const struct known_option *option)
{
	return text_of("-%.*s", (int)strcspn(option->names, " "),
		       option->names);
}

static void apply_flag(struct build *b, const struct known_option *option)
{
	if (option->action == SET_GOAL || option->goal)
		b->goal = option->goal;
	switch (option->action) {
	case MAKE_IMAGE:
		b->image_suffix = option->names;
		break;
	case COMPILE_RELOCATABLE:
		b->goal = GOAL_OBJECTS;
		b->is_relocatable = true;
		break;
	case ADD_TO_COMMON:
		words_add(&b->common, passed_on(option));
		break;
	case ADD_TO_DEPENDENCIES:
		words_add(&b->dependencies, passed_on(option));
		break;
	case ADD_TO_LINK:
		words_add(&b->link, passed_on(option));
		break;
	case DEBUG_HOST:
		words_add(&b->host, "-g");
		__attribute__((__fallthrough__));
	case DEBUG_DEVICE:
		words_add(&b->device, "-gline-tables-only");
		break;
	case FAST_MATH:
		words_add(&b->device, "-D__USE_FAST_MATH__",
			  "-fgpu-flush-denormals-to-zero");
		break;
	case REPORT_RESOURCES:
		b->reports_resources = true;
		break;
	case VERBOSE:
		b->is_verbose = true;
		break;
	case KEEP:
		b->keeps_scratch = true;
		break;
	case RUN:
		b->runs_program = true;
		break;
	default:
		break;
	}
}

/* Of several, takes the highest up to sm_35; if all are above, the lowest. */
static void set_architecture(struct build *b, const char *value)
{
	const char *name = strstr(value, "compute_") ?: strstr(value, "sm_");
	unsigned long capability, old = b->capability;

	if (is_among(value, strlen(value), "native all all-major"))
		return;
	capability = name ? strtoul(strchr(name, '_') + 1, NULL, 10) : 0;
	if (capability < 10 || capability > 999)
		usage_error("'%s' names no architecture, such as sm_35", value);
	if (!old ||
	    (old > USUAL_CAPABILITY ?
		     capability < old :
		     capability > old && capability <= USUAL_CAPABILITY))
		b->capability = capability;
}

static void set_max_registers(struct build *b, const char *value)
{
	b->max_registers = option_number("-maxrregcount", value, 0, UINT16_MAX);
	if (b->max_registers && b->max_registers < TRANSLATOR_MIN_REGISTERS)
		b->max_registers = TRANSLATOR_MIN_REGISTERS;
}

static void add_dependency_word(struct build *b, const char *word)
{
	words_add(&b->dependencies, word);
	b->names_dependency_file |= !strncmp(word, "-MF", strlen("-MF"));
	b->names_dependency_target |= !strncmp(word, "-MT", strlen("-MT")) ||
				      !strncmp(word, "-MQ", strlen("-MQ"));
}

static void add_host_option(struct build *b, const char *word)
{
	const char *last =
		b->dependencies.count ?
			b->dependencies.at[b->dependencies.count - 1] :
			"";

	if (!strncmp(word, "-M", strlen("-M")) ||
	    is_among(last, strlen(last), "-MF -MT -MQ")) {
		add_dependency_word(b, word);
		return;
	}
	if (strchr("DUI", word[1]) && word[1])
		words_add(&b->common, word);
	else if (!strncmp(word, "-std=", strlen("-std=")))
		words_add(&b->cxx, word);
	else if (strncmp(word, "-Wl,", strlen("-Wl,")) && word[1] != 'l')
		words_add(&b->host, word);
	words_add(word[1] == 'l' ? &b->inputs : &b->link, word);
}

/* Commas and spaces separate the words of these. */
static void add_options(struct build *b, enum action action, const char *value)
{
	const char *separators = strstr(value, "-Wl,") ? " \"" : ", \"";
	char *rest = text_of("%s", value), *word;

	while ((word = strsep(&rest, separators))) {
		if (!*word)
			continue;
		if (action == HOST_OPTIONS)
			add_host_option(b, word);
		else if (action == LINKER_OPTIONS)
			words_add(&b->link, "-Xlinker", word);
		else if (!strcmp(word, "-v") || !strcmp(word, "--verbose"))
			b->reports_resources = true;
		else if (strstr(word, "-maxrregcount="))
			set_max_registers(b, strchr(word, '=') + 1);
	}
}

/* libcudart is always linked, and serves for libcuda and libcudadevrt too. */
static void add_library(struct build *b, const char *name)
{
	size_t length = strlen(name);

	if (is_among(name, length,
		     "cublas cufft curand cusparse cusolver cudnn"))
		usage_error("Tycho does not support lib%s", name);
	if (!is_among(name, length, "cuda cudart cudart_static cudadevrt"))
		words_add(&b->inputs, text_of("-l%s", name));
}

/*
 * Takes an item off a list such as ONE,TWO. As with nvcc, a comma is part of the
 * item after a backslash. So it is inside quotes or brackets, where a split could
 * make nothing valid.
 */
static char *next_item(char **list)
{
	char *item = *list, *to = item, *at;
	bool is_quoted = false;
	int depth = 0;

	for (at = item; *at && (*at != ',' || is_quoted || depth > 0); at++) {
		is_quoted ^= *at == '"';
		depth += !is_quoted && strchr("({[", *at);
		depth -= !is_quoted && strchr(")}]", *at);
		at += *at == '\\' && at[1] == ',';
		*to++ = *at;
	}
	*list = *at ? at + 1 : NULL;
	*to = '\0';
	return item;
}

static void add_list(struct build *b, const struct known_option *option,
		     const char *value)
{
	for (char *list = text_of("%s", value); list;) {
		const char *item = next_item(&list);

		if (!*item)
			continue;
		if (option->action != LIBRARY)
			words_add(option->action == LIBRARY_PATH ? &b->link :
								   &b->common,
				  passed_on(option), item);
		else
			add_library(b, item);
	}
}

static void set_default_stream(struct build *b, const char *value)
{
	if (!strcmp(value, "per-thread"))
		words_add(&b->common, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
	else if (!is_among(value, strlen(value), "legacy null"))
		usage_error(
			"--default-stream takes legacy or per-thread, not '%s'",
			value);
}

static void apply_switch(struct build *b, const struct known_option *option,
			 const char *value)
{
	bool on = !strcmp(value, "true") || !strcmp(value, "1");

	if (!on && strcmp(value, "false") && strcmp(value, "0"))
		usage_error("%s takes true or false, not '%s'",
			    passed_on(option), value);
	if (option->action == RELOCATABLE)
		b->is_relocatable = on;
	else if (option->action == FUSE)
		words_add(&b->device, on ? "-ffp-contract=fast-honor-pragmas" :
					   "-ffp-contract=off");
	else
		words_add(&b->device, on ? "-fgpu-flush-denormals-to-zero" :
					   "-fno-gpu-flush-denormals-to-zero");
}

static void apply_value(struct build *b, const struct known_option *option,
			const char *value)
{
	switch (option->action) {
	case OUTPUT:
		b->output = value;
		break;
	case KEEP_DIRECTORY:
		b->keep_directory = value;
		break;
	case OPTIONS_FILE:
		b->options_file = value;
		break;
	case DEPENDENCY_VALUE:
		add_dependency_word(b, passed_on(option));
		add_dependency_word(b, value);
		break;
	case COMMON_VALUE:
	case LIBRARY:
	case LIBRARY_PATH:
		add_list(b, option, value);
		break;
	case STANDARD:
		/* Our headers need C++11. */
		if (!strstr(value, "++98") && !strstr(value, "++03"))
			words_add(strchr(value, '+') ? &b->cxx : &b->host,
				  text_of("-std=%s", value));
		break;
	case ARCHITECTURE:
		set_architecture(b, value);
		break;
	case HOST_OPTIONS:
	case PTXAS_OPTIONS:
	case LINKER_OPTIONS:
		add_options(b, option->action, value);
		break;
	case MAX_REGISTERS:
		set_max_registers(b, value);
		break;
	case RELOCATABLE:
	case FLUSH_TO_ZERO:
	case FUSE:
		apply_switch(b, option, value);
		break;
	case LANGUAGE:
		if (strcmp(value, "cu"))
			usage_error("-x takes only cu");
		b->all_are_cuda = true;
		break;
	case HOST_COMPILER:
		b->host_compiler = value;
		break;
	case CHIP:
		b->chip = value;
		break;
	case MACHINE:
		if (strcmp(value, "64"))
			usage_error("only -machine 64 is supported");
		break;
	case DEFAULT_STREAM:
		set_default_stream(b, value);
		break;
	case CLANG_VALUE:
		words_add(&b->common, passed_on(option), value);
		break;
	case OBJECT_REGISTERS:
		b->max_registers = option_number("--max-regs", value,
						 TRANSLATOR_MIN_REGISTERS,
						 TYCHO_MAX_REGISTERS);
		break;
	case KEEP_PTX:
		b->ptx_path = value;
		break;
	case DEPFILE:
		b->depfile = value;
		break;
	case DUMP_AFTER:
		b->dump_after = value;
		break;
	default:
		break;
	}
}

static void set_optimization(struct build *b, const char *text)
{
	int level = option_number("-O", text, 0, b->makes_code_object ? 3 : 9);

	words_add(&b->common, text_of("-O%d", level < 3 ? level : 3));
}

/* Takes a word, and perhaps the next. */
static void parse_option(struct build *b, char ***next)
{
	const char *word = *(*next)++, *name = word + 1 + (word[1] == '-');
	size_t length = strcspn(name, "=");
	const struct known_option *option = find_option(b, name, length);
	const char *value = name[length] ? name + length + 1 : NULL;

	if (b->makes_code_object && word[1] == '-')
		option = find_abbreviated(name, length);
	/* Another letter may follow -g in the same word, as in -gO1. */
	if (b->makes_code_object && word[1] == 'g' && word[2]) {
		words_add(&b->common, "-g");
		*--*next = text_of("-%s", word + 2);
		return;
	}
	/* A bare -O may be followed by its level, or by anything else. */
	if (!strcmp(word, "-O") || !strcmp(word, "--optimize")) {
		bool has_level = **next && isdigit(***next) && !(**next)[1];

		set_optimization(b, has_level ? *(*next)++ : "2");
		return;
	}
	if (word[1] == 'O') {
		set_optimization(b, word + 2);
		return;
	}
	if (!option && word[1] && strchr("IDULlo", word[1])) {
		option = find_option(b, word + 1, 1);
		value = word + 2;
	}
	if (!b->makes_code_object &&
	    (!strcmp(word, "-Werror") ||
	     (!option && word[1] && strchr("Wfmp", word[1])))) {
		if (!strcmp(word, "-Werror") && **next &&
		    strstr("all-warnings cross-execution-space-call", **next))
			++*next;
		add_host_option(b, word);
		return;
	}
	if (!option)
		usage_error("unknown option '%s'", word);
	if (option->action == REFUSE)
		usage_error("%s is not supported", word);
	if (option->action < IGNORE_VALUE) {
		apply_flag(b, option);
		return;
	}
	if (!value && !**next)
		usage_error("%s needs a value", word);
	apply_value(b, option, value ?: *(*next)++);
}

static void parse_words(struct build *build, char **words, int depth)
{
	if (depth > MAX_OPTIONS_FILE_DEPTH)
		usage_error("options files are nested more than %d deep",
			    MAX_OPTIONS_FILE_DEPTH);
	for (char **next = words; next && *next && build->goal < GOAL_HELP;) {
		if (build->makes_code_object && !strcmp(*next, "--")) {
			words_add_list(&build->inputs, (const char **)next + 1);
			return;
		}
		if (**next != '-')
			words_add(&build->inputs, *next++);
		else
			parse_option(build, &next);
		if (build->options_file) {
			struct words more =
				read_options_file(build->options_file);

			build->options_file = NULL;
			parse_words(build, (char **)more.at, depth + 1);
		}
	}
}

void parse_build(struct build *build, char **argv)
{
	parse_words(build, argv + 1, 0);
}
