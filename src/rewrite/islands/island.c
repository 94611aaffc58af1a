#include "rewrite/islands/island.h"

#include "check/target/flow.h"
#include "graph/analysis.h"
#include "ops/query.h"

typedef struct {
    mil_rewriter *r;
    mil_arena *arena;
    mil_islands *islands;
    uint32_t *leaders; // by variable index: one of the same island, and in the end the same for all
} finder;

static bool is_only_written(const mil_graph *graph, const mil_op *op) {
    const mil_operand_use *use = mil_graph_uses(graph, op->results);
    while (use && mil_op_kind_of(use->user) == MIL_OP_write_state)
        use = use->next;
    return !use;
}

// It gives the ANE the update of a state, and most forms of `gather` with 16-bit indices. A lookup
// in a constant table it does on the CPU, before the ANE starts.
static bool suits_core_ml(const mil_graph *graph, const mil_op *op) {
    const mil_operand *x = mil_op_operand(op, MIL_ARG_x);
    const mil_type *indices = mil_op_type(op, MIL_ARG_indices);
    if (!x)
        return false;
    if (!indices)
        return mil_op_kind_of(op) == MIL_OP_slice_update &&
               mil_op_kind_of(mil_operand_producer(x)) == MIL_OP_read_state &&
               is_only_written(graph, op);
    mil_dtype taken = mil_op_kind_of(op) == MIL_OP_gather ? MIL_UINT16 : MIL_INT16;
    return mil_op_is_lookup(op) || indices->dtype == taken;
}

static mil_member *member_for(finder *f, const mil_op *op) {
    mil_rewriter *r = f->r;
    const mil_type *type = op->result_count == 1 ? op->results->type : NULL;
    if (!mil_type_is_tensor(type) || !mil_type_has_rank(type) || op->extras ||
        mil_op_is_constant(op) || !mil_bind_op(r, op) || r->call->results.count != 1 ||
        !mil_type_agrees(r->call->results.items[0], type))
        return NULL;
    mil_member member = {op};
    if (!mil_read_narrowing(r, &member.narrowing)) {
        mil_access access;
        if ((!r->site.target.is_direct && suits_core_ml(r->site.graph, op)) ||
            !mil_read_access(r, f->arena, &access))
            return NULL;
        member.access = mil_arena_copy(f->arena, &access, 1, sizeof access);
    }
    return mil_arena_copy(f->arena, &member, 1, sizeof member);
}

static bool is_island_argument(const mil_member *member, const mil_argument *argument) {
    return member->access ? mil_is_off_type(mil_operand_type(argument->operands))
                          : mil_is_data_argument(argument);
}

bool mil_is_island_use(const mil_islands *islands, const mil_operand_use *use) {
    const mil_member *member = mil_member_of(islands, use->user);
    for (uint32_t i = 0; member && i < member->op->argument_count; i++) {
        const mil_argument *argument = &member->op->arguments[i];
        if (use->operand >= argument->operands &&
            use->operand < argument->operands + argument->operand_count)
            return is_island_argument(member, argument);
    }
    return false;
}

static uint32_t leader_of(finder *f, const mil_variable *variable) {
    uint32_t index = variable->index;
    while (f->leaders[index] != index)
        index = f->leaders[index] = f->leaders[f->leaders[index]];
    return index;
}

static bool is_computed_off_type(const mil_variable *variable) {
    return mil_is_off_type(variable->type) && mil_op_kind_of(variable->op) != MIL_OP_const;
}

// A comparison joins the members that read its result: it must stay if they do.
static void join_operands(finder *f, const mil_member *member) {
    const mil_op *op = member->op;
    for (mil_reads reads = {op}; mil_next_read(&reads);) {
        const mil_variable *read = reads.variable;
        if ((is_computed_off_type(read) &&
             is_island_argument(member, &op->arguments[reads.argument])) ||
            (mil_member_of(f->islands, read->op) && read->type->dtype == MIL_BOOL))
            f->leaders[leader_of(f, read)] = leader_of(f, op->results);
    }
    if (member->access)
        f->leaders[leader_of(f, member->access->position->variable)] = leader_of(f, op->results);
}

static void note_uses(finder *f, mil_island *island, const mil_variable *variable) {
    for (const mil_operand_use *use = mil_graph_uses(f->r->site.graph, variable);
         use && mil_is_off_type(variable->type); use = use->next)
        island->has_foreign_use |= !mil_is_island_use(f->islands, use);
}

static void note_source(finder *f, mil_island *island, const mil_variable *variable,
                        bool *is_noted) {
    if (!is_computed_off_type(variable) || mil_member_of(f->islands, variable->op) ||
        leader_of(f, variable) != leader_of(f, island->members.items[0]->op->results) ||
        is_noted[variable->index])
        return;
    is_noted[variable->index] = true;
    MIL_PUSH(f->arena, island->sources, variable);
    note_uses(f, island, variable);
}

static void group_members(finder *f) {
    uint32_t count = f->islands->function->variable_count;
    mil_island **by_leader = MIL_NEW(f->r->arena, mil_island *, count);
    bool *is_noted = MIL_NEW(f->r->arena, bool, count);
    for (const mil_op *op = mil_graph_first_op(f->r->site.graph); op; op = mil_op_next(op)) {
        mil_member *member = mil_member_of(f->islands, op);
        if (!member)
            continue;
        mil_island **island = &by_leader[leader_of(f, op->results)];
        if (!*island) {
            *island = MIL_NEW(f->arena, mil_island, 1);
            MIL_PUSH(f->arena, f->islands->all, *island);
        }
        member->island = *island;
        MIL_PUSH(f->arena, member->island->members, member);
        note_uses(f, *island, op->results);
        for (mil_reads reads = {op}; mil_next_read(&reads);)
            note_source(f, *island, reads.variable, is_noted);
        if (!member->access)
            continue;
        note_source(f, *island, member->access->position->variable, is_noted);
        *(member->access->updates ? &(*island)->has_write : &(*island)->has_read) = true;
    }
}

static void *find_islands(mil_arena *arena, void *rewriter) {
    mil_rewriter *r = rewriter;
    const mil_function *function = mil_graph_function(r->site.graph);
    mil_islands *islands = MIL_NEW(arena, mil_islands, 1);
    *islands = (mil_islands){function, MIL_NEW(arena, mil_member *, function->op_count),
                             MIL_NEW(arena, mil_island_value, function->variable_count)};
    finder f = {r, arena, islands, MIL_NEW(r->arena, uint32_t, function->variable_count)};
    for (uint32_t i = 0; i < function->variable_count; i++)
        f.leaders[i] = i;
    for (const mil_op *op = mil_graph_first_op(r->site.graph); op; op = mil_op_next(op))
        if ((islands->members[op->index] = member_for(&f, op)))
            join_operands(&f, islands->members[op->index]);
    group_members(&f);
    return islands;
}

mil_islands *mil_islands_of(mil_rewriter *r) {
    return mil_graph_analyse(r->site.graph, find_islands, r);
}
