// From an ML Program in protobuf to a loaded program, by way of its text.
#pragma once

#include "ast/program.h"
#include "model/protobuf/wire.h"

extern const mil_rule *const mil_protobuf_rules[];

// `model` is a Model message that holds an ML Program.
void mil_transcribe(mil_program *program, mil_text model);

void mil_report_wire_fault(mil_program *program, const mil_wire *wire);
