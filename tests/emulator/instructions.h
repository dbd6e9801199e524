/* SPDX-License-Identifier: MIT */
/* The groups of the instruction test. Each returns how many cases failed. */
#ifndef INSTRUCTIONS_H
#define INSTRUCTIONS_H

#include "fixture.h"

int test_arithmetic(void);
int test_memory(void);
int test_control(void);
int test_warp(void);
int test_texture(void);
int test_image(void);
int test_random_views(void);
int test_bad_views(void);

#endif
