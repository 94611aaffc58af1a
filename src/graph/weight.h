// Large constants, as operands for the ops of a graph: they go to a weight file.
//
// Where the graph's caller has nowhere to put one, the edit is refused, as it is if a weight cannot
// be read. A constant that is small, or of a type that no weight file holds, is written in place
// instead; so is any in a text that has no weight file.
#pragma once

#include "graph/graph.h"

// The packed elements (ast/packed.h) of a constant tensor, whether a weight or written in place.
// They are in the arena, or last longer. NULL if the operand is none, or its weight cannot be had.
const uint8_t *mil_graph_bytes(mil_graph *graph, mil_arena *arena, const mil_operand *operand);

// A constant with these packed elements, which are copied.
mil_operand mil_graph_weight(mil_graph *graph, const mil_type *type, const uint8_t *bytes);

// The next three take a constant. Of a weight they neither read nor copy the data, where noted.

// The indices from `begin` up to `end` along an axis. No copy if the sizes before the axis are 1
// and the part is whole bytes.
mil_operand mil_graph_slice(mil_graph *graph, const mil_operand *constant, uint32_t axis,
                            int64_t begin, int64_t end);
// The same elements under a type with as many, of the same dtype. No copy.
mil_operand mil_graph_reshaped(mil_graph *graph, const mil_operand *constant, const mil_type *type);
// Floats times a finite factor, rounded; refused if one overflows. No copy for fp16.
mil_operand mil_graph_scaled(mil_graph *graph, const mil_operand *constant, double factor);
