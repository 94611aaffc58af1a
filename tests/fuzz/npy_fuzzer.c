// A .npy file. What is read can be written, and read back the same.
// seeds: *.npy
#include "fuzzer.h"
#include "model/npy.h"

static void read_and_write(mil_arena *arena, mil_text bytes) {
    mil_host_tensor tensor, again;
    if (mil_npy_parse(arena, bytes, &tensor))
        return;
    mil_buffer written = {.arena = arena};
    mil_npy_print(&written, &tensor);
    REQUIRE(!mil_npy_parse(arena, mil_buffer_text(&written), &again));
    REQUIRE(
        mil_text_equal((mil_text){tensor.data, tensor.size}, (mil_text){again.data, again.size}));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    with_copy(data, size, read_and_write);
    return 0;
}
