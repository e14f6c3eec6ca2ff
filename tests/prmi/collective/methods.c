/* The methods of suite.Subject that are about order, values and references. */
#include <signal.h>

#include "suite_Crowd_Impl.h"
#include "suite_Subject_Impl.h"
#include "tests/prmi/collective/scene.h"

#define SELF SIDL_UNUSED suite_Subject self

struct counts counts;

void impl_suite_Subject__ctor(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    __atomic_add_fetch(&counts.subjects, 1, __ATOMIC_RELAXED);
}

void impl_suite_Subject__dtor(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    release(suite_Subject__get_data(self));
    __atomic_sub_fetch(&counts.subjects, 1, __ATOMIC_RELAXED);
}

int32_t impl_suite_Subject_size(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return 1;
}

int32_t impl_suite_Subject_rank(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return rank;
}

void impl_suite_Subject_step(SELF, int64_t n, struct sidl_long__array *a, sidl_BaseInterface *_ex)
{
    REQUIRE(n == ++counts.steps);
    sidl_prmi_ParallelArrayPart part = prmi_get_part("a", _ex);
    for (int32_t i = 0; i < sidlLength(a, 0); i++) {
        const int64_t global = sidl_prmi_ParallelArrayPart_getGlobalIndex(part, 0, i, _ex);
        REQUIRE(global / 3 % size == rank && sidlArrayElem1(a, sidlLower(a, 0) + i) == 1000 * n + global);
    }
    release(part);
}

void impl_suite_Subject_stepOneway(SELF, int64_t n, struct sidl_long__array *a, sidl_BaseInterface *_ex)
{
    impl_suite_Subject_step(self, n, a, _ex);
}

int64_t impl_suite_Subject_stepLater(SELF, int64_t n, struct sidl_long__array *a, sidl_BaseInterface *_ex)
{
    impl_suite_Subject_step(self, n, a, _ex);
    return n + rank;
}

int64_t impl_suite_Subject_steps(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return counts.steps;
}

int64_t impl_suite_Subject_tick(SELF, int64_t stamp, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    require_equal_everywhere(stamp);
    require_equal_everywhere(counts.ticks);
    return ++counts.ticks;
}

void impl_suite_Subject_mark(SELF, int64_t stamp, sidl_BaseInterface *_ex)
{
    impl_suite_Subject_tick(self, stamp, _ex);
}

void impl_suite_Subject_tickAlone(SELF, int64_t n, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    if (n < 0 && rank == size - 1)
        SIDL_THROW(*_ex, suite_Oops, "the last rank objects");
    REQUIRE(n < 0 || n == ++counts.steps);
EXIT:;
}

char *impl_suite_Subject_mingle(SELF, const struct suite_Point__data *p, char **text,
                                enum suite_Colour__enum *colour, struct sidl_int__array **list,
                                int32_t *its_rank, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    REQUIRE(p->id == 7 && sidl_double__array_get1(p->place, 1) == 2.5);
    char *given = *text;
    *text = strdup(p->label);
    *colour = suite_Colour_blue;
    sidl_int__array_set1(*list, 0, 100 + rank);
    *its_rank = rank;
    return given;
}

void impl_suite_Subject_fold(SELF, double *sum, int64_t *product, int32_t *least,
                             struct sidl_float__array **most, sidl_bool *all, struct sidl_bool__array **any,
                             sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    *sum = 1.0 / (rank + 3);
    *product = rank + 2;
    *least = 10 - rank;
    *most = sidl_float__array_create1dInit(2, (float[]){(float)rank, (float)-rank});
    *all = rank != 1;
    *any = sidl_bool__array_create1dInit(2, (sidl_bool[]){rank == size - 1, FALSE});
}

void impl_suite_Subject_fail(SELF, int32_t ranks, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    char note[32];
    snprintf(note, sizeof note, "rank %d objects", rank);
    if (ranks >> rank & 1)
        SIDL_THROW(*_ex, suite_Oops, note);
EXIT:;
}

void impl_suite_Subject_failOneway(SELF, int32_t ranks, sidl_BaseInterface *_ex)
{
    impl_suite_Subject_fail(self, ranks, _ex);
}

void impl_suite_Subject_pause(SELF, int32_t which, int32_t milliseconds, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    if (which == rank && milliseconds < 0)
        raise(-milliseconds);
    else if (which == rank)
        usleep((useconds_t)milliseconds * 1000);
}

void impl_suite_Subject_quit(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    if (rank == size - 1)
        prmi_stop();
}

suite_Subject impl_suite_Subject_spawn(SELF, sidl_BaseInterface *_ex)
{
    return suite_Subject__create(_ex);
}

suite_Subject impl_suite_Subject_member(SELF, int32_t ranks, sidl_BaseInterface *_ex)
{
    if (!suite_Subject__get_data(self))
        suite_Subject__set_data(self, (void *)suite_Subject__create(_ex));
    impl_suite_Subject_fail(self, ranks, _ex);
    return *_ex ? NULL : suite_Subject__cast(suite_Subject__get_data(self), _ex);
}

struct suite_Subject__array *impl_suite_Subject_extend(SELF, struct suite_Subject__array *given,
                                                       sidl_BaseInterface *_ex)
{
    struct suite_Subject__array *all =
        suite_Subject__array_createCol(1, (int32_t[]){-1}, (int32_t[]){sidlUpper(given, 0)});
    suite_Subject first = suite_Subject__create(_ex);
    suite_Subject__array_copy(given, all);
    suite_Subject__array_set1(all, -1, first);
    release(first);
    return all;
}

int32_t impl_suite_Subject_alive(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return __atomic_load_n(&counts.subjects, __ATOMIC_RELAXED);
}

int32_t impl_suite_Subject_relay(SELF, suite_Subject other, int32_t depth, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    require_equal_everywhere(depth);
    const int64_t ticks = counts.ticks;
    const int32_t result = depth == 0 ? size : suite_Subject_relay(other, self, depth - 1, _ex);
    /* The wait has run no call of another client. */
    REQUIRE(counts.ticks == ticks);
    return result;
}

int64_t impl_suite_Subject_forward(SELF, suite_Subject other, struct sidl_double__array *a,
                                   sidl_BaseInterface *_ex)
{
    sidl_prmi_ParallelArrayPart part;
    MUST(part = prmi_get_part("a", &ex));
    MUST(prmi_set_part(other, "count.a", part, &ex));
    release(part);
    return suite_Subject_count(other, a, _ex);
}

void impl_suite_Crowd_gather(SIDL_UNUSED suite_Crowd self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
}
