#include "lsp/hover.h"

#include "evidence/advice.h"
#include "evidence/record.h"
#include "lsp/syntax_context.h"
#include "ops/describe.h"
#include "ops/query.h"

// Indented rather than fenced: nothing in users' text can end the block, and it reads well as plain
// text too.
static void put_code(mil_buffer *out, mil_text code) {
    for (mil_text line; mil_text_split(&code, '\n', &line);) {
        if (!line.length)
            continue;
        mil_put(out, "    ");
        mil_put_printable(out, line);
        mil_put_char(out, '\n');
    }
    mil_put_char(out, '\n');
}

static void describe_value(mil_buffer *out, const mil_request *request,
                           const mil_syntax_context *context, const mil_declaration *declaration) {
    mil_buffer line = {.arena = out->arena};
    mil_put_text(&line, mil_text_in(context, declaration->type));
    mil_put_char(&line, ' ');
    mil_put_text(&line, mil_text_in(context, declaration->name));
    uint32_t place = declaration->name.start;
    const mil_function *function = mil_function_at(request->document->program, place);
    const mil_op *op = function ? mil_op_at(function, place) : NULL;
    const mil_value *value =
        mil_op_kind_of(op) == MIL_OP_const ? mil_op_attribute(op, MIL_ARG_val) : NULL;
    if (value && value->form == MIL_VALUE_INLINE)
        mil_putf(&line, " = %s",
                 mil_excerpt(out->arena, (mil_text){value->literal, value->literal_length}));
    else if (op && place < op->name_start)
        mil_putf(&line, " = %s(…)", op->name->text);
    put_code(out, mil_buffer_text(&line));
}

static void describe_support(mil_buffer *out, mil_op_kind kind, const mil_target *target) {
    mil_record record = mil_record_of(target, kind);
    mil_put(out, "On the Neural Engine:\n\n");
    for (mil_chip_set rest = mil_target_scope(target); rest; rest &= rest - 1) {
        mil_chip chip = mil_first_chip(rest);
        mil_support support = mil_support_on(&record, chip);
        mil_put(out, "- ");
        mil_put_target_chips(out, target, mil_chip_bit(chip), 0);
        mil_putf(out, ": %s%s\n",
                 support == MIL_SUPPORT_CONDITIONAL ? "accepted in some forms"
                                                    : mil_support_names[support],
                 mil_chip_in(record.overridden, chip) ? " (your evidence)"
                 : mil_chip_in(record.inferred, chip) ? " (inferred)"
                                                      : "");
    }
    if (mil_advice[kind].note)
        mil_putf(out, "\nNote: %s\n", mil_advice[kind].note);
    if (mil_advice[kind].replacement)
        mil_putf(out, "\nInstead: %s\n", mil_advice[kind].replacement);
}

static void describe_op(mil_buffer *out, mil_document *document, mil_op_kind kind,
                        mil_opset opset) {
    const mil_op_row *row = &mil_op_table[kind];
    const mil_definition *definition = mil_definition_in(kind, opset);
    if (!row->infer) {
        mil_putf(out, "The signature of `%s` is not public.\n", mil_op_kind_text(kind));
        return;
    }
    mil_buffer signature = {.arena = out->arena};
    mil_print_signature(&signature, kind, definition ? definition : row->definitions);
    put_code(out, mil_buffer_text(&signature));
    if (!definition)
        mil_putf(out, "It needs the opset `%s`.\n\n", mil_opset_tag(row->definitions->since));
    mil_target target = mil_options_target(mil_document_options(document), MIL_ROUTE_DIRECT);
    describe_support(out, kind, &target);
}

static void describe_parameter(mil_buffer *out, const mil_parameter *parameter) {
    mil_putf(out, "`%s`: ", mil_parameter_text(parameter->name));
    mil_print_parameter(out, parameter);
}

static void describe_word(mil_buffer *out, const mil_request *request,
                          const mil_syntax_context *context) {
    mil_text word = mil_text_in(context, context->word.span);
    mil_call_site site = mil_call_site_of(context);
    mil_declaration declaration;
    if (context->word.kind == MIL_TOKEN_FLOAT && memchr(word.data, 'p', word.length)) {
        mil_put_decimal(out, mil_parse_float(word), 8);
    } else if (mil_declaration_of_word(context, &declaration)) {
        describe_value(out, request, context, &declaration);
    } else if (mil_expects_op(context) && mil_op_named(word)) {
        describe_op(out, request->document, mil_op_named(word), mil_region_out(context, 0)->opset);
    } else if (site.list == mil_region_out(context, 0) && !site.list->key.end &&
               mil_parameter_named(site.definition, word)) {
        describe_parameter(out, mil_parameter_named(site.definition, word));
    }
}

void mil_lsp_hover(mil_request *request) {
    const mil_syntax_context *context =
        mil_syntax_context_at(request->arena, request->document, request->offset);
    mil_buffer text = {.arena = request->arena};
    describe_word(&text, request, context);
    if (!text.length)
        return;
    mil_json_object(request->result, NULL);
    mil_json_object(request->result, "contents");
    mil_json_string(request->result, "kind",
                    request->client->takes_markdown ? "markdown" : "plaintext");
    mil_json_text(request->result, "value", mil_buffer_text(&text));
    mil_json_end_object(request->result);
    mil_reply_range(request, "range", context->word.span);
    mil_json_end_object(request->result);
}

// Its place in the signature's label is the surer, since `pad` is also part of `pad_type`.
static void reply_parameter_label(mil_request *request, const char *name, size_t start) {
    mil_json *json = request->result;
    if (!request->client->takes_label_offsets) {
        mil_json_string(json, "label", name);
        return;
    }
    mil_json_array(json, "label");
    mil_json_int(json, NULL, (int64_t)start);
    mil_json_int(json, NULL, (int64_t)(start + strlen(name)));
    mil_json_end_array(json);
}

static void reply_parameters(mil_request *request, const mil_call_site *site, mil_buffer *label) {
    mil_json *json = request->result;
    mil_json_array(json, "parameters");
    for (uint32_t i = 0; i < site->definition->parameter_count; i++) {
        const mil_parameter *parameter = &site->definition->parameters[i];
        mil_put(label, i ? ", " : "");
        mil_json_object(json, NULL);
        reply_parameter_label(request, mil_parameter_text(parameter->name), label->length);
        mil_put(label, mil_parameter_text(parameter->name));
        mil_put(label, parameter->presence == MIL_OPTIONAL ? "?" : "");
        mil_buffer description = {.arena = request->arena};
        mil_print_parameter(&description, parameter);
        mil_json_text(json, "documentation", mil_buffer_text(&description));
        mil_json_end_object(json);
    }
    mil_json_end_array(json);
}

void mil_lsp_signature_help(mil_request *request) {
    const mil_syntax_context *context =
        mil_syntax_context_at(request->arena, request->document, request->offset);
    mil_call_site site = mil_call_site_of(context);
    if (!site.definition || !site.list || site.list->kind != MIL_IN_ARGUMENTS)
        return;
    mil_json *json = request->result;
    mil_buffer label = {.arena = request->arena};
    mil_putf(&label, "%s(", mil_op_kind_text(site.kind));
    mil_json_object(json, NULL);
    mil_json_array(json, "signatures");
    mil_json_object(json, NULL);
    reply_parameters(request, &site, &label);
    mil_put_char(&label, ')');
    mil_json_text(json, "label", mil_buffer_text(&label));
    mil_json_end_object(json);
    mil_json_end_array(json);
    if (site.parameter)
        mil_json_int(json, "activeParameter", site.parameter - site.definition->parameters);
    mil_json_end_object(json);
}
