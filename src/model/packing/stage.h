// One ML Program, ready to be encoded as a model.
#pragma once

#include "ast/program.h"
#include "model/protobuf/wire.h"

// The description, with the encoded program, of `revised` in the place of `original`. The two may
// be the same. Its references to weights are still those of the text. Faults go to the wire.
mil_description *mil_pack_stage(mil_wire *wire, const mil_program *original,
                                const mil_program *revised);
