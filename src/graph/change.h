// What an edit did to a graph: enough to undo it, or to make the same change in text.
#pragma once

#include "graph/graph.h"

typedef enum {
    MIL_CHANGE_INSERT,     // `op`
    MIL_CHANGE_ERASE,      // `op`
    MIL_CHANGE_REDIRECT,   // `use` read `variable`
    MIL_CHANGE_RETYPE,     // the input `variable` had `type`
    MIL_CHANGE_ADD_OUTPUT, // `use`
    MIL_CHANGE_SHAPES,     // the function had `flexible` and `attributes`, and now has `value`
} mil_graph_change_kind;

typedef struct {
    mil_graph_change_kind kind;
    const mil_op *op;
    const mil_operand_use *use;
    const mil_variable *variable;
    const mil_type *type;
    const mil_flexible_shapes *flexible;
    mil_attributes attributes;
    const mil_value *value;
} mil_graph_change;

typedef MIL_VECTOR(mil_graph_change) mil_graph_changes;
