/* SPDX-License-Identifier: MIT */
/*
 * A scene draws or computes results, each with a label. It runs once on Tycho and
 * once on lavapipe, and results with the same label must agree. None may be
 * blank, and no two of one scene may agree with each other: so every piece of
 * state that a scene varies is seen to matter.
 */
#ifndef SCENE_H
#define SCENE_H

#include "../draw.h"
#include "result.h"

#define USUAL_TOLERANCE ((struct tolerance){ 2.01 / 255, 0.005 })
/* Where a line's pixels are is left a little open, above all at its ends. */
#define LINE_TOLERANCE ((struct tolerance){ 8.0 / 255, 0.012 })
#define EXACT ((struct tolerance){ 0, 0 })

enum scene_flag {
	/* Two of its results may be the same. */
	SCENE_REPEATS = 1 << 0,
	/* Its device has robustBufferAccess. */
	SCENE_ROBUST = 1 << 1,
	/* It covers those formats that the driver reports. */
	SCENE_FORMATS = 1 << 2,
};

struct scene {
	const char *name;
	void (*run)(void);
	uint32_t flags;
};

/* Each ends with a scene that has no name. */
extern const struct scene compute_scenes[], copy_scenes[], format_scenes[],
	output_scenes[], pass_scenes[], primitive_scenes[], texture_scenes[];

/* For the results that follow. Each scene starts with the usual one. */
extern struct tolerance tolerance;

/* Formats a label, which lasts until the next. */
const char *labelled(const char *format, ...)
	__attribute__((format(printf, 1, 2)));
/* False on lavapipe if Tycho made no result whose label is this and a space. */
bool is_wanted(const char *first_word);

/* These run the commands that have been recorded. */
void emit_buffer(const char *label, enum kind kind, struct buffer buffer);
void emit_level(const char *label, const struct image *image, uint32_t level);
void emit_frame(const char *label, struct frame frame);

#define DRAW(label, ...) emit_frame(label, draw_frame(USUAL(__VA_ARGS__)))

#endif
