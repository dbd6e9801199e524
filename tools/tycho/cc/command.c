// SPDX-License-Identifier: MIT
/* tycho cc: compiles each file, and links them with the CUDA library. */
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/clang/compile.h"
#include "lib/datadir.h"
#include "lib/options.h"
#include "lib/process.h"
#include "runtime/cuda/fat_binary_format.h"
#include "tycho/cc/build.h"
#include "tycho/commands.h"

static const char help[] =
	"Usage: tycho cc FILE... [-o PROGRAM] [OPTION]...\n"
	"       tycho cc --object FILE -o OUTPUT [OPTION]...\n\n"
	"Builds a CUDA program from .cu, .c and .cpp files, objects and archives.\n"
	"With --object, makes a code object for libgpu; see --object --help.\n\n"
	"It takes nvcc's common options:\n"
	"  -c, -dc, -ptx, -cuda, -lib, -shared, -dlink, -E, -M    what to make\n"
	"  -fatbin, -cubin         device code for cuModuleLoad(); both hold PTX\n"
	"  -I -D -U -include -std -O -L -l -MD -MF                as for any compiler\n"
	"  -g, -G, -lineinfo       let faults name their source lines\n"
	"  -arch, -gencode         what __CUDA_ARCH__ says; default: sm_35\n"
	"  -rdc=true               link device code across files; allow launches there\n"
	"  -maxrregcount=N         registers per thread\n"
	"  --use_fast_math, -ftz, -fmad\n"
	"  --default-stream per-thread\n"
	"  -Xptxas -v              print registers, spills and shared memory\n"
	"  -Xcompiler, -Xlinker, -ccbin\n"
	"  --chip NAME|FILE        refuse now what that chip would at run time\n"
	"  --options-file FILE, --keep, --keep-dir DIR, --run\n"
	"  -v                      print the host's commands\n\n"
	"Run the program with: tycho vm -- ./PROGRAM\n";

/* CMake looks for the name in quotes, and Meson for the number after the last V. */
static const char version[] =
	"tycho cc, which stands in for \"nvcc: NVIDIA (R) Cuda compiler driver\"\n"
	"For programs written to CUDA release 11.8, V11.8.0\n";

enum source_kind {
	NOT_SOURCE,
	SOURCE_C,
	SOURCE_CXX,
	SOURCE_CUDA,
};

static enum source_kind kind_of(const struct build *b, const char *path)
{
	const char *suffix = text_of("%s ", strrchr(path, '.') ?: "?");
	bool is_cxx = strstr(".cpp .cc .cxx .c++ .C ", suffix);

	if (*path == '-')
		return NOT_SOURCE;
	if (language_of(path) == LANGUAGE_CUDA ||
	    (b->all_are_cuda && !strstr(".o .a .so ", suffix)))
		return SOURCE_CUDA;
	return is_cxx		     ? SOURCE_CXX :
	       strcmp(suffix, ".c ") ? NOT_SOURCE :
				       SOURCE_C;
}

static const char *installed(const char *name)
{
	char *path = datadir_path("%s", name);
	const char *copy = text_of("%s", path ?: name);

	free(path);
	return copy;
}

static const char *cxx_compiler(const struct build *b)
{
	struct stat status;

	if (!b->host_compiler)
		return "g++";
	if (!stat(b->host_compiler, &status) && S_ISDIR(status.st_mode))
		return text_of("%s/g++", b->host_compiler);
	return b->host_compiler;
}

static const char *quoted(const char *word)
{
	return strchr(word, ' ') ? text_of("\"%s\"", word) : word;
}

static const char *library_option(void)
{
	return text_of("-L%s", installed("cuda/lib64"));
}

/* CMake learns where things are from these lines, which nvcc -v has. */
static void describe_installation(const struct build *b)
{
	fprintf(stderr, "#$ TOP=%s\n", installed("cuda"));
	fprintf(stderr, "#$ INCLUDES=%s\n",
		quoted(text_of("-I%s", installed("cuda/include"))));
	fprintf(stderr, "#$ LIBRARIES=%s\n", quoted(library_option()));
	fprintf(stderr, "#$ OPTIONS=-arch compute_%u\n",
		b->capability ?: USUAL_CAPABILITY);
}

bool run_tool(const struct build *build, const struct words *command)
{
	for (size_t n = 0; build->is_verbose && command->at[n]; n++)
		fprintf(stderr, "%s%c", quoted(command->at[n]),
			command->at[n + 1] ? ' ' : '\n');
	return !process_run(command->at, NULL);
}

static bool compile_plain(const struct build *b, enum source_kind kind,
			  const char *path, const char *output)
{
	/* The compiler itself leaves an old object alone if it fails. */
	bool preprocesses = b->goal == GOAL_PREPROCESSED;
	const char *staged = preprocesses ? stage_output(output) : output;
	struct words command = { 0 };

	words_add(&command, cxx_compiler(b), "-x",
		  kind == SOURCE_C ? "c" : "c++");
	words_add_list(&command, b->common.at);
	if (kind == SOURCE_CXX)
		words_add_list(&command, b->cxx.at);
	words_add_list(&command, b->host.at);
	add_dependency_flags(b, path, output, &command);
	words_add(&command, preprocesses ? "-E" : "-c", path, "-o",
		  staged ?: "-");
	return commit_output(staged, output, run_tool(b, &command));
}

static const char *output_for(const struct build *b, size_t input)
{
	const char *path = b->inputs.at[input];

	switch (b->goal) {
	case GOAL_PREPROCESSED:
		return b->output;
	case GOAL_OBJECTS:
		return b->output ?: with_suffix(path, "o");
	case GOAL_PTX:
		return b->output ?: with_suffix(path, b->image_suffix ?: "ptx");
	case GOAL_HOST_SOURCE:
		return b->output ?: text_of("%s.cpp.ii", basename(path));
	default:
		return text_of("%s/%zu.o", b->scratch, input);
	}
}

static bool write_device_code(const struct build *b,
			      const struct device_code *code,
			      const char *output)
{
	struct text image;
	bool done;

	if (!b->image_suffix)
		return write_output(output, &code->ptx);
	done = fat_binary_wrap(code->ptx.data,
			       b->capability ?: USUAL_CAPABILITY, &image) &&
	       write_output(output, &image);
	free(image.data);
	return done;
}

static bool compile_cuda(const struct build *b, struct device_code *code,
			 const char *output)
{
	/* An object is not staged: clang would name coverage files after the copy. */
	const char *staged =
		b->goal == GOAL_PREPROCESSED ? stage_output(output) : output;
	bool is_whole = !b->is_relocatable;

	if (b->goal != GOAL_PREPROCESSED &&
	    (!scan_sources(b, code, output) || !make_ptx(b, code, false) ||
	     ((is_whole || b->goal != GOAL_PROGRAM) &&
	      !check_module(b, code, 1, is_whole))))
		return false;
	if (b->goal == GOAL_PTX)
		return write_device_code(b, code, output);
	return commit_output(staged, output,
			     compile_host_half(b, code, staged));
}

/* Replaces each source in the list of inputs by its object. */
static bool compile_all(struct build *b)
{
	struct device_code *codes = calloc(b->inputs.count, sizeof(*codes));
	bool done = codes, has_objects = false;
	size_t count = 0;

	for (size_t n = 0; n < b->inputs.count && done; n++) {
		const char *path = b->inputs.at[n];
		enum source_kind kind = kind_of(b, path);

		has_objects |= !kind && strcmp(path, "-lm");
		if (!kind)
			continue;
		b->inputs.at[n] = output_for(b, n);
		if (kind == SOURCE_CUDA) {
			codes[count].path = path;
			done = compile_cuda(b, &codes[count++],
					    b->inputs.at[n]);
		} else {
			done = compile_plain(b, kind, path, b->inputs.at[n]);
		}
	}
	if (done && count && b->is_relocatable && b->goal == GOAL_PROGRAM)
		done = check_module(b, codes, count, !has_objects);
	while (count)
		free(codes[--count].ptx.data);
	free(codes);
	return done;
}

static bool combine_objects(const struct build *b)
{
	const char *libraries = installed("cuda/lib64");
	const char *usual = b->goal == GOAL_ARCHIVE	? "a.a" :
			    b->goal == GOAL_DEVICE_LINK ? "a_dlink.o" :
							  "a.out";
	const char *output = b->output ?: usual, *staged = stage_output(output);
	struct words command = { 0 };

	if (b->goal == GOAL_ARCHIVE) {
		words_add(&command, "ar", "rcs", staged);
		words_add_list(&command, b->inputs.at);
	} else if (b->goal == GOAL_DEVICE_LINK) {
		words_add(&command, cxx_compiler(b), "-x", "c", "-c",
			  "/dev/null", "-o", staged);
	} else {
		words_add(&command, cxx_compiler(b), "-o", staged,
			  library_option());
		words_add_list(&command, b->link.at);
		/* As with nvcc, an archive may come before what needs it. */
		words_add(&command, "-Wl,--start-group");
		words_add_list(&command, b->inputs.at);
		words_add(&command, "-Wl,--end-group");
		words_add(&command, "-lcudart", "-Xlinker", "-rpath",
			  "-Xlinker", libraries, "-lstdc++", "-lm", "-pthread");
	}
	return commit_output(staged, output, run_tool(b, &command));
}

static int check_inputs(const struct build *b)
{
	size_t sources = 0;

	for (size_t n = 0; n < b->inputs.count; n++) {
		const char *path = b->inputs.at[n];
		enum language language = language_of(path);

		sources += !!kind_of(b, path);
		if (*path == '-')
			continue;
		if (language == LANGUAGE_OPENCL || language == LANGUAGE_PTX)
			usage_error("%s has no host code; give --object", path);
		if (access(path, F_OK))
			return failure("cannot open %s: %m", path);
		refuse_overwriting(path, b->output);
		if ((b->goal == GOAL_PTX || b->goal == GOAL_HOST_SOURCE) &&
		    kind_of(b, path) != SOURCE_CUDA)
			usage_error("%s has no device code", path);
	}
	if (b->goal == GOAL_HOST_SOURCE && b->is_relocatable)
		usage_error("-cuda does not support -rdc=true");
	if (!b->inputs.count)
		usage_error("name a source file");
	if (b->output && sources > 1 && b->goal != GOAL_PROGRAM &&
	    b->goal != GOAL_ARCHIVE && b->goal != GOAL_DEVICE_LINK)
		usage_error("-o names one output, for %zu sources", sources);
	return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type,
			struct FTW *walk)
{
	return remove(path);
}

static int run_program(const char *path)
{
	const char *const argv[] = { strchr(path, '/') ? path :
							 text_of("./%s", path),
				     NULL };

	return process_wait(process_start(argv, NULL, false));
}

static int run_build(struct build *b)
{
	bool done;

	b->scratch = text_of("%s/tycho-cc-XXXXXX",
			     b->keeps_scratch ? b->keep_directory ?: "." :
			     getenv("TMPDIR") ?:
						"/tmp");
	if (!mkdtemp(b->scratch))
		return failure("cannot make %s: %m", b->scratch);
	done = compile_all(b);
	if (done && (b->goal == GOAL_PROGRAM || b->goal == GOAL_ARCHIVE ||
		     b->goal == GOAL_DEVICE_LINK))
		done = combine_objects(b);
	if (!b->keeps_scratch)
		nftw(b->scratch, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
	if (done && b->runs_program && b->goal == GOAL_PROGRAM)
		return run_program(b->output ?: "a.out");
	return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Meson gives --run a finished program, with its path in quotes. */
static int build_or_run(struct build *b)
{
	const char *only = b->inputs.count == 1 ? b->inputs.at[0] : "";
	int length = (int)strlen(only);

	if (b->is_verbose)
		describe_installation(b);
	if (b->runs_program && length > 2 && *only == '"' &&
	    only[length - 1] == '"')
		return run_program(text_of("%.*s", length - 2, only + 1));
	return check_inputs(b) ?: run_build(b);
}

int command_cc(int argc, char **argv)
{
	struct build build = { 0 };

	for (int n = 1; n < argc; n++)
		build.makes_code_object |= !strcmp(argv[n], "--object");
	/* Our headers come first, whatever SDK a Makefile names. */
	if (!build.makes_code_object)
		words_add(&build.common, "-I", installed("devlib"),
			  "-idirafter", installed("devlib/fallback"));
	parse_build(&build, argv);
	if (build.makes_code_object)
		return make_code_object(&build);
	if (build.goal == GOAL_HELP)
		fputs(help, stdout);
	else if (build.goal == GOAL_VERSION)
		fputs(version, stdout);
	else
		return build_or_run(&build);
	return EXIT_SUCCESS;
}
