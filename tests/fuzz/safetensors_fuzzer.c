// A safetensors file, with each tensor read and converted.
// seeds: *.safetensors
#include <milgate/weights.h>

#include "fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    mil_checkpoint *checkpoint = mil_checkpoint_open(scratch_file("model.safetensors", data, size));
    REQUIRE(checkpoint);
    for (size_t i = 0; i < mil_checkpoint_count(checkpoint); i++) {
        const mil_checkpoint_tensor *tensor = mil_checkpoint_at(checkpoint, i);
        REQUIRE(mil_checkpoint_tensor_bytes(tensor) <= size);
        uint16_t elements[256];
        mil_checkpoint_tensor_read(tensor, elements, sizeof elements);
        mil_checkpoint_tensor_read_fp16(tensor, elements, MIL_COUNT(elements), NULL);
    }
    mil_checkpoint_free(checkpoint);
    return 0;
}
