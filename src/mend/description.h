// A package's description, kept in step with a revision of its program.
#pragma once

#include "ast/program.h"

// The original's, but a port that the revision has added or changed is described as its text would
// be. It is in the revision's arena, and borrows from the original.
const mil_description *mil_revised_description(const mil_program *original,
                                               const mil_program *revision);
