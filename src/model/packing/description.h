// The description that a package would have with a revised program, for checking that program.
#pragma once

#include "ast/program.h"

// `original` is of a package. The result is in the arena of `revision`.
const mil_description *mil_revised_description(const mil_program *original,
                                               const mil_program *revision);
