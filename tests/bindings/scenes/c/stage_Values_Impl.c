/* The methods of stage.Values. */
#include "stage_Values_Impl.h"

/* DO-NOT-DELETE splicer.begin(stage.Values._includes) */
#include <string.h>

#include "common.h"

#define DO_SCALAR(name)                                                                                      \
    CHECK(is_##name(a, X) && is_##name(*c, Y));                                                              \
    *b = sample_##name(Y);                                                                                   \
    *c = sample_##name(X);                                                                                   \
    return sample_##name(X)

#define DO_ARRAY(name)                                                                                       \
    CHECK(is_pair_##name(a, -1, X) && is_pair_##name(*c, 5, Y));                                             \
    *b = new_pair_##name(2, Y);                                                                              \
    fill_pair_##name(*c, X);                                                                                 \
    return new_pair_##name(-4, X)
/* DO-NOT-DELETE splicer.end(stage.Values._includes) */

sidl_bool impl_stage_Values_doBool(stage_Values self, sidl_bool a, sidl_bool *b, sidl_bool *c,
                                   sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doBool) */
    DO_SCALAR(Bool);
    /* DO-NOT-DELETE splicer.end(stage.Values.doBool) */
}

char impl_stage_Values_doChar(stage_Values self, char a, char *b, char *c, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doChar) */
    DO_SCALAR(Char);
    /* DO-NOT-DELETE splicer.end(stage.Values.doChar) */
}

int32_t impl_stage_Values_doInt(stage_Values self, int32_t a, int32_t *b, int32_t *c, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doInt) */
    DO_SCALAR(Int);
    /* DO-NOT-DELETE splicer.end(stage.Values.doInt) */
}

int64_t impl_stage_Values_doLong(stage_Values self, int64_t a, int64_t *b, int64_t *c,
                                 sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doLong) */
    DO_SCALAR(Long);
    /* DO-NOT-DELETE splicer.end(stage.Values.doLong) */
}

float impl_stage_Values_doFloat(stage_Values self, float a, float *b, float *c, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doFloat) */
    DO_SCALAR(Float);
    /* DO-NOT-DELETE splicer.end(stage.Values.doFloat) */
}

double impl_stage_Values_doDouble(stage_Values self, double a, double *b, double *c, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doDouble) */
    DO_SCALAR(Double);
    /* DO-NOT-DELETE splicer.end(stage.Values.doDouble) */
}

struct sidl_fcomplex impl_stage_Values_doFcomplex(stage_Values self, struct sidl_fcomplex a,
                                                  struct sidl_fcomplex *b, struct sidl_fcomplex *c,
                                                  sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doFcomplex) */
    DO_SCALAR(Fcomplex);
    /* DO-NOT-DELETE splicer.end(stage.Values.doFcomplex) */
}

struct sidl_dcomplex impl_stage_Values_doDcomplex(stage_Values self, struct sidl_dcomplex a,
                                                  struct sidl_dcomplex *b, struct sidl_dcomplex *c,
                                                  sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doDcomplex) */
    DO_SCALAR(Dcomplex);
    /* DO-NOT-DELETE splicer.end(stage.Values.doDcomplex) */
}

void *impl_stage_Values_doOpaque(stage_Values self, void *a, void **b, void **c, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doOpaque) */
    DO_SCALAR(Opaque);
    /* DO-NOT-DELETE splicer.end(stage.Values.doOpaque) */
}

char *impl_stage_Values_doString(stage_Values self, const char *a, char **b, char **c,
                                 sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doString) */
    CHECK(strcmp(a, " two words") == 0 && take_text(*c, ""));
    *b = sample_String(Y);
    *c = sample_String(X);
    return sample_String(X);
    /* DO-NOT-DELETE splicer.end(stage.Values.doString) */
}

enum stage_Mood__enum impl_stage_Values_doMood(stage_Values self, enum stage_Mood__enum a,
                                               enum stage_Mood__enum *b, enum stage_Mood__enum *c,
                                               sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doMood) */
    DO_SCALAR(Mood);
    /* DO-NOT-DELETE splicer.end(stage.Values.doMood) */
}

struct stage_Point__data impl_stage_Values_doPoint(stage_Values self, const struct stage_Point__data *a,
                                                   struct stage_Point__data *b, struct stage_Point__data *c,
                                                   sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doPoint) */
    CHECK(is_Point(*a, X) && is_Point(*c, Y));
    *b = sample_Point(Y);
    *c = sample_Point(X);
    return sample_Point(X);
    /* DO-NOT-DELETE splicer.end(stage.Values.doPoint) */
}

struct stage_Record__data impl_stage_Values_doRecord(stage_Values self, const struct stage_Record__data *a,
                                                     struct stage_Record__data *b,
                                                     struct stage_Record__data *c, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doRecord) */
    CHECK(is_record(a, 1) && is_record(c, 2));
    stage_Record__destroy(c, OK);
    *b = new_record(3);
    *c = new_record(4);
    return new_record(0);
    /* DO-NOT-DELETE splicer.end(stage.Values.doRecord) */
}

void impl_stage_Values_doPacket(stage_Values self, const struct stage_Packet__data *a,
                                struct stage_Packet__data *c, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doPacket) */
    CHECK(a->n == 2 && a->items[0] == 0.5 && a->items[1] == 1.5 && c->n == 3);
    for (int i = 0; i < 3; i++) {
        CHECK(a->fixed[i] == 1 + i && c->fixed[i] == 4 + i && c->items[i] == 2.5 + i);
        c->fixed[i] *= -1;
        c->items[i] *= -1;
    }
    /* DO-NOT-DELETE splicer.end(stage.Values.doPacket) */
}

struct sidl_bool__array *impl_stage_Values_doBools(stage_Values self, struct sidl_bool__array *a,
                                                   struct sidl_bool__array **b, struct sidl_bool__array **c,
                                                   sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doBools) */
    DO_ARRAY(Bool);
    /* DO-NOT-DELETE splicer.end(stage.Values.doBools) */
}

struct sidl_char__array *impl_stage_Values_doChars(stage_Values self, struct sidl_char__array *a,
                                                   struct sidl_char__array **b, struct sidl_char__array **c,
                                                   sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doChars) */
    DO_ARRAY(Char);
    /* DO-NOT-DELETE splicer.end(stage.Values.doChars) */
}

struct sidl_int__array *impl_stage_Values_doInts(stage_Values self, struct sidl_int__array *a,
                                                 struct sidl_int__array **b, struct sidl_int__array **c,
                                                 sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doInts) */
    DO_ARRAY(Int);
    /* DO-NOT-DELETE splicer.end(stage.Values.doInts) */
}

struct sidl_long__array *impl_stage_Values_doLongs(stage_Values self, struct sidl_long__array *a,
                                                   struct sidl_long__array **b, struct sidl_long__array **c,
                                                   sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doLongs) */
    DO_ARRAY(Long);
    /* DO-NOT-DELETE splicer.end(stage.Values.doLongs) */
}

struct sidl_float__array *impl_stage_Values_doFloats(stage_Values self, struct sidl_float__array *a,
                                                     struct sidl_float__array **b,
                                                     struct sidl_float__array **c, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doFloats) */
    DO_ARRAY(Float);
    /* DO-NOT-DELETE splicer.end(stage.Values.doFloats) */
}

struct sidl_double__array *impl_stage_Values_doDoubles(stage_Values self, struct sidl_double__array *a,
                                                       struct sidl_double__array **b,
                                                       struct sidl_double__array **c, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doDoubles) */
    DO_ARRAY(Double);
    /* DO-NOT-DELETE splicer.end(stage.Values.doDoubles) */
}

struct sidl_fcomplex__array *impl_stage_Values_doFcomplexes(stage_Values self, struct sidl_fcomplex__array *a,
                                                            struct sidl_fcomplex__array **b,
                                                            struct sidl_fcomplex__array **c,
                                                            sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doFcomplexes) */
    DO_ARRAY(Fcomplex);
    /* DO-NOT-DELETE splicer.end(stage.Values.doFcomplexes) */
}

struct sidl_dcomplex__array *impl_stage_Values_doDcomplexes(stage_Values self, struct sidl_dcomplex__array *a,
                                                            struct sidl_dcomplex__array **b,
                                                            struct sidl_dcomplex__array **c,
                                                            sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doDcomplexes) */
    DO_ARRAY(Dcomplex);
    /* DO-NOT-DELETE splicer.end(stage.Values.doDcomplexes) */
}

struct sidl_opaque__array *impl_stage_Values_doOpaques(stage_Values self, struct sidl_opaque__array *a,
                                                       struct sidl_opaque__array **b,
                                                       struct sidl_opaque__array **c, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doOpaques) */
    DO_ARRAY(Opaque);
    /* DO-NOT-DELETE splicer.end(stage.Values.doOpaques) */
}

struct sidl_string__array *impl_stage_Values_doStrings(stage_Values self, struct sidl_string__array *a,
                                                       struct sidl_string__array **b,
                                                       struct sidl_string__array **c, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doStrings) */
    DO_ARRAY(String);
    /* DO-NOT-DELETE splicer.end(stage.Values.doStrings) */
}

struct stage_Mood__array *impl_stage_Values_doMoods(stage_Values self, struct stage_Mood__array *a,
                                                    struct stage_Mood__array **b,
                                                    struct stage_Mood__array **c, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doMoods) */
    DO_ARRAY(Mood);
    /* DO-NOT-DELETE splicer.end(stage.Values.doMoods) */
}

struct stage_props_Prop__array *impl_stage_Values_doProps(stage_Values self,
                                                          struct stage_props_Prop__array *a,
                                                          struct stage_props_Prop__array **b,
                                                          struct stage_props_Prop__array **c,
                                                          sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.doProps) */
    DO_ARRAY(Prop);
    /* DO-NOT-DELETE splicer.end(stage.Values.doProps) */
}

struct sidl_int__array *impl_stage_Values_orders(stage_Values self, struct sidl_int__array *a,
                                                 struct sidl_int__array *b, struct sidl_int__array **c,
                                                 struct sidl_int__array **d, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.orders) */
    CHECK(is_table(a, 1) && is_table(b, 1) && is_table(*c, 1));
    CHECK(sidl_int__array_isRowOrder(a) && sidl_int__array_isColumnOrder(b) &&
          sidl_int__array_isRowOrder(*c));
    for (int i = 2; i <= 3; i++)
        for (int j = -1; j <= 1; j++)
            sidlArrayElem2(*c, i, j) *= -1;
    /* Neither is in the order that the method declares. */
    *d = new_table(sidl_row_major_order);
    return new_table(sidl_column_major_order);
    /* DO-NOT-DELETE splicer.end(stage.Values.orders) */
}

void impl_stage_Values_dimensions(stage_Values self, struct sidl_double__array *cube,
                                  struct sidl_long__array **deep, struct sidl_bool__array **flags,
                                  struct sidl_string__array **words, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.dimensions) */
    CHECK(has_bounds(cube, 0, 1, 2) && has_bounds(cube, 1, 0, 2) && has_bounds(cube, 2, -2, -1));
    for (int dim = 0; dim < 7; dim++)
        CHECK(has_bounds(*deep, dim, dim + 1, INTS(2, 2, 3, 4, 5, 6, 9)[dim]));
    for (int i = 1; i <= 2; i++) {
        for (int j = 0; j <= 2; j++)
            for (int k = -2; k <= -1; k++)
                CHECK(sidlArrayElem3(cube, i, j, k) == 100 * i + 10 * j + k);
        for (int k = 7; k <= 9; k++) {
            CHECK(sidlArrayElem7(*deep, i, 2, 3, 4, 5, 6, k) == 10 * i + k);
            sidlArrayElem7(*deep, i, 2, 3, 4, 5, 6, k) *= -1;
        }
    }

    CHECK(has_bounds(*flags, 0, 2, 3) && has_bounds(*flags, 1, -1, 1));
    *words = sidl_string__array_createCol(2, INTS(2, -1), INTS(3, 1));
    for (int i = 2; i <= 3; i++) {
        for (int j = -1; j <= 1; j++) {
            CHECK(sidlArrayElem2(*flags, i, j) == (i + j == 2));
            sidlArrayElem2(*flags, i, j) = i + j != 2;
            sidl_string__array_set2(*words, i, j, &"wwww"[4 - i - j]);
        }
    }
    /* DO-NOT-DELETE splicer.end(stage.Values.dimensions) */
}

struct sidl_double__array *impl_stage_Values_hollow(stage_Values self, struct sidl_int__array *a,
                                                    struct sidl_int__array *b, struct sidl_int__array **c,
                                                    struct sidl_int__array **d, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.hollow) */
    CHECK(a && sidlLength(a, 0) == 0 && sidl_int__array_length(b, 0) == 0);
    *c = sidl_int__array_createCol(1, INTS(3), INTS(2));
    *d = NULL;
    return NULL;
    /* DO-NOT-DELETE splicer.end(stage.Values.hollow) */
}

void impl_stage_Values_grow(stage_Values self, struct sidl_int__array **numbers,
                            struct sidl_string__array **words, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.grow) */
    CHECK(are_ints(*numbers, 5, 6, INTS(1, 2)) && has_bounds(*words, 0, 5, 6));
    CHECK(take_text(sidl_string__array_get1(*words, 5), "a"));
    CHECK(take_text(sidl_string__array_get1(*words, 6), "b"));
    release_array(*numbers);
    *numbers = new_ints(4, 6, INTS(0, 1, 2));
    struct sidl_string__array *longer = sidl_string__array_createCol(1, INTS(5), INTS(7));
    sidl_string__array_copy(*words, longer);
    sidl_string__array_set1(longer, 7, "longer");
    release_array(*words);
    *words = longer;
    /* DO-NOT-DELETE splicer.end(stage.Values.grow) */
}

void impl_stage_Values_anything(stage_Values self, struct sidl__array *a, struct sidl__array **b,
                                sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.anything) */
    CHECK(sidl__array_type(a) == sidl_int_array && sidl__array_dimen(a) == 2);
    CHECK(is_table((struct sidl_int__array *)a, 1));
    *b = sidl_array_cast(new_doubles(7, 8, DOUBLES(0.5, 1.5)));
    /* DO-NOT-DELETE splicer.end(stage.Values.anything) */
}

double impl_stage_Values_dot(stage_Values self, double *x, double *y, int32_t n, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.dot) */
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
    /* DO-NOT-DELETE splicer.end(stage.Values.dot) */
}

void impl_stage_Values_blend(stage_Values self, int32_t m, double *a, float *b, int32_t *v, int32_t n,
                             sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.blend) */
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            RarrayElem2(a, i, j, m) += (double)RarrayElem2(b, i, j, m) * v[2 * i + 2];
    /* DO-NOT-DELETE splicer.end(stage.Values.blend) */
}

int32_t impl_stage_Values_add(stage_Values self, int32_t a, int32_t b, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.add) */
    return a + b;
    /* DO-NOT-DELETE splicer.end(stage.Values.add) */
}

double impl_stage_Values_addReals(stage_Values self, double a, double b, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.addReals) */
    return a + b + 0.5;
    /* DO-NOT-DELETE splicer.end(stage.Values.addReals) */
}

char *impl_stage_Values_addText(stage_Values self, const char *a, const char *b, sidl_BaseInterface *_ex)
{
    *_ex = 0;
    (void)self;
    /* DO-NOT-DELETE splicer.begin(stage.Values.addText) */
    return sidl_String_concat2(a, b);
    /* DO-NOT-DELETE splicer.end(stage.Values.addText) */
}
