// A function's inputs and outputs, as the host must lay them out on the direct route. These are
// predictions: a loaded model's attributes have the last word.
#pragma once

#include "ast/tree.h"
#include "base/vector.h"

// In bytes, saturating at INT64_MAX; MIL_DIM_UNKNOWN where a size is not known.
typedef struct {
    int64_t row_bytes, row_stride; // a row is the last axis
    int64_t packed_bytes, bytes;   // without and with the padding of rows
} mil_port_layout;

mil_port_layout mil_port_layout_of(mil_dtype dtype, const int64_t *dims, uint32_t rank);

typedef struct {
    const mil_variable *variable;
    const int64_t *dims;    // of its tensor, with an input's default shape in place of `?`
    mil_port_layout layout; // unknown unless it is a tensor or a state
    uint32_t position;      // as declared
    bool is_live;           // the compiler may drop an input that is not
} mil_port;

typedef MIL_VECTOR(mil_port) mil_port_list;

// Each in the order that the compiler is expected to number them, with dead inputs last.
typedef struct {
    mil_port_list inputs, outputs;
} mil_ports;

// `uses` is from mil_find_uses.
mil_ports mil_ports_of(mil_arena *arena, const mil_function *function, const uint8_t *uses);
