// How the ports of a mended model stand for those of its original. An output `out` may be split
// into `out_0`, `out_1`, … along one axis; a state or a returned input `x` comes back as `x_out`;
// and an input of integers may be taken as two digits.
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

// fp16 holds no position past 2048 exactly. So integers of shape S may be taken as fp16 of shape
// [2, *S]: their quotients by this, and then their remainders.
enum { MIL_DIGIT_BASE = 1024 };

bool mil_is_in_digits(const mil_type *type, const mil_type *whole);
// Each fills its first tensor, whose type is to the other's as that says.
void mil_split_digits(const mil_simd *simd, mil_datum *digits, const mil_datum *whole);
void mil_join_digits(const mil_simd *simd, mil_datum *whole, const mil_datum *digits);
