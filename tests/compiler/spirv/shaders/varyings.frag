// SPDX-License-Identifier: MIT
#version 450
layout(location = 0) in float smooth_x;
layout(location = 0, component = 3) in float shared_location;
layout(location = 1) noperspective in float linear_x;
layout(location = 2) flat in ivec2 ids;
layout(location = 4) in Block { mat2 matrix; float array[3]; layout(location = 31) float last; } block;
layout(location = 10) centroid in float centroid_x;
layout(location = 11) in float unwritten;
layout(location = 0) out vec4 colors[2];

void main()
{
	ivec2 pixel = ivec2(gl_FragCoord);

	colors[0] = vec4(smooth_x, linear_x, centroid_x, shared_location + unwritten);
	colors[1] = vec4(ids.x + 10 * ids.y, block.matrix[pixel.x % 2][pixel.y % 2], block.array[pixel.x % 3], block.last);
}
