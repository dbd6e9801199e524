// SPDX-License-Identifier: MIT
/* From addresses to source lines, and from symbols to names. */
#include <search.h>
#include <stdlib.h>

#include "lib/process.h"
#include "lib/words.h"
#include "tycho/check/check.h"

const char *device_place(struct session *session, uint32_t module,
			 uint32_t offset)
{
	const char *file;
	uint32_t line;

	if (module - 1 < session->module_count &&
	    !gpu_object_line(session->modules[module - 1].object, offset, &file,
			     &line))
		return text_of("%s:%u", file, line);
	session->lacks_lines = true;
	return text_of("code offset %#x of module %u", offset, module);
}

static bool is_system_header(const char *place)
{
	return strstr(place, "/devlib/") || strstr(place, "/cuda/include/") ||
	       strstr(place, "/usr/include/") || strstr(place, "/include/c++/");
}

/* For each address, and each function inlined there, addr2line prints its name and place. */
static const char *ask_addr2line(struct session *session, const char *path,
				 const char *addresses)
{
	const char *const argv[] = { "addr2line", "-Cfi", "-e", path, NULL };
	const char *outermost = NULL;
	const struct text input = { (char *)addresses, strlen(addresses) };
	struct text output = {}, errors = {};
	char *rest, *function, *place;

	process_capture(argv, &input, &output, &errors);
	rest = output.data;
	while ((function = strsep(&rest, "\n")) &&
	       (place = strsep(&rest, "\n"))) {
		*(strstr(place, " (discriminator") ?: strchr(place, '\0')) =
			'\0';
		if (!strchr(place, '?') && !is_system_header(place))
			return place;
		if (!outermost && *function != '?' && !strstr(function, "cuda"))
			outermost = function;
	}
	session->lacks_lines = true;
	return text_of("%s+%.*s%s%s", path, (int)strcspn(addresses, "\n"),
		       addresses, outermost ? ", in " : "", outermost ?: "");
}

struct answer {
	const char *program, *callers, *place;
};

static int compare_answers(const void *left, const void *right)
{
	const struct answer *a = left, *b = right;

	return strcmp(a->callers, b->callers) ?: strcmp(a->program, b->program);
}

const char *host_place(struct session *session, const struct client *client,
		       const char *callers)
{
	static void *answers;
	struct answer key = { client->program, callers };
	struct answer **found = tfind(&key, &answers, compare_answers);
	int length = (int)strcspn(callers, "\n");

	if (found)
		return (*found)->place;
	if (!callers[length])
		return "an unknown place";
	key.callers = text_of("%s", callers);
	/* The dynamic linker has no name for the program itself. */
	key.place = ask_addr2line(session,
				  length ? text_of("%.*s", length, callers) :
					   client->program,
				  callers + length + 1);
	tsearch(memcpy(grown(NULL, 0, sizeof(key)), &key, sizeof(key)),
		&answers, compare_answers);
	return key.place;
}

const char *readable_name(const char *symbol)
{
	static const char *const argv[] = { "c++filt", "-p", NULL };
	const struct text input = { (char *)symbol, strlen(symbol) };
	struct text output = {}, errors = {};

	if (strncmp(symbol, "_Z", 2) != 0 ||
	    process_capture(argv, &input, &output, &errors))
		return symbol;
	return strsep(&output.data, "\n");
}
