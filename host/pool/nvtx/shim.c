/* NVTX's memory extension is inline C. These functions give src/nvtx.rs something to link. */

#include <nvtx3/nvToolsExtMem.h>

#define HEADER(type) .extCompatID = NVTX_EXT_COMPATID_MEM, .structSize = sizeof(type)

nvtxDomainHandle_t memsys_nvtx_domain(void) { return nvtxDomainCreateA("memsys"); }

nvtxMemHeapHandle_t memsys_nvtx_add_heap(nvtxDomainHandle_t domain, uintptr_t at, size_t size) {
    nvtxMemVirtualRangeDesc_t range = {.size = size, .ptr = (void const *)at};
    nvtxMemHeapDesc_t heap = {
        HEADER(nvtxMemHeapDesc_t),
        .usage = NVTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR,
        .type = NVTX_MEM_TYPE_VIRTUAL_ADDRESS,
        .typeSpecificDescSize = sizeof range,
        .typeSpecificDesc = &range,
        .messageType = NVTX_MESSAGE_TYPE_ASCII,
        .message.ascii = "memsys pool",
    };
    return nvtxMemHeapRegister(domain, &heap);
}

void memsys_nvtx_remove_heap(nvtxDomainHandle_t domain, nvtxMemHeapHandle_t heap) {
    nvtxMemHeapUnregister(domain, heap);
}

void memsys_nvtx_add_region(nvtxDomainHandle_t domain, nvtxMemHeapHandle_t heap, uintptr_t at,
                            size_t size) {
    nvtxMemVirtualRangeDesc_t range = {.size = size, .ptr = (void const *)at};
    nvtxMemRegionHandle_t region;
    nvtxMemRegionsRegisterBatch_t batch = {
        HEADER(nvtxMemRegionsRegisterBatch_t),
        .regionType = NVTX_MEM_TYPE_VIRTUAL_ADDRESS,
        .heap = heap,
        .regionCount = 1,
        .regionDescElementSize = sizeof range,
        .regionDescElements = &range,
        .regionHandleElementsOut = &region,
    };
    nvtxMemRegionsRegister(domain, &batch);
}

void memsys_nvtx_remove_region(nvtxDomainHandle_t domain, uintptr_t at) {
    nvtxMemRegionRef_t region = {.pointer = (void const *)at};
    nvtxMemRegionsUnregisterBatch_t batch = {
        HEADER(nvtxMemRegionsUnregisterBatch_t),
        .refType = NVTX_MEM_REGION_REF_TYPE_POINTER,
        .refCount = 1,
        .refElementSize = sizeof region,
        .refElements = &region,
    };
    nvtxMemRegionsUnregister(domain, &batch);
}
