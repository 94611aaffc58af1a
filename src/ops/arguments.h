// The values of a call's arguments. An absent scalar reads as its default. A value of the wrong
// sign, or an axis out of range, is a fault of the call, and reads as not known.
#pragma once

#include "ops/call.h"

// The constant that an operand is, or NULL. NULL too for a literal so padded with white space that
// reading it for each use would take quadratic time.
const mil_value *mil_literal_of(const mil_operand *operand);

// False if the operand is no small tensor of integers or bools. Items may be MIL_NO_VALUE.
bool mil_ints_of_operand(const mil_call *call, const mil_operand *operand, mil_ints *ints);
// The same by name; false too if the argument is absent.
bool mil_ints_of(mil_call *call, mil_parameter_name name, mil_ints *ints);
// False too if any item is not known.
bool mil_known_ints_of(mil_call *call, mil_parameter_name name, mil_ints *ints);
// Exactly `count` items, which `why` explains: "one for each axis of `x`". If the argument is
// absent, each is `absent`. False only after a fault.
bool mil_counted_ints_of(mil_call *call, mil_parameter_name name, uint32_t count, const char *why,
                         int64_t absent, mil_ints *ints);
bool mil_ints_are_known(const mil_ints *ints);

// Each of these is false if the value is not known.
bool mil_int_of(mil_call *call, mil_parameter_name name, int64_t *number);
bool mil_flag_of(mil_call *call, mil_parameter_name name, bool *flag);
bool mil_float_of(mil_call *call, mil_parameter_name name, double *number);
bool mil_string_of(const mil_call *call, mil_parameter_name name, mil_text *string);
// The element type that a string names.
bool mil_dtype_named_by(mil_call *call, mil_parameter_name name, mil_dtype *dtype);
// An axis of a tensor of this rank, counted from the front.
bool mil_axis_of(mil_call *call, mil_parameter_name name, uint32_t rank, uint32_t *axis);
// The same for a list, and the set of them as bits.
bool mil_axes_of(mil_call *call, mil_parameter_name name, uint32_t rank, mil_ints *axes,
                 uint64_t *set);

// An integer as a size: MIL_DIM_UNKNOWN if it is not known.
int64_t mil_size_of(mil_call *call, mil_parameter_name name);
// The argument's element type; if it is absent, the one that its default would have.
mil_dtype mil_dtype_of(const mil_call *call, mil_parameter_name name);

static inline bool mil_word_is(mil_text word, const char *lower_case) {
    return word.length == strlen(lower_case) && mil_text_ends_with_any_case(word, lower_case);
}
