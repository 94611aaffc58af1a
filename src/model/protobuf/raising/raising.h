// The reverse of lowering: from a parsed program to the tree that its protobuf holds.
#pragma once

#include "model/protobuf/decoder.h"

// The program is whole and valid. decoder->program is the original as decoded, or is empty. Faults
// go to the wire. The result borrows from the program, and has its functions in the same order.
mil_program mil_raise_program(mil_protobuf_decoder *decoder, const mil_program *program);
