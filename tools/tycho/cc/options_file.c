// SPDX-License-Identifier: MIT
/* --options-file: more arguments, split and quoted as in a shell, but not expanded. */
#include <ctype.h>
#include <string.h>

#include "lib/options.h"
#include "tycho/cc/build.h"

#define MAX_FILE_BYTES (16 << 20)

/* Unquotes the word in place, and returns what follows it; NULL if a quote is open. */
static char *end_word(char *at)
{
	char *to = at, quote = 0;

	for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
		if (*at == '\\' && quote != '\'' && at[1] &&
		    strchr("\\\"' $", at[1]))
			*to++ = *++at;
		else if (quote ? *at == quote : *at == '"' || *at == '\'')
			quote = (char)(quote ? 0 : *at);
		else
			*to++ = *at;
	}
	at += !!*at;
	*to = '\0';
	return quote ? NULL : at;
}

struct words read_options_file(const char *path)
{
	struct words words = { 0 };
	struct text text;
	int error = file_read(path, MAX_FILE_BYTES, &text);
	char *at = text.data;

	if (error)
		usage_error("cannot read %s: %s", path, strerror(-error));
	at += byte_order_mark_bytes(at, text.bytes);
	while (*(at += strspn(at, " \t\r\n\f\v"))) {
		words_add(&words, at);
		at = end_word(at);
		if (!at)
			usage_error("%s: a quote is not closed", path);
	}
	return words;
}
