// Tries the rewrites of a finding in turn, until one makes an offer.
#include "rewrite/rewrite.h"

#include "graph/edit.h"
#include "ops/query.h"
#include "rewrite/table.h"

// Shapes and bounds are written in int32.
static bool has_writable_shape(const mil_type *type) {
    if (!mil_type_is_tensor(type) || !mil_type_has_rank(type))
        return false;
    int64_t elements = 1;
    for (uint32_t axis = 0; axis < type->rank; axis++)
        elements = mil_dim_multiply(elements, type->dims[axis] < 0 ? 1 : type->dims[axis]);
    return elements > 0 && elements < INT32_MAX;
}

static bool prepare_op(mil_rewriter *r, const mil_rewrite *rewrite) {
    const mil_op *op = r->site.op;
    if (r->builds)
        r->at = mil_insert_before(r->site.graph, op);
    if (rewrite->checks_op_itself)
        return true;
    if (op->extras || op->result_count != 1)
        return false;
    if (!mil_bind_op(r, op) || r->call->results.count != 1)
        return false;
    for (uint32_t i = 0; i < op->argument_count; i++)
        if (!has_writable_shape(mil_operand_type(op->arguments[i].operands)))
            return false;
    r->result = r->call->results.items[0];
    // In fp32 or int32, the ANE would refuse the new ops too.
    return has_writable_shape(r->result) && op->results[0].type &&
           mil_type_agrees(r->result, op->results[0].type) && r->result->dtype != MIL_FP32 &&
           r->result->dtype != MIL_INT32;
}

typedef struct {
    const mil_rewrite *rewrite;
    mil_rewriter rewriter;
} attempt;

static void run_attempt(void *context) {
    attempt *it = context;
    if (!it->rewriter.site.op || prepare_op(&it->rewriter, it->rewrite))
        it->rewrite->function(&it->rewriter);
}

static const mil_rewrite *next_rewrite(const mil_rewrite *rewrite, const mil_rewrite_site *site) {
    return mil_rewrite_after(rewrite, mil_op_kind_of(site->op), &site->target);
}

static mil_rewrite_offer first_offer(const mil_rewrite *rewrite, mil_rewriter fresh) {
    for (; rewrite; rewrite = next_rewrite(rewrite, &fresh.site)) {
        attempt it = {rewrite, fresh};
        if (mil_graph_edit(fresh.site.graph, fresh.arena, run_attempt, &it) &&
            it.rewriter.offer.summary)
            return it.rewriter.offer;
    }
    return (mil_rewrite_offer){0};
}

mil_rewrite_offer mil_describe_rewrite(const mil_rewrite *rewrite, const mil_rewrite_site *site,
                                       mil_arena *arena) {
    return first_offer(rewrite, (mil_rewriter){*site, arena});
}

// A graph knows the elements of a small tensor of integers that is computed from constants and
// shapes. Past `*steps` ops, it is taken that it may.
static bool may_be_folded(const mil_operand *operand, unsigned *steps) {
    const mil_op *op = mil_operand_producer(operand);
    const mil_type *type = mil_operand_type(operand);
    if (!op || mil_operand_constant(operand) || !mil_type_is_tensor(type) ||
        mil_dtype_is_float(type->dtype) || mil_type_elements(type) < 0 ||
        mil_type_elements(type) > MIL_MAX_INTS)
        return false;
    if (mil_op_kind_of(op) == MIL_OP_shape || !*steps)
        return true;
    --*steps;
    bool reads_only_constants = true;
    for (const mil_argument *it = op->arguments; it != mil_end_of_arguments(op); it++) {
        if (it->operand_count > 1 || may_be_folded(it->operands, steps))
            return true; // some items of a joined list may be known
        reads_only_constants &= mil_operand_constant(it->operands) != NULL;
    }
    return reads_only_constants || mil_op_kind_of(op) == MIL_OP_select;
}

bool mil_describe_as_written(const mil_rewrite *rewrite, const mil_program *program,
                             const mil_function *function, const mil_rewrite_site *site,
                             mil_arena *arena, mil_rewrite_offer *offer) {
    const mil_op *op = site->op;
    unsigned steps = 16;
    for (uint32_t i = 0; op && i < op->argument_count; i++)
        if (may_be_folded(op->arguments[i].operands, &steps))
            return false;
    mil_op_checker checker = {
        .call = {arena, &(mil_types){.arena = arena}, program->minor_version},
        .diagnostics = &(mil_diagnostics){.arena = arena},
    };
    for (*offer = (mil_rewrite_offer){0}; rewrite && !offer->summary;
         rewrite = next_rewrite(rewrite, site)) {
        attempt it = {rewrite, {*site, arena, &checker, program, function}};
        run_attempt(&it);
        if (it.rewriter.needs_graph)
            return false;
        *offer = it.rewriter.offer;
    }
    return true;
}

mil_rewrite_offer mil_apply_rewrite(const mil_rewrite *rewrite, const mil_rewrite_site *site,
                                    mil_arena *arena) {
    return first_offer(rewrite, (mil_rewriter){*site, arena, .builds = true});
}
