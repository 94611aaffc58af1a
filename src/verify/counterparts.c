#include "verify/counterparts.h"

#include <math.h>

#include "eval/difference.h"

enum { MOST_SPLITS = 3 }; // of a part of a part

mil_port_index mil_index_ports(mil_arena *arena, const mil_host_ports *ports) {
    mil_port_index index = {.arena = arena};
    for (size_t i = 0; i < ports->count; i++)
        mil_intern(&index, mil_symbol_text(ports->items[i]->variable->name))->meaning =
            ports->items[i];
    return index;
}

mil_host_port *mil_indexed_port(const mil_port_index *index, const char *name) {
    const mil_symbol *symbol = mil_symbol_find(index, mil_text_of(name));
    return symbol ? symbol->meaning : NULL;
}

mil_host_ports mil_outputs_and_states(mil_arena *arena, const mil_program *program,
                                      const mil_function *function) {
    mil_host_ports ports = mil_outputs_at(arena, program, function, NULL);
    for (uint32_t i = 0; i < function->input_count; i++)
        if (function->inputs[i].type->kind == MIL_TYPE_STATE)
            MIL_PUSH(arena, ports,
                     mil_arena_copy(arena, &(mil_host_port){&function->inputs[i]}, 1,
                                    sizeof(mil_host_port)));
    return ports;
}

// Names

typedef struct {
    const mil_port_index *outputs, *originals;
    mil_host_ports found;
} search;

// Adds the new port of that name, or else its parts. False if there are none.
static bool find_parts(search *s, const char *name, unsigned splits) {
    mil_arena *arena = s->outputs->arena;
    mil_host_port *port = mil_indexed_port(s->outputs, name);
    if (port && !(s->originals && mil_indexed_port(s->originals, name))) {
        MIL_PUSH(arena, s->found, port);
        return true;
    }
    size_t count = 0;
    while (splits && find_parts(s, mil_arena_printf(arena, "%s_%zu", name, count), splits - 1))
        count++;
    return count;
}

mil_host_ports mil_counterparts(const mil_port_index *outputs, const char *name,
                                const mil_port_index *originals) {
    search s = {outputs, originals};
    mil_host_port *same = mil_indexed_port(outputs, name);
    if (same)
        MIL_PUSH(outputs->arena, s.found, same);
    else if (!find_parts(&s, name, MOST_SPLITS))
        find_parts(&s, mil_arena_printf(outputs->arena, "%s_out", name), MOST_SPLITS);
    return s.found;
}

// Joining

static const mil_datum *part_at(const mil_host_ports *parts, size_t index) {
    return mil_eval_port_at(parts, index)->datum;
}

// Sets `dims` to the shape of the parts joined along the axis. False if they differ on another.
static bool joined_shape(const mil_host_ports *parts, uint32_t axis, int64_t *dims) {
    const mil_type *first = &part_at(parts, 0)->type;
    memcpy(dims, first->dims, first->rank * sizeof *dims);
    for (size_t i = 1; i < parts->count; i++) {
        const mil_type *type = &part_at(parts, i)->type;
        if (type->rank != first->rank)
            return false;
        for (uint32_t other = 0; other < type->rank; other++)
            if (other != axis && type->dims[other] != dims[other])
                return false;
        dims[axis] += type->dims[axis];
    }
    return true;
}

static mil_datum *join_along(mil_evaluator *evaluator, const mil_host_ports *parts,
                             const mil_type *type, uint32_t axis) {
    mil_datum *joined = mil_datum_new(evaluator->request, type);
    int64_t rows = 1, filled = 0;
    for (uint32_t outer = 0; outer < axis; outer++)
        rows *= type->dims[outer];
    for (int64_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < parts->count; i++) {
            const mil_datum *part = part_at(parts, i);
            int64_t length = part->count / rows;
            mil_copy_run(&evaluator->simd, mil_run_in(joined, filled, length),
                         mil_run_in(part, row * length, length));
            filled += length;
        }
    }
    return joined;
}

const mil_datum *mil_join_parts(mil_evaluator *evaluator, const mil_host_ports *parts,
                                const mil_type *whole) {
    const mil_datum *first = part_at(parts, 0);
    int64_t dims[MIL_MAX_RANK];
    mil_type type = {.dtype = first->type.dtype, .rank = first->type.rank, .dims = dims};
    for (uint32_t axis = 0; parts->count > 1 && axis < type.rank; axis++)
        if (joined_shape(parts, axis, dims) && mil_same_but_for_ones(&type, whole))
            return join_along(evaluator, parts, &type, axis);
    return first;
}

// Digits

bool mil_is_in_digits(const mil_type *type, const mil_type *whole) {
    return mil_type_is_tensor(type) && mil_type_is_tensor(whole) && type->dtype == MIL_FP16 &&
           mil_dtype_is_integer(whole->dtype) && mil_type_elements(whole) >= 0 && type->rank &&
           type->dims[0] == 2 &&
           mil_same_sizes(type->dims + 1, type->rank - 1, whole->dims, whole->rank);
}

static double element_of(const mil_simd *simd, const mil_datum *tensor, int64_t index) {
    double number;
    mil_load_run(simd, mil_run_in(tensor, index, 1), &number);
    return number;
}

void mil_split_digits(const mil_simd *simd, mil_datum *digits, const mil_datum *whole) {
    for (int64_t i = 0; i < whole->count; i++) {
        double number = element_of(simd, whole, i), high = floor(number / (double)MIL_DIGIT_BASE);
        mil_store_run(simd, mil_run_in(digits, i, 1), &high);
        mil_store_run(simd, mil_run_in(digits, whole->count + i, 1),
                      &(double){number - high * (double)MIL_DIGIT_BASE});
    }
}

void mil_join_digits(const mil_simd *simd, mil_datum *whole, const mil_datum *digits) {
    for (int64_t i = 0; i < whole->count; i++)
        mil_store_run(simd, mil_run_in(whole, i, 1),
                      &(double){element_of(simd, digits, i) * (double)MIL_DIGIT_BASE +
                                element_of(simd, digits, whole->count + i)});
}
