// An island is a connected set of ops that work on integers or fp32, together with the ops that
// index by those integers. Its plan says which of them can move to fp16.
#pragma once

#include "rewrite/islands/access.h"
#include "rewrite/islands/fidelity.h"

typedef struct mil_island mil_island;

typedef struct {
    const mil_op *op;
    mil_island *island;
    mil_narrowing narrowing;
    const mil_access *access; // or NULL, and then the narrowing is set

    // Of the plan.
    bool is_unfit;
    bool stays;   // it keeps its type
    bool is_exit; // it moves, and those that read its result go on reading the same type
} mil_member;

typedef struct {
    mil_narrowed narrowed;
    bool is_known;  // of a constant: `narrowed` is set for good
    bool is_needed; // in fp16, by an op that moves
    bool is_split;  // a long access needs it, as two digits
    bool is_root;   // it is needed, and comes from an input or an op that stays
} mil_island_value;

typedef enum { MIL_UNPLANNED, MIL_NO_PLAN, MIL_PLANNED } mil_planning;

struct mil_island {
    MIL_VECTOR(mil_member *) members;         // in the order of the text
    MIL_VECTOR(const mil_variable *) sources; // what they read that no member or constant gives
    bool has_foreign_use;                     // a value is read as it is by an op of no island
    bool has_read, has_write;                 // among its accesses

    mil_planning planning;
    int64_t bound;       // that the plan assumes of the inputs; or 0
    const mil_op *owner; // whose finding has the fix, since one is enough; or NULL
};

// Those of the block that runs.
typedef struct {
    const mil_function *function;
    mil_member **members;     // by op index; NULL for an op of no island
    mil_island_value *values; // by variable index
    MIL_VECTOR(mil_island *) all;
} mil_islands;

// They are found once for each graph.
mil_islands *mil_islands_of(mil_rewriter *r);

// NULL for the function's output, and for an op of no island.
static inline mil_member *mil_member_of(const mil_islands *islands, const mil_op *op) {
    return op ? islands->members[op->index] : NULL;
}

// Whether the member that has this use would do without the value's own type, if it moved.
bool mil_is_island_use(const mil_islands *islands, const mil_operand_use *use);
