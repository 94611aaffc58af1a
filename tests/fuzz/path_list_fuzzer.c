// A list for --files-from. Each path is written back as one line.
// seeds: list.txt
#include "fuzzer.h"
#include "model/path_list.h"

static void read_and_write(mil_arena *arena, mil_text bytes) {
    mil_strings paths = {0};
    mil_parse_path_list(arena, bytes, &paths);
    mil_buffer line = {.arena = arena};
    for (size_t i = 0; i < paths.count; i++, line.length = 0) {
        REQUIRE(*paths.items[i]);
        mil_put_listed_path(&line, paths.items[i]);
        REQUIRE(strcspn(mil_buffer_string(&line), "\r\n") == line.length - 1);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    with_copy(data, size, read_and_write);
    return 0;
}
