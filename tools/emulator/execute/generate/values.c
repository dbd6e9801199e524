// SPDX-License-Identifier: MIT
#include "emulator/execute/generate/values.h"

#define UNORDERED_TEST 3
/* For vshufps: the first or the second word of each pair. */
#define LOW_WORDS 0x88
#define HIGH_WORDS 0xdd

static uint32_t bit_of(vector number)
{
	return (uint32_t)(BIT64(number) >> 1);
}

static void find_busy(struct values *values)
{
	values->code.busy = 0;
	for (unsigned int n = 0; n < values->binding_count; n++) {
		const struct binding *binding = &values->bindings[n];

		values->code.busy |= bit_of(binding->word) |
				     bit_of(binding->wide.halves[0]) |
				     bit_of(binding->wide.halves[1]);
	}
}

vector new_vector(struct values *values)
{
	vector number;

	if (!~values->code.busy)
		abort();
	number = lowest_bit(~values->code.busy) + 1;
	values->code.busy |= bit_of(number);
	values->raw_singles &= ~bit_of(number);
	values->raw_doubles &= ~bit_of(number);
	return number;
}

void mark_raw(struct values *values, vector result, unsigned int bytes)
{
	*(bytes == 4 ? &values->raw_singles : &values->raw_doubles) |=
		bit_of(result);
}

static void broadcast(struct values *values, vector to, x86_operand lanes,
		      uint64_t value, unsigned int bytes)
{
	struct region *region = values->region;
	size_t index = 0;

	while (index < values->constant_count &&
	       region->constants[index] != value)
		index++;
	if (index == values->constant_count) {
		region->constants = must_have(
			reallocarray(region->constants,
				     ++values->constant_count, sizeof(value)));
		region->constants[index] = value;
	}
	X86_AS(&values->code,
	       bytes == 4 ? ZYDIS_MNEMONIC_VPBROADCASTD :
			    ZYDIS_MNEMONIC_VPBROADCASTQ,
	       in(to), lanes,
	       x86_memory(AT_CONSTANTS, index * sizeof(value), bytes));
}

vector constant_vector(struct values *values, uint64_t value,
		       unsigned int bytes)
{
	vector result = new_vector(values);

	broadcast(values, result, EVERY_LANE, value, bytes);
	return result;
}

vector as_bits(struct values *values, vector value)
{
	bool is_double = values->raw_doubles & bit_of(value);

	if (!is_double && !(values->raw_singles & bit_of(value)))
		return value;
	X86_AS(&values->code,
	       is_double ? ZYDIS_MNEMONIC_VCMPPD : ZYDIS_MNEMONIC_VCMPPS,
	       NAN_LANES, EVERY_LANE, in(value), in(value),
	       x86_immediate(UNORDERED_TEST));
	broadcast(values, value, NAN_LANES,
		  is_double ? TYCHO_NAN_F64 : TYCHO_NAN_F32, is_double ? 8 : 4);
	values->raw_singles &= ~bit_of(value);
	values->raw_doubles &= ~bit_of(value);
	return value;
}

struct wide join_words(struct values *values, vector low, vector high)
{
	struct wide wide = { { new_vector(values), new_vector(values) } };

	X86(&values->code, VPUNPCKLDQ, in(wide.halves[0]), EVERY_LANE, in(low),
	    in(high));
	X86(&values->code, VPUNPCKHDQ, in(wide.halves[1]), EVERY_LANE, in(low),
	    in(high));
	return wide;
}

vector word_of_wide(struct values *values, struct wide wide, bool high)
{
	vector word = new_vector(values);

	as_bits(values, wide.halves[0]);
	as_bits(values, wide.halves[1]);
	X86(&values->code, VSHUFPS, in(word), EVERY_LANE, in(wide.halves[0]),
	    in(wide.halves[1]), x86_immediate(high ? HIGH_WORDS : LOW_WORDS));
	return word;
}

static struct binding *binding_at(struct values *values, size_t offset)
{
	size_t number = offset / TYCHO_REGISTER_BYTES;

	values->binding_count = MAX(values->binding_count, number + 1);
	return &values->bindings[number];
}

static x86_operand register_memory(const struct values *values, size_t offset)
{
	return x86_memory(AT_REGISTERS, offset, 4 * values->code.lanes);
}

static vector load_register(struct values *values, size_t offset)
{
	size_t number = offset / TYCHO_REGISTER_BYTES;
	vector word = new_vector(values);

	if (values->uniforms & affine_register_bits(number, 1))
		X86(&values->code, VPBROADCASTD, in(word), EVERY_LANE,
		    x86_memory(AT_UNIFORMS,
			       number * sizeof(struct affine) +
				       offsetof(struct affine, base),
			       4));
	else
		X86(&values->code, VMOVDQA32, in(word), EVERY_LANE,
		    register_memory(values, offset));
	return word;
}

vector read_register(struct values *values, size_t offset, enum reading reading)
{
	struct binding *binding = binding_at(values, offset);

	if (!binding->word)
		binding->word = binding->wide.halves[0] ?
					word_of_wide(values, binding->wide,
						     binding->is_high_word) :
					load_register(values, offset);
	return reading == AS_BITS ? as_bits(values, binding->word) :
				    binding->word;
}

static uint32_t constant_word(const struct op *op, int index, size_t word)
{
	const uint32_t *lanes = source(op, &(struct issue){}, index);

	return lanes[word * TYCHO_WARP_LANES];
}

vector read_word(struct values *values, const struct op *op, int source,
		 int word, enum reading reading)
{
	const struct op_source *from = &op->sources[source];

	if (!from->in_registers)
		return constant_vector(values, constant_word(op, source, word),
				       4);
	return read_register(values,
			     from->offset + (size_t)word * TYCHO_REGISTER_BYTES,
			     reading);
}

static void bind_wide(struct values *values, size_t offset, struct wide wide)
{
	for (size_t word = 0; word < 2; word++) {
		struct binding *binding = binding_at(
			values, offset + word * TYCHO_REGISTER_BYTES);

		binding->wide = wide;
		binding->is_high_word = word;
	}
}

struct wide read_wide(struct values *values, const struct op *op, int source,
		      enum reading reading)
{
	size_t offset = op->sources[source].offset;
	const struct binding *low;

	if (!op->sources[source].in_registers) {
		vector both = constant_vector(
			values,
			(uint64_t)constant_word(op, source, 1) << 32 |
				constant_word(op, source, 0),
			8);

		return (struct wide){ { both, both } };
	}
	low = binding_at(values, offset);
	if (!low->wide.halves[0] || low->is_high_word || !low[1].is_high_word ||
	    low[1].wide.halves[0] != low->wide.halves[0]) {
		vector low_word = read_word(values, op, source, 0, AS_BITS);
		vector high_word = read_word(values, op, source, 1, AS_BITS);

		bind_wide(values, offset,
			  join_words(values, low_word, high_word));
	}
	for (int half = 0; reading == AS_BITS && half < 2; half++)
		as_bits(values, low->wide.halves[half]);
	return low->wide;
}

void write_word(struct values *values, size_t offset, vector word)
{
	*binding_at(values, offset) =
		(struct binding){ word, .is_changed = true };
	values->uniforms &=
		~affine_register_bits(offset / TYCHO_REGISTER_BYTES, 1);
}

void write_wide(struct values *values, size_t offset, struct wide wide)
{
	write_word(values, offset, 0);
	write_word(values, offset + TYCHO_REGISTER_BYTES, 0);
	bind_wide(values, offset, wide);
}

/* A later load would have to wait for a masked store, so idle lanes are merged in. */
static void store_register(struct values *values, size_t offset)
{
	vector word = read_register(values, offset, AS_BITS);

	X86(&values->code, VMOVDQA32, in(word), IDLE_LANES,
	    register_memory(values, offset));
	X86(&values->code, VMOVDQA32, register_memory(values, offset),
	    EVERY_LANE, in(word));
}

void values_flush(struct values *values)
{
	for (size_t n = 0; n < values->binding_count; n++) {
		if (values->bindings[n].is_changed)
			store_register(values, n * TYCHO_REGISTER_BYTES);
		values->bindings[n] = (struct binding){};
		find_busy(values);
	}
	values->binding_count = 0;
}

void values_begin_op(struct values *values, unsigned int vectors)
{
	find_busy(values);
	/* One more, which a flush may need. */
	if (count_bits(values->code.busy) + vectors >= X86_VECTORS)
		values_flush(values);
}

x86_operand predicate_memory(const struct values *values, unsigned int field)
{
	return x86_memory(AT_WARP,
			  offsetof(struct warp, state.predicates) +
				  sizeof(uint32_t) *
					  (field & TYCHO_PREDICATE_NUMBER),
			  values->code.lanes / 8);
}

void read_predicate(struct values *values, x86_operand mask, unsigned int field)
{
	X86(&values->code, KMOVW, mask, predicate_memory(values, field));
	if (field & TYCHO_PREDICATE_NOT)
		X86(&values->code, KNOTW, mask, mask);
}
