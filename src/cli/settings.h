// From the flags given, and the project's `.milgaterc`, to what a command is asked to do.
#pragma once

#include "cli/command.h"

// Puts the file's settings before the call's own, and fills in its options and jobs. Reports a
// fault and returns false.
bool cli_apply_settings(cli_call *call);
