#include "report/mend/diff.h"
#include "report/mend/formats.h"
#include "report/owned_text.h"

static void put_text(mil_buffer *out, const void *mending) {
    mil_put_mending_text(out, mending, NULL, (mil_style){0});
}

static void put_json(mil_buffer *out, const void *mending) {
    mil_json_mending(&(mil_json){out}, mending, NULL);
}

static void put_diff(mil_buffer *out, const void *mending) {
    mil_put_diff(out, mending, (mil_style){0});
}

char *mil_mending_render(const mil_mending *mending, const char *format) {
    if (!mending || mending->status || !format)
        return NULL;
    return strcmp(format, "text") == 0   ? mil_owned_text(put_text, mending)
           : strcmp(format, "json") == 0 ? mil_owned_text(put_json, mending)
           : strcmp(format, "diff") == 0 ? mil_owned_text(put_diff, mending)
                                         : NULL;
}
