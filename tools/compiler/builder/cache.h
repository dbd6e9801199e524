/* SPDX-License-Identifier: MIT */
/* The builder's products on disk. A cache that cannot be used is passed over. */
#ifndef BUILDER_CACHE_H
#define BUILDER_CACHE_H

#include "lib/file.h"

struct cache_entry {
	struct text key;
	struct text product;
	struct text log;
};

/* Given the key, fills in the rest, whose data the caller frees. */
bool cache_find(struct cache_entry *entry);
void cache_add(const struct cache_entry *entry);

#endif
