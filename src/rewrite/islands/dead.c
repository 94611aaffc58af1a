#include "check/target/flow.h"
#include "graph/analysis.h"
#include "graph/edit.h"
#include "rewrite/rewrites.h"

typedef struct {
    const uint8_t *uses;
    const mil_op *owner; // whose finding has the fix; or NULL
} liveness;

static void *find_liveness(mil_arena *arena, void *graph) {
    liveness found = {mil_find_uses(arena, mil_graph_function(graph))};
    return mil_arena_copy(arena, &found, 1, sizeof found);
}

// Its readers are dead too, and must go with it. So one fix deletes every dead op from the first
// that has a finding on; constants go when the ops that read them have.
void mil_rewrite_dead_op(mil_rewriter *r) {
    if (!mil_has_graph(r))
        return;
    mil_graph *graph = r->site.graph;
    liveness *found = mil_graph_analyse(graph, find_liveness, graph);
    if (found->owner && found->owner != r->site.op)
        return;
    found->owner = r->site.op;
    if (!mil_offer(r, "deletes it, and the unused ops after it", NULL))
        return;
    for (const mil_op *op = mil_graph_last_op(graph); op && op->index >= r->site.op->index;
         op = mil_op_previous(op))
        if (op->result_count && !mil_op_block_count(op) && !mil_op_is_constant(op) &&
            !mil_op_is_live(found->uses, op))
            mil_graph_erase(graph, op);
}
