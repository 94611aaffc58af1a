// Lists of tensors. A write makes a new list that shares all but one path of a binary tree with
// the old, so that filling a list takes time in proportion to its length. Trees last for the run.
#include "eval/kernels/kernels.h"
#include "eval/machine.h"

// The bits of index + 1 spell the path to an item, lowest first, up to the leading 1.
struct mil_list_node {
    const mil_list_node *children[2];
    mil_datum *item;
};

static mil_datum *item_at(const mil_list_node *node, int64_t index) {
    for (int64_t path = index + 1; node && path > 1; path >>= 1)
        node = node->children[path & 1];
    return node ? node->item : NULL;
}

static void put_item(mil_step *step, mil_datum *list, int64_t index, mil_datum *item) {
    mil_machine *machine = step->machine;
    MIL_PUSH(machine->context->arena, machine->list_items, item);
    mil_datum_retain(item);
    const mil_list_node **link = &list->items;
    for (int64_t path = index + 1; path; path >>= 1) {
        mil_list_node *node = MIL_NEW(machine->context->request, mil_list_node, 1);
        if (*link)
            *node = **link;
        if (path == 1)
            node->item = item;
        *link = node;
        link = &node->children[path & 1];
    }
}

// A list's `count` is its length, which grows with a write past its end unless its type fixes it.
static mil_datum *new_list(mil_step *step, int64_t length, const mil_list_node *items) {
    const mil_type *type = step->op->results[0].type;
    mil_step_require(step, type->kind == MIL_TYPE_LIST);
    mil_datum *list = mil_step_hold(step, mil_datum_hollow(step->machine->context->arena, type));
    list->count = length;
    list->items = items;
    mil_step_assign(step, step->op->results, list);
    return list;
}

void mil_kernel_make_list(mil_step *step) {
    new_list(step, mil_step_int(step, MIL_ARG_init_length), NULL);
}

void mil_kernel_list_length(mil_step *step) {
    mil_fill_with(step, mil_step_result(step, 0),
                  (double)mil_step_operand(step, MIL_ARG_ls)->count);
}

static mil_datum *written_item(mil_step *step, const mil_datum *list, double index) {
    mil_datum *item = index >= 0 ? item_at(list->items, (int64_t)index) : NULL;
    if (!item)
        mil_step_fail(step, MIL_EVAL_FAULT, "item %.0f of the list has not been written", index);
    return item;
}

void mil_kernel_list_read(mil_step *step) {
    const mil_datum *list = mil_step_operand(step, MIL_ARG_ls);
    mil_datum *item = written_item(step, list, mil_step_number(step, MIL_ARG_index));
    mil_step_assign(step, step->op->results, item);
}

void mil_kernel_list_gather(mil_step *step) {
    const mil_datum *list = mil_step_operand(step, MIL_ARG_ls);
    const mil_datum *indices = mil_step_operand(step, MIL_ARG_indices);
    const double *numbers = mil_load_all(step, indices);
    mil_step_require(step, indices->count);
    const mil_datum *first = written_item(step, list, numbers[0]);
    mil_shape shape = {1, {indices->count}};
    mil_shape_append(&shape, &first->type, 0, first->type.rank);
    mil_step_require(step, shape.rank <= MIL_MAX_RANK);
    mil_datum *result = mil_step_result_sized(step, 0, shape.dims, shape.rank);
    for (int64_t i = 0; i < indices->count; i++) {
        const mil_datum *item = written_item(step, list, numbers[i]);
        mil_step_require(step, mil_type_equal(&item->type, &first->type));
        mil_copy_run(step->simd, mil_run_in(result, i * item->count, item->count),
                     mil_run_in(item, 0, item->count));
    }
}

static void write_item(mil_step *step, mil_datum *list, double index, mil_datum *item) {
    if (index < 0 || (list->type.length >= 0 && index >= (double)list->type.length))
        mil_step_fail(step, MIL_EVAL_FAULT, "the list has no place %.0f", index);
    put_item(step, list, (int64_t)index, item);
    list->count = index < (double)list->count ? list->count : (int64_t)index + 1;
}

static mil_datum *successor(mil_step *step) {
    const mil_datum *old = mil_step_operand(step, MIL_ARG_ls);
    return new_list(step, old->count, old->items);
}

void mil_kernel_list_write(mil_step *step) {
    write_item(step, successor(step), mil_step_number(step, MIL_ARG_index),
               mil_step_operand(step, MIL_ARG_value));
}

void mil_kernel_list_scatter(mil_step *step) {
    const mil_datum *value = mil_step_operand(step, MIL_ARG_value);
    const double *indices = mil_load_all(step, mil_step_operand(step, MIL_ARG_indices));
    mil_datum *list = successor(step);
    for (int64_t i = 0; i < value->dims[0]; i++) {
        mil_datum *item =
            mil_step_temporary(step, value->type.dtype, value->dims + 1, value->type.rank - 1);
        mil_copy_run(step->simd, mil_run_in(item, 0, item->count),
                     mil_run_in(value, i * item->count, item->count));
        write_item(step, list, indices[i], item);
    }
}
