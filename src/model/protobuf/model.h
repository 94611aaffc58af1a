// A Core ML model in protobuf: the content of a .mlmodel file.
#pragma once

#include "ast/program.h"

// Loads the ML Program, or those of a pipeline, or reports what the bytes are instead. Call it
// under mil_arena_run. Weights are sought beside program->file. The bytes must outlast the program.
void mil_load_protobuf(mil_program *program, mil_text bytes);
