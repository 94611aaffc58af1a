// The tokens of MIL. re2c turns this into the scanner; src/lexer drives it.
#include "lexer/scanner.h"

#define TOKEN(name)                                                                                \
    do {                                                                                           \
        scanner->cursor = (const char *)cursor;                                                    \
        return MIL_TOKEN_##name;                                                                   \
    } while (0)

#define DTYPE(name)                                                                                \
    do {                                                                                           \
        scanner->dtype = MIL_##name;                                                               \
        TOKEN(DTYPE);                                                                              \
    } while (0)

mil_token_kind mil_scan(mil_scanner *scanner) {
    const unsigned char *cursor = (const unsigned char *)scanner->cursor, *marker = cursor;
    for (;;) {
        scanner->start = (const char *)cursor;
    /*!re2c
        re2c:define:YYCTYPE = "unsigned char";
        re2c:define:YYCURSOR = cursor;
        re2c:define:YYMARKER = marker;
        re2c:yyfill:enable = 0;

        nul      = "\x00";  // follows the text, so no rule may run over it
        digit    = [0-9];
        hex      = [0-9a-fA-F];
        exponent = [+-]? digit+;
        name     = [A-Za-z_] [A-Za-z0-9_@]*;
        integer  = "-"? (digit+ | '0x' hex+);
        decimal  = "-"? digit+ ("." digit* ('e' exponent)? | 'e' exponent);
        hexfloat = "-"? '0x' hex+ ("." hex*)? 'p' exponent;
        letter   = [^"\\\r\n\x00] | "\\" [^\r\n\x00];

        [ \t\r\n]+                                     { continue; }
        "//" [^\r\n\x00]*                              { TOKEN(COMMENT); }
        "/*" ([^*\x00] | "*"+ [^*\x2F\x00])* "*"+ "/"  { TOKEN(COMMENT); }

        "("   { TOKEN(LPAREN); }
        ")"   { TOKEN(RPAREN); }
        "["   { TOKEN(LBRACKET); }
        "]"   { TOKEN(RBRACKET); }
        "{"   { TOKEN(LBRACE); }
        "}"   { TOKEN(RBRACE); }
        "<"   { TOKEN(LANGLE); }
        ">"   { TOKEN(RANGLE); }
        ","   { TOKEN(COMMA); }
        ";"   { TOKEN(SEMICOLON); }
        "="   { TOKEN(EQUALS); }
        "?"   { TOKEN(QUESTION); }
        "->"  { TOKEN(ARROW); }
        "..." { TOKEN(ELLIPSIS); }

        "program"         { TOKEN(PROGRAM); }
        "func"            { TOKEN(FUNC); }
        "true"            { TOKEN(BOOLEAN); }
        "false"           { TOKEN(BOOLEAN); }
        "any"             { TOKEN(ANY); }
        "tensor"          { TOKEN(TENSOR); }
        "list"            { TOKEN(LIST); }
        "tuple"           { TOKEN(TUPLE); }
        "dict"            { TOKEN(DICT); }
        // Ordinary names before version 1.2.
        "tensor_buffer"   { TOKEN(TENSOR_BUFFER); }
        "circular_buffer" { TOKEN(CIRCULAR_BUFFER); }
        "pixel_buffer"    { TOKEN(PIXEL_BUFFER); }
        // An ordinary name before version 1.3.
        "state"           { TOKEN(STATE); }

        "bool"      { DTYPE(BOOL); }
        "string"    { DTYPE(STRING); }
        "fp16"      { DTYPE(FP16); }
        "fp32"      { DTYPE(FP32); }
        "fp64"      { DTYPE(FP64); }
        "bf16"      { DTYPE(BF16); }
        "fp8e4m3fn" { DTYPE(FP8E4M3FN); }
        "fp8e5m2"   { DTYPE(FP8E5M2); }
        "int4"      { DTYPE(INT4); }
        "int8"      { DTYPE(INT8); }
        "int16"     { DTYPE(INT16); }
        "int32"     { DTYPE(INT32); }
        "int64"     { DTYPE(INT64); }
        "uint1"     { DTYPE(UINT1); }
        "uint2"     { DTYPE(UINT2); }
        "uint3"     { DTYPE(UINT3); }
        "uint4"     { DTYPE(UINT4); }
        "uint6"     { DTYPE(UINT6); }
        "uint8"     { DTYPE(UINT8); }
        "uint16"    { DTYPE(UINT16); }
        "uint32"    { DTYPE(UINT32); }
        "uint64"    { DTYPE(UINT64); }

        // `inf` and `nan` are names that a literal gives a meaning.
        name                                 { TOKEN(ID); }
        integer                              { TOKEN(INT); }
        decimal | hexfloat | "-inf" | "-nan" { TOKEN(FLOAT); }
        ["] letter* ["]                      { TOKEN(STRING); }

        // No program has these. They are told apart for the sake of the message.
        curly = "\xE2\x80" [\x98\x99\x9C\x9D];

        "."                                             { TOKEN(DOT); }
        [+-]? "."? digit [0-9A-Za-z_.]*                 { TOKEN(BAD_NUMBER); }
        ["] letter*                                     { TOKEN(OPEN_STRING); }
        curly [^"\xE2\r\n\x00]* (curly | ["])           { TOKEN(CURLY_STRING); }
        "/*" ([^*\x00] | "*"+ [^*\x2F\x00])* "*"*       { TOKEN(OPEN_COMMENT); }
        nul                                             { TOKEN(NUL); }
        [\xC0-\xF7] [\x80-\xBF]{1,3}                    { TOKEN(STRAY); }
        *                                               { TOKEN(STRAY); }
    */
    }
}
