// The grammar of MIL. lemon turns this into the parser; src/parser drives it and holds the
// actions. docs/language.md says what it all means.

%name mil_lemon
%token_prefix MIL_TOKEN_
%token_type {mil_token}
%default_type {mil_span}
%extra_context {mil_parser *p}
%stack_size 1024
%start_symbol program

%include {
#include "parser/actions.h"
// Recovery is src/parser/recovery.c's, which needs the stack left as it is.
#define YYNOERRORRECOVERY
#define mil_lemon_ENGINEALWAYSONSTACK
}
%code {
#include "parser/engine.inc"
}
%syntax_error   { p->rejected = true; }
%stack_overflow { mil_on_too_deep(p); }

// Tokens that the scanner knows but no rule takes.
%token COMMENT BAD_NUMBER OPEN_STRING CURLY_STRING OPEN_COMMENT NUL STRAY.


// ---- Programs and functions

program ::= head functions program_close.
program_close ::= RBRACE.                                 { mil_on_program_end(p); }

head ::= PROGRAM LPAREN version RPAREN LBRACE.            { mil_on_head(p, (mil_attributes){0}); }
head ::= PROGRAM LPAREN version RPAREN attributes(A) LBRACE. { mil_on_head(p, A); }
version ::= FLOAT|INT(V).                                 { mil_on_version(p, V); }

functions ::= .
functions ::= functions function.

function ::= signature bodies SEMICOLON(E).               { mil_on_function_end(p, E.span.end); }
signature ::= function_name body_opset inputs.
function_name ::= FUNC(F) ID(N).                          { mil_on_function(p, F.span, N.span); }
inputs ::= LPAREN RPAREN.
inputs ::= LPAREN declarations RPAREN.                    { mil_on_function_inputs(p); }

// A function may have further bodies, for other opsets.
bodies ::= first_block(B).                                { mil_on_body(p, B); }
bodies ::= function_attributes block(B).                  { mil_on_body(p, B); }
bodies ::= bodies body_opset block(B).                    { mil_on_body(p, B); }
body_opset ::= opset(T).                                  { mil_on_body_opset(p, T); }
function_attributes ::= attributes(A).                    { mil_on_function_attributes(p, A); }

opset(X) ::= LANGLE ID(T) RANGLE.                         { X = T.span; }

declarations ::= declaration.
declarations ::= declarations COMMA declaration.
declaration ::= type(T) ID(N).                            { mil_on_declaration(p, T, N.span); }


// ---- Blocks

// A `[` straight after a `)` opens the attributes of the function or op, so its first block can
// have attributes of its own only after its inputs.
%type block {mil_block *}
%type first_block {mil_block *}
%type plain_block {mil_block *}
block(X) ::= first_block(X).
block(X) ::= attributes(A) plain_block(B).                { X = mil_with_attributes(B, A); }
first_block(X) ::= plain_block(X).
first_block(X) ::= block_inputs plain_block(B).           { X = B; }
first_block(X) ::= block_inputs attributes(A) plain_block(B). { X = mil_with_attributes(B, A); }
block_inputs ::= LPAREN declarations RPAREN.              { mil_on_block_inputs(p); }

plain_block(X) ::= block_open statements block_close ARROW outputs(O). { X = mil_on_block(p, O); }
block_open ::= LBRACE(B).                                 { mil_on_block_open(p, B.span); }
block_close ::= RBRACE.                                   { mil_on_block_close(p); }

outputs(X) ::= LPAREN(L) RPAREN(R).                       { X = mil_span_join(L.span, R.span); }
outputs(X) ::= LPAREN(L) output_names RPAREN(R).          { X = mil_span_join(L.span, R.span); }
output_names ::= ID(N).                                   { mil_on_name_operand(p, N.span); }
output_names ::= output_names COMMA ID(N).                { mil_on_name_operand(p, N.span); }


// ---- Statements

statements ::= .
statements ::= statements statement.

%type results {mil_declared}
statement ::= results(R) operation(O) SEMICOLON(E).       { mil_on_statement(p, R, O, E.span); }
statement ::= operation(O) SEMICOLON(E).                  { mil_on_statement(p, MIL_NO_RESULTS, O, E.span); }
results(X) ::= declarations EQUALS.                       { X = mil_on_results(p); }

%type operation {mil_op *}
%type call {mil_op *}
operation(X) ::= call(X).
operation(X) ::= call(X) attributes(A).                   { X->attributes = A; }
operation(X) ::= call(X) attributes(A) blocks.            { X->attributes = A; }
operation(X) ::= call(X) nested_first_block.
operation(X) ::= call(X) nested_first_block blocks.
blocks ::= block(B).                                      { mil_on_nested_block(p, B); }
blocks ::= blocks block(B).                               { mil_on_nested_block(p, B); }
nested_first_block ::= first_block(B).                    { mil_on_nested_block(p, B); }

call(X) ::= op_name(N) arguments(E).                      { X = mil_on_call(p, N, E); }
call(X) ::= op_name(N) opset(T) arguments(E).             { X = mil_on_tagged_call(p, N, T, E); }
op_name(X) ::= ID(N).                                     { X = N.span; }

arguments(X) ::= LPAREN RPAREN(R).                        { X = R.span; }
arguments(X) ::= LPAREN argument_list RPAREN(R).          { X = R.span; }
argument_list ::= argument.
argument_list ::= argument_list COMMA argument.
argument ::= ID(N) EQUALS operand.                        { mil_on_argument(p, N.span); }
argument ::= ID(N) EQUALS LPAREN operands RPAREN.         { mil_on_argument(p, N.span); }

operands ::= operand.
operands ::= operands COMMA operand.
operand ::= ID(N).                                        { mil_on_name_operand(p, N.span); }
operand ::= value(V).                                     { mil_on_value_operand(p, &V); }


// ---- Attributes

%type attributes {mil_attributes}
%type bindings {mil_mark}
%type binding {mil_mark}
attributes(X) ::= LBRACKET RBRACKET.                      { X = (mil_attributes){0}; }
attributes(X) ::= LBRACKET bindings(B) RBRACKET.          { X = mil_on_attributes(p, B); }
bindings(X) ::= binding(X).
bindings(X) ::= bindings(X) COMMA binding.
binding(X) ::= ID(N) EQUALS value(V).                     { X = mil_on_binding(p, N.span, &V); }


// ---- Values. The actions check a literal against its type as it goes by.

%type value {mil_value}
value(X) ::= value_open literal(L) RPAREN(R).             { X = mil_on_value(p, L, R.span); }
value_open ::= type(T) LPAREN.                            { mil_on_value_open(p, T); }

literal(X) ::= INT|FLOAT|STRING|BOOLEAN(E).               { X = mil_on_element(p, E); }
literal(X) ::= ID(E).  /* inf, nan */                     { X = mil_on_element(p, E); }
literal(X) ::= array(X).
literal(X) ::= tuple_open literals RPAREN(R).             { X = mil_on_group(p, R.span); }
literal(X) ::= dict_open RBRACE(R).                       { X = mil_on_group(p, R.span); }
literal(X) ::= dict_open pairs RBRACE(R).                 { X = mil_on_group(p, R.span); }
literal(X) ::= blob_open RPAREN(R).                       { X = mil_on_blob(p, R.span); }
literal(X) ::= blob_open bindings RPAREN(R).              { X = mil_on_blob(p, R.span); }

array(X) ::= array_open RBRACKET(R).                      { X = mil_on_group(p, R.span); }
array(X) ::= array_open literals RBRACKET(R).             { X = mil_on_group(p, R.span); }
literals ::= literal.
literals ::= literals COMMA literal.
pairs ::= pair.
pairs ::= pairs COMMA pair.
pair ::= pair_open literal COMMA literal RBRACE(R).       { mil_on_group(p, R.span); }

array_open ::= LBRACKET(L).                               { mil_on_group_open(p, MIL_GROUP_ARRAY, L.span); }
tuple_open ::= LPAREN(L).                                 { mil_on_group_open(p, MIL_GROUP_TUPLE, L.span); }
dict_open ::= LBRACE(L).                                  { mil_on_group_open(p, MIL_GROUP_DICT, L.span); }
pair_open ::= LBRACE(L).                                  { mil_on_group_open(p, MIL_GROUP_PAIR, L.span); }
blob_open ::= ID(N) LPAREN.                               { mil_on_group_open(p, MIL_GROUP_BLOB, N.span); }


// ---- Types

%type type {mil_written_type}
type(X) ::= DTYPE(D).                                     { X = mil_on_scalar_type(p, D); }
type(X) ::= TENSOR(K) LANGLE DTYPE(D) COMMA shape(S) type_end(E).
                                                          { X = mil_on_tensor_type(p, K, D, S, E); }
type(X) ::= LIST(K) LANGLE member(M) COMMA length RANGLE(R).
                                                          { X = mil_on_compound_type(p, K, M, R); }
type(X) ::= TUPLE(K) LANGLE members(M) RANGLE(R).         { X = mil_on_compound_type(p, K, M, R); }
type(X) ::= DICT(K) LANGLE member(M) COMMA member RANGLE(R).
                                                          { X = mil_on_compound_type(p, K, M, R); }
type(X) ::= STATE(K) LANGLE member(M) RANGLE(R).          { X = mil_on_compound_type(p, K, M, R); }
type(X) ::= TENSOR_BUFFER|CIRCULAR_BUFFER(K) LANGLE DTYPE(D) COMMA properties(P) type_end(E).
                                                          { X = mil_on_buffer_type(p, K, D, P, E); }
type(X) ::= PIXEL_BUFFER(K) LANGLE ID|ANY(F) COMMA properties(P) type_end(E).
                                                          { X = mil_on_buffer_type(p, K, F, P, E); }

%type type_end {mil_type_end}
type_end(X) ::= RANGLE(R).                                { X = (mil_type_end){.end = R.span.end}; }
type_end(X) ::= COMMA attributes(A) RANGLE(R).            { X = (mil_type_end){A, R.span.end}; }

%type members {mil_mark}
%type member {mil_mark}
members(X) ::= member(X).
members(X) ::= members(X) COMMA member.
member(X) ::= type(T).                                    { X = mil_on_member(p, T); }

%type properties {mil_mark}
%type property {mil_mark}
properties(X) ::= property(X).
properties(X) ::= properties(X) COMMA property.
property(X) ::= ID(N) EQUALS shape(S).                    { X = mil_on_property(p, N.span, S, true); }
property(X) ::= ID(N) EQUALS size(S).                     { X = mil_on_property(p, N.span, S, false); }

%type shape {mil_mark}
%type dimensions {mil_mark}
%type dimension {mil_mark}
%type length {mil_mark}
%type size {mil_mark}
shape(X) ::= LBRACKET RBRACKET.                           { X = p->dims.count; }
shape(X) ::= LBRACKET dimensions(D) RBRACKET.             { X = D; }
dimensions(X) ::= dimension(X).
dimensions(X) ::= dimensions(X) COMMA dimension.
dimension(X) ::= INT|QUESTION|ELLIPSIS(D).                { X = mil_on_dimension(p, D); }
length(X) ::= INT|QUESTION(D).                            { X = mil_on_dimension(p, D); }
size(X) ::= INT(D).                                       { X = mil_on_dimension(p, D); }


// ---- Shortcuts; see src/parser/shortcuts.h. CACHED_TYPE and CACHED_VALUE each stand for a repeat,
// TYPED_RESULT for `fp16 y =`, NAMED_OPERAND for `x = y`, NAMED_VALUE for `x = int32(1)`, and
// ELEMENTS for `1, 2, 3,`.

type(X) ::= CACHED_TYPE.                                  { X = p->cached_type; }
value(X) ::= CACHED_VALUE.                                { X = p->cached_value; }
results(X) ::= TYPED_RESULT(N).                           { X = mil_on_one_result(p, p->cached_type, N.span); }
argument ::= NAMED_OPERAND(N).                            { mil_on_named_operand(p, N.span, p->cached_operand); }
argument ::= NAMED_VALUE(N).                              { mil_on_named_value(p, N.span, &p->cached_value); }
binding(X) ::= NAMED_VALUE(N).                            { X = mil_on_binding(p, N.span, &p->cached_value); }
literals ::= literals COMMA ELEMENTS literal.


// ---- Error productions: mistakes that generators make. Each is reported with its right spelling,
// and parsing goes on as if that had been written.

bare(X) ::= INT|FLOAT|STRING|BOOLEAN(E).                  { X = E.span; }
bare(X) ::= array(X).
operand ::= bare(L).                                      { mil_on_bare_operand(p, L); }
binding(X) ::= ID(N) EQUALS bare(L).                      { X = mil_on_bare_binding(p, N.span, L); }

argument ::= ID(N).                                       { mil_on_positional_argument(p, N.span); }
argument ::= value(V).                                    { mil_on_positional_argument(p, V.span); }
argument ::= bare(L).                                     { mil_on_positional_argument(p, L); }

literal(X) ::= value(V).                                  { X = mil_on_typed_element(p, &V); }

op_name(X) ::= prefix(P) ID(N).                           { X = mil_on_prefixed_op(p, P, N.span); }
prefix(X) ::= ID(N) DOT.                                  { X = N.span; }
prefix(X) ::= prefix(X) ID DOT.

results(X) ::= LPAREN(L) declarations RPAREN(R) EQUALS.   { X = mil_on_parenthesised_results(p, L.span, R.span); }

// After any other error, recovery skips some text and gives one of these in its place.
head ::= SKIPPED_HEAD.
function ::= SKIPPED_FUNCTION.
signature ::= SKIPPED_SIGNATURE.
statement ::= SKIPPED_STATEMENT.
