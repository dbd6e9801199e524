// SPDX-License-Identifier: MIT
#version 450
#extension GL_EXT_multiview : enable

#ifndef kill_frag
layout(location = 0) out vec4 target;
#endif

#define TINT layout(location = 0) in vec4 tint

bool is_black_square()
{
	return (int(gl_FragCoord.x) / 3 + int(gl_FragCoord.y) / 5) % 2 == 0;
}

#ifdef colour_frag
TINT;
void main() { target = tint; }
#endif

#ifdef flat_frag
flat TINT;
void main() { target = tint; }
#endif

#ifdef linear_frag
noperspective TINT;
void main() { target = tint; }
#endif

#ifdef centroid_frag
centroid TINT;
// Which point is taken is left open, but it is inside the triangle.
void main() { target = vec4(equal(tint, clamp(tint, -0.001, 1.001))) * vec4(1, 0.8, 0.2, 1); }
#endif

#ifdef white_frag
void main() { target = vec4(1); }
#endif

#ifdef sprite_frag
void main() { target = vec4(gl_PointCoord, 0, 1); }
#endif

#ifdef position_frag
void main() { target = vec4(fract(gl_FragCoord.x / 8 + gl_FragCoord.y / 4 + 0.01), gl_FragCoord.zw, gl_FrontFacing); }
#endif

#ifdef discard_frag
TINT;
void main()
{
	if (is_black_square())
		discard;
	target = tint;
}
#endif

#ifdef kill_frag
void main()
{
	if (is_black_square())
		discard;
}
#endif

#ifdef early_frag
layout(early_fragment_tests) in;
void main()
{
	if (is_black_square())
		discard;
	target = vec4(1);
}
#endif

#ifdef derivatives_frag
TINT;
// Linear in each direction, so that coarse and fine differ only as they are asked to.
void main()
{
	float product = tint.x * tint.y * 64;

	target = vec4(dFdxFine(product), dFdyFine(product), fwidth(tint.x * 8 - tint.y * 16),
		      dFdx(tint.x * tint.x * 32));
}
#endif

#ifdef wide_frag
TINT;
layout(location = 1) in vec4 vectors[7];
layout(location = 8) in mat4 matrix;
layout(location = 12) flat in ivec4 numbers;
layout(location = 13, component = 0) in float single;
layout(location = 13, component = 1) in vec3 triple;
layout(location = 14) in Block { vec4 last; };

void main()
{
	int column = int(gl_FragCoord.x) % 15;

	if (column < 7)
		target = vectors[column];
	else if (column < 11)
		target = matrix[column - 7];
	else
		target = vec4[](tint, (numbers & 15) / 15.0, vec4(single, triple), last)[column - 11];
}
#endif

#ifdef primitive_frag
void main() { target = vec4(gl_PrimitiveID % 3, gl_PrimitiveID % 5, gl_PrimitiveID, 8) / 8; }
#endif

#ifdef layer_frag
TINT;
void main() { target = vec4(tint.rg, gl_Layer / 2.0, gl_PrimitiveID / 32.0); }
#endif

#ifdef views_frag
TINT;
void main() { target = vec4(tint.rg, gl_ViewIndex / 5.0, 1); }
#endif

#ifdef targets_frag
TINT;
layout(location = 1) out vec4 others[3];

void main()
{
	target = tint;
	others = vec4[](tint.wzyx, 1 - tint, tint * tint);
}
#endif

#ifdef depth_frag
flat TINT;
void main()
{
	target = tint;
	gl_FragDepth = floor(tint.r * 3.99 + 4) / 8;
}
#endif

#ifdef mask_frag
TINT;
void main()
{
	target = vec4(tint.rg, gl_SampleMaskIn[0] / 15.0, 1);
	gl_SampleMask[0] = int(gl_FragCoord.x) / 4;
}
#endif

#ifdef cutout_frag
TINT;
void main() { target = vec4(tint.rgb, is_black_square()); }
#endif

#ifdef constants_frag
TINT;
layout(constant_id = 3) const float scale = 1;
layout(push_constant) uniform Push { layout(offset = 112) vec4 last; };

void main() { target = tint / scale + last; }
#endif

#ifdef inputs_frag
layout(input_attachment_index = 0, binding = 0) uniform subpassInput colours;
layout(input_attachment_index = 1, binding = 1) uniform subpassInput depths;
layout(location = 1) out vec4 second;

void main()
{
	target = vec4(0);
	second = vec4(subpassLoad(colours).bgr, subpassLoad(depths).r);
}
#endif
