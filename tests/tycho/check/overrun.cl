// SPDX-License-Identifier: MIT
kernel void overrun(global char *out)
{
	local int words[64], more[64];
	int i = get_local_id(0);

	words[i] = more[i] = i;
	out[i + 1] = words[63 - i] + more[i];
}
