/* Scenes of prmi_receive_into. random.c and regrid.c try it with gaps, weights and tangents. */
#include "sidl/runtime/array/array.h"
#include "tests/prmi/layouts/holding.h"

static const struct grid grid = {2, {9, 4}, {1, 1}};

static void give(struct sidl__array *arrays[])
{
    struct holding own = holding_of(&(struct side){grid, false, .kind = DEFAULT}, rank);
    arrays[0] = array_of(&own, NULL, 0);
    clear_holding(&own);
}

static struct sidl__array *offer_array(const char *name, const int32_t lengths[], enum storage storage)
{
    struct sidl__array *array = is_caller ? new_array(2, lengths, (int32_t[]){-3, rank}, storage) : NULL;
    if (is_caller)
        MUST(prmi_receive_into(model, name, array, &ex));
    return array;
}

static void require_whole(const struct sidl__array *array)
{
    REQUIRE(!is_caller || count_of(array) == volume_of(&grid, 2));
    for (int64_t i = 0; i < count_of(array); i++)
        require_element(array, i, (double)i, 0);
}

/* The library has let go of it. */
static void release_last(struct sidl__array *array)
{
    REQUIRE(!array || sidl_array_is_exclusive(array));
    sidl__array_deleteRef(array);
}

static void require_new_array(const struct sidl__array *old)
{
    struct call call = {0};
    MUST(make_call(&call, "get2", SYNCHRONOUS, give));
    require_whole(call.arrays[0]);
    REQUIRE(!is_caller || (call.arrays[0] != old && call.arrays[0]->d_lower[0] == 1));
    clear_call(&call);
}

SCENE(into_fills_any_strides_once_and_returns_the_same_array)
{
    static const char *const names[] = {"a", "get2.a", "fetch._retval"};
    for (int i = 0; i < 3 * STORAGES; i++) {
        struct call call = {0};
        struct sidl__array *array =
            offer_array(names[i / STORAGES], grid.lengths, (enum storage)(i % STORAGES));
        MUST(make_call(&call, i / STORAGES == 2 ? "fetch" : "get2", i % 2 ? NONBLOCKING : SYNCHRONOUS, give));
        REQUIRE(call.arrays[0] == array && (!array || array->d_lower[0] == -3));
        require_whole(array);
        clear_call(&call);
        require_new_array(array);
        if (i % STORAGES == STRIDED)
            sidl__array_deleteRef(array);
        else
            release_last(array);
    }
}

SCENE(into_is_up_to_each_rank_and_can_be_taken_back)
{
    struct call call = {0};
    struct sidl__array *array = offer_array("a", grid.lengths, ROWS);
    if (is_caller && rank % 2 == 0)
        MUST(prmi_receive_into(model, "a", NULL, &ex));
    MUST(make_call(&call, "get2", SYNCHRONOUS, give));
    REQUIRE(!is_caller || (call.arrays[0] == array) == (rank % 2 == 1));
    require_whole(call.arrays[0]);
    clear_call(&call);
    release_last(array);
    sidl__array_deleteRef(offer_array("a", grid.lengths, ROWS));
}

SCENE(into_with_wrong_lengths_or_elements_on_one_rank_raises_on_all)
{
    for (int i = 0; i < 8; i++) {
        struct call call = {0};
        struct sidl__array *array =
            offer_array("a", rank == size - 1 && i % 4 == 0 ? (int32_t[]){4, 9} : grid.lengths, COLUMNS);
        struct sidl__array *odd = i % 4 == 1   ? (void *)sidl_float__array_create2dCol(9, 4)
                                  : i % 4 == 2 ? new_vector(36)
                                               : new_array(2, (int32_t[]){0, 4}, NULL, COLUMNS);
        if (is_caller && rank == size - 1 && i % 4 > 0)
            MUST(prmi_receive_into(model, "a", odd, &ex));
        REFUSED("argument 'a'", make_call(&call, "get2", i < 4 ? SYNCHRONOUS : NONBLOCKING, give));
        REQUIRE(!call.arrays[0]);
        release_last(array);
        release_last(odd);
        require_new_array(NULL);
    }
}

static void give_twice(struct sidl__array *arrays[])
{
    give(arrays);
    give(arrays + 1);
}

SCENE(into_for_a_tangent_with_wrong_lengths_on_one_rank_raises_on_all)
{
    for (int has_value = 0; has_value < 2; has_value++) {
        struct call call = {0};
        struct sidl__array *value = has_value ? offer_array("a", grid.lengths, COLUMNS) : NULL;
        struct sidl__array *tangent =
            offer_array("a_tl", rank == size - 1 ? (int32_t[]){4, 9} : grid.lengths, COLUMNS);
        REFUSED("argument 'a'", make_call(&call, "get2_tl", SYNCHRONOUS, give_twice));
        release_last(value);
        release_last(tangent);
    }
}

SCENE(into_leaves_neither_of_two_names_for_a_later_call)
{
    struct call call = {0};
    struct sidl__array *older = offer_array("a", grid.lengths, COLUMNS);
    struct sidl__array *newer = offer_array("get2.a", grid.lengths, COLUMNS);
    MUST(make_call(&call, "get2", SYNCHRONOUS, give));
    REQUIRE(!is_caller || call.arrays[0] == newer);
    clear_call(&call);
    release_last(older);
    release_last(newer);
}

/* The script makes PRMI_MAX_HEADER_BYTES 1M. */
SCENE(solo_into_ends_with_a_call_that_cannot_be_packed)
{
    static char name[2 << 20];
    struct sidl__array *array = offer_array("a", grid.lengths, COLUMNS);
    struct sidl_double__array *got = NULL;
    memset(name, 'x', sizeof name - 1);
    if (is_caller)
        RAISES("sidl.rmi.ProtocolException", "PRMI_MAX_HEADER_BYTES",
               field_Model_getNamed(model, name, &got, &ex));
    release_last(array);
    require_new_array(NULL);
}

SCENE(into_needs_a_proxy_and_an_out_argument)
{
    static const char *const names[] = {"nothing", "put2.a", "turn2.a", "owner", NULL};
    struct sidl__array *array = new_vector(1);
    for (size_t i = 0; i < sizeof names / sizeof *names && is_caller; i++)
        REFUSED("has no parallel out argument", prmi_receive_into(model, names[i], array, &ex));
    if (!is_caller)
        THROWS("sidl.PreViolation", "needs a proxy", prmi_receive_into(model, "a", array, &ex));
    release_last(array);
}

SCENE(into_is_bound_when_a_call_is_sent)
{
    enum { CALLS = 4 };
    struct call calls[CALLS] = {0};
    struct sidl__array *arrays[CALLS];
    body = give;
    for (size_t i = 0; is_caller && i < CALLS; i++) {
        arrays[i] = offer_array("a", grid.lengths, ROWS);
        MUST(begin_call(&calls[i], "get2", NONBLOCKING));
    }
    for (size_t i = CALLS; is_caller && i-- > 0;) {
        MUST(end_call(&calls[i]));
        REQUIRE(calls[i].arrays[0] == arrays[i]);
        require_whole(arrays[i]);
        clear_call(&calls[i]);
        release_last(arrays[i]);
    }
    meet();
}

SCENE(into_is_let_go_with_its_ticket)
{
    struct call call = {0};
    require_new_array(NULL);
    struct sidl__array *array = offer_array("a", grid.lengths, COLUMNS);
    if (is_caller) {
        MUST(begin_call(&call, "get2", NONBLOCKING));
        release(call.ticket);
        poison(array);
        MUST(prmi_flush(model, &ex));
    }
    require_new_array(array);
    for (int64_t i = 0; i < count_of(array); i++)
        require_element(array, i, POISON, 0);
    release_last(array);
}
