// The element type that an op's signature wants of a literal.
#pragma once

#include "ast/tree.h"
#include "ops/signature.h"

// For the operand that holds the span. None if the signature says nothing of it. `op` may be NULL.
mil_dtype_set mil_dtypes_for(const mil_op *op, mil_span literal, bool has_fraction);

// Rounding is no loss, but becoming zero or infinite is.
bool mil_holds_element(mil_dtype dtype, mil_text element);
// The first element that the type does not hold; empty if there is none.
mil_text mil_first_misfit(mil_dtype dtype, mil_text literal);
