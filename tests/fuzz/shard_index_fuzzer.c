// The index of a safetensors checkpoint, beside one sound shard.
// seeds: *.index.json
#include <milgate/weights.h>

#include "fuzzer.h"

static const char shard[] = "\x34\0\0\0\0\0\0\0"
                            "{\"w\":{\"dtype\":\"U8\",\"shape\":[],\"data_offsets\":[0,1]}}"
                            "!";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static bool has_shard;
    if (!has_shard) {
        mil_checkpoint *alone = mil_checkpoint_open(
            scratch_file("a.safetensors", (const uint8_t *)shard, sizeof shard - 1));
        REQUIRE(mil_checkpoint_count(alone) == 1);
        mil_checkpoint_free(alone);
        has_shard = true;
    }
    mil_checkpoint *checkpoint =
        mil_checkpoint_open(scratch_file("model.safetensors.index.json", data, size));
    REQUIRE(checkpoint && mil_checkpoint_count(checkpoint) <= 1);
    mil_checkpoint_free(checkpoint);
    return 0;
}
