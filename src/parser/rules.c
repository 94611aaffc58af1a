#include "parser/rules.h"

#define APPLES_PARSER                                                                              \
    "A public decompilation of Apple's parser (MIL.framework, iOS 26.1), in "                      \
    "github.com/EthanArbuckle/iPhone18-3_26.1_23B85_Restore."
#define RECORDED "Public generators that wrote this were refused with InvalidMILProgram."

const mil_rule mil_rule_input_limit = {
    .id = "input/limit",
    .severity = MIL_ERROR,
    .summary = "the input is past one of milgate's limits",
    .reason =
        "milgate bounds the size of a file, the depth of nesting, the rank of a shape and the "
        "length of a name, all far above real use, so that no input can exhaust the machine.",
};

const mil_rule mil_rule_syntax_unexpected_token = {
    .id = "syntax/unexpected-token",
    .severity = MIL_ERROR,
    .summary = "a token is missing or out of place",
    .reason = "The message says what could stand there. Checking resumes at the next statement.",
    .evidence = APPLES_PARSER,
};

const mil_rule mil_rule_syntax_truncated = {
    .id = "syntax/truncated",
    .severity = MIL_ERROR,
    .summary = "the file ends before the program does",
    .reason = "A download stopped, a generator's buffer was too small, or the last `}` is missing.",
    .evidence = APPLES_PARSER,
};

const mil_rule mil_rule_syntax_invalid_token = {
    .id = "syntax/invalid-token",
    .severity = MIL_ERROR,
    .summary = "text that is no token of MIL",
    .reason =
        "Outside strings, MIL has only names, numbers and a few marks of punctuation. Strings "
        "take plain double quotes, and numbers take no suffix.",
    .evidence = APPLES_PARSER,
};

const mil_rule mil_rule_syntax_placeholder = {
    .id = "syntax/placeholder",
    .severity = MIL_ERROR,
    .summary = "a format placeholder was left unfilled",
    .reason = "The text is a template, not the program made from it. Only the first is reported.",
};

const mil_rule mil_rule_syntax_version = {
    .id = "syntax/version",
    .severity = MIL_ERROR,
    .summary = "the version is unknown, or too old for the syntax used",
    .reason =
        "Version 1.1 adds bare scalar types, 1.2 buffer types and an opset on a single op, and "
        "1.3 states. Version 1.3 takes every older spelling.",
    .evidence = APPLES_PARSER,
};

const mil_rule mil_rule_syntax_type = {
    .id = "syntax/type",
    .severity = MIL_ERROR,
    .summary = "a type is unknown or malformed",
    .reason =
        "Element types are spelt `fp16`, `int32` and so on. A size is a natural number or `?`. "
        "The properties of a buffer type come in a fixed order.",
    .evidence = APPLES_PARSER,
};

const mil_rule mil_rule_syntax_unclosed_type = {
    .id = "syntax/unclosed-type",
    .severity = MIL_ERROR,
    .summary = "a type lacks its `>`",
    .reason =
        "Apple's compiler refuses this in the same words as an op that it lacks, so the op is "
        "often blamed.",
    .evidence = RECORDED,
};

const mil_rule mil_rule_syntax_literal = {
    .id = "syntax/literal",
    .severity = MIL_ERROR,
    .summary = "a literal does not fit its type",
    .reason =
        "A tensor's literal has one level of brackets for each axis, and as many items as the "
        "axis is long. No short form fills a tensor with one number. Integers must be in range.",
    .evidence = "Apple's parser reads a literal under the direction of its type. " RECORDED,
};

const mil_rule mil_rule_syntax_bare_literal = {
    .id = "syntax/bare-literal",
    .severity = MIL_ERROR,
    .summary = "a literal has no type",
    .reason = "An argument is a name or a typed value, and an attribute is a typed value.",
    .evidence = RECORDED,
};

const mil_rule mil_rule_syntax_typed_element = {
    .id = "syntax/typed-element",
    .severity = MIL_ERROR,
    .summary = "an element inside a literal repeats its type",
    .reason = "The type stands once, in front of the whole literal.",
    .evidence = RECORDED,
};

const mil_rule mil_rule_syntax_dict_braces = {
    .id = "syntax/dict-braces",
    .severity = MIL_ERROR,
    .summary = "the braces of a dict are misplaced",
    .reason = "A dict has one pair of braces around the whole and one around each entry. Escaping "
              "them in a format string often doubles the wrong ones.",
    .evidence = RECORDED,
};

const mil_rule mil_rule_syntax_brackets = {
    .id = "syntax/brackets",
    .severity = MIL_ERROR,
    .summary = "operands or results are in the wrong brackets",
    .reason = "Several operands of one argument go in `( )`. Several results take no brackets.",
    .evidence = RECORDED,
};

const mil_rule mil_rule_syntax_positional_argument = {
    .id = "syntax/positional-argument",
    .severity = MIL_ERROR,
    .summary = "an argument has no name",
    .reason = "Arguments have no order in MIL, so each is written `name = operand`.",
    .evidence = RECORDED,
};

const mil_rule mil_rule_syntax_op_prefix = {
    .id = "syntax/op-prefix",
    .severity = MIL_ERROR,
    .summary = "an op is written as in Python, with `mb.`",
    .reason = "`mb` is coremltools' builder. The text names the op alone.",
    .evidence = RECORDED,
};

const mil_rule mil_rule_syntax_reserved_name = {
    .id = "syntax/reserved-name",
    .severity = MIL_ERROR,
    .summary = "a reserved word is used as a name",
    .reason =
        "The names of types, `program`, `func`, `true`, `false` and `any` are reserved. So are "
        "the buffer types from version 1.2, and `state` from 1.3.",
    .evidence =
        "Apple's message \"got 'tensor' when expecting token of type 'ID'\", and the list of "
        "names that coremltools renames (mil/passes/defs/preprocess.py).",
};

const mil_rule mil_rule_syntax_extension = {
    .id = "syntax/extension",
    .severity = MIL_NOTE,
    .summary = "comments, which Apple's parser may refuse",
    .reason =
        "milgate reads these, and `milgate compile` removes them first. If you hand the text to "
        "Apple's compiler yourself, `milgate show` prints it without them.",
    .evidence = "None either way: no recorded program has any.",
};

const mil_rule mil_rule_mil_undefined_name = {
    .id = "mil/undefined-name",
    .severity = MIL_ERROR,
    .summary = "a name is not defined where it is used",
    .reason = "An operand or output must be an input, or the result of an earlier statement in the "
              "same or an enclosing block. Each name is reported at its first use.",
    .evidence = "coremltools' MIL.proto. " RECORDED,
};

const mil_rule mil_rule_mil_redefined_name = {
    .id = "mil/redefined-name",
    .severity = MIL_ERROR,
    .summary = "a value or function is defined twice",
    .reason = "MIL is in single-assignment form: a name stands for one value throughout its block.",
    .evidence = "coremltools' MIL.proto.",
};

const mil_rule mil_rule_mil_shadowed_name = {
    .id = "mil/shadowed-name",
    .severity = MIL_WARNING,
    .summary = "a nested block reuses a name of the block around it",
    .reason = "Apple's tools never write this, and its compiler may refuse it.",
    .evidence = "None either way.",
};

const mil_rule mil_rule_mil_repeated_argument = {
    .id = "mil/repeated-argument",
    .severity = MIL_ERROR,
    .summary = "an argument or attribute is given twice",
    .reason = "Both are maps from names, so a name can stand only once.",
    .evidence = APPLES_PARSER,
};

const mil_rule mil_rule_mil_unknown_opset = {
    .id = "mil/unknown-opset",
    .severity = MIL_ERROR,
    .summary = "the tag after a function's name is no opset",
    .reason = "The text says `ios15` to `ios19` where a .mlmodel says `CoreML5` to `CoreML9`.",
    .evidence = "What Apple's compiler writes for each opset, and one public report of a refusal.",
};

const mil_rule mil_rule_mil_newer_opset = {
    .id = "mil/newer-opset",
    .severity = MIL_WARNING,
    .summary = "the opset is newer than milgate's table of ops",
    .reason = "It is checked as ios19, and an op that the table lacks gets only a warning.",
    .evidence = "Public generators write ios26; no recorded program has it.",
};

const mil_rule mil_rule_mil_no_function = {
    .id = "mil/no-function",
    .severity = MIL_ERROR,
    .summary = "the program has no function",
    .reason = "There is nothing to compile. A function may have any name; none need be `main`.",
};

const mil_rule mil_rule_mil_float_range = {
    .id = "mil/float-range",
    .severity = MIL_WARNING,
    .summary = "a finite number is too large for its type",
    .reason = "Apple's parser may refuse it, or make it infinite. fp16 ends at 65504.",
    .evidence = "None either way.",
};

const mil_rule mil_rule_mil_flexible_shapes = {
    .id = "mil/flexible-shapes",
    .severity = MIL_ERROR,
    .summary = "FlexibleShapeInformation does not fit the function's inputs",
    .reason =
        "It gives a default shape, and ranges or a list of shapes, for each input that has a `?`. "
        "An unknown input, a wrong rank or an impossible size is an error. What differs from a "
        "fixed size, or from Apple's habit, is a warning.",
    .evidence = "These conditions hold in every file by Apple's compiler that we have read. It is "
                "recorded to list three channels for a grey image that has one "
                "(apple-cross-toolchain/rules_applecross).",
};

const mil_rule mil_rule_syntax_buffer_layout = {
    .id = "syntax/buffer-layout",
    .severity = MIL_ERROR,
    .summary = "a buffer type describes a layout that cannot exist",
    .reason =
        "Each axis has one stride and one interleave factor, at most one factor is not 1, and "
        "no two elements lie in one place. A pixel buffer has a height, a width, a format "
        "that Apple knows, and rows long enough for its pixels. Under an opset newer than "
        "milgate's table an unknown format is a warning, unless it is a misspelling.",
    .evidence = APPLES_PARSER " That elements need places of their own is arithmetic.",
};

const mil_rule *const mil_parser_rules[] = {
    &mil_rule_input_limit,          &mil_rule_syntax_unexpected_token,
    &mil_rule_syntax_truncated,     &mil_rule_syntax_invalid_token,
    &mil_rule_syntax_placeholder,   &mil_rule_syntax_version,
    &mil_rule_syntax_type,          &mil_rule_syntax_unclosed_type,
    &mil_rule_syntax_literal,       &mil_rule_syntax_bare_literal,
    &mil_rule_syntax_typed_element, &mil_rule_syntax_dict_braces,
    &mil_rule_syntax_brackets,      &mil_rule_syntax_positional_argument,
    &mil_rule_syntax_op_prefix,     &mil_rule_syntax_reserved_name,
    &mil_rule_syntax_extension,     &mil_rule_syntax_buffer_layout,
    &mil_rule_mil_undefined_name,   &mil_rule_mil_redefined_name,
    &mil_rule_mil_shadowed_name,    &mil_rule_mil_repeated_argument,
    &mil_rule_mil_unknown_opset,    &mil_rule_mil_newer_opset,
    &mil_rule_mil_no_function,      &mil_rule_mil_float_range,
    &mil_rule_mil_flexible_shapes,  NULL,
};
