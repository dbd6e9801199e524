/* SPDX-License-Identifier: MIT */
/* What grammar.py takes from Khronos's description of SPIR-V. */
#ifndef SPIRV_GRAMMAR_H
#define SPIRV_GRAMMAR_H

#include <stdint.h>

/* 1 if an opcode has a result, 2 if that has a type; -1 if there is no such opcode. */
int spirv_result_words(uint32_t number);

/* These give "(unknown)" for a number that has no name. */
const char *spirv_opcode_name(uint32_t number);
const char *spirv_glsl_name(uint32_t number);
const char *spirv_addressing_model_name(uint32_t number);
const char *spirv_built_in_name(uint32_t number);
const char *spirv_capability_name(uint32_t number);
const char *spirv_decoration_name(uint32_t number);
const char *spirv_execution_mode_name(uint32_t number);
const char *spirv_image_format_name(uint32_t number);
const char *spirv_memory_model_name(uint32_t number);
const char *spirv_storage_class_name(uint32_t number);

#endif
