/* Stands in for the NVIDIA driver, which needs a GPU: host memory plays the device's, and a batch takes 1 ms. */
#include <stdlib.h>
#include <string.h>

int cuInit(int flags) { return getenv("FAKE_CUDA_INIT") ? atoi(getenv("FAKE_CUDA_INIT")) : 0; }
int cuGetErrorString(int status, const char **text) { *text = "made-up fault"; return 0; }
int cuDeviceGet(int *device, int index) { *device = index; return 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { return 0; }
int cuCtxSetCurrent(void *context) { return 0; }
int cuEventCreate(void **event, int flags) { return 0; }
int cuEventRecord(void *event, void *stream) { return 0; }
int cuEventSynchronize(void *event) { return 0; }
int cuEventElapsedTime(float *ms, void *start, void *end) { *ms = 1; return 0; }
int cuMemAllocHost_v2(void **memory, size_t size) { *memory = calloc(size, 1); return 0; }
int cuMemAlloc_v2(void **memory, size_t size) { *memory = calloc(size, 1); return 0; }
int cuMemcpyHtoDAsync_v2(char *to, char *from, size_t size, void *stream) { memcpy(to, from, size); return 0; }
int cuMemcpyDtoHAsync_v2(char *to, char *from, size_t size, void *stream) { memcpy(to, from, size); return 0; }
int cuMemcpyDtoDAsync_v2(char *to, char *from, size_t size, void *stream) {
    memcpy(to, from, size);
    if (getenv("FAKE_CUDA_FLIPS_A_BIT")) to[size / 2] ^= 1;
    return 0;
}
