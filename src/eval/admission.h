// What must hold before a kernel runs. The checker has passed the program, but it knew neither the
// sizes behind a `?` nor the elements of an input, and a comment may have silenced it.
#pragma once

#include "eval/step.h"

// Binds the call, holds the real operands to the op's signature, and infers its results.
void mil_admit(mil_step *step);
// Takes back what mil_admit told the call about the operands, which may now be freed.
void mil_dismiss(mil_step *step);
