// SPDX-License-Identifier: MIT
/* Finding frames in logs whose answers are known. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "tycho/frames/flips.h"

#define RENDERER "        renderer-11      (     10) [000]     1."
#define OTHER "           other-20      (     20) [000]     1."
#define WORKER "     kworker/0:1-5       (      5) [000]     1."

/* us has six digits. */
#define SUBMIT(who, us, queue, job) \
	who us ": tycho_job_submit: queue=" #queue " job=" #job " error=0\n"
#define DONE(us, queue, job) \
	WORKER us ": tycho_job_done: queue=" #queue " job=" #job " error=0\n"
#define COMMIT(us, fb) RENDERER us ": tycho_commit: fb=" #fb "\n"
/* A refresh takes 1,000 ns. */
#define LATCH(us, fb, vblank, modeset)                                      \
	WORKER us ": tycho_flip: fb=" #fb " vblank=" #vblank " ns=" #vblank \
		  "000 modeset=" #modeset "\n"
#define FLIP(us, fb, vblank) LATCH(us, fb, vblank, 0)

static struct flips find(const char *text, uint64_t warm_up)
{
	struct trace_log log;
	struct flips flips;

	assert_true(log_parse(&log, text, strlen(text)));
	assert_true(flips_find(&flips, &log, warm_up));
	log_release(&log);
	return flips;
}

/* clang-format off */

static void refreshes_without_a_new_frame_are_missed(void **state)
{
	struct flips flips = find(FLIP("000001", 1, 1)
				  FLIP("000002", 2, 9)
				  FLIP("000003", 1, 10)
				  FLIP("000004", 1, 11)
				  FLIP("000005", 2, 13), 2);

	assert_int_equal(flips.skipped, 2);
	assert_int_equal(flips.count, 2);
	assert_int_equal(flips.list[0].missed, 0);
	assert_int_equal(flips.list[1].missed, 2);
	assert_int_equal(flips.list[1].ns, 13000);
	assert_int_equal(flips.list[1].interval_ns, 3000);
	assert_false(flips.list[1].has_jobs);
	free(flips.list);
}

static void a_mode_set_begins_another_warm_up(void **state)
{
	struct flips flips = find(LATCH("000001", 1, 1, 1)
				  FLIP("000002", 2, 2)
				  LATCH("000003", 0, 3, 1)
				  LATCH("000004", 2, 50, 1)
				  FLIP("000005", 1, 51)
				  LATCH("000006", 1, 70, 1)
				  FLIP("000007", 2, 71), 1);

	assert_int_equal(flips.skipped, 3);
	assert_int_equal(flips.count, 3);
	for (size_t i = 0; i < flips.count; i++)
		assert_int_equal(flips.list[i].missed, 0);
	free(flips.list);
}

static void a_frame_has_its_process_s_jobs_since_the_last_commit(void **state)
{
	struct flips flips = find(COMMIT("000100", 1)
				  SUBMIT(OTHER, "000110", 7, 1)
				  SUBMIT(RENDERER, "000120", 9, 1) /* only binds */
				  SUBMIT(RENDERER, "000200", 3, 1)
				  SUBMIT(RENDERER, "000210", 4, 1)
				  FLIP("000300", 1, 1)
				  COMMIT("000310", 5) /* fails */
				  COMMIT("000320", 2)
				  SUBMIT(RENDERER, "000330", 3, 2)
				  DONE("000400", 4, 1)
				  DONE("000450", 3, 1)
				  DONE("000460", 3, 2)
				  COMMIT("000470", 1) /* blocks */
				  FLIP("000500", 2, 2)
				  DONE("000550", 7, 1)
				  FLIP("000600", 1, 3), 1);

	assert_int_equal(flips.count, 2);
	assert_int_equal(flips.list[0].render_ns, 250000);
	assert_int_equal(flips.list[1].render_ns, 130000);
	free(flips.list);
}

/* As kmscube does on Zink. A flip may be logged after the next commit. */
static void a_framebuffer_that_is_drawn_again_is_a_new_frame(void **state)
{
	struct flips flips = find(FLIP("000100", 1, 1)
				  SUBMIT(RENDERER, "000200", 3, 1)
				  COMMIT("000210", 2)
				  DONE("000220", 3, 1)
				  SUBMIT(RENDERER, "000300", 3, 2)
				  COMMIT("000310", 2)
				  FLIP("000320", 2, 2)
				  DONE("000330", 3, 2)
				  FLIP("000400", 2, 3), 1);

	assert_int_equal(flips.count, 2);
	assert_int_equal(flips.list[0].render_ns, 20000);
	assert_int_equal(flips.list[1].render_ns, 30000);
	assert_int_equal(flips.list[1].missed, 0);
	free(flips.list);
}

/* clang-format on */

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(refreshes_without_a_new_frame_are_missed),
		cmocka_unit_test(a_mode_set_begins_another_warm_up),
		cmocka_unit_test(
			a_frame_has_its_process_s_jobs_since_the_last_commit),
		cmocka_unit_test(
			a_framebuffer_that_is_drawn_again_is_a_new_frame),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
