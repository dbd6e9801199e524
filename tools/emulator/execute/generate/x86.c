// SPDX-License-Identifier: MIT
#include "emulator/execute/generate/x86.h"

#include <sys/mman.h>

#include "emulator/base/allocate.h"

#define NEAR_JUMP_BYTES 6

static void append(struct x86_code *code, ZydisEncoderRequest *request)
{
	ZyanUSize bytes = ZYDIS_MAX_INSTRUCTION_LENGTH;

	if (code->room - code->length < bytes) {
		code->room = 2 * code->room + 1024;
		code->bytes = must_have(realloc(code->bytes, code->room));
	}
	request->machine_mode = ZYDIS_MACHINE_MODE_LONG_64;
	if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(
		    request, code->bytes + code->length, &bytes))) {
		fprintf(stderr, "tycho: the emulator cannot encode %s\n",
			ZydisMnemonicGetString(request->mnemonic));
		abort();
	}
	code->length += bytes;
}

void x86_emit(struct x86_code *code, ZydisMnemonic mnemonic,
	      const x86_operand *operands)
{
	ZydisEncoderRequest request = { .mnemonic = mnemonic };

	while (operands->type)
		request.operands[request.operand_count++] = *operands++;
	append(code, &request);
}

void x86_encode(struct x86_code *code, ZydisMnemonic mnemonic,
		const x86_operand *operands)
{
	if (code->lanes == AVX2_LANES)
		avx2_rewrite(code, mnemonic, operands);
	else
		x86_emit(code, mnemonic, operands);
}

void x86_enter(struct x86_code *code)
{
	if (code->lanes == AVX2_LANES)
		avx2_enter(code);
}

void x86_return(struct x86_code *code)
{
	if (code->lanes == AVX2_LANES)
		avx2_leave(code);
	X86(code, RET, {});
}

void x86_jump_back(struct x86_code *code, ZydisMnemonic mnemonic, size_t target)
{
	size_t distance = code->length + NEAR_JUMP_BYTES - target;

	append(code, &(ZydisEncoderRequest){
			     .mnemonic = mnemonic,
			     .branch_type = ZYDIS_BRANCH_TYPE_NEAR,
			     .branch_width = ZYDIS_BRANCH_WIDTH_32,
			     .operand_count = 1,
			     .operands = { x86_immediate(-(int64_t)distance) },
		     });
}

void *x86_map(const struct x86_code *code)
{
	void *pages = mmap(NULL, code->length, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		return NULL;
	memcpy(pages, code->bytes, code->length);
	if (!mprotect(pages, code->length, PROT_READ | PROT_EXEC))
		return pages;
	munmap(pages, code->length);
	return NULL;
}
