// SPDX-License-Identifier: MIT
/* Conversions of texels, against values worked out from Vulkan's rules. */
#include <math.h>

#include "requests.h"

#define FORMAT(layout, kind) \
	TYCHO_FORMAT(TYCHO_LAYOUT_##layout, TYCHO_CHANNEL_##kind)
#define REALS(...)                       \
	{                                \
		.reals = { __VA_ARGS__ } \
	}

static void values_are_clamped_and_rounded_to_the_nearest(void **state)
{
	static const struct {
		uint32_t format;
		union texel texel;
		uint64_t bits;
	} cases[] = {
		{ FORMAT(8_8_8_8, UNORM), REALS(NAN, -1, 0.499F, 7),
		  0xff7f0000 },
		{ FORMAT(8_8_8_8, SNORM), REALS(NAN, -7, 0.6F, 1), 0x7f4c8100 },
		{ FORMAT(8_8_8_8, UNORM) | TYCHO_FORMAT_SRGB | TYCHO_FORMAT_BGR,
		  REALS(0.5F, 0.002F, NAN, 0.2F), 0x33bc0700 },
		{ FORMAT(8_8, UNSIGNED), { { 256, 3 } }, 0x03ff },
		{ FORMAT(10_10_10_2, SIGNED),
		  { { 600, -600, -1, -3 } },
		  0xbff801ff },
		{ FORMAT(10_10_10_2, SNORM), REALS(1, -1, 0, -1), 0xc00805ff },
		{ FORMAT(24, UNORM), REALS(1), 0xffffff },
		{ FORMAT(16_16_16_16, FLOAT),
		  REALS(-2, 65520, 0x1p-24F, 1 + 0x3p-11F),
		  0x3c0200017c00c000 },
		{ FORMAT(11_11_10, FLOAT), REALS(-1, 1e9F, INFINITY),
		  0x7bfU << 11 | 0x3e0U << 22 },
		{ FORMAT(11_11_10, FLOAT), REALS(NAN, 0x1p-20F, 1),
		  0x7ff | 1 << 11 | 0x1e0 << 22 },
		{ FORMAT(9_9_9_E5, FLOAT), REALS(0.9999F, 0.5F, -1),
		  256 | 128 << 9 | 16U << 27 },
		{ FORMAT(9_9_9_E5, FLOAT), REALS(1e9F, NAN, 128),
		  511 | 1 << 18 | 31U << 27 },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		uint64_t bits = 0;

		format_pack(cases[i].format, cases[i].texel, &bits);
		assert_int_equal(bits, cases[i].bits);
	}
}

static void the_two_least_snorm_codes_are_both_minus_one(void **state)
{
	const uint32_t bits = 0x200 | 0x201 << 10 | 0x1ff << 20 | 2U << 30;
	const union texel expected = REALS(-1, -1, 1, -1);
	union texel texel = format_unpack(FORMAT(10_10_10_2, SNORM), &bits);

	assert_memory_equal(&texel, &expected, sizeof(texel));
}

static void check_round_trips(struct fixture *fixture, uint32_t format)
{
	for (int trial = 0; trial < 2000; trial++) {
		uint64_t bits[] = { fixture_random(fixture),
				    fixture_random(fixture) };
		union texel first = format_unpack(format, bits), second;
		uint8_t packed[17];

		memset(packed, 0x5a, sizeof(packed));
		format_pack(format, first, packed);
		assert_int_equal(packed[tycho_format_bytes(format)], 0x5a);
		second = format_unpack(format, packed);
		for (int n = 0; n < CHANNELS; n++)
			if (first.words[n] != second.words[n] &&
			    (TYCHO_FORMAT_KIND(format) != TYCHO_CHANNEL_FLOAT ||
			     !isnan(first.reals[n]) || !isnan(second.reals[n])))
				fail_msg("format %#x: %#x became %#x", format,
					 first.words[n], second.words[n]);
	}
}

static void what_is_unpacked_packs_to_the_same_value(void **state)
{
	int drawable = 0;

	for (uint32_t format = 0; format <= 0x1ffff; format++) {
		drawable += tycho_format_is_drawable(format);
		if (tycho_format_is_valid(format) &&
		    !tycho_format_is_compressed(format))
			check_round_trips(*state, format);
	}
	/* Of 8 bits, 16, 32, 24, three with 16 in all, and two with 32. */
	assert_int_equal(drawable, 20 + 15 + 9 + 1 + 8 + 9);
}

int main(void)
{
	const struct CMUnitTest formats[] = {
		cmocka_unit_test(values_are_clamped_and_rounded_to_the_nearest),
		cmocka_unit_test(the_two_least_snorm_codes_are_both_minus_one),
		RIG_TEST(what_is_unpacked_packs_to_the_same_value),
	};

	return cmocka_run_group_tests(formats, NULL, NULL) != 0;
}
