/* The methods that take or give parallel arrays. */
#include "suite_Spelled_Impl.h"
#include "suite_Subject_Impl.h"
#include "tests/prmi/collective/scene.h"

#define SELF SIDL_UNUSED suite_Subject self
#define FOR_EACH(i, a) for (int32_t i = sidlLower(a, 0); (i) <= sidlUpper(a, 0); (i)++)

void impl_suite_Subject_arrange(SELF, int64_t seed, int32_t dims, int32_t callers, sidl_bool gives,
                                sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    layouts_draw(&layouts, (uint64_t)seed, dims, gives ? size : callers, gives ? callers : size, true);
    set_drawn_part(self, gives ? &layouts.givers : &layouts.receivers);
}

#define DEFINE_TAKE_AND_GIVE(dims)                                                                           \
    void impl_suite_Subject_take##dims(SELF, struct sidl_long__array *a, sidl_BaseInterface *_ex)            \
    {                                                                                                        \
        *_ex = NULL;                                                                                         \
        counts.steps++;                                                                                      \
        require_received(a);                                                                                 \
    }                                                                                                        \
    void impl_suite_Subject_give##dims(SELF, struct sidl_long__array **a, sidl_BaseInterface *_ex)           \
    {                                                                                                        \
        *_ex = NULL;                                                                                         \
        *a = create_given((++counts.steps + rank) % 2);                                                      \
    }

DEFINE_TAKE_AND_GIVE(1)
DEFINE_TAKE_AND_GIVE(2)
DEFINE_TAKE_AND_GIVE(3)
DEFINE_TAKE_AND_GIVE(7)

int64_t impl_suite_Subject_count(SELF, struct sidl_double__array *a, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    counts.steps++;
    FOR_EACH (i, a)
        REQUIRE(sidlArrayElem1(a, i) == i);
    return sidlLength(a, 0);
}

void impl_suite_Subject_countOneway(SELF, struct sidl_double__array *a, sidl_BaseInterface *_ex)
{
    impl_suite_Subject_count(self, a, _ex);
    usleep((useconds_t)setting("SUITE_SLOW_MICROSECONDS", 0));
}

void impl_suite_Subject_negate(SELF, struct sidl_double__array **a, sidl_BaseInterface *_ex)
{
    sidl_prmi_ParallelArrayPart part = prmi_get_part("a", _ex);
    counts.steps++;
    FOR_EACH (i, *a) {
        REQUIRE(sidlArrayElem1(*a, i) ==
                (double)sidl_prmi_ParallelArrayPart_getGlobalIndex(part, 0, i - sidlLower(*a, 0), _ex));
        sidlArrayElem1(*a, i) *= -1;
    }
    release(part);
}

struct sidl_double__array *impl_suite_Subject_iota(SELF, int64_t lower, int64_t upper,
                                                   sidl_BaseInterface *_ex)
{
    struct sidl_double__array *a =
        (struct sidl_double__array *)prmi_new_array("_retval", &lower, &upper, _ex);
    counts.steps++;
    FOR_EACH (i, a)
        sidlArrayElem1(a, i) = (double)(lower + rank + (int64_t)(i - sidlLower(a, 0)) * size);
    return a;
}

int64_t impl_suite_Subject_cube(SELF, struct sidl_int__array *a, sidl_BaseInterface *_ex)
{
    sidl_prmi_ParallelArrayPart part = prmi_get_part("a", _ex);
    int64_t count = 0;
    REQUIRE(sidl_prmi_ParallelArrayPart_getLower(part, 1, _ex) == 1 &&
            sidl_prmi_ParallelArrayPart_getUpper(part, 1, _ex) == 5);
    FOR_EACH (i, a)
        for (int32_t j = sidlLower(a, 1); j <= sidlUpper(a, 1); j++)
            for (int32_t k = 0; k < sidl_prmi_ParallelArrayPart_getLength(part, 2, _ex); k++, count++)
                REQUIRE(sidlArrayElem3(a, i, j, sidlLower(a, 2) + k) ==
                        100 * i + 10 * j + sidl_prmi_ParallelArrayPart_getGlobalIndex(part, 2, k, _ex));
    REQUIRE(count == 0 || sidl_int__array_isRowOrder(a));
    release(part);
    return count;
}

void impl_suite_Subject_echo(SELF, struct sidl_bool__array **b, struct sidl_char__array **c,
                             struct sidl_int__array **i, struct sidl_float__array **f,
                             struct sidl_fcomplex__array **fc, struct sidl_dcomplex__array **dc,
                             struct suite_Colour__array **e, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    FOR_EACH (k, *b) {
        sidlArrayElem1(*b, k) = !sidlArrayElem1(*b, k);
        sidlArrayElem1(*c, k)++;
        sidlArrayElem1(*i, k) *= 2;
        sidlArrayElem1(*f, k) += 0.5F;
        sidlArrayElem1(*fc, k).imaginary = sidlArrayElem1(*fc, k).real;
        suite_Colour__array_set1(*e, k, suite_Colour__array_get1(*e, k) + 1);
    }
    FOR_EACH (k, *dc)
        sidlArrayElem1(*dc, k).real = -sidlArrayElem1(*dc, k).imaginary;
}

void impl_suite_Subject_bump(SELF, double *a, int32_t m, int32_t n, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    for (int32_t j = 0; j < n; j++)
        for (int32_t i = 0; i < m; i++)
            RarrayElem2(a, i, j, m) += 1000 * i;
}

void impl_suite_Subject_want(SELF, int64_t index, sidl_BaseInterface *_ex)
{
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(_ex);
    if (rank == 0)
        sidl_prmi_ParallelArrayPart_setPart(part, 0, index, index, 1, _ex);
    prmi_set_part(self, "total.a", part, _ex);
    release(part);
}

double impl_suite_Subject_total(SELF, struct sidl_double__array *a, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    double sum = 0;
    FOR_EACH (i, a)
        sum += sidlArrayElem1(a, i);
    return sum;
}

double impl_suite_Subject_norm(SELF, struct sidl_double__array *x, sidl_BaseInterface *_ex)
{
    double unused;
    return impl_suite_Subject_norm_tl(self, x, x, &unused, _ex);
}

double impl_suite_Subject_norm_tl(SELF, struct sidl_double__array *x, struct sidl_double__array *x_tl,
                                  double *_retval_tl, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    double sum = *_retval_tl = 0;
    FOR_EACH (i, x) {
        sum += sidlArrayElem1(x, i) * sidlArrayElem1(x, i);
        *_retval_tl += 2 * sidlArrayElem1(x, i) * sidlArrayElem1(x_tl, i);
    }
    return sum;
}

void impl_suite_Subject_square(SELF, struct sidl_double__array **x, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    FOR_EACH (i, *x)
        sidlArrayElem1(*x, i) *= sidlArrayElem1(*x, i);
}

void impl_suite_Subject_square_tl(SELF, struct sidl_double__array **x, struct sidl_double__array **x_tl,
                                  sidl_BaseInterface *_ex)
{
    FOR_EACH (i, *x)
        sidlArrayElem1(*x_tl, i) *= 2 * sidlArrayElem1(*x, i);
    impl_suite_Subject_square(self, x, _ex);
}

int32_t impl_suite_Spelled_rows(SIDL_UNUSED suite_Spelled self, struct sidl_int__array *a,
                                sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return sidlLength(a, 0);
}

void impl_suite_Subject_drift(SELF, struct sidl_double__array *x, sidl_BaseInterface *_ex)
{
    impl_suite_Subject_count(self, x, _ex);
}

void impl_suite_Subject_drift_tl(SELF, struct sidl_double__array *x, struct sidl_double__array *x_tl,
                                 sidl_BaseInterface *_ex)
{
    counts.ticks += impl_suite_Subject_count(self, x_tl, _ex) == sidlLength(x, 0);
}

void impl_suite_Subject_state(SELF, struct sidl_double__array **a, sidl_BaseInterface *_ex)
{
    enum { LENGTH = 1 << 20 };
    static struct sidl_double__array *state;
    *_ex = NULL;
    if (!state && rank == size - 1)
        state = sidl_double__array_create1d(LENGTH);
    counts.steps++;
    for (int32_t i = 0; state && i < LENGTH; i++)
        sidlArrayElem1(state, i) = (double)counts.steps * i;
    *a = sidl_double__array_smartCopy(state);
}

struct sidl_long__array *impl_suite_Subject_ragged(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return sidl_long__array_create1dInit(rank ? 2 : 1, (int64_t[]){1, 2});
}
