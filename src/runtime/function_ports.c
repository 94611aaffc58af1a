// <milgate/ports.h>
#include <milgate/ports.h>

#include "ast/printer.h"
#include "runtime/choice.h"
#include "runtime/interface.h"
#include "runtime/layouts.h"

struct mil_port_info {
    mil_port port;
    const char *type;
};

typedef MIL_VECTOR(mil_port_info) port_infos;

struct mil_function_ports {
    mil_arena *arena;
    const char *error;
    port_infos inputs, outputs;
};

typedef struct {
    mil_arena *arena;
    const mil_program *program;
    const char *function;
    const mil_ane_shape *shapes;
    size_t shape_count;
    mil_function_ports *ports;
} request;

const char *mil_program_function(const mil_program *program, size_t index) {
    if (index >= program->functions.count)
        return NULL;
    const mil_symbol *name = program->functions.items[index].name;
    return name ? name->text : "";
}

static void add_port(mil_arena *arena, port_infos *list, const mil_port *port,
                     const mil_variable *declared) {
    const char *type =
        declared->type ? mil_type_string(arena, declared->type, MIL_VERSION_LATEST) : "?";
    MIL_PUSH(arena, *list, (mil_port_info){*port, type});
}

static const char *list_ports(const request *job) {
    mil_arena *arena = job->arena;
    const mil_function *function = NULL;
    const char *fault = mil_require_whole(arena, job->program);
    if (fault || (fault = mil_choose_function(arena, job->program, job->function, &function)) ||
        (fault = mil_require_typed_ports(function)))
        return fault;
    mil_input_shapes chosen;
    const mil_input_shapes *shapes = function->flexible ? &function->flexible->defaults : NULL;
    if (job->shape_count) {
        fault = mil_choose_shapes(arena, function, job->shapes, job->shape_count, &chosen);
        shapes = &chosen;
    }
    if (fault)
        return fault;

    mil_ports ports = mil_port_layouts_at(arena, job->program, function, shapes);
    for (size_t i = 0; i < ports.inputs.count; i++) {
        const mil_port *port = &ports.inputs.items[i];
        add_port(arena, &job->ports->inputs, port, &function->inputs[port->position]);
    }
    for (size_t i = 0; i < ports.outputs.count; i++) {
        const mil_port *port = &ports.outputs.items[i];
        add_port(arena, &job->ports->outputs, port,
                 mil_function_block(function)->outputs[port->position].variable);
    }
    return NULL;
}

static void create(void *context) {
    request *job = context;
    job->ports = MIL_NEW(job->arena, mil_function_ports, 1);
    job->ports->arena = job->arena;
    job->ports->error = list_ports(job);
}

mil_function_ports *mil_function_ports_new(const mil_program *program, const char *function,
                                           const mil_ane_shape *shapes, size_t shape_count) {
    request job = {program ? mil_arena_new() : NULL, program, function, shapes, shape_count};
    if (job.arena && mil_arena_run(job.arena, create, &job))
        return job.ports;
    mil_arena_free(job.arena);
    return NULL;
}

const char *mil_function_ports_error(const mil_function_ports *ports) {
    return ports ? ports->error : "out of memory";
}

void mil_function_ports_free(mil_function_ports *ports) {
    if (ports)
        mil_arena_free(ports->arena);
}

const mil_port_info *mil_function_ports_input(const mil_function_ports *ports, size_t index) {
    return ports && index < ports->inputs.count ? &ports->inputs.items[index] : NULL;
}

const mil_port_info *mil_function_ports_output(const mil_function_ports *ports, size_t index) {
    return ports && index < ports->outputs.count ? &ports->outputs.items[index] : NULL;
}

const char *mil_port_name(const mil_port_info *port) {
    return port->port.variable->name->text;
}

const char *mil_port_type(const mil_port_info *port) {
    return port->type;
}

const char *mil_port_dtype(const mil_port_info *port) {
    const mil_type *type = mil_sized_type_of(&port->port);
    return type && !type->pixel_format ? mil_dtype_name(type->dtype) : NULL;
}

const int64_t *mil_port_dims(const mil_port_info *port, size_t *rank) {
    const mil_type *type = mil_sized_type_of(&port->port);
    *rank = type ? type->rank : 0;
    return port->port.dims;
}

bool mil_port_is_state(const mil_port_info *port) {
    return port->port.variable->type->kind == MIL_TYPE_STATE;
}

bool mil_port_is_used(const mil_port_info *port) {
    return port->port.is_live;
}

int64_t mil_port_row_bytes(const mil_port_info *port) {
    return port->port.layout.row_bytes;
}

int64_t mil_port_row_stride(const mil_port_info *port) {
    return port->port.layout.row_stride;
}

int64_t mil_port_bytes(const mil_port_info *port) {
    return port->port.layout.bytes;
}
