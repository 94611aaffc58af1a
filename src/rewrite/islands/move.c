#include "rewrite/islands/move.h"

#include "graph/edit.h"
#include "graph/weight.h"
#include "ops/query.h"
#include "rewrite/islands/blend.h"
#include "rewrite/islands/plan.h"
#include "rewrite/make.h"
#include "rewrite/operands.h"
#include "rewrite/variable_map.h"

// What stands for a value in fp16.
typedef struct {
    mil_operand whole;
    mil_digits digits;
} copy;

typedef struct {
    mil_rewriter *r;
    const mil_islands *islands;
    mil_table copies;
    mil_mask_sets masks;
} mover;

static copy *copy_of(mover *m, const mil_variable *variable) {
    return mil_entry_for(m->r->arena, &m->copies, variable, sizeof(copy));
}

static const mil_type *in_fp16(mover *m, const int64_t *dims, uint32_t rank) {
    return mil_tensor_type(mil_graph_types(m->r->site.graph), MIL_FP16, rank, dims);
}

// A large weight stays a weight.
static mil_operand narrow_constant(mover *m, const mil_operand *constant) {
    mil_graph *graph = m->r->site.graph;
    const mil_value *value = mil_graph_constant(graph, constant);
    if (!value)
        mil_graph_refuse(graph, "a weight cannot be read");
    size_t count = (size_t)mil_type_elements(value->type);
    double *numbers = MIL_NEW(m->r->arena, double, count);
    mil_elements elements = mil_value_elements(value);
    for (size_t i = 0; i < count && mil_next_float(&elements, &numbers[i]); i++)
        numbers[i] = mil_round_float(mil_dtype_format(MIL_FP16), numbers[i]);
    const mil_type *type = in_fp16(m, value->type->dims, value->type->rank);
    mil_operand narrow = mil_graph_tensor(graph, type, numbers);
    if (mil_operand_constant(constant)->form == MIL_VALUE_BLOB && count > MIL_MOST_WRITTEN_ELEMENTS)
        narrow = mil_graph_weight(graph, type, narrow.value->bytes);
    return mil_shared_operand(m->r, &narrow);
}

static mil_operand digit_of_port(mover *m, const mil_variable *port, int64_t which) {
    mil_operand digit = mil_make_slice(m->r, (mil_operand){port}, 0, which, 1);
    return mil_make_reshape(m->r, digit, port->type->dims + 1, port->type->rank - 1);
}

static mil_digits digits_of(mover *m, const mil_variable *position) {
    mil_rewriter *r = m->r;
    mil_digits *digits = &copy_of(m, position)->digits;
    if (digits->low.variable)
        return *digits;
    if (r->site.target.is_direct) {
        digits->high = digit_of_port(m, position, 0);
        digits->low = digit_of_port(m, position, 1);
        return *digits;
    }
    mil_operand whole = {position};
    if (position->type->dtype != MIL_INT32)
        whole = mil_make_cast(r, whole, MIL_INT32);
    mil_operand high = mil_make_with_number(r, MIL_OP_floor_div, whole, MIL_POSITION_BASE);
    mil_operand below = mil_make_with_number(r, MIL_OP_mul, high, MIL_POSITION_BASE);
    digits->low = mil_make_cast(r, mil_make_binary(r, MIL_OP_sub, whole, below), MIL_FP16);
    digits->high = mil_make_cast(r, high, MIL_FP16);
    return *digits;
}

static bool is_split_port(const mover *m, const mil_variable *variable) {
    return m->r->site.target.is_direct && m->islands->values[variable->index].is_split;
}

// The copy of a member's result is there already.
static mil_operand narrow(mover *m, const mil_operand *operand) {
    mil_rewriter *r = m->r;
    const mil_variable *variable = operand->variable;
    if (!variable)
        return mil_is_off_type(operand->value->type) ? narrow_constant(m, operand) : *operand;
    bool is_port = !variable->op;
    if (!mil_is_off_type(variable->type) && !(is_port && is_split_port(m, variable)))
        return *operand;
    mil_operand *whole = &copy_of(m, variable)->whole;
    if (whole->variable || whole->value)
        return *whole;
    mil_text stem = r->at.stem;
    r->at.stem = mil_symbol_text(variable->name);
    if (mil_operand_constant(operand)) {
        *whole = narrow_constant(m, operand);
    } else if (is_split_port(m, variable)) {
        *whole = mil_make_from_digits(r, digits_of(m, variable));
    } else {
        *whole = mil_make_cast(r, *operand, MIL_FP16);
    }
    r->at.stem = stem;
    return *whole;
}

static mil_operand narrow_argument(mover *m, const mil_op *op, mil_parameter_name name) {
    return narrow(m, mil_op_operand(op, name));
}

static mil_operand whole_part(mil_rewriter *r, mil_operand x) {
    mil_operand is_negative = mil_make_with_number(r, MIL_OP_less, x, 0);
    mil_operand above = mil_make_unary(r, MIL_OP_ceil, x);
    return mil_make_select(r, is_negative, above, mil_make_unary(r, MIL_OP_floor, x));
}

static mil_operand remake_cast(mover *m, const mil_member *member) {
    mil_operand x = narrow_argument(m, member->op, MIL_ARG_x);
    if (mil_cuts_fraction(member->op))
        return whole_part(m->r, x);
    mil_dtype dtype = member->is_exit ? member->op->results->type->dtype : MIL_FP16;
    return mil_value_type(x)->dtype == dtype ? x : mil_make_cast(m->r, x, dtype);
}

static mil_operand remake_one_hot(mover *m, const mil_member *member) {
    mil_rewriter *r = m->r;
    const mil_op *op = member->op;
    int64_t axis = member->narrowing.axis;
    mil_operand indices =
        MIL_MAKE(r, expand_dims, {MIL_ARG_x, narrow_argument(m, op, MIL_ARG_indices)},
                 {MIL_ARG_axes, mil_graph_ints(r->site.graph, &axis, 1)});
    mil_operand ramp =
        mil_make_ramp(r, member->narrowing.terms, op->results->type->rank - 1 - (uint32_t)axis);
    mil_operand on = narrow_argument(m, op, MIL_ARG_on_value);
    mil_operand off = narrow_argument(m, op, MIL_ARG_off_value);
    return mil_make_select(r, mil_make_binary(r, MIL_OP_equal, indices, ramp), on, off);
}

static mil_operand remake_access(mover *m, const mil_access *access) {
    const mil_variable *variable = access->position->variable;
    mil_digits position = mil_access_is_long(access) ? digits_of(m, variable)
                                                     : (mil_digits){narrow(m, access->position)};
    position.may_be_negative = m->islands->values[variable->index].narrowed.low < 0;
    return mil_make_blend(m->r, access, position, &m->masks);
}

static mil_operand remake(mover *m, const mil_member *member) {
    const mil_op *op = member->op;
    m->r->at.stem = mil_symbol_text(op->results->name);
    if (member->access)
        return remake_access(m, member->access);
    if (mil_op_kind_of(op) == MIL_OP_cast)
        return remake_cast(m, member);
    if (mil_op_kind_of(op) == MIL_OP_one_hot)
        return remake_one_hot(m, member);
    MIL_VECTOR(mil_substitution) changes = {0};
    for (const mil_argument *it = op->arguments; it != mil_end_of_arguments(op); it++) {
        for (uint32_t i = 0; i < it->operand_count && mil_is_data_argument(it); i++) {
            mil_substitution change = {&it->operands[i], narrow(m, &it->operands[i])};
            MIL_PUSH(m->r->arena, changes, change);
        }
    }
    return mil_make_copy(m->r, op, changes.items, changes.count);
}

static void change_port(mover *m, const mil_variable *input) {
    mil_shape shape = {is_split_port(m, input), {2}};
    mil_shape_append(&shape, input->type, 0, input->type->rank);
    mil_graph_retype_input(m->r->site.graph, input, in_fp16(m, shape.dims, shape.rank));
}

static bool needs_copy(const mover *m, const mil_member *member) {
    const mil_variable *result = member->op->results;
    const mil_island_value *value = &m->islands->values[result->index];
    return mil_is_off_type(result->type) && value->is_needed && !value->is_root && !member->is_exit;
}

void mil_move_island(mil_rewriter *r, const mil_islands *islands, const mil_island *island) {
    mil_graph *graph = r->site.graph;
    mover m = {r, islands};
    for (size_t i = 0; i < island->sources.count; i++) {
        const mil_variable *source = island->sources.items[i];
        if (islands->values[source->index].is_root && mil_changes_port(&r->site.target, source))
            change_port(&m, source);
    }
    mil_member *const *members = island->members.items;
    for (size_t i = 0, copied = 0; i < island->members.count; i++) {
        if (!members[i]->is_exit)
            continue;
        r->at = mil_insert_before(graph, members[i]->op);
        for (; copied < i; copied++)
            if (needs_copy(&m, members[copied]))
                copy_of(&m, members[copied]->op->results)->whole = remake(&m, members[copied]);
        mil_replace_op(graph, members[i]->op, remake(&m, members[i]));
    }
    for (size_t i = island->members.count; i--;)
        if (!members[i]->stays && !members[i]->is_exit)
            mil_graph_erase(graph, members[i]->op);
}
