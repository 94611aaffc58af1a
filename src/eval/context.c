#include "eval/context.h"

void mil_fail_request(mil_context *context, mil_eval_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    context->message = mil_arena_vprintf(context->request, format, arguments);
    va_end(arguments);
    context->status = status;
    mil_arena_fail(context->arena);
}

void mil_fail_at_op(mil_context *context, const mil_op *op, mil_eval_status status,
                    const char *reason) {
    mil_fail_request(context, status, "`%s` on line %u: %s", op->name->text,
                     mil_locate(&context->locator, op->name_start).line, reason);
}
