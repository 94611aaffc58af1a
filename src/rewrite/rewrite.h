// Rewrites: edits that turn what the ANE refuses, or gets wrong, into ops that it takes.
#pragma once

#include "base/rule.h"
#include "evidence/target.h"
#include "graph/graph.h"

typedef struct mil_rewrite mil_rewrite;

// Says whether the target takes the function at these sizes of its inputs.
typedef struct {
    bool (*accepts)(void *context, const mil_input_shapes *shapes);
    void *context;
} mil_shape_filter;

// Where an obstacle is, in the graph's own ops and values.
typedef struct {
    mil_graph *graph;
    const mil_op *op;          // NULL for an obstacle in the interface
    const mil_variable *input; // the one that such an obstacle is about, or NULL
    mil_shape_filter shapes;   // optional
    mil_target target;         // that the new ops are for
    const char *scores;        // the output that a classifier reads, or NULL
} mil_rewrite_site;

typedef struct {
    const char *summary; // completes "the rewrite …"; NULL if it does not apply
    // Completes "it assumes that …". NULL for a safe rewrite: one that keeps the interface and, for
    // every finite input, is as near the exact result as the op was, within fp16 rounding.
    const char *assumption;
} mil_rewrite_offer;

// For a rule's obstacle at a kind of op, or at MIL_OP_UNKNOWN for the interface. NULL if there is
// none in ops that the target takes. Where it makes no offer, the functions below go on to the
// other rewrites of that obstacle.
const mil_rewrite *mil_rewrite_for(const mil_rule *rule, mil_op_kind kind,
                                   const mil_target *target);

// What the rewrite would do there. It builds nothing. The offer lives in the arena.
mil_rewrite_offer mil_describe_rewrite(const mil_rewrite *rewrite, const mil_rewrite_site *site,
                                       mil_arena *arena);
// The same for a site in a function as written, whose ops are valid, which saves making the graph.
// False if only that can tell.
bool mil_describe_as_written(const mil_rewrite *rewrite, const mil_program *program,
                             const mil_function *function, const mil_rewrite_site *site,
                             mil_arena *arena, mil_rewrite_offer *offer);
// Makes it, as one mil_graph_edit in the arena. Without a summary, the graph is as it was.
mil_rewrite_offer mil_apply_rewrite(const mil_rewrite *rewrite, const mil_rewrite_site *site,
                                    mil_arena *arena);
