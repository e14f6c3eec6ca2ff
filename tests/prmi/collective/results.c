/* Scenes of results that ranks must agree on and of arguments that some cannot take, and their methods. */
#include <math.h>

#include "suite_Fragile_Impl.h"
#include "suite_Subject_Impl.h"
#include "tests/prmi/collective/scene.h"

#define SELF SIDL_UNUSED suite_Subject self

int32_t impl_suite_Subject_differ(SELF, int32_t odd, int32_t value, struct suite_Point__data *p,
                                  struct sidl_double__array **list, void **own, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    const int32_t differing = odd == rank ? value : -1;
    memset(p, rank, sizeof *p);
    p->id = 0;
    p->label = strdup(differing == 1 ? "1" : "0");
    p->place = NULL;
    *list = sidl_double__array_create1dInit(2, (double[]){NAN, differing == 2 ? -0.0 : 0.0});
    *own = (char *)&counts + rank;
    return differing == 0;
}

static void differ(suite_Subject subject, int32_t odd, int32_t value)
{
    struct suite_Point__data p = {0};
    struct sidl_double__array *list = NULL;
    void *own;
    suite_Subject_differ(subject, odd, value, &p, &list, &own, &ex);
    if (ex)
        return;
    free(p.label);
    sidl_double__array_deleteRef(list);
}

SCENE(results_that_differ_raise_and_padding_and_opaques_do_not)
{
    static const char *const places[] = {"_retval", "'p'", "'list'"};
    MUST(differ(subject, -1, 0));
    for (int32_t value = 0; callees > 1 && value < 3; value++) {
        THROWS("sidl.prmi.MismatchException", places[value], differ(subject, callees - 1, value));
        THROWS("sidl.prmi.MismatchException", "reduce[first]", differ(subject, callees / 2, value));
        THROWS("sidl.prmi.MismatchException", "ran", differ(subject, 0, value));
    }
    MUST(differ(subject, -1, 0));
}

void impl_suite_Subject_pile(SELF, int32_t value, struct sidl_int__array **a, sidl_BaseInterface *_ex)
{
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(_ex);
    sidl_prmi_ParallelArrayPart_setPart(part, 0, 0, 0, 1, _ex);
    sidl_prmi_ParallelArrayPart_setCombine(part, sidl_prmi_Combine_sum, _ex);
    prmi_set_part(self, "pile.a", part, _ex);
    release(part);
    *a = sidl_int__array_create1dInit(1, &value);
}

SCENE(an_element_that_overflows_on_one_caller_raises_on_all)
{
    struct sidl_int__array *a = NULL;
    want_blocks(subject, "pile.a");
    if (callees > 1)
        THROWS("sidl.prmi.LayoutException", "overflow", suite_Subject_pile(subject, INT32_MAX, &a, &ex));
    MUST(suite_Subject_pile(subject, 3, &a, &ex));
    REQUIRE(sidlLength(a, 0) == 0 || sidl_int__array_get1(a, 0) == 3 * callees);
    sidl_int__array_deleteRef(a);
}

void impl_suite_Fragile_packObj(SIDL_UNUSED suite_Fragile self, SIDL_UNUSED sidl_io_Serializer to,
                                sidl_BaseInterface *_ex)
{
    *_ex = NULL;
}

void impl_suite_Fragile_unpackObj(SIDL_UNUSED suite_Fragile self, SIDL_UNUSED sidl_io_Deserializer from,
                                  sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    if (rank == size - 1)
        SIDL_THROW(*_ex, sidl_io_IOException, "it broke");
EXIT:;
}

void impl_suite_Subject_carry(SELF, SIDL_UNUSED suite_Fragile load, sidl_BaseInterface *_ex)
{
    impl_suite_Subject_tick(self, 0, _ex);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the prototype is generated */
void impl_suite_Subject_fit(SELF, SIDL_UNUSED double *a, SIDL_UNUSED double *b, SIDL_UNUSED int32_t n,
                            sidl_BaseInterface *_ex)
{
    impl_suite_Subject_tick(self, 0, _ex);
}

SCENE(no_rank_runs_a_method_whose_arguments_one_cannot_take)
{
    suite_Fragile load = suite_Fragile__create(&ex);
    THROWS("sidl.io.IOException", "it broke", suite_Subject_carry(subject, load, &ex));
    release(load);
    REQUIRE(suite_Subject_tick(subject, 0, &ex) == 1);
}

/* Only the last rank's two shares have different lengths. */
static void serve_unequal_shares(suite_Subject subject)
{
    for (int is_b = 0; is_b < 2; is_b++) {
        sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(&ex);
        sidl_prmi_ParallelArrayPart_setPart(part, 0, 0, is_b && rank == size - 1, 1, &ex);
        MUST(prmi_set_part(subject, is_b ? "fit.b" : "fit.a", part, &ex));
        release(part);
    }
    MUST(prmi_serve_clients(1, &ex));
}

SCENE_SERVED_BY(no_rank_runs_a_method_whose_rarrays_fit_only_on_some, serve_unequal_shares)
{
    double a[2] = {0};
    for (int call = 0; call < 2; call++)
        THROWS("sidl.RuntimeException", "", suite_Subject_fit(subject, a, a, 2, &ex));
    REQUIRE(suite_Subject_tick(subject, 0, &ex) == 1);
}

int64_t impl_suite_Subject_echoAlone(SELF, int64_t n, sidl_BaseInterface *_ex)
{
    impl_suite_Subject_fail(self, n < 0 ? INT32_MAX : 0, _ex);
    return n;
}

SCENE(a_late_rank_gets_its_relaxed_result)
{
    int64_t result;
    for (int late = 0; late < size; late++) {
        usleep(rank == late ? 20000 : 0);
        MUST(result = suite_Subject_echoAlone(subject, late, &ex));
        REQUIRE(result == late);
    }
}

SCENE(the_release_does_not_repeat_a_relaxed_failure)
{
    THROWS("suite.Oops", "objects", suite_Subject_echoAlone(subject, -1, &ex));
}

SCENE(objects_that_one_rank_drops_are_received_by_none)
{
    sidl_rmi_Ticket ticket;
    MUST(ticket = suite_Subject_spawn_send(subject, &ex));
    if (rank < size - 1)
        THROWS("sidl.prmi.MismatchException", "dropped its ticket",
               suite_Subject_spawn_recv(subject, ticket, &ex));
    release(ticket);
}
