// Signatures as text for people.
#pragma once

#include "base/buffer.h"
#include "ops/signature.h"

// "fp16, fp32 or int32"
void mil_print_dtypes(mil_buffer *out, mil_dtype_set dtypes);
// `"valid", "same" or "custom"`
void mil_print_choices(mil_buffer *out, const mil_parameter *parameter);
// "rank 3 to 5"; nothing if any rank will do.
void mil_print_ranks(mil_buffer *out, const mil_parameter *parameter);
// Everything about a parameter but its name, on one line.
void mil_print_parameter(mil_buffer *out, const mil_parameter *parameter);
// "conv(x, weight, bias?, …)", with `?` after what may be left out and `[ ]` where they belong.
void mil_print_outline(mil_buffer *out, mil_op_kind kind, const mil_definition *definition);
// The outline, then an indented line for each parameter. Each line ends with a line feed.
void mil_print_signature(mil_buffer *out, mil_op_kind kind, const mil_definition *definition);
