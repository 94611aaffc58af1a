// Included at the end of lemon's output: the only code that knows its tables and its stack.
#include "parser/engine.h"

size_t mil_engine_size(void) {
    return sizeof(yyParser);
}

size_t mil_engine_try(const void *engine, const mil_token_kind *kinds, size_t count) {
    const yyParser *parser = engine;
    YYACTIONTYPE states[YYSTACKDEPTH + 1];
    int top = (int)(parser->yytos - parser->yystack);
    for (int i = 0; i <= top; i++)
        states[i] = parser->yystack[i].stateno;

    size_t taken = 0;
    while (taken < count && top < YYSTACKDEPTH) {
        YYACTIONTYPE action = yy_find_shift_action((YYCODETYPE)kinds[taken], states[top]);
        if (action >= YY_MIN_REDUCE) {
            int rule = action - YY_MIN_REDUCE;
            top += yyRuleInfoNRhs[rule] + 1; // the table holds minus the rule's length
            states[top] = yy_find_reduce_action(states[top - 1], yyRuleInfoLhs[rule]);
        } else if (action <= YY_MAX_SHIFTREDUCE) {
            int pending_reduction = action > YY_MAX_SHIFT ? YY_MIN_REDUCE - YY_MIN_SHIFTREDUCE : 0;
            states[++top] = (YYACTIONTYPE)(action + pending_reduction);
            taken++;
        } else {
            return action == YY_ACCEPT_ACTION ? count : taken;
        }
    }
    return taken;
}

static void drop_symbol(yyParser *parser) {
    if (parser->yytos > parser->yystack)
        yy_pop_parser_stack(parser);
}

void mil_engine_unwind(void *engine, mil_token_kind kind) {
    yyParser *parser = engine;
    while (parser->yytos > parser->yystack && !mil_engine_accepts(engine, kind))
        drop_symbol(parser);
}

void mil_engine_drop_block(void *engine) {
    mil_engine_unwind(engine, MIL_TOKEN_SKIPPED_STATEMENT);
    drop_symbol(engine); // statements
    drop_symbol(engine); // block_open
}
