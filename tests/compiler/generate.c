// SPDX-License-Identifier: MIT
/*
 * Writes seeded random functions with no undefined behaviour, in what C and
 * CUDA C have in common: generate SEED COUNT. random.h defines their words.
 */
#include <stdio.h>
#include <stdlib.h>

#define VARIABLES 4
#define HELPERS 3

static const char *const types[] = { "uint8_t", "uint16_t", "uint32_t",
				     "uint64_t" };
static int helpers, labels;

static int pick(int count)
{
	return (int)(lrand48() % count);
}

#define ONE_OF(...)                                                \
	({                                                         \
		static const char *const _all[] = { __VA_ARGS__ }; \
		_all[pick(sizeof(_all) / sizeof(_all[0]))];        \
	})

static void expand(const char *pattern, int depth);

static const char *integer(int depth)
{
	if (depth <= 0)
		return ONE_OF("v#_#", "v#_#", "v2_#", "v3_#", "$u", "%u", "s.b",
			      "s.c[#]", "s.d", "array[v2_# & 7]");
	return ONE_OF(
		"(0u + I + I)", "(0u + I - I)", "(1u * I * I)", "(I & I)",
		"(I | I)", "(I ^ I)", "(~(0u + I))", "((0u + I) << (I & 31))",
		"((uint64_t)I << (I & 63))", "((uint64_t)I >> (I & 63))",
		"(uint64_t)((int64_t)I >> (I & 63))",
		"(uint32_t)((int32_t)I >> (I & 31))", "((0u + I) / (I | 1u))",
		"(uint64_t)((int64_t)(int32_t)I * (int32_t)I)",
		"(uint64_t)((int64_t)(int32_t)I * 4)", "((uint64_t)I >> 32)",
		"(uint32_t)((int16_t)I / ((int8_t)I | 1))",
		"(uint64_t)(int8_t)I", "(uint32_t)(int16_t)I", "(uint32_t)I",
		"(uint8_t)I", "(C ? I : I)", "(uint32_t)C", "whole(F)");
}

static const char *real(int depth)
{
	if (depth <= 0)
		return ONE_OF("f#", "d#", "%.25f", "%.1");
	return ONE_OF("(F + F)", "(F - F)", "(F * F)", "(F / F)", "(- F)",
		      "(float)F", "(float)(int32_t)I", "(double)(uint64_t)I",
		      "(C ? F : F)");
}

static const char *condition(int depth)
{
	if (depth <= 0)
		return ONE_OF("(v#_# & 1)", "(v2_# < v2_#)", "p#", "(f# < d#)");
	return ONE_OF("((uint64_t)I < I)", "((int32_t)I >= (int32_t)I)",
		      "((I & 3) == 1)", "(F > F)", "(C && C)", "(C || C)",
		      "(!C)");
}

static const char *statement(int depth)
{
	if (depth <= 0)
		return ONE_OF(
			"v#_# = i;\n", "v#_# += i;\n", "v3_# ^= i;\n",
			"f# = r;\n", "d# = r;\n", "array[i & 7] = i;\n",
			"p# = c;\n", "s.c[#] = i;\n", "H",
			"{ uint32_t t = v2_0; v2_0 = v2_1; v2_1 = t; }\n");
	return ONE_OF(
		"SS", "SSS", "if (c) {\nSS}\n", "if (c) {\nS} else {\nS}\n",
		"for (int n = i & 3; n >= 0; n--) {\nSif (c) continue;\nS\n"
		"if (c) break;\nv2_# += n;\n}\n",
		"{ int n = 0; do {\nSS} while (++n < 3 && c); }\n",
		"switch (i & 7) {\ncase 0: Scase 1: Sbreak;\n"
		"case 2: case 5: Sbreak;\ncase 3: v2_#++; break;\n"
		"case 4: v3_#--; break;\ndefault: S}\n",
		"if ((i & 31) == 7) goto done;\nS", "G");
}

/* A cycle with two ways in. */
static void tangle(int depth)
{
	int label = labels++;

	printf("{ int n = 0; if (v2_%d & 2) goto b%d;\na%d:;\n",
	       pick(VARIABLES), label, label);
	expand("S", depth);
	printf("b%d:;\n", label);
	expand("S", depth);
	printf("if (++n < 2 + (v0_1 & 1)) goto a%d; }\n", label);
}

/* Once all are written, they are also called through a table, and recursively. */
static void call_helper(void)
{
	int how = pick(helpers < HELPERS ? 1 : 3);

	if (how == 0)
		printf("s = helper%d(", pick(helpers));
	else if (how == 1)
		printf("s = table[v2_%d %% %d](", pick(VARIABLES), HELPERS);
	else
		printf("s = descend(v0_%d & 3, ", pick(VARIABLES));
	printf("s, v3_%d, &v2_%d);\n", pick(VARIABLES), pick(VARIABLES));
}

static int is_letter(char c)
{
	return (c >= 'a' && c <= 'z') || c == '_' || c == '.';
}

static void expand(const char *pattern, int depth)
{
	for (const char *c = pattern; *c; c++) {
		/* Alone, i, r and c start an expression afresh. */
		int alone = (c == pattern || !is_letter(c[-1])) &&
			    !is_letter(c[1]);
		int below = *c >= 'a' ? pick(4) : depth - 1 - (pick(4) == 0);

		if (*c == 'I' || (alone && *c == 'i'))
			expand(integer(below), below);
		else if (*c == 'F' || (alone && *c == 'r'))
			expand(real(below), below);
		else if (*c == 'C' || (alone && *c == 'c'))
			expand(condition(below), below);
		else if (*c == 'S')
			expand(statement(below), below);
		else if (*c == 'G')
			tangle(depth);
		else if (*c == 'H' && helpers)
			call_helper();
		else if (*c == 'H')
			puts(";");
		else if (*c == '#' || *c == '%' || *c == '$')
			printf("%d", pick(*c == '#' ? VARIABLES :
					  *c == '%' ? 40 :
						      1 << 30));
		else
			putchar(*c);
	}
}

static void write_body(int depth)
{
	puts("uint32_t array[8] = { 1, 2, 3, (uint32_t)seed };");
	for (int n = 0; n < VARIABLES; n++) {
		for (int t = 0; t < VARIABLES; t++)
			printf("%s v%d_%d = seed = mix(seed, 1);\n", types[t],
			       t, n);
		printf("float f%d = v1_%d; double d%d = v2_%d; bool p%d = v0_%d & 4;\n",
		       n, n, n, n, n, n);
	}
	expand("SSS", depth);
	puts("done:");
	for (int n = 0; n < VARIABLES; n++) {
		for (int t = 0; t < VARIABLES; t++)
			printf("seed = mix(seed, v%d_%d);\n", t, n);
		printf("seed = mix(mix(mix(seed, exact(f%d)), exact(d%d)), p%d);\n",
		       n, n, n);
	}
	puts("seed = mix(seed, array[seed & 7]);");
}

static void write_recursion(void)
{
	puts("APART struct mixed descend(int depth, struct mixed s, uint64_t seed, uint32_t *p) {");
	puts("uint32_t mine = *p; bool odd = seed & 1;");
	puts("if (depth) s = descend(depth - 1, s, seed >> 1, &mine);");
	helpers--;
	write_body(2);
	helpers++;
	puts("if (depth && odd) s = descend(depth - 1, s, seed, p);");
	puts("*p += mine; s.d ^= seed; return s;\n}");
}

int main(int argc, char **argv)
{
	long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;

	if (count <= 0)
		return EXIT_FAILURE;
	srand48(strtol(argv[1], NULL, 10));
	puts("/* NOLINTBEGIN: random code is not written for its looks. */");
	for (; helpers < HELPERS; helpers++) {
		printf("APART struct mixed helper%d(struct mixed s, uint64_t seed, uint32_t *p) {\n",
		       helpers);
		write_body(2);
		puts("s.b += *p; *p = seed; s.d ^= seed; return s;\n}");
	}
	puts("SHARED struct mixed (*table[])(struct mixed, uint64_t, uint32_t *) = {");
	for (int n = 0; n < HELPERS; n++)
		printf("helper%d,", n);
	puts("};");
	write_recursion();
	for (long n = 0; n < count; n++) {
		printf("EXPORTED uint64_t random%ld(uint64_t seed) {\n", n);
		puts("struct mixed s = { 1, { 2, 3, 4, 5 }, seed };");
		write_body(4);
		puts("return mix(mix(seed, s.b), s.d + s.c[seed & 3]);\n}");
	}
	printf("#define FOR_EACH_RANDOM(each)");
	for (long n = 0; n < count; n++)
		printf(" each(random%ld)", n);
	puts("\n/* NOLINTEND */");
	return EXIT_SUCCESS;
}
