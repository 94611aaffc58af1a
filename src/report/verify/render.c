#include "report/owned_text.h"
#include "report/verify/formats.h"

typedef struct {
    const mil_verification *verification;
    mil_verification_format *format;
} rendering;

static void put_verification(mil_buffer *out, const void *context) {
    const rendering *job = context;
    job->format(out, job->verification, (mil_style){.color = false});
}

char *mil_verification_render(const mil_verification *verification, const char *format) {
    if (!verification || verification->status || !format)
        return NULL;
    for (size_t i = 0; mil_verification_format_names[i]; i++)
        if (strcmp(format, mil_verification_format_names[i]) == 0)
            return mil_owned_text(put_verification,
                                  &(rendering){verification, mil_verification_formats[i]});
    return NULL;
}
