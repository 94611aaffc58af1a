// When one version of a model counts as worse than another.
#include "mend/losses.h"
#include "support/support.h"

typedef struct {
    double share, refused_work;
    size_t crossings;
    double milliseconds;
    uint64_t weight_bytes;
    double error; // negative if it was not run
    size_t errors, numeric_findings;
    double work;
} version;

static mil_figures figures_of(mil_arena *arena, version v) {
    mil_figures figures = {{.weight_bytes = v.weight_bytes},
                           .errors = v.errors,
                           .numeric_findings = v.numeric_findings,
                           .float_error = v.error};
    MIL_PUSH(arena, figures.plans,
             (mil_plan_summary){{v.share, v.share},
                                v.work,
                                v.refused_work,
                                v.crossings,
                                v.milliseconds,
                                v.milliseconds});
    return figures;
}

static void assert_phrase(const char *found, const char *expected) {
    assert_string_equal(found ? found : "", expected);
}

static void the_crossing_onto_the_ane(void **state) {
    mil_figures on_cpu = figures_of(*state, (version){1, 99, 0, 0.1, .work = 100});
    mil_figures split = figures_of(*state, (version){100, 0, 1, 0.5, .work = 150});
    mil_figures swollen = figures_of(*state, (version){100, 0, 1, 0.5, .work = 5000});
    mil_figures cut = figures_of(*state, (version){100, 0, 2, 0.5, .work = 150});
    assert_null(mil_find_cost(*state, &on_cpu, &split));
    assert_non_null(mil_find_cost(*state, &on_cpu, &swollen));
    assert_non_null(mil_find_cost(*state, &on_cpu, &cut));
}

static void costs(void **state) {
    static const version before = {90, 10, 1, 5, 1000, 0.01, 1, 1};
    static const struct {
        version after;
        const char *cost;
    } cases[] = {
        {{80, 20, 1, 5, 1000, 0.01, 1, 1}, "lower the eligible share from 90.0% to 80.0%"},
        {{80, 10, 1, 5, 1000, 0.01, 1, 1}, ""}, // eligible work went, and none was refused
        {{89.99, 10.01, 1, 5, 1000, 0.01, 1, 1}, ""},
        {{90, 10, 3, 6, 1000, 0.01, 1, 1},
         "raise the crossings from 1 to 3, and the estimated time from 5 to 6 ms"},
        {{90, 10, 3, 4, 1000, 0.01, 1, 1}, ""},
        {{95, 5, 3, 6, 1000, 0.01, 1, 1}, ""},
        {{95, 5, 3, 9, 1000, 0.01, 1, 1},
         "raise the crossings from 1 to 3, and the estimated time from 5 to 9 ms"},
        {{90, 10, 1, 5, 4000, 0.01, 1, 1}, "make the weights larger, and gain nothing"},
        {{95, 5, 1, 5, 4000, 0.01, 1, 1}, ""},
        {{90, 10, 0, 5, 4000, 0.01, 1, 1}, ""},
        {{90, 10, 1, 5, 4000, 0.001, 1, 1}, ""},
        {{90, 10, 1, 5, 4000, 0.01, 0, 1}, ""},
        {{90, 10, 1, 5, 4000, 0.01, 1, 0}, ""},
    };
    mil_figures old = figures_of(*state, before);
    for (size_t i = 0; i < MIL_COUNT(cases); i++) {
        mil_figures new = figures_of(*state, cases[i].after);
        assert_phrase(mil_find_cost(*state, &old, &new), cases[i].cost);
    }
}

static void certainty_is_worth_some_share(void **state) {
    mil_figures doubted = figures_of(*state, (version){100}),
                sure = figures_of(*state, (version){99, 1}),
                halved = figures_of(*state, (version){60, 40});
    doubted.plans.items[0].eligible.least = 50;
    assert_null(mil_find_cost(*state, &doubted, &sure));
    assert_non_null(mil_find_cost(*state, &doubted, &halved));
}

static void errors(void **state) {
    static const struct {
        double before, after;
        const char *loss;
    } cases[] = {
        {0.001, 0.004, ""},
        {0.001, 0.006, "raise the error from 0.1% to 0.6%"},
        {0.019, 0.021, "raise the error from 1.9% to 2.1%"},
        {1, 1.4, ""},
        {-1, 0.5, ""},
    };
    for (size_t i = 0; i < MIL_COUNT(cases); i++) {
        mil_figures old = {.float_error = cases[i].before}, new = {.float_error = cases[i].after};
        assert_phrase(mil_find_lost_accuracy(*state, &old, &new), cases[i].loss);
    }
}

static void a_measurement_overrules_the_check(void **state) {
    (void)state;
    mil_figures warned = {.numeric_findings = 1, .float_error = 0.001},
                mended = {.float_error = 0.001};
    assert_false(mil_is_needed(&warned, &mended));
    warned.float_error = 0.5;
    assert_true(mil_is_needed(&warned, &mended));
    warned.float_error = mended.float_error = -1;
    assert_true(mil_is_needed(&warned, &mended));
}

int main(void) {
    const struct CMUnitTest tests[] = {ARENA_TEST(costs), ARENA_TEST(the_crossing_onto_the_ane),
                                       ARENA_TEST(certainty_is_worth_some_share),
                                       ARENA_TEST(errors),
                                       cmocka_unit_test(a_measurement_overrules_the_check)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
