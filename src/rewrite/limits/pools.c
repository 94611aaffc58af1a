// A wide `max_pool` as a chain of narrow ones. A maximum is exact in any order.
#include "rewrite/limits/sizes.h"
#include "rewrite/limits/window.h"
#include "rewrite/rewrites.h"
#include "rewrite/splice.h"

// The first pool of a chain takes the other axes with it.
static mil_operand make_pool(mil_rewriter *r, mil_operand x, mil_window *window,
                             mil_window_axis width) {
    mil_overrides changes = {0};
    window->axes[window->count - 1] = width;
    mil_override(r, &changes, MIL_ARG_x, x);
    x = mil_make_windowed(r, r->site.op, &changes, window);
    for (uint32_t i = 0; i < window->count; i++)
        window->axes[i] = (mil_window_axis){.kernel = 1, .stride = 1};
    return x;
}

// Without padding, a factor of both the width and the stride can be pooled first, without overlap.
static int64_t common_factor(const mil_window_axis *width, int64_t most) {
    if (width->kernel <= most || width->pad_before || width->pad_after)
        return 1;
    return mil_largest_divisor(mil_gcd(width->kernel, width->stride), most);
}

static void divide(mil_window_axis *width, int64_t factor) {
    width->kernel /= factor;
    width->stride /= factor;
}

// What the pools that widen the window from `from` to `to` take of an amount that all of them
// share.
static int64_t share_of(int64_t amount, int64_t from, int64_t to, int64_t whole) {
    return mil_dim_divide_up(amount * to, whole) - mil_dim_divide_up(amount * from, whole);
}

// Each pool widens the window by its own width less one, and pads in proportion.
static mil_operand overlapping_pools(mil_rewriter *r, mil_operand x, mil_window *window,
                                     mil_window_axis width, int64_t most) {
    int64_t whole = width.kernel - 1, count = mil_dim_divide_up(whole, most - 1);
    for (int64_t i = 1; i <= count; i++) {
        int64_t from = whole * (i - 1) / count, to = whole * i / count;
        x = make_pool(r, x, window,
                      (mil_window_axis){
                          .kernel = to - from + 1,
                          .stride = i == count ? width.stride : 1,
                          .pad_before = share_of(width.pad_before, from, to, whole),
                          .pad_after = share_of(width.pad_after, from, to, whole),
                      });
    }
    return x;
}

// With sizes that are not known, padding that is written out is still the same.
static bool read_window(mil_rewriter *r, mil_window *window) {
    bool rounds_up;
    if (!mil_known_window(r, window) && (!mil_flag_of(r->call, MIL_ARG_ceil_mode, &rounds_up) ||
                                         rounds_up || !mil_window_of(r->call, window)))
        return false;
    for (const mil_window_axis *axis = window->axes; axis < window->axes + window->count; axis++)
        if (mil_smaller(axis->pad_before, axis->pad_after) < 0 ||
            mil_larger(axis->pad_before, axis->pad_after) >= axis->kernel)
            return false;
    return true;
}

void mil_rewrite_wide_pool(mil_rewriter *r) {
    int64_t most = mil_safe_size(&r->site.target, MIL_LIMIT_max_pool_width), factor;
    mil_window window;
    if (most < 2 || !read_window(r, &window))
        return;
    mil_window_axis width = window.axes[window.count - 1], rest = width;
    while ((factor = common_factor(&rest, most)) > 1)
        divide(&rest, factor);
    if (rest.kernel > (most - 1) * MIL_MOST_SEGMENTS ||
        !mil_offer(r, "chains narrower pools", NULL))
        return;
    mil_operand x = mil_argument_of(r, MIL_ARG_x);
    for (; (factor = common_factor(&width, most)) > 1; divide(&width, factor))
        x = make_pool(r, x, &window, (mil_window_axis){.kernel = factor, .stride = factor});
    mil_replace(r, overlapping_pools(r, x, &window, width, most));
}
