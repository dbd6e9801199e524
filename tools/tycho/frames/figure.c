// SPDX-License-Identifier: MIT
/* Runs as SVG: the times of each frame, and bars that compare several. */
#include <err.h>
#include <math.h>
#include <stdlib.h>

#include "lib/plot/plot.h"
#include "lib/words.h"
#include "tycho/frames/report.h"

#define CURVE_PANELS 2

/* One of each flip's times, against the time since the warm-up. Free its points. */
static struct plot_series series_of(struct json_object *run, const char *key)
{
	struct json_object *flips = member(run, "flips"), *flip;
	struct plot_point *points =
		calloc(json_object_array_length(flips), sizeof(*points));
	struct plot_series series = { text_in(run, "label"), PLOT_DOTS,
				      points };
	double ms = 0;

	if (!points)
		err(EXIT_FAILURE, NULL);
	for_each_element(flip, flips) {
		ms += number_in(flip, "interval_ns") / 1e6;
		points[series.count++] = (struct plot_point){
			ms, member(flip, key) ? number_in(flip, key) / 1e6 : NAN
		};
	}
	return series;
}

void frames_print_svg(FILE *out, const void *subject)
{
	const struct frames_report *report = subject;
	struct json_object *first = json_object_array_get_idx(report->runs, 0);
	size_t count = json_object_array_length(report->runs);
	struct plot_series renders[FRAMES_MAX_RUNS], intervals[FRAMES_MAX_RUNS];
	const char *labels[FRAMES_MAX_RUNS];
	double missed[FRAMES_MAX_RUNS];
	struct plot_panel panels[CURVE_PANELS + 1 + FRAMES_MAX_PANELS] = {
		{ "Submission to fence",
		  { "ms since the warm-up" },
		  { "ms", 10 },
		  renders,
		  count },
		{ "Flip to flip",
		  { "ms since the warm-up" },
		  { "ms" },
		  intervals,
		  count },
		{ "Refreshes missed",
		  { "%" },
		  .bars = { labels, count, .values = missed } },
	};
	size_t used = CURVE_PANELS + 1;

	for (size_t i = 0; i < count; i++) {
		struct json_object *run =
			json_object_array_get_idx(report->runs, i);

		labels[i] = text_in(run, "label");
		renders[i] = series_of(run, "render_ns");
		intervals[i] = series_of(run, "interval_ns");
		missed[i] = 100 * number_in(run, "missed") /
			    number_in(run, "refreshes");
	}
	for (size_t i = 0; i < report->panel_count; i++)
		panels[used++] = (struct plot_panel){
			report->panels[i].title,
			.bars = { labels, count,
				  .values = report->panels[i].values }
		};
	plot_print(
		out,
		&(struct plot){
			"Frame times",
			text_of("%s %s, with %s timing; CPU time on the %s clock",
				count > 1 ? "The first run is on" : "On",
				text_in(first, "chip"),
				text_in(first, "timing"),
				text_in(first, "clock")),
			"Times are a model's, and were not measured on a chip.",
			panels, used, 2 });
	for (size_t i = 0; i < count; i++) {
		free((void *)renders[i].points);
		free((void *)intervals[i].points);
	}
}
