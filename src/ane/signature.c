#include "ane/signature.h"

#include "ast/printer.h"

enum { MOST_CHOICES = 12 };

void mil_put_choice(mil_buffer *out, size_t index, size_t count, const char *name) {
    if (index < MOST_CHOICES) {
        mil_put_list_separator(out, index, count, "and");
        mil_putf(out, "`%s`", name);
    } else if (index == MOST_CHOICES) {
        mil_putf(out, " and %zu more", count - index);
    }
}

const mil_function *mil_choose_function(const mil_program *program, const char *name,
                                        mil_outcome *outcome) {
    const mil_function *functions = program->functions.items;
    size_t count = program->functions.count;
    if (!name && count == 1)
        return functions;
    for (size_t i = 0; i < count; i++)
        if (strcmp(functions[i].name->text, name ? name : "main") == 0)
            return &functions[i];
    mil_buffer names = {.arena = outcome->arena};
    for (size_t i = 0; i < count; i++)
        mil_put_choice(&names, i, count, functions[i].name->text);
    mil_fail(outcome, MIL_ANE_BAD_REQUEST, "there is no function `%s`; the program has %s",
             name ? name : "main", count ? mil_buffer_string(&names) : "none");
    return NULL;
}

const mil_variable *mil_find_input(const mil_function *function, const char *name,
                                   mil_outcome *outcome) {
    for (uint32_t i = 0; i < function->input_count; i++)
        if (strcmp(function->inputs[i].name->text, name) == 0)
            return &function->inputs[i];
    mil_buffer names = {.arena = outcome->arena};
    for (uint32_t i = 0; i < function->input_count; i++)
        mil_put_choice(&names, i, function->input_count, function->inputs[i].name->text);
    mil_fail(outcome, MIL_ANE_BAD_REQUEST, "`%s` has no input `%s`; it takes %s",
             function->name->text, name, names.length ? mil_buffer_string(&names) : "none");
    return NULL;
}

bool mil_require_tensor(const mil_variable *port, mil_outcome *outcome) {
    mil_type_kind kind = port->type->kind;
    return kind == MIL_TYPE_TENSOR || kind == MIL_TYPE_TENSOR_BUFFER ||
           mil_fail(outcome, MIL_ANE_BAD_REQUEST, "`%s` is a %s, and only tensors can be passed",
                    port->name->text, mil_type_kind_name(kind));
}

bool mil_same_shape(const mil_ane_shape *shape, const int64_t *dims, size_t rank) {
    return shape->rank == rank && (!rank || memcmp(shape->dims, dims, rank * sizeof *dims) == 0);
}

// While shapes are being resolved, those still to be found have no name.
typedef struct {
    const mil_function *function;
    mil_ane_shape *shapes;
    mil_outcome *outcome;
} resolving;

static const mil_input_shape *entry_for(const mil_input_shapes *list, const mil_variable *input) {
    for (uint32_t i = 0; list && i < list->count; i++)
        if (list->items[i].input == input->name)
            return &list->items[i];
    return NULL;
}

static bool fits_combination(const resolving *job, const mil_input_shapes *combination) {
    for (uint32_t i = 0; i < job->function->input_count; i++) {
        const mil_input_shape *entry = entry_for(combination, &job->function->inputs[i]);
        if (entry && job->shapes[i].input &&
            !mil_same_shape(&job->shapes[i], entry->sizes, entry->rank))
            return false;
    }
    return true;
}

static void put_named_shape(mil_buffer *out, const char *name, const int64_t *dims, size_t rank) {
    mil_putf(out, "%s%s ", out->length ? ", " : "", name);
    mil_print_dims(out, dims, rank);
}

static void report_no_combination(const resolving *job, const mil_flexible_shapes *flexible) {
    mil_arena *arena = job->outcome->arena;
    mil_buffer given = {.arena = arena}, known = {.arena = arena}, one = {.arena = arena};
    for (uint32_t i = 0; i < job->function->input_count; i++)
        if (job->shapes[i].input)
            put_named_shape(&given, job->shapes[i].input, job->shapes[i].dims, job->shapes[i].rank);
    for (uint32_t i = 0; i < flexible->enumerated_count; i++, one.length = 0) {
        for (uint32_t k = 0; k < flexible->enumerated[i].count; k++) {
            const mil_input_shape *entry = &flexible->enumerated[i].items[k];
            put_named_shape(&one, entry->input->text, entry->sizes, entry->rank);
        }
        mil_put_choice(&known, i, flexible->enumerated_count, mil_buffer_string(&one));
    }
    mil_fail(job->outcome, MIL_ANE_BAD_REQUEST,
             "`%s` does not take `%s`; its enumerated shapes are %s", job->function->name->text,
             mil_buffer_string(&given), mil_buffer_string(&known));
}

// NULL after a failure.
static const mil_input_shapes *choose_combination(const resolving *job) {
    const mil_flexible_shapes *flexible = job->function->flexible;
    if (flexible->defaults.count && fits_combination(job, &flexible->defaults))
        return &flexible->defaults;
    for (uint32_t i = 0; i < flexible->enumerated_count; i++)
        if (fits_combination(job, &flexible->enumerated[i]))
            return &flexible->enumerated[i];
    report_no_combination(job, flexible);
    return NULL;
}

static bool fits_type(const mil_ane_shape *shape, const mil_type *type) {
    if (!mil_type_has_rank(type))
        return true;
    bool fits = shape->rank == type->rank;
    for (size_t axis = 0; fits && axis < shape->rank; axis++)
        fits = shape->dims[axis] >= 0 &&
               (type->dims[axis] == MIL_DIM_UNKNOWN || type->dims[axis] == shape->dims[axis]);
    return fits;
}

static bool check_range(const mil_ane_shape *shape, const mil_input_shape *range,
                        mil_outcome *outcome) {
    if (shape->rank != range->rank)
        return mil_fail(outcome, MIL_ANE_BAD_REQUEST, "input `%s` has rank %zu, but must have %u",
                        shape->input, shape->rank, range->rank);
    for (size_t axis = 0; axis < shape->rank; axis++) {
        int64_t size = shape->dims[axis], low = range->sizes[2 * axis];
        int64_t high = range->sizes[2 * axis + 1];
        if (size < low || (high >= 0 && size > high))
            return mil_fail(outcome, MIL_ANE_BAD_REQUEST,
                            "axis %zu of input `%s` is %lld, but must be at %s %lld", axis,
                            shape->input, (long long)size, size < low ? "least" : "most",
                            (long long)(size < low ? low : high));
    }
    return true;
}

static bool resolve_input(const resolving *job, uint32_t index,
                          const mil_input_shapes *combination) {
    const mil_flexible_shapes *flexible = job->function->flexible;
    const mil_variable *input = &job->function->inputs[index];
    const mil_input_shape *entry = entry_for(combination, input);
    const mil_input_shape *range = flexible ? entry_for(&flexible->ranges, input) : NULL;
    const mil_type *type = input->type;
    mil_ane_shape *shape = &job->shapes[index];
    mil_outcome *outcome = job->outcome;
    if (!mil_require_tensor(input, outcome))
        return false;
    if (shape->input && range)
        return check_range(shape, range, outcome);
    if (shape->input && !entry)
        return fits_type(shape, type) ||
               mil_fail(outcome, MIL_ANE_BAD_REQUEST, "input `%s` has the shape %s, but must be %s",
                        shape->input, mil_dims_string(outcome->arena, shape->dims, shape->rank),
                        mil_dims_string(outcome->arena, type->dims, type->rank));
    if (!entry && flexible)
        entry = entry_for(&flexible->defaults, input);
    *shape = (mil_ane_shape){input->name->text, entry ? entry->sizes : type->dims,
                             entry ? entry->rank : type->rank};
    return entry || mil_type_elements(type) != MIL_DIM_UNKNOWN ||
           mil_fail(outcome, MIL_ANE_BAD_REQUEST, "input `%s` has no fixed shape, so it needs one",
                    shape->input);
}

const mil_ane_shape *mil_resolve_shapes(const mil_function *function, const mil_ane_shape *given,
                                        size_t count, mil_outcome *outcome) {
    resolving job = {function, MIL_NEW(outcome->arena, mil_ane_shape, function->input_count),
                     outcome};
    for (size_t i = 0; i < count; i++) {
        const mil_variable *input = mil_find_input(function, given[i].input, outcome);
        if (!input)
            return NULL;
        mil_ane_shape *shape = &job.shapes[input - function->inputs];
        if (shape->input) {
            mil_fail(outcome, MIL_ANE_BAD_REQUEST, "input `%s` is given twice", shape->input);
            return NULL;
        }
        *shape = given[i];
    }
    const mil_input_shapes *combination = NULL;
    if (function->flexible && function->flexible->enumerated_count) {
        combination = choose_combination(&job);
        if (!combination)
            return NULL;
    }
    for (uint32_t i = 0; i < function->input_count; i++)
        if (!resolve_input(&job, i, combination))
            return NULL;
    return job.shapes;
}
