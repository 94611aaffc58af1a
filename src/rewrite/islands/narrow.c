// The rewrite of an island, which is one fix however many findings its ops have.
#include "ops/query.h"
#include "rewrite/islands/blend.h"
#include "rewrite/islands/move.h"
#include "rewrite/islands/plan.h"
#include "rewrite/rewrites.h"

typedef MIL_VECTOR(mil_island *) island_list;

// The clauses of an assumption.
typedef struct {
    mil_buffer text;
    size_t count;
} clauses;

// Whether to go on and write the next one.
static bool start_clause(clauses *list) {
    enum { MOST_CLAUSES = 6 };
    if (list->count++ == MOST_CLAUSES)
        mil_put(&list->text, ", and so on");
    else if (list->count > 1 && list->count <= MOST_CLAUSES)
        mil_put(&list->text, ", and that ");
    return list->count <= MOST_CLAUSES;
}

static void describe_source(mil_rewriter *r, const mil_islands *islands, const mil_island *island,
                            const mil_variable *source, clauses *list) {
    const mil_island_value *value = &islands->values[source->index];
    const char *name = source->name->text;
    if (!value->is_root)
        return;
    if (mil_changes_port(&r->site.target, source) && start_clause(list)) {
        mil_putf(&list->text, "the caller passes `%s` as fp16", name);
        if (value->is_split)
            mil_putf(&list->text,
                     ", with a new first axis that holds its quotient by %d, rounded down, and "
                     "then the remainder",
                     MIL_POSITION_BASE);
    }
    if (!mil_is_assumed(islands, island, source) || !start_clause(list))
        return;
    if (source->type->dtype == MIL_FP32)
        mil_putf(&list->text, "`%s` is within ±%d, and may be rounded to fp16 at each step", name,
                 MIL_IMAGE_BOUND);
    else
        mil_putf(&list->text, "`%s` is within ±%lld", name, (long long)island->bound);
}

static void describe_island(mil_rewriter *r, const mil_islands *islands, const mil_island *island,
                            clauses *list) {
    for (size_t i = 0; i < island->sources.count; i++)
        describe_source(r, islands, island, island->sources.items[i], list);
    bool needs_product = false, may_be_cut = false;
    for (size_t i = 0; i < island->members.count; i++) {
        const mil_access *access = island->members.items[i]->access;
        needs_product |= access && mil_access_needs_product(access);
        may_be_cut |= access && access->may_be_cut;
    }
    if (needs_product && start_clause(list))
        mil_put(&list->text,
                "the rows that are written, or read from, are finite and within ±32752");
    if (may_be_cut && start_clause(list))
        mil_put(&list->text, "no slice runs past the end of its axis");
}

// NULL if there is none.
static const char *assumption_of(mil_rewriter *r, const mil_islands *islands, island_list chosen) {
    clauses list = {{.arena = r->arena}};
    for (size_t i = 0; i < chosen.count; i++)
        describe_island(r, islands, chosen.items[i], &list);
    return list.count ? mil_buffer_string(&list.text) : NULL;
}

static void move_islands(mil_rewriter *r, const mil_islands *islands, island_list chosen) {
    const char *summary = "computes it in fp16";
    if (mil_member_of(islands, r->site.op) && mil_member_of(islands, r->site.op)->access)
        summary = "selects with a one-hot mask of the position";
    else if (chosen.count == 1 && chosen.items[0]->has_read)
        summary = "computes it in fp16, and selects with a one-hot mask of the position";
    for (size_t i = 0; i < chosen.count; i++)
        chosen.items[i]->owner = r->site.op;
    if (mil_offer(r, summary, assumption_of(r, islands, chosen)))
        for (size_t i = 0; i < chosen.count; i++)
            mil_move_island(r, islands, chosen.items[i]);
}

static bool is_free(const mil_rewriter *r, const mil_island *island) {
    return !island->owner || island->owner == r->site.op;
}

// The very cast that the plan begins with.
static bool casts_root(const mil_rewriter *r, const mil_islands *islands, const mil_op *op) {
    const mil_variable *x =
        mil_op_kind_of(op) == MIL_OP_cast ? mil_op_operand(op, MIL_ARG_x)->variable : NULL;
    return x && op->results->type->dtype == MIL_FP16 && islands->values[x->index].is_root &&
           !mil_changes_port(&r->site.target, x);
}

// The update of a cache is what its owner looks for, not the arithmetic on its position.
static bool speaks_for_island(const mil_member *member) {
    return !member->island->has_write || (member->access && member->access->updates);
}

void mil_rewrite_island(mil_rewriter *r) {
    if (!mil_has_graph(r))
        return;
    mil_islands *islands = mil_islands_of(r);
    mil_member *member = mil_member_of(islands, r->site.op);
    if (member && speaks_for_island(member) && is_free(r, member->island) &&
        mil_plan_island(r, islands, member->island) && !member->stays &&
        !casts_root(r, islands, member->op))
        move_islands(r, islands, (island_list){&member->island, 1});
}

static bool moves_fp32(const mil_islands *islands, const mil_island *island) {
    for (size_t i = 0; i < island->members.count; i++) {
        const mil_member *member = island->members.items[i];
        const mil_type *x = mil_op_type(member->op, MIL_ARG_x);
        const mil_variable *from = x ? mil_op_operand(member->op, MIL_ARG_x)->variable : NULL;
        bool is_cast = mil_op_kind_of(member->op) == MIL_OP_cast;
        bool reads_fp32 = x && x->dtype == MIL_FP32;
        if (!member->stays &&
            (is_cast ? reads_fp32 && !(from && islands->values[from->index].is_root)
                     : reads_fp32 || member->op->results->type->dtype == MIL_FP32))
            return true;
    }
    return false;
}

// Through Core ML, one finding stands for all the ops in fp32. The safe plans go first.
void mil_rewrite_fp32_islands(mil_rewriter *r) {
    if (r->site.target.is_direct) {
        mil_rewrite_island(r);
        return;
    }
    if (!mil_has_graph(r))
        return;
    mil_islands *islands = mil_islands_of(r);
    island_list safe = {0}, unsafe = {0};
    for (size_t i = 0; i < islands->all.count; i++) {
        mil_island *island = islands->all.items[i];
        if (!is_free(r, island) || !mil_plan_island(r, islands, island) ||
            !moves_fp32(islands, island))
            continue;
        island_list *list = assumption_of(r, islands, (island_list){&island, 1}) ? &unsafe : &safe;
        MIL_PUSH(r->arena, *list, island);
    }
    if (safe.count || unsafe.count)
        move_islands(r, islands, safe.count ? safe : unsafe);
}
