// SPDX-License-Identifier: MIT
/* Annotates a trace through NVTX. Its status says whether the depths were right. */
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

int main(void)
{
	nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
	nvtxEventAttributes_t step = {
		.version = NVTX_VERSION,
		.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
		.category = 3,
		.payloadType = NVTX_PAYLOAD_TYPE_INT32,
		.payload.iValue = -7,
		.messageType = NVTX_MESSAGE_TYPE_REGISTERED,
		.message.registered = nvtxDomainRegisterStringA(domain, "step"),
	};
	nvtxRangeId_t overlapping;
	int wrong = 0;
	void *memory;

	nvtxNameOsThreadA(gettid(), "main \"loop\"");
	nvtxDomainNameCategoryA(domain, 3, "sweeps");
	wrong |= nvtxRangePushA("outer") != 0;
	wrong |= nvtxRangePushW(L"inner \u03c0") != 1;
	overlapping = nvtxRangeStartA("overlapping");
	wrong |= nvtxDomainRangePushEx(domain, &step) != 0;
	wrong |= cudaMalloc(&memory, 4) || cudaMemset(memory, 0, 4);
	wrong |= nvtxRangePop() != 1;
	nvtxMarkA("two\nlines");
	wrong |= nvtxRangePop() != 0;
	wrong |= nvtxRangePop() >= 0;
	wrong |= nvtxDomainRangePop(domain) != 0;
	nvtxRangeEnd(overlapping);
	nvtxDomainDestroy(domain);
	nvtxRangePushA("unended");
	return wrong;
}
