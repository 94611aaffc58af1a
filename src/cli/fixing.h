// `check --fix` and `check --diff` over many paths: files are replaced, and stdin is filtered.
#pragma once

#include "cli/mending.h"

// True if the check should go on, with the files as they now are; *status is then CLI_BAD_USAGE if
// something could not be fixed.
bool cli_fix(const cli_mend_settings *settings, const mil_strings *paths, cli_status *status);
