// SPDX-License-Identifier: MIT
/* A grid that splits each cell with many points in four. Writes refine.png. */
#include <png.h>

#include "example.cuh"

enum {
	SIDE = 512,
	POINTS = 4096,
	THREADS = 64,
	CROWD = 12,
	SMALLEST = 8
};

struct Cell {
	int x, y, side;

	__host__ __device__ Cell quarter(int n) const
	{
		return { x + n % 2 * side / 2, y + n / 2 * side / 2, side / 2 };
	}
	__host__ __device__ bool holds(int2 p) const
	{
		return p.x >= x && p.x < x + side && p.y >= y && p.y < y + side;
	}
	/* Smaller cells are warmer. */
	__host__ __device__ uchar3 colour(int pixel) const
	{
		if (pixel < side || pixel % side == 0)
			return make_uchar3(120, 120, 130);
		return make_uchar3(255, 255 - 720 / side, 255 - 1600 / side);
	}
	__host__ __device__ int place(int pixel) const
	{
		return (y + pixel / side) * SIDE + x + pixel % side;
	}
};

/* A block for each quarter of the parent. */
__global__ void refine(Cell parent, const int2 *points, uchar3 *picture)
{
	Cell cell = parent.quarter(blockIdx.x);
	int count = 0;

	for (int n = threadIdx.x; n < POINTS; n += THREADS)
		count += __syncthreads_count(cell.holds(points[n]));
	if (count <= CROWD || cell.side == SMALLEST) {
		for (int n = threadIdx.x; n < cell.side * cell.side;
		     n += THREADS)
			picture[cell.place(n)] = cell.colour(n);
	} else if (!threadIdx.x) {
		refine<<<4, THREADS>>>(cell, points, picture);
	}
}

/* Returns the cells that it ends in. */
static int verify(Cell cell, const int2 *points, const uchar3 *picture)
{
	int count = 0, cells = 0;

	for (int n = 0; n < POINTS; n++)
		count += cell.holds(points[n]);
	for (int n = 0; n < 4 && count > CROWD && cell.side > SMALLEST; n++)
		cells += verify(cell.quarter(n), points, picture);
	for (int n = 0; !cells && n < cell.side * cell.side; n++) {
		uchar3 colour = cell.colour(n);

		if (memcmp(&picture[cell.place(n)], &colour, sizeof(colour)))
			errx(1, "the cell at %d, %d is wrong", cell.x, cell.y);
	}
	return cells ?: 1;
}

int main(int argc, char **argv)
{
	const char *path = argc > 1 ? argv[1] : "refine.png";
	png_image png = { NULL, PNG_IMAGE_VERSION, SIDE, SIDE, PNG_FORMAT_RGB };
	uchar3 *picture = shared_array<uchar3>(SIDE * SIDE);
	int2 *points = shared_array<int2>(POINTS);
	const Cell whole = { 0, 0, SIDE };

	/* A spiral, which thins towards its end. */
	for (int n = 0; n < POINTS; n++) {
		double t = drand48() * drand48(),
		       radius = 220 * t + 24 * drand48();

		points[n] = make_int2(SIDE / 2 + radius * cos(14 * t),
				      SIDE / 2 + radius * sin(14 * t));
	}
	refine<<<4, THREADS>>>(whole, points, picture);
	check(cudaGetLastError());
	check(cudaDeviceSynchronize());
	int cells = verify(whole, points, picture);

	for (int n = 0; n < POINTS; n++)
		picture[points[n].y * SIDE + points[n].x] =
			make_uchar3(20, 30, 90);
	if (!png_image_write_to_file(&png, path, 0, picture, 0, NULL))
		errx(1, "cannot write %s: %s", path, png.message);
	printf("%d cells in %s, verified against the CPU\n", cells, path);
	return finish();
}
