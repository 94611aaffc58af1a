// What a caller may ask of a function, on any device. Each mistake is a MIL_ANE_BAD_REQUEST that
// says what was expected.
#pragma once

#include "ane/outcome.h"
#include "ast/program.h"

// A NULL name means `main`, or the only function. NULL after a failure.
const mil_function *mil_choose_function(const mil_program *program, const char *name,
                                        mil_outcome *outcome);

// NULL after a failure.
const mil_variable *mil_find_input(const mil_function *function, const char *name,
                                   mil_outcome *outcome);

// Fails unless the input or output is a tensor, with or without a buffer layout.
bool mil_require_tensor(const mil_variable *port, mil_outcome *outcome);

// A shape for every input, in the order declared: the given ones, and for the rest those of the
// enumerated combination that they pick, or the defaults. NULL after a failure.
const mil_ane_shape *mil_resolve_shapes(const mil_function *function, const mil_ane_shape *given,
                                        size_t count, mil_outcome *outcome);

bool mil_same_shape(const mil_ane_shape *shape, const int64_t *dims, size_t rank);

// Adds item `index` of `count` to a list for a message, which is cut short if it is long.
void mil_put_choice(mil_buffer *out, size_t index, size_t count, const char *name);
