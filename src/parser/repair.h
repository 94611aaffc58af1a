// Faults that can be mended in the stream of tokens, so that nothing need be skipped.
#pragma once

#include "parser/parser.h"

// Reports and mends the rejected token, and gives it to the parser. False if it cannot be mended.
bool mil_repair(mil_parser *p);
// Turns the current token into a name, if it is a reserved word already reported as being one.
void mil_recognise_reserved_name(mil_parser *p);
