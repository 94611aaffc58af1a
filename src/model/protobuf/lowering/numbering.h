// Blocks may declare the same name. Apple's compiler tells them apart as `i_0`, `i_1` and so on.
#pragma once

#include "model/protobuf/decoder.h"

void mil_number_repeated_names(mil_protobuf_decoder *decoder, const mil_function *function);
// The spellings that the above would make. Each means the symbol of the name that it stands for.
mil_symbols mil_numbered_names(mil_protobuf_decoder *decoder, const mil_function *function);
