// SPDX-License-Identifier: MIT
/* What OpenCL C 3.0 requires and libclc has only in part: mostly C11's atomics. */

#define BUILTIN __attribute__((__overloadable__, __always_inline__))

BUILTIN size_t get_enqueued_local_size(uint axis)
{
	return get_local_size(axis);
}

BUILTIN size_t get_global_linear_id(void)
{
	size_t id = 0;

	for (int axis = 2; axis >= 0; axis--)
		id = id * get_global_size(axis) + get_global_id(axis) -
		     get_global_offset(axis);
	return id;
}

static void fence(memory_order order, memory_scope scope)
{
	if (order == memory_order_relaxed)
		return;
	if (scope == memory_scope_device)
		__nvvm_membar_gl();
	else
		__nvvm_membar_cta();
}

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags,
				    memory_order order, memory_scope scope)
{
	fence(order, scope);
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags)
{
	barrier(flags);
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
	if (scope == memory_scope_device)
		__nvvm_membar_gl();
	barrier(flags);
}

/* clang-format off */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

/* Each works on W, the integer of T's size, between fences if it has an order. */
#define WORD(W, space) ((volatile space W *)at)
#define ORDERED(W, operation) \
	({ fence(order, scope); W result = operation; fence(order, scope); result; })

#define COMPARE(strength, T, W, space, from) \
	BUILTIN bool atomic_compare_exchange_##strength##_explicit(volatile space atomic_##T *at, \
		from T *expected, T value, memory_order order, memory_order on_failure, memory_scope scope) \
	{ \
		W wanted = as_##W(*expected); \
		W found = ORDERED(W, atom_cmpxchg(WORD(W, space), wanted, as_##W(value))); \
		\
		if (found != wanted) \
			*expected = as_##T(found); \
		return found == wanted; \
	}

#define COMPARES(T, W, space, from) COMPARE(strong, T, W, space, from) COMPARE(weak, T, W, space, from)

#define MOVES(T, W, space) \
	BUILTIN void atomic_init(volatile space atomic_##T *at, T value) \
	{ \
		*WORD(T, space) = value; \
	} \
	BUILTIN T atomic_load_explicit(volatile space atomic_##T *at, memory_order order, memory_scope scope) \
	{ \
		return ORDERED(T, *WORD(T, space)); \
	} \
	BUILTIN void atomic_store_explicit(volatile space atomic_##T *at, T value, memory_order order, \
					   memory_scope scope) \
	{ \
		(void)ORDERED(T, *WORD(T, space) = value); \
	} \
	BUILTIN T atomic_exchange_explicit(volatile space atomic_##T *at, T value, memory_order order, \
					   memory_scope scope) \
	{ \
		return as_##T(ORDERED(W, atom_xchg(WORD(W, space), as_##W(value)))); \
	} \
	COMPARES(T, W, space, private) COMPARES(T, W, space, local) COMPARES(T, W, space, global)

#define FETCH(name, T, OPERAND, space) \
	BUILTIN T atomic_fetch_##name##_explicit(volatile space atomic_##T *at, OPERAND value, \
						 memory_order order, memory_scope scope) \
	{ \
		return ORDERED(T, atom_##name(WORD(T, space), (T)value)); \
	}

#define INTEGER(T, space) \
	MOVES(T, T, space) FETCH(add, T, T, space) FETCH(sub, T, T, space) FETCH(and, T, T, space) \
	FETCH(or, T, T, space) FETCH(xor, T, T, space) FETCH(min, T, T, space) FETCH(max, T, T, space)

/* An atomic_uintptr_t takes a ptrdiff_t. */
#define ATOMICS(space) \
	INTEGER(int, space) INTEGER(uint, space) INTEGER(long, space) INTEGER(ulong, space) \
	MOVES(float, uint, space) MOVES(double, ulong, space) \
	FETCH(add, ulong, long, space) FETCH(sub, ulong, long, space)

ATOMICS(global) ATOMICS(local)
/* clang-format on */
