// Part of a shard, mapped. A mapping faults if its file shrinks, so the file is leased meanwhile:
// whoever opens it for writing waits until the window is closed.
#pragma once

#include "model/safetensors/checkpoint.h"

typedef struct {
    const char *bytes;
    void *pages;
    size_t pages_size;
    int descriptor;
} mil_shard_window;

// False if the part is small, the shard has changed, or it cannot be leased: then read it instead.
bool mil_shard_window_open(mil_shard_window *window, const mil_shard *shard, uint64_t offset,
                           size_t size);
void mil_shard_window_close(const mil_shard_window *window);
