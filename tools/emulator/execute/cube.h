/* SPDX-License-Identifier: MIT */
/* Between a cube's directions and its faces, as in Vulkan's table of them. */
#ifndef CUBE_H
#define CUBE_H

#include "emulator/execute/texture_unit.h"

#define CUBE_FACES 6

/* The longest component decides. Of equal ones z comes first, and then y. */
FORCE_INLINE u32v cube_face(const f32v direction[AXES])
{
	u32v x = (u32v)direction[0], y = (u32v)direction[1],
	     z = (u32v)direction[2];
	s32v size_x = (s32v)(x & ~SIGN_BIT), size_y = (s32v)(y & ~SIGN_BIT),
	     size_z = (s32v)(z & ~SIGN_BIT);

	return pick((size_z >= size_x) & (size_z >= size_y), 4 + (z >> 31),
		    pick(size_y >= size_x, 2 + (y >> 31), x >> 31));
}

/* Negates the lanes whose face is -x, -y or -z. */
FORCE_INLINE f32v cube_signed(u32v face, f32v value)
{
	return (f32v)((u32v)value ^ face << 31);
}

/* A vector's parts along a face's rows, down its columns, and out through it. */
FORCE_INLINE void cube_to_face(u32v face, const f32v vector[AXES],
			       f32v parts[AXES])
{
	s32v is_x = (s32v)face < 2, is_y = face >> 1 == 1;
	f32v x = vector[0], y = vector[1], z = vector[2];

	parts[0] = pick_floats(is_y, x,
			       cube_signed(face, pick_floats(is_x, -z, x)));
	parts[1] = pick_floats(is_y, cube_signed(face, z), -y);
	parts[2] = cube_signed(face,
			       pick_floats(is_x, x, pick_floats(is_y, y, z)));
}

FORCE_INLINE void cube_from_face(u32v face, const f32v parts[AXES],
				 f32v vector[AXES])
{
	s32v is_x = (s32v)face < 2, is_y = face >> 1 == 1;
	f32v along = cube_signed(face, parts[0]);
	f32v out = cube_signed(face, parts[2]);

	vector[0] = pick_floats(is_x, out, pick_floats(is_y, parts[0], along));
	vector[1] = pick_floats(is_y, out, -parts[1]);
	vector[2] = pick_floats(is_x, -along,
				pick_floats(is_y, cube_signed(face, parts[1]),
					    out));
}

/*
 * Takes a texel that is one step past an edge of its face to the texel that lies
 * there on the next face. One that is past two edges goes to its own corner.
 *
 * Counting half texels from the cube's centre, a face is size away, and its last
 * texels are size - 1 to the side. Crossing an edge swaps those two distances.
 */
FORCE_INLINE void cube_cross_edge(u32v size, u32v *face, u32v at[AXES])
{
	s32v is_past[] = { at[0] >= size, at[1] >= size };
	s32v crosses = is_past[0] ^ is_past[1];
	f32v last = to_floats(size - 1), parts[AXES], direction[AXES];

	for (int axis = 0; axis < 2; axis++) {
		f32v reach = pick_floats(crosses, last + 1, last);

		parts[axis] =
			pick_floats(is_past[axis],
				    pick_floats((s32v)at[axis], -reach, reach),
				    2 * to_floats(at[axis]) - last);
	}
	parts[2] = pick_floats(crosses, last, last + 1);
	cube_from_face(*face, parts, direction);
	*face = cube_face(direction);
	cube_to_face(*face, direction, parts);
	for (int axis = 0; axis < 2; axis++)
		at[axis] = truncated((parts[axis] + last) / 2);
}

#endif
