// How constants are stored: plainly, or compressed by `constexpr_*` ops.
#pragma once

#include "rewrite/rewriter.h"

typedef struct {
    mil_op_kind kind;
    mil_parameter_name data; // an element for each of the tensor's, or for each that `mask` sets
    mil_parameter_name mask;
    mil_parameter_name grids[2]; // each has an item for each block of the tensor
} mil_compression;

// Real weights are at most a sparse palette of quantized entries.
enum { MIL_DEEPEST_COMPRESSION = 4 };

// NULL for any other op, or for none.
const mil_compression *mil_compression_of(const mil_op *op);
// Before ios18, indices and masks are packed into a vector of bytes.
bool mil_is_bit_packed(const mil_op *op);

// A `const` or a literal, and not the result of a `constexpr_*` op. Only these can take zeros.
bool mil_is_plain_constant(const mil_operand *operand);
// What its elements take, with those of its scales and palettes.
int64_t mil_constant_bytes(const mil_operand *constant);
// "56.6 MB"
const char *mil_bytes_text(mil_arena *arena, int64_t bytes);
