// SPDX-License-Identifier: MIT
/* Any instructions, in any shape of launch, harm only their own queue. */
#include "victim.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
	victim_run_any_kernel(victim_begin(), &(struct input){ data, bytes });
	return 0;
}
