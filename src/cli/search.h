// Searches a folder for programs on the call's threads, less what --exclude names.
#pragma once

#include "ast/program.h"
#include "cli/command.h"
#include "file/discover.h"

mil_found cli_search(cli_call *call, const char *folder);

mil_strings cli_excluded_patterns(const cli_call *call);
// Whether the patterns name a file that was found by loading a folder, such as a bundle.
bool cli_is_excluded(mil_strings patterns, const mil_program *program);
// Whether they name the path, or any folder in it.
bool cli_is_excluded_path(mil_strings patterns, const char *path);
