// SPDX-License-Identifier: MIT
#version 450
layout(binding = 0) readonly buffer In { mat4 a; vec4 v; };
layout(binding = 1) buffer Out {
	mat4 square, transposed, outer, scaled, identity4, identity3, identity2;
	mat3x4 oblong;
	vec4 column, row, determinants;
};

void main()
{
	square = a * a;
	transposed = transpose(a);
	outer = outerProduct(v, a[1]);
	scaled = a * 3;
	identity4 = inverse(a) * a;
	identity3 = mat4(inverse(mat3(a)) * mat3(a));
	identity2 = mat4(inverse(mat2(a)) * mat2(a));
	oblong = mat2x4(a) * transpose(mat2x3(a));
	column = a * v;
	row = v * a;
	determinants = vec4(determinant(mat2(a)), determinant(mat3(a)), determinant(a), 0);
}
