// From the command line to a cli_call.
#pragma once

#include "cli/command.h"

// Reads what follows the command's name, up to a NULL. Reports a fault and returns false.
bool cli_parse_arguments(cli_call *call, char **arguments);
