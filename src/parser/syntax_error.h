// Says, in a person's words, why the parser rejected its token.
#pragma once

#include "parser/parser.h"

void mil_report_syntax_error(mil_parser *p);
// Reports that a token of this kind belongs before the rejected one.
void mil_report_missing_token(mil_parser *p, mil_token_kind missing);
