// Reads a model's tensors from safetensors, by name.
//
//     mil_checkpoint *model = mil_checkpoint_open("Qwen3-0.6B");
//     const mil_checkpoint_tensor *norm = mil_checkpoint_find(model, "model.norm.weight");
//     uint16_t gains[1024];
//     if (!norm || mil_checkpoint_tensor_read_fp16(norm, gains, 1024, NULL)) { ... }
//     mil_checkpoint_free(model);
//
// The conventions are those of milgate.h. A checkpoint never changes, so threads may share one.
#ifndef MILGATE_WEIGHTS_H
#define MILGATE_WEIGHTS_H

#include <stdint.h>

#include <milgate/milgate.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mil_checkpoint mil_checkpoint;
// Its checkpoint owns it.
typedef struct mil_checkpoint_tensor mil_checkpoint_tensor;

// Reads the headers of a .safetensors file, of the shards in a .safetensors.index.json, or of
// whichever a model's folder has. Missing or damaged input gives a checkpoint with no tensors.
MIL_API mil_checkpoint *mil_checkpoint_open(const char *path);
// Why it has none, or NULL if it opened.
MIL_API const char *mil_checkpoint_error(const mil_checkpoint *checkpoint);
MIL_API void mil_checkpoint_free(mil_checkpoint *checkpoint);

// Tensors are in the byte order of their names. NULL past the last, or for an unknown name.
MIL_API size_t mil_checkpoint_count(const mil_checkpoint *checkpoint);
MIL_API const mil_checkpoint_tensor *mil_checkpoint_at(const mil_checkpoint *checkpoint,
                                                       size_t index);
MIL_API const mil_checkpoint_tensor *mil_checkpoint_find(const mil_checkpoint *checkpoint,
                                                         const char *name);

MIL_API const char *mil_checkpoint_tensor_name(const mil_checkpoint_tensor *tensor);
// As MIL spells it: "bf16", "int32". A type that MIL lacks reads "safetensors:F8_E8M0".
MIL_API const char *mil_checkpoint_tensor_type(const mil_checkpoint_tensor *tensor);
MIL_API const int64_t *mil_checkpoint_tensor_shape(const mil_checkpoint_tensor *tensor,
                                                   size_t *rank);
MIL_API size_t mil_checkpoint_tensor_elements(const mil_checkpoint_tensor *tensor);
MIL_API size_t mil_checkpoint_tensor_bytes(const mil_checkpoint_tensor *tensor);

// Both return 0 or an errno value: ERANGE if the capacity is too small, ESTALE if the file has
// changed. The first copies the bytes as stored.
MIL_API int mil_checkpoint_tensor_read(const mil_checkpoint_tensor *tensor, void *bytes,
                                       size_t capacity);
// Rounds fp16, bf16, fp32 or fp64 to the nearest fp16, ties to even; EINVAL for other types. The
// capacity counts elements. `overflows` may be NULL; it counts finite numbers that became infinite.
MIL_API int mil_checkpoint_tensor_read_fp16(const mil_checkpoint_tensor *tensor, uint16_t *elements,
                                            size_t capacity, size_t *overflows);

#ifdef __cplusplus
}
#endif

#endif
