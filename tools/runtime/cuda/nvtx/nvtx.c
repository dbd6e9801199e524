// SPDX-License-Identifier: MIT
/*
 * NVTX. Each call writes an annotation to the traces that are running, as ftrace.h
 * describes. None needs the device, or the library's lock.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "lib/trace/ftrace.h"
#include "nvtx3/nvToolsExt.h"
#include "runtime/cuda/nvtx/text.h"

/* ftrace would cut a longer line. */
#define LINE_BYTES 960

/* A registered string, or a category's name. */
struct nvtxStringRegistration_st {
	SLIST_ENTRY(nvtxStringRegistration_st) link;
	bool is_category;
	uint32_t category;
	struct nvtx_text text;
};

/* A thread's ranges in one domain. */
struct stack {
	SLIST_ENTRY(stack) link;
	pthread_t thread;
	nvtxRangeId_t *ranges;
	int depth, room;
};

struct nvtxDomainRegistration_st {
	LIST_ENTRY(nvtxDomainRegistration_st) link;
	struct nvtx_text name;
	/* Each nvtxDomainCreateA() of its name. */
	unsigned int references;
	SLIST_HEAD(, nvtxStringRegistration_st) strings;
	/* One that is empty is free for any thread. */
	SLIST_HEAD(, stack) stacks;
};

/* It guards all of these. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, nvtxDomainRegistration_st) domains;
static struct nvtxDomainRegistration_st default_domain;
static nvtxRangeId_t last_range;
/* Those of the traces that were running at the first call. */
static const char *markers[2];
static size_t marker_count;

static void lock_for_fork(void)
{
	pthread_mutex_lock(&lock);
}

static void leave(void)
{
	pthread_mutex_unlock(&lock);
}

static void find_markers(void)
{
	static const char *const paths[] = {
		FTRACE_COMMAND_EVENTS "/trace_marker",
		FTRACE_MACHINE_EVENTS "/trace_marker",
	};

	for (size_t n = 0; n < sizeof(paths) / sizeof(*paths); n++)
		if (!access(paths[n], W_OK))
			markers[marker_count++] = paths[n];
	pthread_atfork(lock_for_fork, leave, leave);
}

/* Takes the lock. A handle that is NULL or stale stands for the default domain. */
static nvtxDomainHandle_t enter(nvtxDomainHandle_t handle)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	nvtxDomainHandle_t domain;

	pthread_once(&once, find_markers);
	pthread_mutex_lock(&lock);
	LIST_FOREACH(domain, &domains, link)
		if (domain == handle)
			return domain;
	return &default_domain;
}

struct line {
	char text[LINE_BYTES];
	size_t bytes;
};

__attribute__((__format__(printf, 2, 3))) static void
append(struct line *line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(line->text + line->bytes, sizeof(line->text) - line->bytes,
		  format, args);
	va_end(args);
	line->bytes = strlen(line->text);
}

/* An open marker would keep its trace from ending, so none stays open. */
static void send_line(const struct line *line)
{
	for (size_t n = 0; n < marker_count; n++) {
		int fd = open(markers[n], O_WRONLY | O_CLOEXEC);

		if (fd < 0)
			continue;
		dprintf(fd, "%s", line->text);
		close(fd);
	}
}

static struct nvtx_text name_of(nvtxDomainHandle_t domain,
				const nvtxEventAttributes_t *a)
{
	nvtxStringHandle_t string;

	if (a->messageType == NVTX_MESSAGE_TYPE_ASCII)
		return nvtx_narrow(a->message.ascii);
	if (a->messageType == NVTX_MESSAGE_TYPE_UNICODE)
		return nvtx_wide(a->message.unicode);
	SLIST_FOREACH(string, &domain->strings, link)
	if (a->messageType == NVTX_MESSAGE_TYPE_REGISTERED &&
	    string == a->message.registered)
		return string->text;
	return nvtx_narrow(NULL);
}

static void append_category(struct line *line, nvtxDomainHandle_t domain,
			    uint32_t category)
{
	nvtxStringHandle_t name;

	SLIST_FOREACH(name, &domain->strings, link)
	if (name->is_category && name->category == category)
		break;
	if (name)
		append(line, ", category %s", name->text.utf8);
	else if (category)
		append(line, ", category %" PRIu32, category);
}

static void append_payload(struct line *line, const nvtxEventAttributes_t *a)
{
	switch (a->payloadType) {
	case NVTX_PAYLOAD_TYPE_UNSIGNED_INT64:
		append(line, ", payload %" PRIu64, a->payload.ullValue);
		break;
	case NVTX_PAYLOAD_TYPE_INT64:
		append(line, ", payload %" PRId64, a->payload.llValue);
		break;
	case NVTX_PAYLOAD_TYPE_DOUBLE:
		append(line, ", payload %.15g", a->payload.dValue);
		break;
	case NVTX_PAYLOAD_TYPE_UNSIGNED_INT32:
		append(line, ", payload %" PRIu32, a->payload.uiValue);
		break;
	case NVTX_PAYLOAD_TYPE_INT32:
		append(line, ", payload %" PRId32, a->payload.iValue);
		break;
	case NVTX_PAYLOAD_TYPE_FLOAT:
		append(line, ", payload %g", a->payload.fValue);
		break;
	default:
		break;
	}
}

/* Returns a new ID, for a range. */
static nvtxRangeId_t annotate(const char *kind, nvtxDomainHandle_t domain,
			      const nvtxEventAttributes_t *a)
{
	static const nvtxEventAttributes_t none;
	struct line line = { 0 }, details = { 0 };

	last_range++;
	if (!marker_count)
		return last_range;
	a = a ?: &none;
	if (domain != &default_domain)
		append(&details, ", domain %s", domain->name.utf8);
	append_category(&details, domain, a->category);
	append_payload(&details, a);
	if (a->colorType == NVTX_COLOR_ARGB)
		append(&details, ", colour #%08" PRIx32, a->color);
	append(&line, "%sid=%" PRIu64 " name=%s", kind, last_range,
	       name_of(domain, a).utf8);
	if (details.bytes)
		append(&line, "\t%s", details.text + strlen(", "));
	send_line(&line);
	return last_range;
}

static void end_range(nvtxRangeId_t id)
{
	struct line line;

	if (!marker_count)
		return;
	line.bytes = 0;
	append(&line, FTRACE_END "id=%" PRIu64, id);
	send_line(&line);
}

#define NARROW(name)                                                       \
	(&(nvtxEventAttributes_t){ .messageType = NVTX_MESSAGE_TYPE_ASCII, \
				   .message.ascii = (name) })
#define WIDE(name)                                                           \
	(&(nvtxEventAttributes_t){ .messageType = NVTX_MESSAGE_TYPE_UNICODE, \
				   .message.unicode = (name) })

void nvtxDomainMarkEx(nvtxDomainHandle_t domain,
		      const nvtxEventAttributes_t *attributes)
{
	annotate(FTRACE_MARK, enter(domain), attributes);
	leave();
}

void nvtxMarkEx(const nvtxEventAttributes_t *attributes)
{
	nvtxDomainMarkEx(NULL, attributes);
}

void nvtxMarkA(const char *name)
{
	nvtxMarkEx(NARROW(name));
}

void nvtxMarkW(const wchar_t *name)
{
	nvtxMarkEx(WIDE(name));
}

nvtxRangeId_t nvtxDomainRangeStartEx(nvtxDomainHandle_t domain,
				     const nvtxEventAttributes_t *attributes)
{
	nvtxRangeId_t id = annotate(FTRACE_BEGIN, enter(domain), attributes);

	leave();
	return id;
}

nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t *attributes)
{
	return nvtxDomainRangeStartEx(NULL, attributes);
}

nvtxRangeId_t nvtxRangeStartA(const char *name)
{
	return nvtxRangeStartEx(NARROW(name));
}

nvtxRangeId_t nvtxRangeStartW(const wchar_t *name)
{
	return nvtxRangeStartEx(WIDE(name));
}

void nvtxDomainRangeEnd(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
	enter(domain);
	end_range(id);
	leave();
}

void nvtxRangeEnd(nvtxRangeId_t id)
{
	nvtxDomainRangeEnd(NULL, id);
}

/* The calling thread's, or else an empty one; NULL if there is no memory. */
static struct stack *find_stack(nvtxDomainHandle_t domain)
{
	struct stack *stack, *empty = NULL;

	SLIST_FOREACH(stack, &domain->stacks, link)
	{
		if (!stack->depth)
			empty = stack;
		else if (pthread_equal(stack->thread, pthread_self()))
			return stack;
	}
	if (!empty) {
		empty = calloc(1, sizeof(*empty));
		if (!empty)
			return NULL;
		SLIST_INSERT_HEAD(&domain->stacks, empty, link);
	}
	empty->thread = pthread_self();
	return empty;
}

/* Two domains' ranges need not nest, so only the default one's go on the thread's track. */
static int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *a)
{
	struct stack *s = find_stack(domain);

	if (s && s->depth == s->room) {
		nvtxRangeId_t *grown = reallocarray(s->ranges, 2 * s->room + 1,
						    sizeof(*grown));

		if (!grown)
			return -1;
		s->ranges = grown;
		s->room = 2 * s->room + 1;
	}
	if (!s)
		return -1;
	s->ranges[s->depth] =
		annotate(domain == &default_domain ? FTRACE_PUSH : FTRACE_BEGIN,
			 domain, a);
	return s->depth++;
}

int nvtxDomainRangePushEx(nvtxDomainHandle_t domain,
			  const nvtxEventAttributes_t *attributes)
{
	int depth = push(enter(domain), attributes);

	leave();
	return depth;
}

int nvtxRangePushEx(const nvtxEventAttributes_t *attributes)
{
	return nvtxDomainRangePushEx(NULL, attributes);
}

int nvtxRangePushA(const char *name)
{
	return nvtxRangePushEx(NARROW(name));
}

int nvtxRangePushW(const wchar_t *name)
{
	return nvtxRangePushEx(WIDE(name));
}

int nvtxDomainRangePop(nvtxDomainHandle_t domain)
{
	struct stack *s = find_stack(enter(domain));
	int depth = s && s->depth ? --s->depth : -1;

	if (depth >= 0)
		end_range(s->ranges[depth]);
	leave();
	return depth;
}

int nvtxRangePop(void)
{
	return nvtxDomainRangePop(NULL);
}

static nvtxDomainHandle_t create_domain(struct nvtx_text name)
{
	nvtxDomainHandle_t domain;

	enter(NULL);
	LIST_FOREACH(domain, &domains, link)
		if (!strcmp(domain->name.utf8, name.utf8))
			break;
	if (!domain) {
		domain = calloc(1, sizeof(*domain));
		if (domain)
			LIST_INSERT_HEAD(&domains, domain, link);
	}
	if (domain) {
		domain->name = name;
		domain->references++;
	}
	leave();
	return domain;
}

nvtxDomainHandle_t nvtxDomainCreateA(const char *name)
{
	return create_domain(nvtx_narrow(name));
}

nvtxDomainHandle_t nvtxDomainCreateW(const wchar_t *name)
{
	return create_domain(nvtx_wide(name));
}

static void free_domain(nvtxDomainHandle_t domain)
{
	nvtxStringHandle_t string;
	struct stack *stack;

	while ((string = SLIST_FIRST(&domain->strings))) {
		SLIST_REMOVE_HEAD(&domain->strings, link);
		free(string);
	}
	while ((stack = SLIST_FIRST(&domain->stacks))) {
		SLIST_REMOVE_HEAD(&domain->stacks, link);
		while (stack->depth)
			end_range(stack->ranges[--stack->depth]);
		free(stack->ranges);
		free(stack);
	}
	LIST_REMOVE(domain, link);
	free(domain);
}

void nvtxDomainDestroy(nvtxDomainHandle_t domain)
{
	if (enter(domain) == domain && !--domain->references)
		free_domain(domain);
	leave();
}

/* A program may register the same text again and again. */
static nvtxStringHandle_t add_string(nvtxDomainHandle_t domain,
				     struct nvtxStringRegistration_st model)
{
	nvtxStringHandle_t string;

	domain = enter(domain);
	SLIST_FOREACH(string, &domain->strings, link)
	if (string->is_category == model.is_category &&
	    (model.is_category ? string->category == model.category :
				 !strcmp(string->text.utf8, model.text.utf8)))
		break;
	if (string) {
		string->text = model.text;
	} else {
		string = malloc(sizeof(*string));
		if (string) {
			*string = model;
			SLIST_INSERT_HEAD(&domain->strings, string, link);
		}
	}
	leave();
	return string;
}

nvtxStringHandle_t nvtxDomainRegisterStringA(nvtxDomainHandle_t domain,
					     const char *text)
{
	return add_string(domain, (struct nvtxStringRegistration_st){
					  .text = nvtx_narrow(text) });
}

nvtxStringHandle_t nvtxDomainRegisterStringW(nvtxDomainHandle_t domain,
					     const wchar_t *text)
{
	return add_string(domain, (struct nvtxStringRegistration_st){
					  .text = nvtx_wide(text) });
}

static void name_category(nvtxDomainHandle_t domain, uint32_t category,
			  struct nvtx_text name)
{
	const struct nvtxStringRegistration_st model = { .is_category = true,
							 .category = category,
							 .text = name };

	add_string(domain, model);
}

void nvtxDomainNameCategoryA(nvtxDomainHandle_t domain, uint32_t category,
			     const char *name)
{
	name_category(domain, category, nvtx_narrow(name));
}

void nvtxDomainNameCategoryW(nvtxDomainHandle_t domain, uint32_t category,
			     const wchar_t *name)
{
	name_category(domain, category, nvtx_wide(name));
}

void nvtxNameCategoryA(uint32_t category, const char *name)
{
	nvtxDomainNameCategoryA(NULL, category, name);
}

void nvtxNameCategoryW(uint32_t category, const wchar_t *name)
{
	nvtxDomainNameCategoryW(NULL, category, name);
}

static void name_thread(uint32_t thread, struct nvtx_text name)
{
	struct line line = { 0 };

	append(&line, FTRACE_THREAD "id=%" PRIu32 " name=%s", thread,
	       name.utf8);
	enter(NULL);
	send_line(&line);
	leave();
}

void nvtxNameOsThreadA(uint32_t thread, const char *name)
{
	name_thread(thread, nvtx_narrow(name));
}

void nvtxNameOsThreadW(uint32_t thread, const wchar_t *name)
{
	name_thread(thread, nvtx_wide(name));
}
