/* SPDX-License-Identifier: MIT */
/* This is both GLSL and C. */
struct pair {
	uint first;
	bool is_odd;
	uint rest[3];
};

FUNCTION uint collatz(uint n)
{
	for (uint steps = 0u; steps < 40u; steps++) {
		if (n <= 1u)
			return steps;
		n = n % 2u == 0u ? n / 2u : 3u * n + 1u;
	}
	return 100u + n;
}

FUNCTION uint branches(uint n)
{
	uint sum = 0u, a = n, b = 1u;

	for (uint i = 0u; i < n % 23u; i++) {
		uint old = a;

		a = b;
		b = old;
		switch ((n + i) % 7u) {
		case 0u:
			continue;
		case 1u:
		case 5u:
			sum += collatz(i + n);
			/* fall through */
		case 2u:
			sum *= 3u;
			break;
		default:
			do
				sum += a;
			while (sum % 5u == 1u && a % 5u != 0u);
		}
		if (sum % 11u == 10u || (i > 3u && collatz(sum) == 5u))
			break;
	}
	return sum + 7u * b;
}

/* The small arrays stay in values, and the large one goes to local memory. */
FUNCTION uint arrays(uint n)
{
	const uint table[5] = { 3u, 1u, 4u, 15u, 9u };
	uint large[100], square[3][4], sum = 0u;
	STRUCT pair pairs[4], copy;

	for (uint i = 0u; i < 100u; i++)
		large[i] = i * n;
	for (uint i = 0u; i < 12u; i++) {
		square[i / 4u][i % 4u] = table[(i + n) % 5u];
		pairs[i % 4u].rest[i / 4u] = i + n;
		pairs[i % 4u].first = i;
		pairs[i % 4u].is_odd = (i + n) % 2u == 1u;
	}
	for (uint i = 0u; i < 9u; i++) {
		large[(n + 37u * i) % 100u] += square[(n + i) % 3u][sum % 4u];
		copy = pairs[sum % 4u];
		copy.rest[n % 3u] += large[(n + 74u * i) % 100u];
		pairs[(n + i) % 4u] = copy;
		sum = 5u * sum + (copy.is_odd ? copy.rest[i % 3u] : copy.first);
	}
	return sum;
}
