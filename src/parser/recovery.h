// Carrying on after the parser has rejected a token.
#pragma once

#include "parser/parser.h"

// Reports the fault, then mends the token or skips to the next statement or function.
void mil_recover(mil_parser *p);
