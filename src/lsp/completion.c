#include "lsp/completion.h"

#include "ast/printer.h"
#include "lsp/syntax_context.h"
#include "ops/describe.h"

enum { MAX_VALUES = 200 };

typedef enum {
    ITEM_FUNCTION = 3,
    ITEM_FIELD = 5,
    ITEM_VARIABLE = 6,
    ITEM_VALUE = 12,
    ITEM_KEYWORD = 14,
    ITEM_CHOICE = 20,
} item_kind;

typedef struct {
    mil_request *request;
    mil_syntax_context *context;
    mil_span replaced;
    unsigned count;
    bool is_incomplete;
} completer;

// Items are sorted as they are offered. `text` and `detail` may be NULL.
static void offer(completer *c, item_kind kind, const char *label, const char *text,
                  const char *detail) {
    mil_json *json = c->request->result;
    mil_json_object(json, NULL);
    mil_json_string(json, "label", label);
    bool is_known = kind != ITEM_CHOICE || c->request->client->takes_any_item_kind;
    mil_json_int(json, "kind", is_known ? kind : ITEM_VALUE);
    if (detail)
        mil_json_string(json, "detail", detail);
    mil_json_string(json, "sortText", mil_arena_printf(c->request->arena, "%04u", c->count++));
    mil_reply_edit(c->request, "textEdit", c->replaced, mil_text_of(text ? text : label));
    mil_json_end_object(json);
}

static void offer_dtypes(completer *c) {
    for (unsigned dtype = 0; dtype < MIL_DTYPE_COUNT; dtype++)
        offer(c, ITEM_KEYWORD, mil_dtype_name(dtype), NULL, NULL);
}

static void offer_types(completer *c) {
    for (mil_type_kind kind = MIL_TYPE_TENSOR; kind <= MIL_TYPE_PIXEL_BUFFER; kind++)
        offer(c, ITEM_KEYWORD, mil_type_kind_name(kind), NULL, NULL);
    offer_dtypes(c);
}

static void offer_opsets(completer *c) {
    for (mil_opset opset = MIL_OPSET_LATEST; opset >= MIL_IOS15; opset--)
        offer(c, ITEM_KEYWORD, mil_opset_tag(opset), NULL, NULL);
}

static void offer_op(completer *c, mil_op_kind kind) {
    const mil_definition *definition =
        mil_definition_in(kind, mil_region_out(c->context, 0)->opset);
    if (!definition || !mil_op_table[kind].infer)
        return;
    mil_buffer outline = {.arena = c->request->arena};
    mil_print_outline(&outline, kind, definition);
    offer(c, ITEM_FUNCTION, mil_op_kind_text(kind), NULL, mil_buffer_string(&outline));
}

// A bit for each parameter that the list names, before the cursor or after it.
static uint32_t given_parameters(const completer *c, const mil_call_site *site) {
    mil_lexer lexer =
        mil_lexer_at(&c->context->source, site->list->start, c->context->lexer.minor_version);
    uint32_t given = 0;
    mil_token name = {0};
    for (int depth = 0; depth >= 0;) {
        mil_token token = mil_lex_code(&lexer);
        if (token.kind == MIL_TOKEN_END || token.kind == MIL_TOKEN_SEMICOLON)
            break;
        depth += token.kind == MIL_TOKEN_LPAREN || token.kind == MIL_TOKEN_LBRACKET;
        depth -= token.kind == MIL_TOKEN_RPAREN || token.kind == MIL_TOKEN_RBRACKET;
        if (token.kind == MIL_TOKEN_EQUALS && !depth && name.span.start != c->replaced.start) {
            const mil_parameter *parameter =
                mil_parameter_named(site->definition, mil_text_in(c->context, name.span));
            given |= parameter ? 1u << (parameter - site->definition->parameters) : 0;
        }
        name = token;
    }
    return given;
}

static void offer_key(completer *c, const char *name, const char *detail) {
    mil_lexer ahead = mil_lexer_at(&c->context->source, c->replaced.end, MIL_VERSION_LATEST);
    bool has_equals = mil_lex_code(&ahead).kind == MIL_TOKEN_EQUALS;
    offer(c, ITEM_FIELD, name,
          has_equals ? NULL : mil_arena_printf(c->request->arena, "%s = ", name), detail);
}

static void offer_parameters(completer *c, const mil_call_site *site) {
    bool in_brackets = site->list->kind == MIL_IN_ATTRIBUTES;
    uint32_t given = given_parameters(c, site);
    for (uint32_t i = 0; i < site->definition->parameter_count; i++) {
        const mil_parameter *parameter = &site->definition->parameters[i];
        if (given >> i & 1 ||
            parameter->placement == (in_brackets ? MIL_IN_PARENTHESES : MIL_IN_BRACKETS))
            continue;
        mil_buffer detail = {.arena = c->request->arena};
        mil_print_parameter(&detail, parameter);
        offer_key(c, mil_parameter_text(parameter->name), mil_buffer_string(&detail));
    }
    if (in_brackets)
        offer_key(c, "name", "a label for the op");
}

static void offer_choices(completer *c, const mil_parameter *parameter, const char *before,
                          const char *after) {
    if (!parameter || !parameter->choices)
        return;
    for (const char *const *choice = parameter->choices; *choice; choice++)
        offer(c, ITEM_CHOICE, mil_arena_printf(c->request->arena, "%s%s%s", before, *choice, after),
              NULL, NULL);
}

static void offer_literals(completer *c, const mil_parameter *parameter) {
    mil_arena *arena = c->request->arena;
    bool is_flag = parameter->dtypes == 1u << MIL_BOOL && parameter->is_scalar;
    mil_type scalar = {.dtype = is_flag ? MIL_BOOL : MIL_STRING};
    const char *type = mil_type_string(arena, &scalar, c->context->lexer.minor_version);
    offer_choices(c, parameter, mil_arena_printf(arena, "%s(\"", type), "\")");
    for (int truth = 0; is_flag && truth <= 1; truth++)
        offer(c, ITEM_CHOICE, mil_arena_printf(arena, "%s(%s)", type, truth ? "true" : "false"),
              NULL, NULL);
}

static bool has_in_order(mil_text name, mil_text typed) {
    size_t found = 0;
    for (size_t i = 0; i < name.length && found < typed.length; i++)
        found += mil_lower(name.data[i]) == mil_lower(typed.data[found]);
    return found == typed.length;
}

// The latest first, and those of a fitting element type before the rest. A model has thousands, so
// a long list is narrowed by what has been typed, and cut.
static void offer_values(completer *c, const mil_parameter *parameter) {
    const mil_syntax_context *context = c->context;
    mil_arena *arena = c->request->arena;
    c->is_incomplete = context->declarations.count > MAX_VALUES;
    mil_text typed = mil_text_in(context, (mil_span){c->replaced.start, c->request->offset});
    for (int fits = 1; fits >= 0; fits--) {
        for (size_t i = context->declarations.count; i-- && c->count < MAX_VALUES;) {
            const mil_declaration *value = &context->declarations.items[i];
            mil_text name = mil_text_in(context, value->name);
            if (value->is_usable && (!c->is_incomplete || has_in_order(name, typed)) &&
                fits == (!parameter || mil_dtype_set_has(parameter->dtypes, value->dtype)))
                offer(c, ITEM_VARIABLE, mil_arena_string(arena, name.data, name.length), NULL,
                      mil_excerpt(arena, mil_text_in(context, value->type)));
        }
    }
}

// The parameter that the constant at hand is first given to. This uses the context up.
static const mil_parameter *parameter_of_constant(mil_syntax_context *context) {
    if (!context->declarations.count)
        return NULL;
    mil_text name = mil_text_in(context, MIL_LAST(context->declarations).name);
    for (;;) {
        bool expects_value = mil_expects_value(context);
        mil_token token = mil_syntax_context_advance(context);
        if (token.kind == MIL_TOKEN_END || token.kind == MIL_TOKEN_FUNC)
            return NULL;
        if (expects_value && mil_text_equal(mil_text_in(context, token.span), name))
            return mil_call_site_of(context).parameter;
    }
}

static bool continues_choice(char c) {
    return c == '_' || mil_is_digit(c) || (mil_lower(c) >= 'a' && mil_lower(c) <= 'z');
}

static void complete_string(completer *c, const mil_call_site *site) {
    const mil_parameter *parameter = site->parameter;
    mil_token_kind kind = c->context->word.kind;
    if (parameter && site->kind == MIL_OP_const)
        parameter = parameter_of_constant(c->context);
    if (kind != MIL_TOKEN_STRING && kind != MIL_TOKEN_OPEN_STRING) {
        offer_choices(c, parameter, "\"", "\"");
        return;
    }
    // Until its closing quote is typed, the token runs on into the rest of the line.
    const char *text = c->context->source.text;
    c->replaced = (mil_span){c->replaced.start + 1, c->request->offset};
    while (continues_choice(text[c->replaced.end]))
        c->replaced.end++;
    offer_choices(c, parameter, "", "");
}

static bool starts_item(const mil_syntax_context *context) {
    mil_token_kind previous = context->previous.kind;
    return previous == MIL_TOKEN_LPAREN || previous == MIL_TOKEN_LBRACKET ||
           previous == MIL_TOKEN_COMMA;
}

static void complete_statement(completer *c) {
    if (!mil_expects_op(c->context))
        return;
    if (c->context->previous.kind == MIL_TOKEN_EQUALS) {
        for (mil_op_kind kind = MIL_OP_UNKNOWN + 1; kind < MIL_OP_COUNT; kind++)
            offer_op(c, kind);
    } else {
        offer_types(c);
        offer_op(c, MIL_OP_write_state);
    }
}

static void complete_word(completer *c, const mil_call_site *site) {
    const mil_syntax_context *context = c->context;
    const mil_region *region = mil_region_out(context, 0);
    if (mil_expects_value(context)) {
        if (site->parameter)
            offer_literals(c, site->parameter);
        offer_values(c, site->parameter);
    } else if (region == site->list && site->definition && starts_item(context)) {
        offer_parameters(c, site);
    } else if (region->kind == MIL_IN_BLOCK) {
        complete_statement(c);
    } else if (region->kind == MIL_IN_OPSET) {
        offer_opsets(c);
    } else if (region->kind == MIL_IN_TYPE && context->previous.kind == MIL_TOKEN_LANGLE) {
        bool holds_elements = mil_text_starts_with(
            mil_text_in(context, (mil_span){region->start, c->replaced.start}), "tensor");
        (holds_elements ? offer_dtypes : offer_types)(c);
    } else if ((region->kind == MIL_IN_INPUTS && starts_item(context)) ||
               (region->kind == MIL_IN_ATTRIBUTES && context->previous.kind == MIL_TOKEN_EQUALS)) {
        offer_types(c);
    } else if (region->kind == MIL_IN_PROGRAM) {
        offer(c, ITEM_KEYWORD, context->previous.kind == MIL_TOKEN_END ? "program" : "func", NULL,
              NULL);
    }
}

void mil_lsp_completion(mil_request *request) {
    mil_syntax_context *context =
        mil_syntax_context_at(request->arena, request->document, request->offset);
    completer c = {request, context, .replaced = context->word.span};
    mil_call_site site = mil_call_site_of(context);
    mil_token_kind kind = context->word.kind;
    bool is_comment = kind == MIL_TOKEN_COMMENT || kind == MIL_TOKEN_OPEN_COMMENT;
    mil_json_object(request->result, NULL);
    mil_json_array(request->result, "items");
    if (!is_comment && mil_region_out(context, 0)->kind == MIL_IN_VALUE)
        complete_string(&c, &site);
    else if (kind == MIL_TOKEN_END || kind == MIL_TOKEN_ID || mil_token_is_reserved_word(kind))
        complete_word(&c, &site);
    mil_json_end_array(request->result);
    mil_json_bool(request->result, "isIncomplete", c.is_incomplete);
    mil_json_end_object(request->result);
}
