// What the rules of grammar/mil.y call.
#pragma once

#include "parser/parser.h"

// functions.c
void mil_on_version(mil_parser *p, mil_token version);
void mil_on_head(mil_parser *p, mil_attributes attributes);
void mil_on_program_end(mil_parser *p);
void mil_on_function(mil_parser *p, mil_span keyword, mil_span name);
void mil_on_function_inputs(mil_parser *p);
void mil_on_function_attributes(mil_parser *p, mil_attributes attributes);
void mil_on_body_opset(mil_parser *p, mil_span tag);
void mil_on_body(mil_parser *p, const mil_block *block);
void mil_on_function_end(mil_parser *p, uint32_t end);
// Keeps what has been read of the open function, if there is one.
void mil_abandon_function(mil_parser *p, uint32_t end);

// opsets.c
// Reports a tag that names no opset.
mil_opset mil_opset_at(mil_parser *p, mil_span tag);

// statements.c
void mil_on_declaration(mil_parser *p, mil_written_type type, mil_span name);
mil_declared mil_on_results(mil_parser *p);
mil_declared mil_on_one_result(mil_parser *p, mil_written_type type, mil_span name);
void mil_on_name_operand(mil_parser *p, mil_span name);
void mil_on_value_operand(mil_parser *p, const mil_value *value);
void mil_on_argument(mil_parser *p, mil_span name);
void mil_on_named_operand(mil_parser *p, mil_span name, mil_span operand);
void mil_on_named_value(mil_parser *p, mil_span name, const mil_value *value);
mil_op *mil_on_call(mil_parser *p, mil_span name, mil_span closing);
mil_op *mil_on_tagged_call(mil_parser *p, mil_span name, mil_span tag, mil_span closing);
void mil_on_statement(mil_parser *p, mil_declared results, mil_op *op, mil_span semicolon);
mil_mark mil_on_binding(mil_parser *p, mil_span name, const mil_value *value);
mil_attributes mil_on_attributes(mil_parser *p, mil_mark first);
// Forgets what was known of the statement just read.
void mil_begin_statement(mil_parser *p);
// For a statement with a fault: notes whether it begins with `return`.
void mil_note_return(mil_parser *p);

// blocks.c
void mil_on_block_inputs(mil_parser *p);
void mil_on_block_open(mil_parser *p, mil_span brace);
void mil_on_block_close(mil_parser *p);
mil_block *mil_on_block(mil_parser *p, mil_span outputs);
mil_block *mil_with_attributes(mil_block *block, mil_attributes attributes);
void mil_on_nested_block(mil_parser *p, const mil_block *block);

// literals.c
void mil_on_value_open(mil_parser *p, mil_written_type type);
mil_value mil_on_value(mil_parser *p, mil_span literal, mil_span closing);
mil_span mil_on_element(mil_parser *p, mil_token element);
void mil_on_group_open(mil_parser *p, mil_group_kind kind, mil_span opening);
mil_span mil_on_group(mil_parser *p, mil_span closing);
mil_span mil_on_typed_element(mil_parser *p, const mil_value *element);

// elements.c
void mil_check_element(mil_parser *p, mil_dtype dtype, mil_token element);

// blobs.c
extern const char mil_blob_usage[];
mil_span mil_on_blob(mil_parser *p, mil_span closing);

// types.c
mil_mark mil_on_dimension(mil_parser *p, mil_token dimension);
mil_mark mil_on_member(mil_parser *p, mil_written_type type);
mil_written_type mil_on_scalar_type(mil_parser *p, mil_token dtype);
mil_written_type mil_on_tensor_type(mil_parser *p, mil_token keyword, mil_token dtype,
                                    mil_mark shape, mil_type_end end);
mil_written_type mil_on_compound_type(mil_parser *p, mil_token keyword, mil_mark members,
                                      mil_token closing);
// Takes a shape off the parser's list. False if it is no valid one.
bool mil_take_shape(mil_parser *p, mil_mark shape, const int64_t **dims, uint32_t *rank);

// buffer_types.c
mil_mark mil_on_property(mil_parser *p, mil_span name, mil_mark values, bool is_list);
mil_written_type mil_on_buffer_type(mil_parser *p, mil_token keyword, mil_token element,
                                    mil_mark properties, mil_type_end end);

// flexible.c
// NULL if the function has no such attribute, or a fault in it has been reported.
const mil_flexible_shapes *mil_decode_flexible_shapes(mil_parser *p, mil_attributes attributes);

// error_productions.c
void mil_on_bare_operand(mil_parser *p, mil_span literal);
mil_mark mil_on_bare_binding(mil_parser *p, mil_span name, mil_span literal);
void mil_on_positional_argument(mil_parser *p, mil_span operand);
mil_span mil_on_prefixed_op(mil_parser *p, mil_span prefix, mil_span name);
mil_declared mil_on_parenthesised_results(mil_parser *p, mil_span opening, mil_span closing);

// dict_braces.c
// Reports a fault in the innermost value as misplaced braces, if they are to blame.
bool mil_report_dict_braces(mil_parser *p, mil_span span);
