// SPDX-License-Identifier: MIT
#include "lib/trace/writer.h"

#include <iconv.h>
#include <inttypes.h>
#include <json.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

/* The format's unit is the microsecond. */
#define TIME "%" PRIu64 ".%03" PRIu64
#define MICROSECONDS(ns) (ns) / 1000, (ns) % 1000
/* A longer name is cut. */
#define NAME_BYTES 1024

#define GROUP_NAME \
	"{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%u,\"args\":{\"name\":"

/* Viewers want no two processes to share a thread's ID. */
static unsigned int thread_id(unsigned int group, unsigned int track)
{
	return MIN(group * 1000ULL, TRACE_FIRST_PROCESS_GROUP) + track;
}

/* Linux cuts a command's name to 15 bytes, even within a character. */
static void print_string(FILE *out, const char *text)
{
	static iconv_t cleaner;
	char clean[NAME_BYTES], *from = (char *)text, *to = clean;
	size_t left = strlen(text), room = sizeof(clean);
	struct json_object *string;

	cleaner = cleaner ?: iconv_open("UTF-8//IGNORE", "UTF-8");
	iconv(cleaner, &from, &left, &to, &room);
	string = json_object_new_string_len(clean, (int)(to - clean));
	fputs(json_object_to_json_string_ext(string,
					     JSON_C_TO_STRING_NOSLASHESCAPE),
	      out);
	json_object_put(string);
}

__attribute__((__format__(printf, 2, 0))) static void
print_name(FILE *out, const char *format, va_list args)
{
	char name[NAME_BYTES];

	vsnprintf(name, sizeof(name), format, args);
	print_string(out, name);
}

/* Leaves the object open. */
static void begin_event(FILE *out, char phase, unsigned int group,
			unsigned int track, uint64_t ns)
{
	fprintf(out,
		TRACE_SEPARATOR
		"{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"ts\":" TIME,
		phase, group, thread_id(group, track), MICROSECONDS(ns));
}

static bool is_within(const struct trace_window *window, uint64_t ns)
{
	return ns >= window->from_ns && ns <= window->to_ns;
}

void trace_begin(FILE *out)
{
	fprintf(out, "{\"traceEvents\":[\n" GROUP_NAME "\"Firmware\"}}",
		TRACE_FIRMWARE_GROUP);
}

void trace_name_group(FILE *out, unsigned int group, const char *format, ...)
{
	va_list args;

	fprintf(out, TRACE_SEPARATOR GROUP_NAME, group);
	va_start(args, format);
	print_name(out, format, args);
	va_end(args);
	fputs("}}", out);
}

void trace_name_track(FILE *out, unsigned int group, unsigned int track,
		      const char *format, ...)
{
	va_list args;

	fprintf(out,
		TRACE_SEPARATOR
		"{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%u,\"tid\":%u,\"args\":{\"name\":",
		group, thread_id(group, track));
	va_start(args, format);
	print_name(out, format, args);
	va_end(args);
	fputs("}}", out);
}

bool trace_add_slice(const struct trace_window *window,
		     const struct trace_slice *slice, const char *format, ...)
{
	uint64_t start_ns = MAX(slice->start_ns, window->from_ns);
	uint64_t end_ns = MIN(slice->end_ns, window->to_ns);
	FILE *out = window->out;
	va_list args;

	if (start_ns > end_ns)
		return false;
	begin_event(out, 'X', slice->group, slice->track, start_ns);
	fprintf(out,
		",\"dur\":" TIME ",\"name\":", MICROSECONDS(end_ns - start_ns));
	va_start(args, format);
	print_name(out, format, args);
	va_end(args);
	fprintf(out, ",\"cat\":\"%s\"", slice->category);
	if (slice->args)
		fprintf(out, ",\"args\":{%s}", slice->args);
	fputc('}', out);
	return true;
}

void trace_add_instant(const struct trace_window *window, unsigned int group,
		       unsigned int track, uint64_t ns, const char *name,
		       const char *text)
{
	FILE *out = window->out;

	if (!is_within(window, ns))
		return;
	begin_event(out, 'i', group, track, ns);
	fputs(",\"s\":\"t\",\"cat\":\"driver\",\"name\":", out);
	print_string(out, name);
	fputs(",\"args\":{\"text\":", out);
	print_string(out, text);
	fputs("}}", out);
}

/* Leaves the object open. */
static void begin_annotation(FILE *out, char phase,
			     const struct trace_annotation *a, uint64_t ns)
{
	char name[NAME_BYTES];

	snprintf(name, sizeof(name), "%.*s", (int)a->name_bytes, a->name);
	begin_event(out, phase, a->slice.group, a->slice.track, ns);
	fputs(",\"cat\":\"annotation\",\"name\":", out);
	print_string(out, name);
	if (*a->text && phase != 'e') {
		fputs(",\"args\":{\"text\":", out);
		print_string(out, a->text);
		fputc('}', out);
	}
}

void trace_add_annotation(const struct trace_window *window,
			  const struct trace_annotation *a,
			  enum trace_annotation_kind kind)
{
	uint64_t start_ns = MAX(a->slice.start_ns, window->from_ns);
	uint64_t end_ns =
		MIN(kind == TRACE_MARK ? a->slice.start_ns : a->slice.end_ns,
		    window->to_ns);
	FILE *out = window->out;

	if (start_ns > end_ns)
		return;
	if (kind == TRACE_MARK) {
		begin_annotation(out, 'i', a, start_ns);
		fputs(",\"s\":\"t\"}", out);
	} else if (kind == TRACE_NESTED_RANGE) {
		begin_annotation(out, 'X', a, start_ns);
		fprintf(out, ",\"dur\":" TIME "}",
			MICROSECONDS(end_ns - start_ns));
	} else {
		for (int i = 0; i < 2; i++) {
			begin_annotation(out, "be"[i], a,
					 i ? end_ns : start_ns);
			fprintf(out, ",\"id2\":{\"local\":\"%#" PRIx64 "\"}}",
				a->id);
		}
	}
}

void trace_add_arrow(const struct trace_window *window, uint64_t id,
		     const struct trace_slice *from,
		     const struct trace_slice *to)
{
	const struct trace_slice *ends[] = { from, to };

	if (!is_within(window, from->start_ns) ||
	    !is_within(window, to->start_ns))
		return;
	for (int i = 0; i < 2; i++) {
		begin_event(window->out, "sf"[i], ends[i]->group,
			    ends[i]->track, ends[i]->start_ns);
		/* Without "bp", the head would bind to the next slice to begin. */
		fprintf(window->out,
			",\"name\":\"submit\",\"cat\":\"flow\",\"id\":%" PRIu64
			"%s}",
			id, i ? ",\"bp\":\"e\"" : "");
	}
}

void trace_add_marker(FILE *out, uint64_t ns, const char *name)
{
	fprintf(out,
		TRACE_SEPARATOR
		"{\"ph\":\"i\",\"s\":\"g\",\"name\":\"%s\",\"ts\":" TIME "}",
		name, MICROSECONDS(ns));
}

void trace_end(FILE *out, bool shares_clock, struct trace_losses losses)
{
	fprintf(out,
		"\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"clock\":\"%s\",\"dropped_stays\":%" PRIu64
		",\"dropped_activities\":%" PRIu64
		",\"dropped_guest_events\":%" PRIu64 "}}\n",
		shares_clock ? "shared" : "free", losses.blocks,
		losses.activities, losses.guest_events);
}
