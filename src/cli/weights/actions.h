// The parts of `milgate weights`. Each has its path as the only operand.
#pragma once

#include "base/json.h"
#include "cli/command.h"
#include "model/safetensors/checkpoint.h"

cli_status cli_list_weights(cli_call *call, bool as_json);
cli_status cli_verify_weights(cli_call *call, bool as_json);
cli_status cli_convert_weights(cli_call *call, bool as_json);

typedef enum { CLI_WEIGHT_FILE, CLI_MODEL, CLI_SAFETENSORS } cli_weights_kind;

cli_weights_kind cli_weights_kind_of(mil_arena *arena, const char *path);
// Reports a fault, and returns NULL.
const mil_checkpoint *cli_load_checkpoint(cli_call *call);

// A program without text, whose diagnostics are what is wrong with a lone weight file. Gives the
// number of sound records.
mil_program *cli_examine_weight_file(cli_call *call, uint64_t *records);

// Opens {"version": 1, "path": …, "tensors": [ and, for each tensor, its object.
void cli_begin_tensors(mil_json *json, const char *path);
void cli_begin_tensor(mil_json *json, const char *name, const char *dtype, const int64_t *dims,
                      size_t rank);
