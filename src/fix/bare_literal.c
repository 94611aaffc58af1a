#include "fix/bare_literal.h"

#include "base/buffer.h"
#include "fix/literal_type.h"

static void explain_misfit(mil_diagnostic *finding, mil_dtype dtype, mil_text element) {
    const char *number = mil_excerpt(finding->list->arena, element), *name = mil_dtype_name(dtype);
    if (mil_dtype_is_float(dtype))
        mil_help(finding, "it must be %s here, in which %s is %s: rescale it, or use a wider type",
                 name, number, mil_element_float(element, dtype) == 0 ? "0" : "infinite");
    else
        mil_help(finding, "it must be %s here, which cannot hold %s", name, number);
}

void mil_settle_bare_literal(const mil_op *op, mil_diagnostic *finding) {
    if (finding->edits.count != 1 || finding->safety == MIL_FIX_SAFE)
        return;
    // The parser wrote `type(literal)`, with fp16 if there is a fraction, and int32 if not.
    mil_arena *arena = finding->list->arena;
    mil_edit *edit = &finding->edits.items[0];
    const char *opening = strchr(edit->replacement, '(');
    const char *type =
        mil_arena_string(arena, edit->replacement, (size_t)(opening - edit->replacement));
    mil_text literal = {opening + 1, strlen(opening) - 2};
    mil_dtype looks = strstr(type, "fp16") ? MIL_FP16 : MIL_INT32, dtype = looks;
    const char *place = strstr(type, mil_dtype_name(looks));
    if (!place)
        return;

    mil_dtype_set set = mil_dtypes_for(op, finding->span, looks == MIL_FP16);
    bool is_decided = set && !(set & (set - 1));
    if (is_decided)
        dtype = (mil_dtype)__builtin_ctz(set);
    else if (looks == MIL_FP16 && mil_first_misfit(MIL_FP16, literal).length)
        dtype = MIL_FP32;

    mil_text misfit = mil_first_misfit(dtype, literal);
    if (misfit.length) {
        finding->edits.count = 0;
        explain_misfit(finding, dtype, misfit);
        return;
    }
    type = mil_arena_printf(arena, "%.*s%s%s", (int)(place - type), type, mil_dtype_name(dtype),
                            place + strlen(mil_dtype_name(looks)));
    edit->replacement = mil_arena_printf(arena, "%s%s", type, opening);
    mil_help(finding, "write `%s(%s)`", type, mil_excerpt(arena, literal));
    if (is_decided)
        finding->safety = MIL_FIX_SAFE;
    else
        mil_assume(finding, "`%s` is of type `%s`", mil_excerpt(arena, literal), type);
}
