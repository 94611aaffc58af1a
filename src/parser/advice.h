// The help for a token out of place: the right spelling of what was probably meant.
#pragma once

#include "parser/parser.h"

void mil_advise_on_syntax(mil_parser *p, mil_diagnostic *fault);
