#include "ops/query.h"
#include "rewrite/make.h"
#include "rewrite/rewrites.h"

void mil_rewrite_band_part(mil_rewriter *r) {
    int64_t lower, upper;
    if (r->result->rank < 2 || !mil_int_of(r->call, MIL_ARG_lower, &lower) ||
        !mil_int_of(r->call, MIL_ARG_upper, &upper))
        return;
    int64_t rows = mil_dim_from_end(r->result, 2), columns = mil_dim_from_end(r->result, 1);
    if (rows < 0 || rows > MIL_FP16_COUNTS_TO || columns < 0 || columns > MIL_FP16_COUNTS_TO ||
        !mil_offer(r, "writes it as `select` with a constant mask", NULL))
        return;
    mil_band band = {rows, columns, lower < 0 ? -rows : -lower, upper < 0 ? columns : upper};
    mil_replace(r, mil_make_banded(r, mil_argument_of(r, MIL_ARG_x), &band));
}
