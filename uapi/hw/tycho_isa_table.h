/* SPDX-License-Identifier: MIT */
/*
 * The instruction set. The encoder, decoder, disassembler and manual each
 * define TYCHO_OP and include this file. Opcodes are only ever added, at the
 * end.
 *
 * TYCHO_OP(name, number, mnemonic, unit, d, a, b, c, format, meaning)
 *
 * unit completes TYCHO_UNIT_, d to c complete TYCHO_OPERAND_, and F(x) in a
 * format stands for TYCHO_FORMAT_x.
 */
/* clang-format off */

/* Control */
TYCHO_OP(NOP, 1, "nop", CONTROL, NONE, NONE, NONE, NONE, F(PLAIN),
	 "nothing")
TYCHO_OP(EXIT, 2, "exit", CONTROL, NONE, NONE, NONE, NONE, F(PLAIN),
	 "the lane ends")
TYCHO_OP(TRAP, 3, "trap", CONTROL, NONE, NONE, NONE, NONE, F(PLAIN),
	 "the grid faults")
TYCHO_OP(BRA, 4, "bra", CONTROL, NONE, NONE, NONE, NONE, F(TARGET),
	 "go to the target")
TYCHO_OP(BRX, 5, "brx", CONTROL, NONE, W, NONE, NONE, F(PLAIN),
	 "go to code offset a")
TYCHO_OP(CALL, 6, "call", CONTROL, W, NONE, NONE, NONE, F(TARGET),
	 "d = next offset; one call deeper; go to the target")
TYCHO_OP(CALLX, 7, "callx", CONTROL, W, W, NONE, NONE, F(PLAIN),
	 "d = next offset; one call deeper; go to code offset a")
TYCHO_OP(RET, 8, "ret", CONTROL, NONE, W, NONE, NONE, F(PLAIN),
	 "one call shallower; go to code offset a")
TYCHO_OP(YIELD, 9, "yield", CONTROL, NONE, NONE, NONE, NONE, F(PLAIN),
	 "in time, let the warp's other lanes run")
TYCHO_OP(BAR, 10, "bar", CONTROL, NONE, W, W, P, F(PLAIN),
	 "wait at barrier a for b threads (0: all that live); tally c")
TYCHO_OP(BAR_ARRIVE, 11, "bar.arrive", CONTROL, NONE, W, W, NONE, F(PLAIN),
	 "count towards barrier a of b threads, without waiting")
TYCHO_OP(BAR_TALLY, 12, "bar.tally", CONTROL, W, W, NONE, NONE, F(PLAIN),
	 "d = true predicates when barrier a last opened")
TYCHO_OP(WARPSYNC, 13, "warpsync", CONTROL, NONE, W, NONE, NONE, F(PLAIN),
	 "wait until each live lane of mask a is at a warpsync")
TYCHO_OP(MEMBAR, 14, "membar", MEMORY, NONE, NONE, NONE, NONE, F(PLAIN),
	 "earlier accesses are seen everywhere before later ones")

/* Moves */
TYCHO_OP(MOV, 15, "mov", INTEGER, W, W, NONE, NONE, F(PLAIN),
	 "d = a")
TYCHO_OP(MOV_64, 16, "mov.64", INTEGER, X, X, NONE, NONE, F(PLAIN),
	 "d = a")
TYCHO_OP(PACK, 17, "pack", INTEGER, X, W, W, NONE, F(PLAIN),
	 "d = b << 32 | a")
TYCHO_OP(EXTEND, 18, "extend", INTEGER, X, W, NONE, NONE, F(SIGNED),
	 "d = a, widened")
TYCHO_OP(SEL, 19, "sel", INTEGER, W, W, W, P, F(PLAIN),
	 "d = c ? a : b")
TYCHO_OP(SEL_64, 20, "sel.64", INTEGER, X, X, X, P, F(PLAIN),
	 "d = c ? a : b")
TYCHO_OP(S2R, 21, "s2r", INTEGER, W, NONE, NONE, NONE, F(SPECIAL),
	 "d = a special register")
TYCHO_OP(CLOCK, 22, "clock", INTEGER, X, NONE, NONE, NONE, F(PLAIN),
	 "d = device time in cycles")
TYCHO_OP(TIMER, 23, "timer", INTEGER, X, NONE, NONE, NONE, F(PLAIN),
	 "d = device time in nanoseconds")
TYCHO_OP(SHFL, 24, "shfl", MEMORY, W, W, W, W, F(SHUFFLE),
	 "d = a of the lane that b picks, within the bounds in c")
TYCHO_OP(BALLOT, 25, "ballot", INTEGER, W, P, NONE, NONE, F(PLAIN),
	 "d = mask of the executing lanes whose a is true")

/* Predicates */
TYCHO_OP(PAND, 26, "pand", INTEGER, P, P, P, NONE, F(PLAIN),
	 "d = a && b")
TYCHO_OP(POR, 27, "por", INTEGER, P, P, P, NONE, F(PLAIN),
	 "d = a || b")
TYCHO_OP(PXOR, 28, "pxor", INTEGER, P, P, P, NONE, F(PLAIN),
	 "d = a != b")
TYCHO_OP(ISETP, 29, "isetp", INTEGER, P, W, W, NONE, F(COMPARE) | F(SIGNED),
	 "d = a compared with b")
TYCHO_OP(ISETP_64, 30, "isetp.64", INTEGER, P, X, X, NONE,
	 F(COMPARE) | F(SIGNED),
	 "d = a compared with b")
TYCHO_OP(FSETP, 31, "fsetp", SINGLE, P, W, W, NONE, F(COMPARE) | F(FTZ),
	 "d = a compared with b")
TYCHO_OP(DSETP, 32, "dsetp", DOUBLE, P, D, D, NONE, F(COMPARE),
	 "d = a compared with b")

/* 32-bit integers */
TYCHO_OP(IADD, 33, "iadd", INTEGER, W, W, W, NONE, F(SAT),
	 "d = a + b")
TYCHO_OP(ISUB, 34, "isub", INTEGER, W, W, W, NONE, F(SAT),
	 "d = a - b")
TYCHO_OP(IMUL, 35, "imul", INTEGER, W, W, W, NONE, F(PLAIN),
	 "d = low half of a * b")
TYCHO_OP(IMAD, 36, "imad", INTEGER, W, W, W, W, F(PLAIN),
	 "d = low half of a * b + c")
TYCHO_OP(IMULHI, 37, "imulhi", INTEGER, W, W, W, NONE, F(SIGNED),
	 "d = high half of a * b")
TYCHO_OP(IDIV, 38, "idiv", SPECIAL, W, W, W, NONE, F(SIGNED),
	 "d = a / b, towards 0, wrapping; all ones if b is 0")
TYCHO_OP(IREM, 39, "irem", SPECIAL, W, W, W, NONE, F(SIGNED),
	 "d = a - a / b * b; a if b is 0")
TYCHO_OP(IMIN, 40, "imin", INTEGER, W, W, W, NONE, F(SIGNED),
	 "d = the lesser of a and b")
TYCHO_OP(IMAX, 41, "imax", INTEGER, W, W, W, NONE, F(SIGNED),
	 "d = the greater of a and b")
TYCHO_OP(IABS, 42, "iabs", INTEGER, W, W, NONE, NONE, F(PLAIN),
	 "d = magnitude of signed a, wrapping")
TYCHO_OP(AND, 43, "and", INTEGER, W, W, W, NONE, F(PLAIN),
	 "d = a & b")
TYCHO_OP(OR, 44, "or", INTEGER, W, W, W, NONE, F(PLAIN),
	 "d = a | b")
TYCHO_OP(XOR, 45, "xor", INTEGER, W, W, W, NONE, F(PLAIN),
	 "d = a ^ b")
TYCHO_OP(SHL, 46, "shl", INTEGER, W, W, W, NONE, F(PLAIN),
	 "d = a << min(b, 32)")
TYCHO_OP(SHR, 47, "shr", INTEGER, W, W, W, NONE, F(SIGNED),
	 "d = a >> min(b, 32)")
TYCHO_OP(SHF_LEFT, 48, "shf.left", INTEGER, W, W, W, W, F(PLAIN),
	 "d = high word of (b << 32 | a) << min(c, 32)")
TYCHO_OP(SHF_RIGHT, 49, "shf.right", INTEGER, W, W, W, W, F(PLAIN),
	 "d = low word of (b << 32 | a) >> min(c, 32)")
TYCHO_OP(PRMT, 50, "prmt", INTEGER, W, W, W, W, F(PLAIN),
	 "byte i of d = byte n & 7 of b << 32 | a, or its sign if n & 8, where n is nibble i of c")
TYCHO_OP(BFE, 51, "bfe", INTEGER, W, W, W, W, F(SIGNED),
	 "d = the c & 255 bits of a from bit b & 255; bits past 31 read as a's extension")
TYCHO_OP(BFI, 52, "bfi", INTEGER, W, W, W, W, F(PLAIN),
	 "d = b, with c >> 8 & 255 bits from bit c & 255 taken from the low end of a")
TYCHO_OP(BREV, 53, "brev", INTEGER, W, W, NONE, NONE, F(PLAIN),
	 "d = a with its bits reversed")
TYCHO_OP(CLZ, 54, "clz", INTEGER, W, W, NONE, NONE, F(PLAIN),
	 "d = leading zeros of a")
TYCHO_OP(POPC, 55, "popc", INTEGER, W, W, NONE, NONE, F(PLAIN),
	 "d = ones in a")

/* 64-bit integers */
TYCHO_OP(IADD_64, 56, "iadd.64", INTEGER, X, X, X, NONE, F(PLAIN),
	 "d = a + b")
TYCHO_OP(ISUB_64, 57, "isub.64", INTEGER, X, X, X, NONE, F(PLAIN),
	 "d = a - b")
TYCHO_OP(IMUL_64, 58, "imul.64", INTEGER, X, X, X, NONE, F(PLAIN),
	 "d = low half of a * b")
TYCHO_OP(IMAD_WIDE, 59, "imad.wide", INTEGER, X, W, W, X, F(SIGNED),
	 "d = all of a * b, + c")
TYCHO_OP(IMULHI_64, 60, "imulhi.64", INTEGER, X, X, X, NONE, F(SIGNED),
	 "d = high half of a * b")
TYCHO_OP(IDIV_64, 61, "idiv.64", SPECIAL, X, X, X, NONE, F(SIGNED),
	 "as idiv")
TYCHO_OP(IREM_64, 62, "irem.64", SPECIAL, X, X, X, NONE, F(SIGNED),
	 "as irem")
TYCHO_OP(IMIN_64, 63, "imin.64", INTEGER, X, X, X, NONE, F(SIGNED),
	 "d = the lesser of a and b")
TYCHO_OP(IMAX_64, 64, "imax.64", INTEGER, X, X, X, NONE, F(SIGNED),
	 "d = the greater of a and b")
TYCHO_OP(AND_64, 65, "and.64", INTEGER, X, X, X, NONE, F(PLAIN),
	 "d = a & b")
TYCHO_OP(OR_64, 66, "or.64", INTEGER, X, X, X, NONE, F(PLAIN),
	 "d = a | b")
TYCHO_OP(XOR_64, 67, "xor.64", INTEGER, X, X, X, NONE, F(PLAIN),
	 "d = a ^ b")
TYCHO_OP(SHL_64, 68, "shl.64", INTEGER, X, X, W, NONE, F(PLAIN),
	 "d = a << min(b, 64)")
TYCHO_OP(SHR_64, 69, "shr.64", INTEGER, X, X, W, NONE, F(SIGNED),
	 "d = a >> min(b, 64)")

/* Single precision */
TYCHO_OP(FADD, 70, "fadd", SINGLE, W, W, W, NONE,
	 F(ROUND) | F(FTZ) | F(SAT) | F(NEGATE),
	 "d = a + b")
TYCHO_OP(FMUL, 71, "fmul", SINGLE, W, W, W, NONE,
	 F(ROUND) | F(FTZ) | F(SAT) | F(NEGATE),
	 "d = a * b")
TYCHO_OP(FFMA, 72, "ffma", SINGLE, W, W, W, W,
	 F(ROUND) | F(FTZ) | F(SAT) | F(NEGATE),
	 "d = a * b + c, rounded once")
TYCHO_OP(FDIV, 73, "fdiv", SPECIAL, W, W, W, NONE, F(ROUND) | F(FTZ),
	 "d = a / b")
TYCHO_OP(FSQRT, 74, "fsqrt", SPECIAL, W, W, NONE, NONE, F(ROUND) | F(FTZ),
	 "d = square root of a")
TYCHO_OP(FMIN, 75, "fmin", SINGLE, W, W, W, NONE, F(FTZ),
	 "d = the lesser; a number beats NaN, and -0 < +0")
TYCHO_OP(FMAX, 76, "fmax", SINGLE, W, W, W, NONE, F(FTZ),
	 "d = the greater, likewise")
TYCHO_OP(FROUND, 77, "fround", SPECIAL, W, W, NONE, NONE,
	 F(ROUND) | F(FTZ) | F(SAT),
	 "d = a rounded to a whole number")
TYCHO_OP(FRSQRT, 78, "frsqrt", SPECIAL, W, W, NONE, NONE, F(FTZ),
	 "d = 1 / square root of a, within 1 ulp")
TYCHO_OP(FSIN, 79, "fsin", SPECIAL, W, W, NONE, NONE, F(FTZ),
	 "d = sine of a radians, within 1 ulp")
TYCHO_OP(FCOS, 80, "fcos", SPECIAL, W, W, NONE, NONE, F(FTZ),
	 "d = cosine of a radians, within 1 ulp")
TYCHO_OP(FEX2, 81, "fex2", SPECIAL, W, W, NONE, NONE, F(FTZ),
	 "d = 2 to the power a, within 1 ulp")
TYCHO_OP(FLG2, 82, "flg2", SPECIAL, W, W, NONE, NONE, F(FTZ),
	 "d = base-2 logarithm of a, within 1 ulp")

/* Double precision */
TYCHO_OP(DADD, 83, "dadd", DOUBLE, D, D, D, NONE, F(ROUND) | F(NEGATE),
	 "d = a + b")
TYCHO_OP(DMUL, 84, "dmul", DOUBLE, D, D, D, NONE, F(ROUND) | F(NEGATE),
	 "d = a * b")
TYCHO_OP(DFMA, 85, "dfma", DOUBLE, D, D, D, D, F(ROUND) | F(NEGATE),
	 "d = a * b + c, rounded once")
TYCHO_OP(DDIV, 86, "ddiv", DOUBLE, D, D, D, NONE, F(ROUND),
	 "d = a / b")
TYCHO_OP(DSQRT, 87, "dsqrt", DOUBLE, D, D, NONE, NONE, F(ROUND),
	 "d = square root of a")
TYCHO_OP(DMIN, 88, "dmin", DOUBLE, D, D, D, NONE, F(PLAIN),
	 "as fmin")
TYCHO_OP(DMAX, 89, "dmax", DOUBLE, D, D, D, NONE, F(PLAIN),
	 "as fmax")
TYCHO_OP(DROUND, 90, "dround", DOUBLE, D, D, NONE, NONE, F(ROUND),
	 "d = a rounded to a whole number")

/* Conversions */
TYCHO_OP(I2F, 91, "i2f", SPECIAL, W, W, NONE, NONE, F(ROUND) | F(SIGNED),
	 "32-bit integer to single")
TYCHO_OP(L2F, 92, "l2f", SPECIAL, W, X, NONE, NONE, F(ROUND) | F(SIGNED),
	 "64-bit integer to single")
TYCHO_OP(I2D, 93, "i2d", DOUBLE, D, W, NONE, NONE, F(SIGNED),
	 "32-bit integer to double")
TYCHO_OP(L2D, 94, "l2d", DOUBLE, D, X, NONE, NONE, F(ROUND) | F(SIGNED),
	 "64-bit integer to double")
TYCHO_OP(F2I, 95, "f2i", SPECIAL, W, W, NONE, NONE,
	 F(ROUND) | F(FTZ) | F(SIGNED),
	 "single to 32-bit integer, clamped; NaN gives 0")
TYCHO_OP(F2L, 96, "f2l", SPECIAL, X, W, NONE, NONE,
	 F(ROUND) | F(FTZ) | F(SIGNED),
	 "single to 64-bit integer, clamped; NaN gives 1 << 63")
TYCHO_OP(D2I, 97, "d2i", DOUBLE, W, D, NONE, NONE, F(ROUND) | F(SIGNED),
	 "double to 32-bit integer, clamped; NaN gives 1 << 31")
TYCHO_OP(D2L, 98, "d2l", DOUBLE, X, D, NONE, NONE, F(ROUND) | F(SIGNED),
	 "double to 64-bit integer, clamped; NaN gives 1 << 63")
TYCHO_OP(F2D, 99, "f2d", DOUBLE, D, W, NONE, NONE, F(FTZ),
	 "single to double")
TYCHO_OP(D2F, 100, "d2f", DOUBLE, W, D, NONE, NONE, F(ROUND) | F(FTZ) | F(SAT),
	 "double to single")
TYCHO_OP(F2H, 101, "f2h", SPECIAL, W, W, NONE, NONE, F(ROUND),
	 "single to half, in the low 16 bits")
TYCHO_OP(H2F, 102, "h2f", SPECIAL, W, W, NONE, NONE, F(PLAIN),
	 "half, in the low 16 bits, to single")

/* Memory */
TYCHO_OP(LD, 103, "ld", MEMORY, M, X, NONE, NONE, F(MEMORY) | F(SIGNED),
	 "load from a generic address")
TYCHO_OP(LDG, 104, "ldg", MEMORY, M, X, NONE, NONE, F(MEMORY) | F(SIGNED),
	 "load from global memory")
TYCHO_OP(LDC, 105, "ldc", MEMORY, M, X, NONE, NONE, F(MEMORY) | F(SIGNED),
	 "load from global memory that stays constant during the grid")
TYCHO_OP(LDS, 106, "lds", MEMORY, M, W, NONE, NONE, F(MEMORY) | F(SIGNED),
	 "load from shared memory")
TYCHO_OP(LDL, 107, "ldl", MEMORY, M, W, NONE, NONE, F(MEMORY) | F(SIGNED),
	 "load from local memory")
TYCHO_OP(LDP, 108, "ldp", MEMORY, M, W, NONE, NONE, F(MEMORY) | F(SIGNED),
	 "load from the parameters")
TYCHO_OP(ST, 109, "st", MEMORY, NONE, X, M, NONE, F(MEMORY) | F(IDEMPOTENT),
	 "store b to a generic address")
TYCHO_OP(STG, 110, "stg", MEMORY, NONE, X, M, NONE, F(MEMORY) | F(IDEMPOTENT),
	 "store b to global memory")
TYCHO_OP(STS, 111, "sts", MEMORY, NONE, W, M, NONE, F(MEMORY),
	 "store b to shared memory")
TYCHO_OP(STL, 112, "stl", MEMORY, NONE, W, M, NONE, F(MEMORY),
	 "store b to local memory")
TYCHO_OP(ATOM, 113, "atom", MEMORY, M, X, M, M,
	 F(MEMORY) | F(ATOMIC) | F(SIGNED),
	 "update a generic address with b and c; d = the old value")
TYCHO_OP(ATOMG, 114, "atomg", MEMORY, M, X, M, M,
	 F(MEMORY) | F(ATOMIC) | F(SIGNED),
	 "likewise, in global memory")
TYCHO_OP(ATOMS, 115, "atoms", MEMORY, M, W, M, M,
	 F(MEMORY) | F(ATOMIC) | F(SIGNED),
	 "likewise, in shared memory")

/* Textures: a holds u and v as singles, and b is a struct tycho_texture's address */
TYCHO_OP(TEX, 116, "tex", MEMORY, Q, X, X, NONE, F(PLAIN),
	 "d = texture b at a, its level of detail from how a varies in the quad")
TYCHO_OP(TEX_LEVEL, 117, "tex.level", MEMORY, Q, X, X, W, F(PLAIN),
	 "d = texture b at a, with the single c as its level of detail")
TYCHO_OP(TEX_IMAGE, 118, "tex.image", MEMORY, Q, Q, X, NONE, F(SIGNED),
	 "d = image b at a: x, y, z or the layer, and the level; singles, or if signed integers")

/* Nested launches */
TYCHO_OP(SWAP, 119, "swap", CONTROL, NONE, NONE, NONE, NONE, F(PLAIN),
	 "ask for the grid to be swapped out, and go on")

/* Loops that may wait for another thread */
TYCHO_OP(SPIN_ENTER, 120, "spin.enter", CONTROL, NONE, NONE, NONE, NONE, F(PLAIN),
	 "such a loop starts")
TYCHO_OP(SPIN_WATCH, 121, "spin.watch", CONTROL, NONE, W, NONE, NONE, F(PLAIN),
	 "whether the loop ends depends on a")
TYCHO_OP(SPIN_ACQUIRE, 122, "spin.acquire", CONTROL, NONE, W, P, NONE, F(PLAIN),
	 "the lane wants the lock at an address whose low word is a; if b, it has got it")
TYCHO_OP(SPIN_RELEASE, 123, "spin.release", CONTROL, NONE, W, NONE, NONE, F(PLAIN),
	 "the lane does not hold the lock at a")
TYCHO_OP(SPIN_REPEAT, 124, "spin.repeat", CONTROL, NONE, W, NONE, NONE, F(PLAIN),
	 "an iteration ends; if all are alike, let lock holders run, and after a of them any lane")

TYCHO_OP(WARPSYNC_ALIGNED, 125, "warpsync.aligned", CONTROL, NONE, W, NONE, NONE, F(PLAIN),
	 "as warpsync, but the lanes must meet at this instruction")
TYCHO_OP(SLEEP, 126, "sleep", CONTROL, W, W, NONE, NONE, F(PLAIN),
	 "the warp waits for a nanoseconds, or until it is saved; d = those that were left")

/*
 * Views: a holds x, y, z and the layer, and b is a struct tycho_view's address.
 * Where c is four registers, the first two are a struct tycho_sampler's address,
 * and the last is the reference for a comparison.
 */
TYCHO_OP(SAMPLE, 127, "sample", MEMORY, Q, Q, X, Q, F(OFFSETS) | F(SAMPLE),
	 "d = view b filtered at a; the third word of c is added to the quad's level of detail")
TYCHO_OP(SAMPLE_LEVEL, 128, "sample.level", MEMORY, Q, Q, X, Q,
	 F(OFFSETS) | F(SAMPLE),
	 "likewise, with the third word of c as the level of detail")
TYCHO_OP(SAMPLE_GATHER, 129, "sample.gather", MEMORY, Q, Q, X, Q,
	 F(OFFSETS) | F(GATHER),
	 "d = a channel of the four texels around a, moved by two signed bytes of c's third word")
TYCHO_OP(SAMPLE_FETCH, 130, "sample.fetch", MEMORY, Q, Q, X, W, F(OFFSETS),
	 "d = the texel at the integers a, of level or sample c; zeros if there is none")
TYCHO_OP(SAMPLE_QUERY, 131, "sample.query", MEMORY, X, Q, X, X, F(PLAIN),
	 "d = the level that sample would read with sampler c, and the level of detail unclamped")
TYCHO_OP(SAMPLE_GRADIENT, 132, "sample.gradient", MEMORY, W, Q, X, Q, F(PLAIN),
	 "d = the level of detail if a changes by c from one pixel to the next")
/* clang-format on */
