#include "ast/escapes.h"

#include <ctype.h>
#include <stdlib.h>

mil_text mil_unescaped(mil_arena *arena, mil_text text) {
    char *string = mil_arena_alloc(arena, text.length + 1, 1), *next = string;
    for (const char *at = text.data, *end = at + text.length; at < end;) {
        if (*at == '\\' && end - at >= 4 && at[1] == 'x' && isxdigit((unsigned char)at[2]) &&
            isxdigit((unsigned char)at[3])) {
            *next++ = (char)strtol((char[]){at[2], at[3], '\0'}, NULL, 16);
            at += 4;
            continue;
        }
        at += *at == '\\' && end - at >= 2 && (at[1] == '\\' || at[1] == '"');
        *next++ = *at++;
    }
    return (mil_text){string, (size_t)(next - string)};
}
