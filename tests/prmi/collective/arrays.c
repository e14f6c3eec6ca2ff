/* Scenes of layouts. */
#include "tests/prmi/collective/scene.h"

static void take(suite_Subject subject, bool is_row_major)
{
    struct sidl_long__array *a = create_given(is_row_major);
    MUST((layouts.dims == 1   ? suite_Subject_take1
          : layouts.dims == 2 ? suite_Subject_take2
          : layouts.dims == 3 ? suite_Subject_take3
                              : suite_Subject_take7)(subject, a, &ex));
    sidl_long__array_deleteRef(a);
}

static void give(suite_Subject subject, bool is_later)
{
    struct sidl_long__array *a;
    if (layouts.dims == 3 && is_later) {
        sidl_rmi_Ticket ticket = suite_Subject_give3_send(subject, &ex);
        MUST(suite_Subject_give3_recv(subject, ticket, &a, &ex));
        release(ticket);
    } else {
        MUST((layouts.dims == 1   ? suite_Subject_give1
              : layouts.dims == 2 ? suite_Subject_give2
              : layouts.dims == 3 ? suite_Subject_give3
                                  : suite_Subject_give7)(subject, &a, &ex));
    }
    require_received(a);
    sidl_long__array_deleteRef(a);
}

SCENE(random_layouts_agree_with_the_oracle)
{
    static const int32_t dims[] = {1, 2, 3, 7};
    struct random random = {(uint64_t)setting("TEST_SEED", 1)};
    const int64_t rounds = setting("SUITE_LAYOUTS", 24);
    for (int64_t round = 0; round < rounds; round++) {
        const int64_t seed = (int64_t)(random_next(&random) >> 1);
        const bool gives = round / 4 % 2;
        layouts_draw(&layouts, (uint64_t)seed, dims[round % 4], gives ? callees : size,
                     gives ? size : callees, true);
        MUST(suite_Subject_arrange(subject, seed, layouts.dims, size, gives, &ex));
        set_drawn_part(subject, gives ? &layouts.receivers : &layouts.givers);
        for (int again = 0; again < 2; again++)
            (gives ? give : take)(subject, (again + (gives ? 0 : rank)) % 2);
    }
    MUST(prmi_flush(subject, &ex));
    REQUIRE(suite_Subject_steps(subject, &ex) == 2 * rounds);
}

static void go_every_way(suite_Subject subject, struct sidl_double__array *a, int32_t length)
{
    int64_t count;
    MUST(count = suite_Subject_count(subject, a, &ex));
    REQUIRE(count == length);
    MUST(suite_Subject_negate(subject, &a, &ex));
    if (a)
        require_multiple(a, -1);
    MUST(a = suite_Subject_iota(subject, -2, length - 3, &ex));
    REQUIRE(sidlLength(a, 0) == length && (length == 0 || sidlLower(a, 0) == -2));
    require_multiple(a, 1);
}

/* With fewer elements than ranks, caller rank 0 and the last callee ranks have none. */
SCENE(arrays_of_any_length_are_planned_anew_unseen)
{
    static const int32_t lengths[] = {1000, 0, 1, 2, 3, 1000, 37, 300000};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
        go_every_way(subject, my_block(lengths[i]), lengths[i]);
    go_every_way(subject, NULL, 0);
    struct sidl_double__array *last = sidl_double__array_create1dInit(3, (double[]){0, 1, 2});
    go_every_way(subject, rank == size - 1 ? sidl_double__array_smartCopy(last) : NULL, 3);
    sidl_double__array_deleteRef(last);
    REQUIRE(suite_Subject_steps(subject, &ex) == 30);
}

SCENE(arguments_may_change_once_a_send_returns)
{
    enum { LENGTH = 1 << 19 };
    for (int round = 0; round < 3; round++) {
        struct sidl_double__array *a = my_block(LENGTH);
        sidl_rmi_Ticket pause = suite_Subject_pause_send(subject, callees - 1, 10, &ex), ticket;
        MUST(suite_Subject_countOneway(subject, a, &ex));
        MUST(ticket = suite_Subject_negate_send(subject, a, &ex));
        memset(sidl_double__array_first(a), 0, (size_t)sidlLength(a, 0) * sizeof(double));
        MUST(suite_Subject_negate_recv(subject, ticket, &a, &ex));
        MUST(suite_Subject_pause_recv(subject, pause, &ex));
        require_multiple(a, -1);
        release(ticket);
        release(pause);
    }
}

SCENE(borrowed_and_sliced_arrays_are_read_and_written_in_place)
{
    double memory[30];
    const int32_t lower = 10 * rank, upper = lower + 9;
    struct sidl_double__array *backwards =
                                  sidl_double__array_borrow(memory + 29, 1, &lower, &upper, (int32_t[]){-3}),
                              *given = backwards;
    for (int i = 0; i < 30; i++)
        memory[29 - i] = i % 3 ? 0.5 : lower + i / 3.0;
    MUST(suite_Subject_negate(subject, &given, &ex));
    REQUIRE(given == backwards && memory[26] == -(lower + 1) && memory[27] == 0.5);
    require_multiple(backwards, -1);

    struct sidl_double__array *matrix = sidl_double__array_create2dCol(4, 10);
    struct sidl_double__array *row =
        sidl_double__array_slice(matrix, 1, (int32_t[]){0, 10}, (int32_t[]){2, 0}, NULL, &lower);
    for (int32_t i = lower; i <= upper; i++)
        sidlArrayElem1(row, i) = i;
    REQUIRE(suite_Subject_count(subject, row, &ex) == 10 * size);
    sidl_double__array_deleteRef(row);
    sidl_double__array_deleteRef(matrix);
}

SCENE(a_padded_column_major_cube_reaches_a_row_major_one)
{
    int32_t memory[6 * 7 * 3];
    const int32_t lower[] = {1, 1 + 5 * rank / size, 1}, upper[] = {4, 5 * (rank + 1) / size, 3};
    struct sidl_int__array *a = sidl_int__array_borrow(memory, 3, lower, upper, (int32_t[]){1, 6, 42});
    for (int32_t i = 1; i <= 4; i++)
        for (int32_t j = lower[1]; j <= upper[1]; j++)
            for (int32_t k = 1; k <= 3; k++)
                sidlArrayElem3(a, i, j, k) = 100 * i + 10 * j + k;
    REQUIRE(suite_Subject_cube(subject, a, &ex) == 60);
    sidl_int__array_deleteRef(a);
}

SCENE(every_element_type_goes_there_and_back)
{
    const int32_t lower = 7 * rank, upper = lower + 6;
    struct sidl_bool__array *b = sidl_bool__array_createCol(1, &lower, &upper);
    struct sidl_char__array *c = sidl_char__array_createCol(1, &lower, &upper);
    struct sidl_int__array *i = sidl_int__array_createCol(1, &lower, &upper);
    struct sidl_float__array *f = sidl_float__array_createCol(1, &lower, &upper);
    struct sidl_fcomplex__array *fc = sidl_fcomplex__array_createCol(1, &lower, &upper);
    struct sidl_dcomplex__array *dc = sidl_dcomplex__array_createCol(1, &lower, &upper);
    struct suite_Colour__array *e = suite_Colour__array_createCol(1, &lower, &upper);
    for (int32_t k = lower; k <= upper; k++) {
        sidlArrayElem1(b, k) = k % 2;
        sidlArrayElem1(c, k) = (char)k;
        sidlArrayElem1(i, k) = k;
        sidlArrayElem1(f, k) = (float)k;
        sidlArrayElem1(fc, k) = (struct sidl_fcomplex){(float)k, 0};
        sidlArrayElem1(dc, k) = (struct sidl_dcomplex){0, k};
        suite_Colour__array_set1(e, k, suite_Colour_green);
    }
    MUST(suite_Subject_echo(subject, &b, &c, &i, &f, &fc, &dc, &e, &ex));
    for (int32_t k = lower; k <= upper; k++) {
        REQUIRE(sidlArrayElem1(b, k) == !(k % 2) && sidlArrayElem1(c, k) == k + 1 &&
                sidlArrayElem1(i, k) == 2 * k);
        REQUIRE(sidlArrayElem1(f, k) == (float)k + 0.5F && sidlArrayElem1(fc, k).imaginary == (float)k);
        REQUIRE(sidlArrayElem1(dc, k).real == -k && suite_Colour__array_get1(e, k) == suite_Colour_blue);
    }
    void *all[] = {b, c, i, f, fc, dc, e};
    for (size_t k = 0; k < sizeof all / sizeof *all; k++)
        sidl__array_deleteRef(all[k]);
}

SCENE(a_parallel_rarray_has_each_ranks_own_extents)
{
    double a[LAYOUT_RANKS * 5];
    const int32_t rows = rank + 1, first = rank * (rank + 1) / 2;
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(&ex);
    sidl_prmi_ParallelArrayPart_setPartToLength(part, 0, rows, &ex);
    MUST(prmi_set_part(subject, "bump.a", part, &ex));
    for (int32_t i = 0; i < rows * 5; i++)
        a[i] = i;
    MUST(suite_Subject_bump(subject, a, rows, 5, &ex));
    for (int32_t i = 0; i < rows * 5; i++)
        REQUIRE(a[i] == i + 1000 * (first + i % rows));
    release(part);
}

static void set_range(suite_Subject subject, int64_t first, int64_t last, int64_t stride, int64_t upper_bound)
{
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(&ex);
    sidl_prmi_ParallelArrayPart_setPart(part, 0, first, last, stride, &ex);
    SIDL_CLEAR(ex);
    MUST(sidl_prmi_ParallelArrayPart_setBounds(part, 0, 0, upper_bound, &ex));
    struct sidl_prmi_ParallelArrayPart__array *parts =
        sidl_prmi_ParallelArrayPart__array_create1dInit(1, &part);
    MUST(suite_Subject__setProxyArrayPart(subject, "a", parts, &ex));
    sidl_prmi_ParallelArrayPart__array_deleteRef(parts);
    release(part);
}

SCENE(a_global_extent_may_pass_32_bits)
{
    const int64_t apart = INT64_C(1) << 33;
    struct sidl_double__array *a = sidl_double__array_create1dInit(2, (double[]){2 * rank, 2 * rank + 1});
    set_range(subject, 2 * apart * rank, apart * (2 * rank + 1), apart, 2 * apart * size);
    MUST(suite_Subject_want(subject, apart * (2 * size - 1), &ex));
    REQUIRE(suite_Subject_total(subject, a, &ex) == 2 * size - 1);
    sidl_double__array_deleteRef(a);
}

SCENE(a_bad_layout_raises_on_every_rank_and_the_proxy_goes_on)
{
    static const char *const layout = "sidl.prmi.LayoutException";
    const int32_t first = 4 * rank, last = first + 3, end = 4 * size - 1;
    const bool is_last = rank == size - 1;
    struct sidl_double__array *a = my_block(4 * size);
    char element[32];
    snprintf(element, sizeof element, "(%d)", end + 1);
    set_range(subject, first, last, 1, end + 1);
    THROWS(layout, element, suite_Subject_count(subject, a, &ex));
    set_range(subject, first - (rank == 1), last - (rank == 1), 1, end);
    if (size > 1)
        THROWS(layout, "(3)", suite_Subject_count(subject, a, &ex));
    set_range(subject, first, last, 1, end - 1);
    THROWS(layout, "bounds", suite_Subject_count(subject, a, &ex));
    set_range(subject, first, last, !is_last, end);
    THROWS(layout, "zero stride", suite_Subject_count(subject, a, &ex));
    set_range(subject, first, last + is_last, 1, end + 1);
    THROWS(layout, "argument 'a'", suite_Subject_count(subject, a, &ex));
    set_range(subject, is_last ? INT64_MIN : first, is_last ? INT64_MAX : last, 1, end);
    THROWS(layout, "overflow", suite_Subject_count(subject, a, &ex));
    THROWS(layout, "'nothing'", prmi_set_part(subject, "nothing", NULL, &ex));
    MUST(prmi_set_part(subject, "a", NULL, &ex));
    REQUIRE(suite_Subject_count(subject, a, &ex) == 4 * size && suite_Subject_steps(subject, &ex) == 1);
    sidl_double__array_deleteRef(a);
}

SCENE(solo_one_pair_moves_2_gib_and_8_bytes)
{
    const int32_t length = (1 << 28) + 1;
    struct sidl_double__array *a = my_block(length);
    int64_t count;
    MUST(count = suite_Subject_count(subject, a, &ex));
    REQUIRE(count == length);
    sidl_double__array_deleteRef(a);
    MUST(a = suite_Subject_iota(subject, 0, length - 1, &ex));
    REQUIRE(sidlLength(a, 0) == length);
    require_multiple(a, 1);
}
