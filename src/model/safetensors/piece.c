// A tensor's data is mapped a piece at a time.
#include "model/safetensors/checkpoint.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#if !defined(MAP_POPULATE)
#define MAP_POPULATE 0
#endif

bool mil_tensor_is_convertible(const mil_checkpoint_tensor *tensor) {
    return tensor->has_dtype && mil_dtype_is_float(tensor->dtype) &&
           mil_dtype_bits(tensor->dtype) >= 16;
}

static mil_narrow *narrowing_of(const mil_checkpoint_tensor *tensor) {
    const mil_narrower *narrower = tensor->checkpoint->narrower;
    return tensor->dtype == MIL_BF16   ? narrower->from_bf16
           : tensor->dtype == MIL_FP32 ? narrower->from_fp32
                                       : mil_narrow_fp64;
}

static int narrow_mapped(const mil_checkpoint_tensor *tensor, const mil_open_file *file,
                         uint64_t offset, size_t size, void *out, uint64_t *overflows) {
    size_t lead = (size_t)(offset % (uint64_t)sysconf(_SC_PAGESIZE));
    char *window = mmap(NULL, lead + size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file->descriptor,
                        (off_t)(offset - lead));
    if (window == MAP_FAILED)
        return errno;
    *overflows +=
        narrowing_of(tensor)(window + lead, out, size * 8 / mil_dtype_bits(tensor->dtype));
    munmap(window, lead + size);
    return 0;
}

int mil_read_tensor_piece(const mil_checkpoint_tensor *tensor, uint64_t at, size_t size,
                          bool as_fp16, void *out, uint64_t *overflows) {
    mil_open_file file;
    int error = mil_open_regular_file(tensor->shard->path, &file);
    if (error)
        return error;
    if (file.size != tensor->shard->size)
        error = ESTALE;
    else if (as_fp16 && tensor->dtype != MIL_FP16)
        error = narrow_mapped(tensor, &file, tensor->offset + at, size, out, overflows);
    else
        error = mil_read_at(&file, tensor->offset + at, out, size);
    close(file.descriptor);
    return error;
}
