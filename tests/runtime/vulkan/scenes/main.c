// SPDX-License-Identifier: MIT
/*
 * Usage: scenes record|compare [WORD]...
 *
 * "record" runs the scenes whose names have one of the words, or all, and writes
 * each one's results to NAME.results. "compare" runs them again, on another driver,
 * and leaves a PNG for each result that differs: the recorded one, its own, and
 * where they differ. A word that starts with "-" leaves scenes out.
 */
#include <stdio.h>
#include <unistd.h>

#include "lib/file.h"
#include "scene.h"

#define MAX_SCENES 128
#define MAX_RESULTS 2048
#define MAX_FILE_BYTES (64 << 20)
#define BUFFER_WIDTH 16

struct results {
	size_t count;
	struct result *all[MAX_RESULTS];
};

struct tolerance tolerance;

static const struct scene *const lists[] = {
	primitive_scenes, output_scenes, pass_scenes,	texture_scenes,
	compute_scenes,	  copy_scenes,	 format_scenes,
};

static bool is_comparing, keeps_device;
static struct results made, recorded;

const char *labelled(const char *format, ...)
{
	static char label[64];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(label, sizeof(label), format, arguments);
	va_end(arguments);
	return label;
}

bool is_wanted(const char *first_word)
{
	size_t length = strlen(first_word);

	for (size_t i = 0; i < recorded.count; i++)
		if (!strncmp(recorded.all[i]->label, first_word, length) &&
		    recorded.all[i]->label[length] == ' ')
			return true;
	return !is_comparing;
}

static void add(struct results *results, const struct result *header,
		const void *pixels)
{
	size_t bytes = result_bytes(header);
	struct result *result;

	must(results->count < MAX_RESULTS, "too many results");
	result = malloc(bytes);
	*result = *header;
	memcpy(result->pixels, pixels, bytes - sizeof(*header));
	results->all[results->count++] = result;
}

static void forget(struct results *results)
{
	while (results->count)
		free(results->all[--results->count]);
}

static const struct result *find(const struct results *results,
				 const char *label)
{
	for (size_t i = 0; i < results->count; i++)
		if (!strcmp(results->all[i]->label, label))
			return results->all[i];
	return NULL;
}

static void emit(const char *label, const char *part, enum kind kind,
		 uint32_t width, struct buffer buffer)
{
	struct result header = {
		.kind = kind,
		.width = width,
		.pixel_count = buffer.bytes / kind_bytes(kind),
		.tolerance = tolerance,
	};

	assert_int_equal(buffer.bytes % kind_bytes(kind), 0);
	snprintf(header.label, sizeof(header.label), "%s%s", label, part);
	assert_null(find(&made, header.label));
	flush();
	add(&made, &header, buffer.cpu);
}

void emit_buffer(const char *label, enum kind kind, struct buffer buffer)
{
	emit(label, "", kind, BUFFER_WIDTH, buffer);
}

static void emit_aspect(const char *label, const char *part,
			const struct image *image, uint32_t level,
			VkImageAspectFlags aspect)
{
	const struct format *format = &formats[image->info.format];
	enum kind kind;

	if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT)
		kind = KIND_BYTE;
	else if (aspect == VK_IMAGE_ASPECT_DEPTH_BIT)
		kind = format->bits == 16 ? KIND_DEPTH16 :
		       format->bits == 24 ? KIND_DEPTH24 :
					    KIND_DEPTH32;
	else if (format->block_bytes == 16 && format->bits == 32)
		kind = format->number == NUMBER_SFLOAT ? KIND_FLOATS :
							 KIND_WORDS;
	else
		kind = format->block_bytes == 4 && format->bits == 8 ?
			       KIND_RGBA8 :
			       KIND_BYTE;
	emit(label, part, kind,
	     whole_level(image, level, aspect).imageExtent.width,
	     download(image, level, aspect));
}

void emit_level(const char *label, const struct image *image, uint32_t level)
{
	VkImageAspectFlags aspects = formats[image->info.format].aspects;

	if (aspects & COLOUR_ASPECT)
		emit_aspect(label, "", image, level, COLOUR_ASPECT);
	if (aspects & VK_IMAGE_ASPECT_DEPTH_BIT)
		emit_aspect(label, ", depth", image, level,
			    VK_IMAGE_ASPECT_DEPTH_BIT);
	if (aspects & VK_IMAGE_ASPECT_STENCIL_BIT)
		emit_aspect(label, ", stencil", image, level,
			    VK_IMAGE_ASPECT_STENCIL_BIT);
}

void emit_frame(const char *label, struct frame frame)
{
	static const char *const parts[MAX_TARGETS] = { "", ", target 1",
							", target 2",
							", target 3" };

	for (uint32_t i = 0; i < frame.target_count; i++)
		emit_aspect(label, parts[i], &frame.targets[i], 0,
			    COLOUR_ASPECT);
}

static void save(const char *path)
{
	FILE *file = fopen(path, "w");

	must(file, "cannot write the results");
	for (size_t i = 0; i < made.count; i++)
		fwrite(made.all[i], result_bytes(made.all[i]), 1, file);
	assert_int_equal(fclose(file), 0);
}

static void load(const char *path)
{
	struct result header;
	struct text text;

	if (file_read(path, MAX_FILE_BYTES, &text))
		fail_msg("%s was not recorded", path);
	for (size_t at = 0; at < text.bytes; at += result_bytes(&header)) {
		assert_true(at + sizeof(header) <= text.bytes);
		memcpy(&header, text.data + at, sizeof(header));
		assert_true(at + result_bytes(&header) <= text.bytes);
		add(&recorded, &header, text.data + at + sizeof(header));
	}
	free(text.data);
}

/* Returns whether the reference's result would let a wrong one pass. */
static bool is_trivial(const struct scene *scene, size_t index)
{
	const struct result *result = made.all[index];

	if (result_is_blank(result)) {
		print_error("# %s: blank\n", result->label);
		return true;
	}
	for (size_t i = 0; i < index && !(scene->flags & SCENE_REPEATS); i++)
		if (result_difference(result, made.all[i]) <=
		    result->tolerance.strays) {
			print_error("# %s: the same as %s\n", result->label,
				    made.all[i]->label);
			return true;
		}
	return false;
}

static bool differs(const struct scene *scene, const struct result *reference,
		    const struct result *other)
{
	double share = result_difference(reference, other);
	char path[256];

	if (share <= reference->tolerance.strays)
		return false;
	snprintf(path, sizeof(path), "%s, %s.png", scene->name, other->label);
	print_error(
		"# %s: %.1f%% of pixels differ by more than %g; %.1f%% may\n",
		path, 100 * share, reference->tolerance.error,
		100 * reference->tolerance.strays);
	if (result_bytes(reference) == result_bytes(other))
		result_write_comparison(other, reference, path);
	return true;
}

static void compare(const struct scene *scene)
{
	size_t faults = 0, compared = 0;

	for (size_t i = 0; i < made.count; i++)
		faults += is_trivial(scene, i);
	for (size_t i = 0; i < recorded.count; i++) {
		const struct result *reference =
			find(&made, recorded.all[i]->label);

		if (reference) {
			faults += differs(scene, reference, recorded.all[i]);
			compared++;
		} else {
			print_message("# %s: lavapipe has no such result\n",
				      recorded.all[i]->label);
		}
	}
	print_message("# %s: %zu results\n", scene->name, compared);
	assert_int_equal(faults, 0);
	assert_int_not_equal(compared, 0);
	if (!(scene->flags & SCENE_FORMATS))
		assert_true(compared == made.count &&
			    compared == recorded.count);
}

static void run_scene(void **state)
{
	const struct scene *scene = *state;
	bool is_robust = scene->flags & SCENE_ROBUST;
	char path[128];

	snprintf(path, sizeof(path), "%s.results", scene->name);
	forget(&made);
	forget(&recorded);
	if (is_comparing)
		load(path);
	else
		unlink(path);

	/* After a failure the device may be lost. */
	if (!keeps_device || is_robust) {
		context_close_all();
		context_open((struct context_options){ is_robust });
	}
	keeps_device = false;
	seed_random(1);
	tolerance = USUAL_TOLERANCE;
	begin(0);
	scene->run();
	context_release();
	keeps_device = !is_robust;

	if (is_comparing)
		compare(scene);
	else
		save(path);
	assert_int_equal(take_messages(), 0);
}

static int forget_messages(void **state)
{
	if (!keeps_device && device)
		context_close_all();
	take_messages();
	return 0;
}

static bool is_chosen(const char *name, char **words)
{
	bool is_named = false, has_names = false;

	for (; *words; words++) {
		if (**words == '-' && strstr(name, *words + 1))
			return false;
		has_names |= **words != '-';
		is_named |= **words != '-' && strstr(name, *words);
	}
	return is_named || !has_names;
}

int main(int argc, char **argv)
{
	static struct CMUnitTest cases[MAX_SCENES];
	static char names[MAX_SCENES][96];
	size_t count = 0;
	int failures;

	is_comparing = argc > 1 && !strcmp(argv[1], "compare");
	if (!is_comparing && (argc < 2 || strcmp(argv[1], "record"))) {
		fputs("Usage: scenes record|compare [WORD]...\n", stderr);
		return 2;
	}
	for (size_t i = 0; i < COUNT(lists); i++)
		for (const struct scene *one = lists[i]; one->name; one++) {
			if (!is_chosen(one->name, argv + 2))
				continue;
			snprintf(names[count], sizeof(*names), "%s %s",
				 one->name,
				 is_comparing ? "agrees with lavapipe" :
						"runs with no message");
			cases[count] = (struct CMUnitTest){
				.name = names[count],
				.test_func = run_scene,
				.teardown_func = forget_messages,
				.initial_state = (void *)one,
			};
			count++;
		}
	if (!count) {
		fputs("No scene has such a name.\n", stderr);
		return 2;
	}
	instance_open(true);
	failures = _cmocka_run_group_tests("scenes", cases, count, NULL, NULL);
	context_close_all();
	return failures || take_messages();
}
