// Which outputs of a mended model stand for an output or a state of its original. Rewrites name
// them so: `out` is split into `out_0`, `out_1`, … along one axis; and a state or a returned input
// `x` comes back as `x_out`.
#pragma once

#include "eval/function.h"

// Each name means its port.
typedef mil_symbols mil_port_index;

mil_port_index mil_index_ports(mil_arena *arena, const mil_host_ports *ports);
// NULL if there is none.
mil_host_port *mil_indexed_port(const mil_port_index *index, const char *name);

// The outputs, and then the states.
mil_host_ports mil_outputs_and_states(mil_arena *arena, const mil_program *program,
                                      const mil_function *function);

// Those of `outputs` that stand for `name`, in order; none if it has no counterpart. An output that
// the original has too stands only for itself. `originals` may be NULL.
mil_host_ports mil_counterparts(const mil_port_index *outputs, const char *name,
                                const mil_port_index *originals);

// What the ports of a run hold, joined along the axis that gives the shape of `whole`. If no axis
// does, the first part alone. It lasts for the evaluator's request.
const mil_datum *mil_join_parts(mil_evaluator *evaluator, const mil_host_ports *parts,
                                const mil_type *whole);
