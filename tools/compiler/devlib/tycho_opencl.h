/* SPDX-License-Identifier: MIT */
/* Read before every OpenCL C file. */
#ifndef TYCHO_OPENCL_H
#define TYCHO_OPENCL_H

#pragma clang system_header

/* With no doubles, singles are not promoted. */
#ifndef cl_khr_fp64
int __tycho_printf_singles(__constant const char *__format, ...)
	__attribute__((__format__(printf, 1, 2)));
#define printf __tycho_printf_singles
#endif

#endif
