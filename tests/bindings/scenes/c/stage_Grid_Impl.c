/* The methods of stage.Grid. */
#include "stage_Grid_Impl.h"

/* DO-NOT-DELETE splicer.begin(stage.Grid._includes) */
#include "common.h"

#define EACH_INDEX(i, array, dim)                                                                            \
    int i = sidlLower(array, dim);                                                                           \
    i <= sidlUpper(array, dim);                                                                              \
    i++

static double dot(const struct sidl_double__array *x, const struct sidl_double__array *y)
{
    double sum = 0;
    for (EACH_INDEX(i, x, 0))
        sum += sidlArrayElem1(x, i) * sidlArrayElem1(y, i);
    return sum;
}
/* DO-NOT-DELETE splicer.end(stage.Grid._includes) */

int32_t impl_stage_Grid_load(stage_Grid self, struct sidl_double__array *u, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Grid.load) */
    const int rows = 6 / scenes_size(), first = 1 + rows * scenes_rank();
    CHECK(has_bounds(u, 0, first, first + rows - 1) && is_field(u, 1));
    return sidlLength(u, 0) * sidlLength(u, 1);
    /* DO-NOT-DELETE splicer.end(stage.Grid.load) */
}

void impl_stage_Grid_fetch(stage_Grid self, struct sidl_double__array **u, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Grid.fetch) */
    *u = (struct sidl_double__array *)prmi_new_array("u", LONGS(1, 2), LONGS(6, 5), OK);
    fill_field(*u);
    /* DO-NOT-DELETE splicer.end(stage.Grid.fetch) */
}

void impl_stage_Grid_negate(stage_Grid self, struct sidl_double__array **u, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Grid.negate) */
    CHECK(is_field(*u, 1));
    for (EACH_INDEX(i, *u, 0))
        for (EACH_INDEX(j, *u, 1))
            sidlArrayElem2(*u, i, j) *= -1;
    /* DO-NOT-DELETE splicer.end(stage.Grid.negate) */
}

struct sidl_int__array *impl_stage_Grid_squares(stage_Grid self, int32_t n, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Grid.squares) */
    struct sidl_int__array *result =
        (struct sidl_int__array *)prmi_new_array("_retval", LONGS(1), LONGS(n), OK);
    for (EACH_INDEX(i, result, 0))
        sidlArrayElem1(result, i) = i * i;
    return result;
    /* DO-NOT-DELETE splicer.end(stage.Grid.squares) */
}

void impl_stage_Grid_deal(stage_Grid self, struct sidl_long__array **v, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Grid.deal) */
    sidl_prmi_ParallelArrayPart part = prmi_get_part("v", OK);
    CHECK(sidl_prmi_ParallelArrayPart_getLower(part, 0, OK) == 1);
    CHECK(sidl_prmi_ParallelArrayPart_getUpper(part, 0, OK) == 6);
    CHECK(sidl_prmi_ParallelArrayPart_getLength(part, 0, OK) == sidlLength(*v, 0));
    for (EACH_INDEX(i, *v, 0)) {
        const int64_t index = sidl_prmi_ParallelArrayPart_getGlobalIndex(part, 0, i - sidlLower(*v, 0), OK);
        CHECK(sidlArrayElem1(*v, i) == index);
        sidlArrayElem1(*v, i) = 100 * index + scenes_rank();
    }
    release(part);
    /* DO-NOT-DELETE splicer.end(stage.Grid.deal) */
}

int32_t impl_stage_Grid_stretch(stage_Grid self, double *x, int32_t n, double factor, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Grid.stretch) */
    for (int i = 0; i < n; i++)
        x[i] *= factor;
    return n;
    /* DO-NOT-DELETE splicer.end(stage.Grid.stretch) */
}

double impl_stage_Grid_moment(stage_Grid self, struct sidl_double__array *x, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Grid.moment) */
    double sum = 0;
    for (EACH_INDEX(i, x, 0))
        sum += (i + 1) * sidlArrayElem1(x, i);
    return sum;
    /* DO-NOT-DELETE splicer.end(stage.Grid.moment) */
}

double impl_stage_Grid_energy(stage_Grid self, struct sidl_double__array *x, double k,
                              sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Grid.energy) */
    return k * dot(x, x);
    /* DO-NOT-DELETE splicer.end(stage.Grid.energy) */
}

double impl_stage_Grid_energy_tl(stage_Grid self, struct sidl_double__array *x, double k,
                                 struct sidl_double__array *x_tl, double k_tl, double *_retval_tl,
                                 sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Grid.energy_tl) */
    *_retval_tl = k_tl * dot(x, x) + 2 * k * dot(x, x_tl);
    return k * dot(x, x);
    /* DO-NOT-DELETE splicer.end(stage.Grid.energy_tl) */
}

void impl_stage_Grid_rowSums(stage_Grid self, struct sidl_float__array *x, struct sidl_float__array **y,
                             sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Grid.rowSums) */
    *y = (struct sidl_float__array *)prmi_new_array("y", LONGS(0), LONGS(0), OK);
    CHECK(sidlLength(*y, 0) == sidlLength(x, 0));
    for (EACH_INDEX(i, x, 0))
        for (EACH_INDEX(j, x, 1))
            sidlArrayElem1(*y, i) += sidlArrayElem2(x, i, j);
    /* DO-NOT-DELETE splicer.end(stage.Grid.rowSums) */
}

void impl_stage_Grid_route(stage_Grid self, struct sidl_int__array *owner, struct sidl_long__array **id,
                           sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Grid.route) */
    CHECK(has_bounds(*id, 0, sidlLower(owner, 0), sidlUpper(owner, 0)));
    for (EACH_INDEX(i, owner, 0)) {
        CHECK(sidlArrayElem1(owner, i) % scenes_size() == scenes_rank());
        sidlArrayElem1(*id, i) += 100 * scenes_rank();
    }
    /* DO-NOT-DELETE splicer.end(stage.Grid.route) */
}

void impl_stage_Grid_smooth(stage_Grid self, struct sidl_double__array **h, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Grid.smooth) */
    CHECK(sidlLength(*h, 0) == 4);
    const int first = sidlLower(*h, 0);
    const double left = sidlArrayElem1(*h, first) + sidlArrayElem1(*h, first + 2);
    const double right = sidlArrayElem1(*h, first + 1) + sidlArrayElem1(*h, first + 3);
    sidlArrayElem1(*h, first + 1) = left;
    sidlArrayElem1(*h, first + 2) = right;
    /* DO-NOT-DELETE splicer.end(stage.Grid.smooth) */
}

int32_t impl_stage_Grid_pick(stage_Grid self, struct sidl_int__array *k, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Grid.pick) */
    CHECK(are_ints(k, 0, 2, INTS(105 - scenes_rank(), 100 + scenes_rank(), 0)));
    return sidlArrayElem1(k, 0) + sidlArrayElem1(k, 1) + sidlArrayElem1(k, 2);
    /* DO-NOT-DELETE splicer.end(stage.Grid.pick) */
}

void impl_stage_Grid_patches(stage_Grid self, struct sidl_double__array **p, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Grid.patches) */
    *p = sidl_double__array_create2dCol(2, 2);
    for (int j = 0; j <= 1; j++) {
        sidlArrayElem2(*p, 0, j) = 99;
        sidlArrayElem2(*p, 1, j) = 20 * scenes_rank() + j;
    }
    /* DO-NOT-DELETE splicer.end(stage.Grid.patches) */
}
