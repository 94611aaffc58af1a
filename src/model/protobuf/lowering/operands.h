// Apple's compiler gives `resample` two more arguments. From ios18 it writes a named constant
// inline where a `constexpr_` op takes it.
#pragma once

#include "model/protobuf/decoder.h"

// The name and the string of each of those arguments.
extern const char *const mil_resample_additions[2][2];

static inline bool mil_is_constexpr(const mil_op *op) {
    return mil_text_starts_with(mil_symbol_text(op->name), "constexpr_");
}

void mil_lower_operands(mil_protobuf_decoder *decoder, const mil_block *block, mil_opset opset);
