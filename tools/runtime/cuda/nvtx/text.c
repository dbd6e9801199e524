// SPDX-License-Identifier: MIT
#include "runtime/cuda/nvtx/text.h"

#include <iconv.h>
#include <stdint.h>
#include <wchar.h>

struct nvtx_text nvtx_narrow(const char *name)
{
	struct nvtx_text text = { 0 };

	for (size_t n = 0; name && name[n] && n + 1 < sizeof(text.utf8); n++)
		text.utf8[n] =
			(char)((unsigned char)name[n] < ' ' ? ' ' : name[n]);
	return text;
}

/* wcstombs() would depend on the program's locale. */
struct nvtx_text nvtx_wide(const wchar_t *name)
{
	iconv_t converter = iconv_open("UTF-8//IGNORE", "WCHAR_T");
	struct nvtx_text text = { 0 };
	char *from = (char *)name, *to = text.utf8;
	size_t left = name ? wcslen(name) * sizeof(*name) : 0;
	size_t room = sizeof(text.utf8) - 1;

	if ((intptr_t)converter == -1)
		return text;
	iconv(converter, &from, &left, &to, &room);
	iconv_close(converter);
	return nvtx_narrow(text.utf8);
}
