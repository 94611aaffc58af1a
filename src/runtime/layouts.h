// A function's ports as the host must lay them out, at one shape of its inputs.
#pragma once

#include "ast/program.h"
#include "check/target/ports.h"

// Whether every input and output is defined and has a type, as the function below needs.
bool mil_has_typed_ports(const mil_function *function);
// Each port's variable has its type at these shapes, which may be NULL. A buffer has the layout
// that its type states.
mil_ports mil_port_layouts_at(mil_arena *arena, const mil_program *program,
                              const mil_function *function, const mil_input_shapes *shapes);

// The type that has a port's sizes: a tensor, a state's content or a buffer. NULL for other kinds.
const mil_type *mil_sized_type_of(const mil_port *port);
// Whether a buffer's elements are interleaved along an axis. Its size is then an upper bound.
bool mil_is_interleaved(const mil_type *type);
