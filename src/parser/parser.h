// The state of one parse, shared by the files of this folder alone.
#pragma once

#include "ast/program.h"
#include "base/limits.h"
#include "base/table.h"
#include "lexer/lexer.h"
#include "parser/rules.h"
#include "parser/spelling_cache.h"

// Where a list under construction begins in one of the parser's vectors.
typedef size_t mil_mark;

typedef struct {
    const mil_type *type; // NULL if a fault in it has been reported
    mil_span span;
} mil_written_type;

typedef struct {
    mil_attributes attributes;
    uint32_t end;
} mil_type_end;

typedef struct {
    mil_variable *items;
    uint32_t count;
    uint32_t start; // of their text
} mil_declared;
#define MIL_NO_RESULTS ((mil_declared){0})

typedef struct {
    mil_attribute attribute;
    uint32_t name_start;
} mil_pending_attribute;

typedef enum {
    MIL_GROUP_VALUE, // the parentheses after a type
    MIL_GROUP_ARRAY,
    MIL_GROUP_TUPLE,
    MIL_GROUP_DICT,
    MIL_GROUP_PAIR,
    MIL_GROUP_BLOB,
} mil_group_kind;

// An open bracket in a literal.
typedef struct mil_group {
    mil_group_kind kind;
    const mil_type *type; // what it spells; NULL if there is nothing to check it against
    uint32_t axis;        // of a tensor, that its items lie along
    size_t count;         // of items so far
    int64_t row_length;   // of its first item, to find ragged rows where a size is `?`
    mil_span opening;
    mil_mark bindings;
    struct mil_group *value; // the MIL_GROUP_VALUE that it is part of, or NULL

    // Of a value.
    const mil_blob *blob;
    mil_diagnostic *typed_elements;
    bool malformed, overflows;
} mil_group;

// An open block.
typedef struct {
    mil_declared inputs;
    mil_mark ops, blocks, scope;
    uint32_t start;
    uint32_t statement_start; // the end of the last finished statement
    bool closed;              // its `}` has been read
    bool outer_statement_broken;
} mil_frame;

typedef struct {
    mil_symbol *name;
    mil_variable *hidden; // what the name meant before
} mil_scope_entry;

typedef struct {
    const mil_variable *stand_in;
    bool is_output;
} mil_unresolved;

typedef struct {
    mil_symbol *word;
    mil_diagnostic *fault;
    mil_token_kind kind;
} mil_reserved_name;

typedef struct mil_parser {
    mil_program *program;
    mil_arena *scratch;
    void *engine;
    mil_lexer lexer;
    mil_token token, previous, before_previous;
    bool rejected; // the engine did not take the token
    bool halted, has_head, has_end;

    // Lists under construction.
    MIL_VECTOR(mil_variable) declarations;
    MIL_VECTOR(mil_argument) arguments;
    MIL_VECTOR(mil_operand) operands;
    MIL_VECTOR(mil_pending_attribute) bindings;
    MIL_VECTOR(int64_t) dims;
    MIL_VECTOR(const mil_type *) members;
    MIL_VECTOR(mil_property) properties;
    MIL_VECTOR(const mil_op *) block_ops;
    MIL_VECTOR(const mil_op *) function_ops;
    MIL_VECTOR(mil_block) blocks;
    MIL_VECTOR(mil_body) bodies;
    uint32_t list_serial;

    // For shortcuts.h: what has been accepted, and what the last token of each kind stands for.
    mil_spelling_cache types, values;
    mil_written_type cached_type;
    mil_value cached_value;
    mil_span cached_operand;

    mil_group groups[MIL_MAX_NESTING];
    size_t group_depth;
    mil_frame frames[MIL_MAX_NESTING];
    size_t frame_depth;

    bool in_function;
    mil_function function;
    mil_body body;
    mil_declared block_inputs; // of the block about to open
    bool statement_broken;     // a fault in the current statement has been reported
    bool has_positional;
    bool lacks_equals; // the token that will be rejected follows an argument's name

    // Names.
    MIL_VECTOR(mil_scope_entry) scope;
    MIL_VECTOR(mil_variable *) defined; // all of the function's, in order
    MIL_VECTOR(mil_unresolved) unresolved;
    MIL_VECTOR(mil_reserved_name) reserved_names;
    size_t suggestion_budget;

    // What keeps one mistake to one diagnostic.
    uint32_t quiet_until; // an error at the token after this offset follows from a reported one
    bool has_guessed; // the rest of this statement is read on a guess, so its faults go unreported
    bool doubts_braces; // a fault involved braces, so a block may end early or late
    bool has_return;    // the function has a `return`, and so may lack its `->`
    bool lacks_braces;  // the program has no opening one, so it may lack the closing one too
    size_t lost_names;  // declarations whose name could not be read
    bool asked_for_version, saw_placeholder, saw_curly_quotes;
    mil_table foreign_names; // of mil_text: those reported, such as `input.1`
    mil_diagnostic *curly_quotes;
    mil_span version_span;
} mil_parser;

static inline bool mil_is_name_byte(char c) {
    return c == '_' || mil_is_digit(c) || (mil_lower(c) >= 'a' && mil_lower(c) <= 'z');
}

static inline mil_text mil_text_at(const mil_parser *p, mil_span span) {
    return mil_source_slice(&p->program->source, span);
}

static inline mil_symbol *mil_name_at(mil_parser *p, mil_span span) {
    return mil_intern(&p->program->symbols, mil_text_at(p, span));
}

// Whether what was just parsed can stand for its repeats. Those are not scanned, so it must hold no
// fault, no comment, and no word that might be a name.
static inline bool mil_can_be_cached(const mil_parser *p, mil_span span) {
    const mil_program *program = p->program;
    return !p->statement_broken && !p->reserved_names.count &&
           (!program->comments.count || MIL_LAST(program->comments).start < span.start);
}

// The text of a span, cut to fit a message.
const char *mil_quote(mil_parser *p, mil_span span);
// The first token at or after an offset.
mil_token mil_token_after(const mil_parser *p, uint32_t offset);

// Reports an error, and marks the statement that it is in as broken.
mil_diagnostic *mil_fault(mil_parser *p, const mil_rule *rule, mil_span span, const char *format,
                          ...) MIL_PRINTF(4, 5) MIL_COLD;
// Reports, once for the innermost value, that its literal is wrong.
mil_diagnostic *mil_literal_fault(mil_parser *p, mil_span span, const char *format, ...)
    MIL_PRINTF(3, 4) MIL_COLD;
// Reports that the input is past a limit, and ends the parse.
void mil_exceed(mil_parser *p, mil_span span, const char *what, int limit) MIL_COLD;
void mil_on_too_deep(mil_parser *p) MIL_COLD;
// Reports, once for the file, syntax that the program's version lacks.
void mil_require_version(mil_parser *p, unsigned version, mil_span span, const char *what);
