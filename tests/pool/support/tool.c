/* An NVTX tool that prints the memory calls it receives, and aborts on a malformed one. */

#define NVTX_NO_IMPL
#include <assert.h>
#include <nvtx3/nvToolsExtMem.h>
#include <stdio.h>

#define CHECK(it) assert(it->extCompatID == NVTX_EXT_COMPATID_MEM && it->structSize == sizeof *it)

static void say(char const *call, void const *at, size_t size) {
    printf("%s %zu %zu\n", call, (size_t)at, size);
    fflush(stdout);
}

/* A heap's handle is its description's address field, so later calls can be checked against it. */
static nvtxMemHeapHandle_t add_heap(nvtxDomainHandle_t domain, nvtxMemHeapDesc_t const *heap) {
    nvtxMemVirtualRangeDesc_t const *range = heap->typeSpecificDesc;
    CHECK(heap);
    assert(heap->usage == NVTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR);
    assert(heap->type == NVTX_MEM_TYPE_VIRTUAL_ADDRESS && heap->reserved0 == 0);
    say("+heap", range->ptr, range->size);
    return (nvtxMemHeapHandle_t)range->ptr;
}

static void remove_heap(nvtxDomainHandle_t domain, nvtxMemHeapHandle_t heap) {
    say("-heap", heap, 0);
}

static void add_region(nvtxDomainHandle_t domain, nvtxMemRegionsRegisterBatch_t const *batch) {
    nvtxMemVirtualRangeDesc_t const *range = batch->regionDescElements;
    CHECK(batch);
    assert(batch->regionType == NVTX_MEM_TYPE_VIRTUAL_ADDRESS && batch->regionCount == 1);
    assert(batch->heap && (void const *)batch->heap <= range->ptr);
    say("+region", range->ptr, range->size);
}

static void remove_region(nvtxDomainHandle_t domain, nvtxMemRegionsUnregisterBatch_t const *batch) {
    CHECK(batch);
    assert(batch->refType == NVTX_MEM_REGION_REF_TYPE_POINTER && batch->refCount == 1);
    say("-region", batch->refElements->pointer, 0);
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t tables) { return 1; }

int InitializeInjectionNvtxExtension(nvtxExtModuleInfo_t *module) {
    intptr_t *slots = module->segments->functionSlots;
    assert(module->moduleId == NVTX_EXT_MODULEID_MEM);
    slots[NVTX3EXT_CBID_nvtxMemHeapRegister] = (intptr_t)add_heap;
    slots[NVTX3EXT_CBID_nvtxMemHeapUnregister] = (intptr_t)remove_heap;
    slots[NVTX3EXT_CBID_nvtxMemRegionsRegister] = (intptr_t)add_region;
    slots[NVTX3EXT_CBID_nvtxMemRegionsUnregister] = (intptr_t)remove_region;
    return 1;
}
