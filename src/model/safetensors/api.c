// milgate/weights.h
#include "model/safetensors/checkpoint.h"

#include <errno.h>

typedef struct {
    mil_arena *arena;
    const char *path;
    mil_checkpoint *checkpoint;
} opening;

static void open_checkpoint(void *context) {
    opening *job = context;
    job->checkpoint = MIL_NEW(job->arena, mil_checkpoint, 1);
    job->checkpoint->arena = job->arena;
    mil_checkpoint_load(job->checkpoint, job->path);
}

mil_checkpoint *mil_checkpoint_open(const char *path) {
    opening job = {mil_arena_new(), path};
    if (job.arena && mil_arena_run(job.arena, open_checkpoint, &job))
        return job.checkpoint;
    mil_arena_free(job.arena);
    return NULL;
}

void mil_checkpoint_free(mil_checkpoint *checkpoint) {
    if (checkpoint)
        mil_arena_free(checkpoint->arena);
}

const char *mil_checkpoint_error(const mil_checkpoint *checkpoint) {
    return checkpoint->fault;
}

size_t mil_checkpoint_count(const mil_checkpoint *checkpoint) {
    return checkpoint->tensors.count;
}

const mil_checkpoint_tensor *mil_checkpoint_at(const mil_checkpoint *checkpoint, size_t index) {
    return index < checkpoint->tensors.count ? &checkpoint->tensors.items[index] : NULL;
}

const char *mil_checkpoint_tensor_name(const mil_checkpoint_tensor *tensor) {
    return tensor->name;
}

const char *mil_checkpoint_tensor_type(const mil_checkpoint_tensor *tensor) {
    return tensor->type_name;
}

const int64_t *mil_checkpoint_tensor_shape(const mil_checkpoint_tensor *tensor, size_t *rank) {
    *rank = tensor->rank;
    return tensor->dims;
}

size_t mil_checkpoint_tensor_elements(const mil_checkpoint_tensor *tensor) {
    return (size_t)tensor->elements;
}

size_t mil_checkpoint_tensor_bytes(const mil_checkpoint_tensor *tensor) {
    return (size_t)tensor->size;
}

int mil_checkpoint_tensor_read(const mil_checkpoint_tensor *tensor, void *bytes, size_t capacity) {
    if (capacity < tensor->size)
        return ERANGE;
    return mil_read_tensor_part(tensor, false, 0, (size_t)tensor->size, bytes, NULL);
}

int mil_checkpoint_tensor_read_fp16(const mil_checkpoint_tensor *tensor, uint16_t *elements,
                                    size_t capacity, size_t *overflows) {
    if (!mil_tensor_is_convertible(tensor))
        return EINVAL;
    if (capacity < tensor->elements)
        return ERANGE;
    uint64_t count = 0;
    int error = mil_read_tensor_part(tensor, true, 0, (size_t)tensor->elements * sizeof *elements,
                                     elements, &count);
    if (overflows)
        *overflows = (size_t)count;
    return error;
}
