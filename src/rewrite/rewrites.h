// The functions of the rewrites, which are defined in a folder for each family.
#pragma once

#include "rewrite/rewriter.h"

#define REWRITE(rule, function, ...) mil_rewrite_function function;
#include "rewrite/table.def"
