/* SPDX-License-Identifier: MIT */
/* CUDA's atomic functions. */
#ifndef TYCHO_ATOMICS_H
#define TYCHO_ATOMICS_H

#define TYCHO_ATOMIC(name, builtin, T)                            \
	TYCHO_DEVICE T name(T *address, T value)                  \
	{                                                         \
		return builtin(address, value, __ATOMIC_RELAXED); \
	}

#define TYCHO_INTEGER_ATOMICS(T)                                              \
	TYCHO_ATOMIC(atomicAdd, __atomic_fetch_add, T)                        \
	TYCHO_ATOMIC(atomicSub, __atomic_fetch_sub, T)                        \
	TYCHO_ATOMIC(atomicMin, __atomic_fetch_min, T)                        \
	TYCHO_ATOMIC(atomicMax, __atomic_fetch_max, T)                        \
	TYCHO_ATOMIC(atomicAnd, __atomic_fetch_and, T)                        \
	TYCHO_ATOMIC(atomicOr, __atomic_fetch_or, T)                          \
	TYCHO_ATOMIC(atomicXor, __atomic_fetch_xor, T)                        \
	TYCHO_ATOMIC(atomicExch, __atomic_exchange_n, T)                      \
	TYCHO_DEVICE T atomicCAS(T *address, T expected, T value)             \
	{                                                                     \
		__atomic_compare_exchange_n(address, &expected, value, false, \
					    __ATOMIC_RELAXED,                 \
					    __ATOMIC_RELAXED);                \
		return expected;                                              \
	}

TYCHO_INTEGER_ATOMICS(int)
TYCHO_INTEGER_ATOMICS(unsigned int)
TYCHO_INTEGER_ATOMICS(long long)
TYCHO_INTEGER_ATOMICS(unsigned long long)
TYCHO_ATOMIC(atomicAdd, __atomic_fetch_add, float)

/*
 * Programs for chips before capability 6.0 define their own. This is a
 * template, so that theirs is preferred and does not clash.
 */
template <class = void>
TYCHO_DEVICE double atomicAdd(double *address, double value)
{
	return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}

template <class = void>
TYCHO_DEVICE unsigned short atomicCAS(unsigned short *address,
				      unsigned short expected,
				      unsigned short value)
{
	asm volatile("atom.cas.b16 %0, [%1], %0, %2;"
		     : "+h"(expected)
		     : "l"(address), "h"(value)
		     : "memory");
	return expected;
}

TYCHO_DEVICE float atomicExch(float *address, float value)
{
	return __builtin_bit_cast(float,
				  atomicExch((int *)address,
					     __builtin_bit_cast(int, value)));
}

TYCHO_DEVICE unsigned int atomicInc(unsigned int *address, unsigned int limit)
{
	return __nvvm_atom_inc_gen_ui(address, limit);
}

TYCHO_DEVICE unsigned int atomicDec(unsigned int *address, unsigned int limit)
{
	return __nvvm_atom_dec_gen_ui(address, limit);
}

#endif
