// Takes the numbers off the names that lowering numbered: `i_1` is `i` again.
#pragma once

#include "model/protobuf/decoder.h"

// The name of each variable of a parsed function, by index, as a symbol of the decoder's. One
// keeps its number if a use would otherwise mean another variable. `original` may be NULL.
mil_symbol **mil_original_names(mil_protobuf_decoder *decoder, const mil_function *function,
                                const mil_function *original);
