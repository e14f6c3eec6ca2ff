/* ledger server, on three ranks, and ledger client, on one or more: values that are right or else refused.
 * Both run with floating-point traps on. */
#include <fenv.h>
#include <math.h>
#include <prmi.h>
#include <stdlib.h>
#include <string.h>

#include "ledger_Book_Impl.h"
#include "tests/support/require.h"

#define EX sidl_BaseInterface *_ex
#define PART(method) sidl_prmi_ParallelArrayPart_##method

enum { CALLEES = 3 };
typedef struct sidl_int__array *ints;

static sidl_BaseInterface ex;
static int rank, size;
static ledger_Book book;

int32_t impl_ledger_Book_total(SIDL_UNUSED ledger_Book self, ints terms, EX)
{
    *_ex = NULL;
    return sidl_int__array_get1(terms, rank);
}

void impl_ledger_Book_products(SIDL_UNUSED ledger_Book self, struct sidl_long__array *factors,
                               struct sidl_long__array **results, EX)
{
    *_ex = NULL;
    *results = sidl_long__array_create1dInit(2, (int64_t[]){2, sidl_long__array_get1(factors, rank)});
}

double impl_ledger_Book_highest(SIDL_UNUSED ledger_Book self, struct sidl_double__array *values,
                                float *lowest, EX)
{
    *_ex = NULL;
    *lowest = (float)sidl_double__array_get1(values, rank);
    return sidl_double__array_get1(values, rank);
}

int64_t impl_ledger_Book_findRaw(SIDL_UNUSED ledger_Book self, int32_t *u, int32_t n, EX)
{
    sidl_prmi_ParallelArrayPart part = prmi_get_part("u", _ex);
    int64_t index = 0;
    for (int32_t i = 0; i < n; i++)
        index += u[i] * PART(getGlobalIndex)(part, 0, i, _ex);
    PART(deleteRef)(part, _ex);
    return index;
}

int64_t impl_ledger_Book_find(ledger_Book self, ints u, EX)
{
    return impl_ledger_Book_findRaw(self, sidl_int__array_first(u), sidlLength(u, 0), _ex);
}

/* Its elements count up from `value`. */
static ints counting(int32_t lower, int32_t length, int32_t value)
{
    ints array = sidl_int__array_createCol(1, &lower, &(int32_t){lower + length - 1});
    for (int32_t i = 0; i < length; i++)
        sidl_int__array_set1(array, lower + i, value + i);
    return array;
}

void impl_ledger_Book_give(SIDL_UNUSED ledger_Book self, ints lowers, ints *u, EX)
{
    *_ex = NULL;
    *u = counting(sidl_int__array_get1(lowers, rank), 2, 2 * rank);
}

void impl_ledger_Book_replace(ledger_Book self, ints lowers, ints *u, EX)
{
    sidl_int__array_deleteRef(*u);
    impl_ledger_Book_give(self, lowers, u, _ex);
}

void impl_ledger_Book_giveWithHalo(SIDL_UNUSED ledger_Book self, ints lowers, ints *padded, EX)
{
    *_ex = NULL;
    *padded = counting(sidl_int__array_get1(lowers, rank), 4, 2 * rank - 1);
}

void impl_ledger_Book_keep(SIDL_UNUSED ledger_Book self, SIDL_UNUSED ints *counts, EX)
{
    *_ex = NULL;
}

static bool succeeded(void)
{
    if (ex)
        sidl_report_exception(ex);
    return !ex;
}

static bool threw(const char *type, const char *words)
{
    sidl_BaseInterface ignored;
    sidl_BaseException thrown = ex ? sidl_BaseException__cast(ex, &ignored) : NULL;
    if (!thrown)
        return false;
    char *note = sidl_BaseException_getNote(thrown, &ignored);
    const bool fits = SIDL_CATCH(ex, type) && strstr(note, words);
    if (!fits)
        sidl_report_exception(ex);
    free(note);
    sidl_BaseException_deleteRef(thrown, &ignored);
    SIDL_CLEAR(ex);
    return fits;
}

static sidl_prmi_ParallelArrayPart blocks_with_halo(void)
{
    sidl_prmi_ParallelArrayPart part = PART(_create)(&ex);
    PART(setPartToBlock)(part, 0, &ex);
    PART(setHalo)(part, 0, 1, 1, &ex);
    return part;
}

static void set_and_release(const char *name, sidl_prmi_ParallelArrayPart part)
{
    prmi_set_part(book, name, part, &ex);
    REQUIRE(succeeded());
    PART(deleteRef)(part, &ex);
}

static int32_t total(int32_t first, int32_t second, int32_t third)
{
    ints terms = sidl_int__array_create1dInit(CALLEES, (int32_t[]){first, second, third});
    const int32_t sum = ledger_Book_total(book, terms, &ex);
    sidl_int__array_deleteRef(terms);
    return sum;
}

static int64_t product(int64_t first, int64_t second, int64_t third)
{
    struct sidl_long__array *factors =
        sidl_long__array_create1dInit(CALLEES, (int64_t[]){first, second, third});
    struct sidl_long__array *results = NULL;
    ledger_Book_products(book, factors, &results, &ex);
    const int64_t result = ex ? 0 : sidl_long__array_get1(results, 1);
    sidl_long__array_deleteRef(factors);
    sidl_long__array_deleteRef(results);
    return result;
}

static void integers_fit_or_raise(void)
{
    REQUIRE(total(INT32_MAX, 5, -6) == INT32_MAX - 1 && succeeded());
    total(INT32_MAX, 5, -4);
    REQUIRE(threw("sidl.prmi.MismatchException",
                  "'_retval': the method ran, but the sum overflows an int. Use long"));
    REQUIRE(product(INT64_MIN, -1, -1) == INT64_MIN && succeeded());
    product(INT64_C(1) << 32, INT64_C(1) << 32, 1);
    REQUIRE(threw("sidl.prmi.MismatchException", "'results': the method ran, but the product of element 1"));
}

/* Each rank offers the one element three times. */
static int32_t combined(int32_t first, int32_t second, int32_t third)
{
    sidl_prmi_ParallelArrayPart part = PART(_create)(&ex);
    for (int i = 0; i < 3; i++)
        PART(addPart)(part, 0, 0, 0, 1, &ex);
    PART(setCombine)(part, sidl_prmi_Combine_sum, &ex);
    set_and_release("counts", part);
    ints counts = sidl_int__array_create1dInit(3, rank ? (int32_t[3]){0} : (int32_t[]){first, second, third});
    ledger_Book_keep(book, &counts, &ex);
    const int32_t sum = sidl_int__array_get1(counts, 0);
    sidl_int__array_deleteRef(counts);
    return sum;
}

static void combined_integers_fit_or_raise(void)
{
    REQUIRE(combined(INT32_MIN, -1, 1) == INT32_MIN && succeeded());
    combined(INT32_MIN, -1, 0);
    REQUIRE(threw("sidl.prmi.LayoutException", "overflows an int"));
}

static void a_nan_wins(void)
{
    struct sidl_double__array *values = sidl_double__array_create1dInit(CALLEES, (double[]){1, NAN, 2});
    float lowest = 0;
    const double highest = ledger_Book_highest(book, values, &lowest, &ex);
    REQUIRE(succeeded() && isnan(highest) && isnan(lowest));
    sidl_double__array_deleteRef(values);
}

/* The last element that the last rank owns is 1. */
static int64_t find_last(int32_t lower)
{
    ints u = counting(lower, 5, 0);
    for (int32_t i = 0; i < 5; i++)
        sidl_int__array_set1(u, lower + i, rank == size - 1 && i == 3);
    const int64_t index = ledger_Book_find(book, u, &ex);
    sidl_int__array_deleteRef(u);
    return index;
}

static void a_callers_halo_renumbers_nothing(void)
{
    const int64_t last = 3 * size - 1;
    set_and_release("find.u", blocks_with_halo());
    set_and_release("findRaw.u", blocks_with_halo());
    REQUIRE(ledger_Book_findRaw(book, (int32_t[5]){[3] = rank == size - 1}, 5, &ex) == last && succeeded());
    REQUIRE(find_last(3 * rank - 1) == last && succeeded());
    if (size == 1) {
        find_last(0);
        REQUIRE(threw("sidl.prmi.LayoutException", "may start at 0 or at 1. Call setBounds"));
        return;
    }
    REQUIRE(find_last(0) == last && succeeded());
    REQUIRE(find_last(1) == last + 1 && succeeded());
    REQUIRE(find_last(3 * rank) == last + 1 && succeeded());
}

typedef void giver(ledger_Book self, ints lowers, ints *u, EX);

/* The global lower bound that arrives if the callee's arrays start so. */
static int32_t lower_of(giver *give, int32_t first, int32_t second, int32_t third)
{
    ints lowers = sidl_int__array_create1dInit(CALLEES, (int32_t[]){first, second, third});
    ints u = give == ledger_Book_replace && rank == 0 ? counting(0, 2 * CALLEES, 9) : NULL;
    give(book, lowers, &u, &ex);
    const int32_t lower = u ? sidlLower(u, 0) : 0;
    for (int32_t i = 0; u && !ex && i < 2 * CALLEES; i++)
        REQUIRE(sidl_int__array_get1(u, lower + i) == i);
    sidl_int__array_deleteRef(lowers);
    sidl_int__array_deleteRef(u);
    return lower;
}

static void the_callees_bounds_hold_or_raise(void)
{
    REQUIRE(lower_of(ledger_Book_giveWithHalo, 0, 0, 0) == 0 && succeeded());
    REQUIRE(lower_of(ledger_Book_giveWithHalo, 0, 2, 4) == 1 && succeeded());
    REQUIRE(lower_of(ledger_Book_give, 1, 3, 5) == 1 && succeeded());
    lower_of(ledger_Book_give, 4, 2, 0);
    REQUIRE(threw("sidl.prmi.LayoutException", "callee rank 1 starts at 2 in dimension 0"));
    REQUIRE(lower_of(ledger_Book_give, 0, 0, 0) == 0 && succeeded());
    REQUIRE(lower_of(ledger_Book_replace, 0, 2, 4) == 0 && succeeded());
    lower_of(ledger_Book_replace, 0, 4, 2);
    REQUIRE(threw("sidl.prmi.LayoutException", "callee rank 1 starts at 4 in dimension 0"));
    REQUIRE(lower_of(ledger_Book_replace, 1, 1, 1) == 0 && succeeded());
}

/* Only the last rank has two. */
static void two_parts_for_one_dimension_raise_on_all_ranks(void)
{
    struct sidl_prmi_ParallelArrayPart__array *parts = PART(_array_create1d)(2);
    for (int i = 0; i < 1 + (rank == size - 1); i++) {
        sidl_prmi_ParallelArrayPart part = PART(_create)(&ex);
        PART(setPart)(part, 0, i, i, 1, &ex);
        PART(_array_set1)(parts, i, part);
        PART(deleteRef)(part, &ex);
    }
    ledger_Book__setProxyArrayPart(book, "find.u", parts, &ex);
    REQUIRE(threw("sidl.prmi.LayoutException", "two parts set dimension 0"));
    PART(_array_deleteRef)(parts);
}

static void serve(void)
{
    book = ledger_Book__create(&ex);
    set_and_release("padded", blocks_with_halo());
    prmi_publish(book, "book", &ex);
    REQUIRE(succeeded());
    prmi_serve_clients(1, &ex);
}

static void call(void)
{
    book = ledger_Book__connectNamed("book", &ex);
    REQUIRE(succeeded());
    integers_fit_or_raise();
    combined_integers_fit_or_raise();
    a_nan_wins();
    a_callers_halo_renumbers_nothing();
    the_callees_bounds_hold_or_raise();
    two_parts_for_one_dimension_raise_on_all_ranks();
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    MPI_Init(NULL, NULL);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    MPI_Comm_rank(prmi_comm(), &rank);
    MPI_Comm_size(prmi_comm(), &size);
    if (strcmp(argv[1], "server") == 0)
        serve();
    else
        call();
    REQUIRE(succeeded());
    ledger_Book_deleteRef(book, &ex);
    prmi_finalize(&ex);
    REQUIRE(succeeded());
    MPI_Finalize();
    return 0;
}
