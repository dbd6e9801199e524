// SPDX-License-Identifier: MIT
#version 450
#extension GL_EXT_scalar_block_layout : require

/* Each word of the buffers holds its index, so that a load tells where it was from. */
struct Part { uint a; uvec3 b; uint c[2]; };
layout(binding = 0, std140) uniform Padded { uint first; Part parts[3]; layout(row_major) mat3x2 rows; mat3x2 columns; } padded;
layout(binding = 0, scalar) readonly buffer Tight { uint first; uvec4 odd; Part parts[]; } tight;
layout(binding = 1) buffer Out { uint results[]; };
layout(binding = 1, std430) buffer Copy { uint skipped[64]; Part part; layout(row_major) mat2 rows; } copy;
layout(binding = 2) uniform Array { uint word; } array[3];
layout(binding = 3) uniform Dynamic { uint word; } dynamic[2];
layout(push_constant) uniform Push { uint one, two; uvec2 table[15]; };

uint k = 0;

void put(uint word) { results[k++] = word; }
void put(float word) { put(floatBitsToUint(word)); }

void main()
{
	mat3x2 whole = padded.rows;

	put(padded.parts[1].b.y);
	put(padded.parts[two].c[one]);
	put(padded.rows[2][1]);
	put(padded.rows[one][0]);
	put(padded.rows[0][one]);
	put(whole[two].x);
	put(padded.columns[two][one]);
	put(tight.odd.wzyx.x + 100 * tight.odd.x);
	put(tight.parts[two].b.z);
	put(uint(tight.parts.length()));
	put(table[14].y);
	put(table[two + one][one]);
	put(array[1].word);
	put(array[two].word);
	put(dynamic[0].word);
	put(dynamic[one].word);
	copy.part = padded.parts[one];
	copy.rows = mat2(padded.columns);
}
