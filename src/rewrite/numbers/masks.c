#include <math.h>

#include "check/target/hazard_patterns.h"
#include "check/target/provenance.h"
#include "graph/analysis.h"
#include "rewrite/operands.h"
#include "rewrite/rewrites.h"
#include "rewrite/variable_map.h"

// Six of these can be added to a score, and the sum is still finite.
static const double FINITE_MASK = 10000;

// New elements for an op's operand.
typedef struct {
    const mil_op *op;
    const mil_operand *operand;
    const double *elements;
} finite_mask;

// NULL if the operand is no constant, or has no element near or past the end of fp16.
static const double *finite_elements(mil_rewriter *r, const mil_operand *operand) {
    int64_t count;
    double *numbers = mil_constant_elements(r, operand, &count);
    if (!numbers || !mil_dtype_is_float(mil_operand_type(operand)->dtype))
        return NULL;
    bool has_changed = false;
    for (int64_t i = 0; i < count; i++) {
        if (fabs(numbers[i]) >= MIL_NEARLY_INFINITE) {
            numbers[i] = copysign(FINITE_MASK, numbers[i]);
            has_changed = true;
        }
    }
    return has_changed ? numbers : NULL;
}

static bool offer(mil_rewriter *r) {
    return mil_offer(
        r, "writes ±10000",
        "the constant only masks, and stays far larger than the numbers that it masks");
}

void mil_rewrite_infinite_constant(mil_rewriter *r) {
    const mil_operand *operand = mil_op_operand(r->site.op, MIL_ARG_y);
    const double *elements = finite_elements(r, operand);
    if (!elements) {
        operand = mil_op_operand(r->site.op, MIL_ARG_x);
        elements = finite_elements(r, operand);
    }
    if (elements && offer(r))
        mil_set_elements(r, r->site.op, operand, elements);
}

// Scaled down it would no longer mask, and scaled up it would overflow again.
static bool survives_gain(double gain) {
    static const double WEAKEST_MASK = 100;
    return isnan(gain) ||
           (gain * FINITE_MASK >= WEAKEST_MASK && gain * FINITE_MASK < MIL_NEARLY_INFINITE);
}

// The constant is behind any casts, changes of layout and `fill`.
static finite_mask mend_source(mil_rewriter *r, const mil_mask_source *source) {
    finite_mask mask = {source->op, source->infinity};
    while (mask.operand && !mil_operand_constant(mask.operand)) {
        mask.op = mil_operand_producer(mask.operand);
        const mil_operand *filler = mil_op_operand(mask.op, MIL_ARG_value);
        mask.operand = filler ? filler : mil_op_operand(mask.op, MIL_ARG_x);
    }
    mask.elements = mask.operand ? finite_elements(r, mask.operand) : NULL;
    return mask;
}

// Whether an earlier edit changes the same op or `const`.
static bool shares_edit(const finite_mask *masks, size_t count, const finite_mask *mask) {
    const mil_variable *variable = mask->operand->variable;
    bool is_large = variable && mil_type_elements(variable->type) > MIL_SMALL_CONSTANT;
    for (const finite_mask *it = masks; it < masks + count; it++)
        if (it->op == mask->op || (variable && it->operand->variable == variable && is_large))
            return true;
    return false;
}

typedef struct {
    mil_arena *arena;
    mil_table by_result; // the site whose fix edits the op
} owners;

static void *start_owners(mil_arena *arena, void *unused) {
    (void)unused;
    return mil_arena_copy(arena, &(owners){arena}, 1, sizeof(owners));
}

// All the layers of a model may share a mask, and one fix of it is enough.
static bool claims_any(mil_rewriter *r, const finite_mask *masks, size_t count) {
    owners *known = mil_graph_analyse(r->site.graph, start_owners, NULL);
    bool has_one = false;
    for (const finite_mask *it = masks; it < masks + count; it++) {
        const mil_op **owner =
            mil_entry_for(known->arena, &known->by_result, it->op->results, sizeof(const mil_op *));
        if (!*owner)
            *owner = r->site.op;
        has_one |= *owner == r->site.op;
    }
    return has_one;
}

void mil_rewrite_infinite_mask(mil_rewriter *r) {
    mil_infinite_mask found;
    mil_bounds bounds = {r->arena, .weights_of = r->site.target.weights_of};
    if (!mil_match_infinite_mask(&bounds, r->site.op, &found))
        return;
    finite_mask masks[MIL_MOST_MASK_SOURCES];
    size_t count = 0;
    for (uint32_t i = 0; i < found.count; i++) {
        masks[count] = mend_source(r, &found.sources[i]);
        if (!masks[count].elements || masks[count].op->result_count != 1 ||
            !survives_gain(found.sources[i].gain))
            return;
        count += !shares_edit(masks, count, &masks[count]);
    }
    if ((r->builds && !claims_any(r, masks, count)) || !offer(r))
        return;
    for (size_t i = 0; i < count; i++)
        mil_set_elements(r, masks[i].op, masks[i].operand, masks[i].elements);
}
