#include "verify/feed.h"

#include "ast/printer.h"
#include "check/target/flow.h"
#include "eval/difference.h"
#include "eval/widening.h"
#include "runtime/choice.h"
#include "runtime/features.h"
#include "runtime/values.h"
#include "verify/counterparts.h"
#include "verify/seeding.h"

mil_eval_port *mil_eval_port_named(const mil_host_ports *ports, const char *name) {
    for (size_t i = 0; i < ports->count; i++)
        if (strcmp(ports->items[i]->variable->name->text, name) == 0)
            return mil_eval_port_at(ports, i);
    return NULL;
}

static void borrow(mil_feed *feed, const char *name, const mil_type *type, const void *data) {
    mil_datum *datum = mil_datum_hollow(feed->arena, type);
    datum->elements = (char *)data;
    MIL_PUSH(feed->arena, feed->tensors, (mil_fed_tensor){name, {datum}});
}

void mil_feed_restart(mil_feed *feed, mil_evaluator *evaluator) {
    for (; feed->tensors.count; feed->tensors.count--)
        for (size_t side = 0; side < MIL_SIDE_COUNT; side++)
            mil_datum_replace(&MIL_LAST(feed->tensors).of[side], NULL);
    for (size_t i = 0; i < feed->request->input_count; i++) {
        const mil_array *array = &feed->request->inputs[i];
        mil_type type;
        if (!mil_array_type(array, &type))
            mil_fail_request(evaluator, MIL_EVAL_BAD_REQUEST,
                             "input `%s` is no array of numbers, or too large a one", array->name);
        borrow(feed, array->name, &type, array->data);
    }
}

static const mil_fed_tensor *tensor_named(const mil_feed *feed, const char *name) {
    for (size_t i = feed->tensors.count; i--;)
        if (strcmp(feed->tensors.items[i].name, name) == 0)
            return &feed->tensors.items[i];
    return NULL;
}

// Where only optional inputs are left out, they take their defaults, as in a prediction.
static void add_defaults(mil_feed *feed, const mil_frame *frame) {
    mil_named_tensors values = {0}, inputs;
    for (size_t i = 0; i < feed->tensors.count; i++) {
        const mil_datum *datum = feed->tensors.items[i].of[MIL_SIDE_TARGET];
        MIL_PUSH(frame->evaluator->request, values,
                 (mil_named_tensor){feed->tensors.items[i].name,
                                    {datum->type.dtype, datum->type.rank, datum->dims,
                                     datum->elements, mil_datum_bytes(datum)}});
    }
    mil_model_stage stage = {frame->evaluator->program, frame->function};
    mil_input_shapes shapes;
    if (mil_inputs_of_stage(feed->arena, &stage, values, &inputs, &shapes))
        return;
    for (size_t i = 0; i < inputs.count; i++) {
        const mil_host_tensor *tensor = &inputs.items[i].tensor;
        if (!tensor_named(feed, inputs.items[i].name))
            borrow(feed, inputs.items[i].name,
                   &(mil_type){.dtype = tensor->dtype, .rank = tensor->rank, .dims = tensor->dims},
                   tensor->data);
    }
}

static mil_model_stage stage_of(const mil_eval_function *function) {
    return (mil_model_stage){function->frame->evaluator->program, function->frame->function};
}

static const mil_type *type_of_input(mil_model_stage stage, const char *name) {
    const mil_variable *input = mil_input_named(stage.function, name);
    return input ? mil_passed_type(input) : NULL;
}

// The stage that says what an input of the target's means: the original, or the other program if
// that has integers where a rewrite may have put floats; or else the target's own.
static mil_model_stage source_of_input(const mil_feed *feed, const mil_sides *sides,
                                       const char *name) {
    mil_model_stage own = stage_of(sides->of[MIL_SIDE_TARGET]);
    if (feed->original)
        return type_of_input(*feed->original, name) ? *feed->original : own;
    const mil_eval_function *other = sides->of[MIL_SIDE_OTHER];
    const mil_type *type = type_of_input(own, name),
                   *theirs = other ? type_of_input(stage_of(other), name) : NULL;
    return type && theirs && mil_dtype_is_float(type->dtype) && !mil_dtype_is_float(theirs->dtype)
               ? stage_of(other)
               : own;
}

// The type of the integers that the target takes as digits; or NULL.
static const mil_type *whole_of_digits(const mil_feed *feed, const mil_sides *sides,
                                       const char *name) {
    const mil_type *whole = type_of_input(source_of_input(feed, sides, name), name);
    return mil_is_in_digits(type_of_input(stage_of(sides->of[MIL_SIDE_TARGET]), name), whole)
               ? whole
               : NULL;
}

static bool shape_for(const mil_feed *feed, const mil_sides *sides, mil_side side,
                      const mil_input_shapes *wanted, mil_ane_shape *shape) {
    const mil_fed_tensor *given = tensor_named(feed, shape->input);
    const mil_eval_port *own =
        mil_eval_port_named(&sides->of[MIL_SIDE_TARGET]->inputs, shape->input);
    const mil_datum *datum = !given ? NULL : given->of[given->of[side] ? side : MIL_SIDE_TARGET];
    if (whole_of_digits(feed, sides, shape->input))
        return false;
    if (datum) {
        *shape = (mil_ane_shape){shape->input, datum->dims, datum->type.rank};
        return true;
    }
    if (side != MIL_SIDE_TARGET && own) {
        *shape = (mil_ane_shape){shape->input, own->host.dims, own->host.rank};
        return side != MIL_SIDE_OTHER || !mil_port_is_state(own);
    }
    for (uint32_t i = 0; wanted && i < wanted->count; i++)
        if (strcmp(wanted->items[i].input->text, shape->input) == 0) {
            *shape = (mil_ane_shape){shape->input, wanted->items[i].sizes, wanted->items[i].rank};
            return true;
        }
    return false;
}

void mil_feed_shapes(mil_feed *feed, const mil_sides *sides, const mil_input_shapes *wanted) {
    if (feed->request->input_count)
        add_defaults(feed, sides->of[MIL_SIDE_TARGET]->frame);
    for (mil_side side = 0; side < MIL_SIDE_COUNT && sides->of[side]; side++) {
        mil_eval_function *function = sides->of[side];
        mil_evaluator *evaluator = function->frame->evaluator;
        mil_ane_shape *given = MIL_NEW(evaluator->request, mil_ane_shape, function->inputs.count);
        size_t count = 0;
        for (size_t i = 0; i < function->inputs.count; i++) {
            mil_eval_port *port = mil_eval_port_at(&function->inputs, i);
            mil_datum_replace(&port->datum, NULL);
            given[count].input = mil_eval_port_name(port);
            count += shape_for(feed, sides, side, wanted, &given[count]);
        }
        mil_input_shapes shapes;
        mil_refuse_if(evaluator, mil_choose_shapes(evaluator->request, function->frame->function,
                                                   given, count, &shapes));
        function->has_shapes = false;
        mil_eval_function_reshape(function, &shapes);
    }
}

// Floats are rounded to the port's type. Any other change of a number that the caller gave is
// refused.
static void set_port(const mil_frame *frame, mil_eval_port *port, mil_datum *tensor,
                     bool is_given) {
    mil_evaluator *evaluator = frame->evaluator;
    mil_type type = mil_input_type(port);
    mil_dtype dtype = type.dtype = is_given ? type.dtype : mil_dtype_in(frame, type.dtype);
    mil_datum *converted = mil_converted(evaluator, tensor, dtype);
    mil_datum_replace(&port->datum, mil_datum_hollow(evaluator->arena, &type));
    port->datum->elements = converted->elements;
    port->datum->content = converted;
    if (!is_given || converted == tensor)
        return;
    mil_difference change =
        mil_deviation_of(&evaluator->simd, mil_numbers_in(converted), mil_numbers_in(tensor))
            .difference;
    if (mil_dtype_is_float(dtype) ? change.not_finite : change.unequal)
        mil_fail_request(evaluator, MIL_EVAL_BAD_REQUEST,
                         "input `%s` is %s, which cannot hold all the numbers given",
                         mil_eval_port_name(port), mil_dtype_name(dtype));
}

static mil_role role_in(mil_arena *arena, mil_model_stage stage, const char *name) {
    mil_role role = mil_role_of(arena, stage.function, mil_input_named(stage.function, name));
    const mil_model_feature *feature =
        mil_input_feature(arena, stage.program, stage.function, name);
    if (feature && feature->kind == MIL_HOLDS_IMAGE)
        role.kind = MIL_ROLE_PIXELS;
    return role;
}

static mil_datum *make_up(const mil_feed *feed, const mil_sides *sides, const mil_type *type,
                          mil_seeding seeding, mil_buffer *description) {
    mil_evaluator *evaluator = sides->of[MIL_SIDE_TARGET]->frame->evaluator;
    seeding.role =
        role_in(evaluator->request, source_of_input(feed, sides, seeding.name), seeding.name);
    mil_datum *tensor = mil_datum_new(evaluator->arena, type);
    mil_fill_seeded(&evaluator->simd, tensor, &seeding);
    mil_putf(description, "%s`%s` as ", description->length ? ", " : "", seeding.name);
    mil_put_role(description, seeding.role, seeding.is_plain);
    return tensor;
}

// The caller may give either the digits or the integers.
static void feed_digits(const mil_feed *feed, const mil_sides *sides, mil_eval_port *port,
                        const mil_type *whole, mil_seeding seeding, mil_buffer *description) {
    const mil_frame *frame = sides->of[MIL_SIDE_TARGET]->frame;
    const mil_fed_tensor *given = tensor_named(feed, seeding.name);
    mil_datum *numbers = given ? mil_datum_retain(given->of[MIL_SIDE_TARGET])
                               : make_up(feed, sides, whole, seeding, description);
    mil_type type = mil_input_type(port);
    if (mil_same_but_for_ones(&numbers->type, whole)) {
        mil_datum_replace(&port->datum, mil_datum_new(frame->evaluator->arena, &type));
        mil_split_digits(&frame->evaluator->simd, port->datum, numbers);
    } else if (mil_same_but_for_ones(&numbers->type, &type)) {
        set_port(frame, port, numbers, true);
    } else {
        mil_fail_request(frame->evaluator, MIL_EVAL_BAD_REQUEST,
                         "input `%s` must have the shape %s", seeding.name,
                         mil_dims_string(frame->evaluator->request, whole->dims, whole->rank));
    }
    mil_datum_replace(&numbers, NULL);
}

// States

static bool has_state(const mil_function *function, const char *name) {
    for (uint32_t i = 0; i < function->input_count; i++)
        if (mil_is_state(&function->inputs[i]) &&
            (!name || strcmp(function->inputs[i].name->text, name) == 0))
            return true;
    return false;
}

// The stage that has a state of that name or, for NULL, any. Its function is NULL if none has.
static mil_model_stage holder_of_state(const mil_feed *feed, const mil_sides *sides,
                                       const char *name) {
    if (feed->original && has_state(feed->original->function, name))
        return *feed->original;
    for (mil_side side = 0; side < MIL_SIDE_COUNT && sides->of[side]; side++)
        if (has_state(sides->of[side]->frame->function, name))
            return stage_of(sides->of[side]);
    return (mil_model_stage){0};
}

bool mil_feed_has_states(const mil_feed *feed, const mil_sides *sides) {
    return holder_of_state(feed, sides, NULL).function;
}

// Does for an ordinary input what a state does by itself.
static void carry_state(mil_eval_function *function, mil_eval_port *port, mil_model_stage holder,
                        size_t step) {
    mil_evaluator *evaluator = function->frame->evaluator;
    mil_type type = mil_input_type(port);
    if (!step) {
        mil_datum_replace(&port->datum, mil_datum_new(evaluator->arena, &type));
        memset(port->datum->elements, 0, mil_datum_bytes(port->datum));
        return;
    }
    mil_host_ports held =
        mil_outputs_and_states(evaluator->request, holder.program, holder.function);
    mil_port_index originals = mil_index_ports(evaluator->request, &held);
    mil_port_index outputs = mil_index_ports(evaluator->request, &function->outputs);
    mil_host_ports parts = mil_counterparts(&outputs, mil_eval_port_name(port), &originals);
    const mil_datum *latest = parts.count ? mil_join_parts(evaluator, &parts, &type) : NULL;
    if (!latest || !mil_same_but_for_ones(&latest->type, &type))
        return;
    type.dtype = mil_dtype_in(function->frame, type.dtype);
    mil_datum *copy = mil_datum_new(evaluator->arena, &type);
    mil_copy_run(&evaluator->simd, mil_numbers_in(copy), mil_numbers_in(latest));
    mil_datum_replace(&port->datum, copy);
}

// Steps

// The other sides take the target's inputs, so that all start from the same rounded numbers.
static void feed_port(const mil_feed *feed, const mil_sides *sides, mil_side side,
                      mil_eval_port *port, mil_seeding seeding, mil_buffer *description) {
    const mil_frame *frame = sides->of[side]->frame;
    const char *name = seeding.name = mil_eval_port_name(port);
    const mil_fed_tensor *given = tensor_named(feed, name);
    const mil_eval_port *first = mil_eval_port_named(&sides->of[MIL_SIDE_TARGET]->inputs, name);
    mil_model_stage holder = holder_of_state(feed, sides, name);
    if (holder.function && (seeding.step || !given)) {
        if (!mil_port_is_state(port))
            carry_state(sides->of[side], port, holder, seeding.step);
        return;
    }
    const mil_type *whole = whole_of_digits(feed, sides, name);
    mil_type type = mil_input_type(port);
    if (whole && side == MIL_SIDE_OTHER) {
        mil_datum_replace(&port->datum, mil_datum_new(frame->evaluator->arena, whole));
        mil_join_digits(&frame->evaluator->simd, port->datum, first->datum);
        return;
    }
    if (whole && side == MIL_SIDE_TARGET)
        feed_digits(feed, sides, port, whole, seeding, description);
    else if (given && given->of[side])
        set_port(frame, port, given->of[side], !given->is_computed);
    else if (side == MIL_SIDE_TARGET)
        mil_datum_replace(&port->datum, make_up(feed, sides, &type, seeding, description));
    else if (first || given)
        set_port(frame, port, first ? first->datum : given->of[MIL_SIDE_TARGET], false);
    else
        mil_fail_request(frame->evaluator, MIL_EVAL_BAD_REQUEST,
                         "it takes an input `%s`, which the program to verify lacks", name);
}

const char *mil_feed_step(const mil_feed *feed, const mil_sides *sides, size_t step,
                          bool is_plain) {
    mil_buffer description = {.arena = sides->of[MIL_SIDE_TARGET]->frame->evaluator->request};
    for (mil_side side = 0; side < MIL_SIDE_COUNT && sides->of[side]; side++)
        for (size_t i = 0; i < sides->of[side]->inputs.count; i++)
            feed_port(feed, sides, side, mil_eval_port_at(&sides->of[side]->inputs, i),
                      (mil_seeding){.step = step, .is_plain = is_plain}, &description);
    return description.length ? mil_buffer_string(&description) : NULL;
}

void mil_feed_outputs(mil_feed *feed, const mil_sides *sides) {
    for (size_t i = 0; i < sides->of[MIL_SIDE_TARGET]->outputs.count; i++) {
        mil_fed_tensor output = {
            mil_eval_port_name(mil_eval_port_at(&sides->of[MIL_SIDE_TARGET]->outputs, i)),
            .is_computed = true};
        for (mil_side side = 0; side < MIL_SIDE_COUNT && sides->of[side]; side++) {
            mil_eval_port *port = mil_eval_port_named(&sides->of[side]->outputs, output.name);
            output.of[side] = port ? mil_datum_retain(port->datum) : NULL;
        }
        MIL_PUSH(feed->arena, feed->tensors, output);
    }
}
