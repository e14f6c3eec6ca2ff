/* Scenes of <prmi_binding.h>. random.c and regrid.c try places with all layouts, gaps and weights. */
#include "sidl/runtime/array/array.h"
#include "tests/prmi/layouts/holding.h"

#define LIST(...) ((const int32_t[]){__VA_ARGS__})

/* Element (i, j) has the value i - 1 + 9 * (j - 1). */
static const struct grid grid = {2, {9, 4}, {1, 1}};
static int runs;

static struct sidl__array *numbered(const int32_t lengths[], const int32_t lower[], int32_t dims)
{
    struct sidl__array *array = new_array(dims, lengths, lower, (enum storage)(runs++ % STORAGES));
    for (int64_t i = 0; i < count_of(array); i++)
        *at(array, i) = (double)i;
    return array;
}

static struct sidl__array *own_share(void)
{
    struct holding own = holding_of(&(struct side){grid, false, .kind = DEFAULT}, rank);
    struct sidl__array *array = array_of(&own, NULL, 0);
    clear_holding(&own);
    return array;
}

static void give(struct sidl__array *arrays[])
{
    arrays[0] = own_share();
}

static void give_twice(struct sidl__array *arrays[])
{
    arrays[0] = own_share();
    arrays[1] = own_share();
}

static void give_whole(struct sidl__array *arrays[])
{
    arrays[0] = numbered(grid.lengths, grid.lower, 2);
}

static void give_whole_twice(struct sidl__array *arrays[])
{
    give_whole(arrays);
    give_whole(arrays + 1);
}

static void give_mixed(struct sidl__array *arrays[])
{
    give_whole(arrays);
    give(arrays + 1);
}

static void give_nothing(SIDL_UNUSED struct sidl__array *arrays[])
{
    runs++;
}

static struct prmi_place place_of(const int32_t lengths[], const int32_t lower[], bool has_indices)
{
    static int turn;
    return (struct prmi_place){new_array(2, lengths, lower, (enum storage)(turn++ % STORAGES)), has_indices};
}

/* The array has the elements from these global indices on. */
static void require_from(const struct sidl__array *array, const int32_t lower[])
{
    const int64_t rows = sidl__array_length(array, 0);
    for (int64_t i = 0; i < count_of(array); i++) {
        const int64_t column = lower[1] - 1 + i / rows;
        require_element(array, i, (double)(lower[0] - 1 + i % rows + 9 * column), 0);
    }
}

static void require_placed(const struct call *call, size_t index)
{
    const struct prmi_place *place = &call->places[index];
    REQUIRE(call->arrays[index] == place->array && place->array->d_refcount == 2);
    require_from(place->array, place->has_indices ? place->array->d_lower : grid.lower);
}

static void require_untouched(const struct call *call, size_t index)
{
    const struct sidl__array *place = call->places[index].array;
    REQUIRE(!call->arrays[index] && place->d_refcount == 1);
    for (int64_t i = 0; i < count_of(place); i++)
        require_element(place, i, POISON, 0);
}

/* The callers call their proxy, and then each callee rank its own object. */
static void call_both(struct call *call, const char *name, enum mode mode, method_body *its_body)
{
    make_call(call, name, mode, its_body);
    if (is_caller)
        return;
    begin_call(call, name, mode);
    end_call(call);
}

/* Any indices of the grid, or none. */
static struct prmi_place draw_place(struct random *random)
{
    int32_t lengths[2], lower[2];
    for (int dim = 0; dim < 2; dim++) {
        lower[dim] = (int32_t)random_between(random, 1, grid.lengths[dim]);
        lengths[dim] = (int32_t)random_between(random, 0, grid.lengths[dim] + 1 - lower[dim]);
    }
    lower[0] += lengths[1] ? 0 : 100;
    return random_one_in(random, 5) ? place_of(grid.lengths, lower, false) : place_of(lengths, lower, true);
}

SCENE(places_get_the_indices_that_each_rank_wants_in_each_call)
{
    static const char *const names[] = {"get2", "fetch"};
    struct random own = {mixed(random_next(&shared), rank)};
    for (int i = 0; i < 16; i++) {
        struct call call = {0};
        if (!random_one_in(&own, 6))
            call.places[0] = draw_place(&own);
        MUST(make_call(&call, names[i % 2], i % 4 < 2 ? SYNCHRONOUS : NONBLOCKING, give));
        if (is_caller && call.places[0].array)
            require_placed(&call, 0);
        else if (is_caller)
            require_from(call.arrays[0], grid.lower);
        clear_call(&call);
    }
}

SCENE(places_of_plain_arrays_and_local_objects_pick_their_indices)
{
    struct random own = {mixed(random_next(&shared), rank)};
    for (int i = 0; i < 8; i++) {
        struct call call = {.places = {draw_place(&own)}};
        MUST(call_both(&call, i % 2 ? "getPlain" : "getAny", i % 4 < 2 ? SYNCHRONOUS : NONBLOCKING,
                       give_whole));
        require_placed(&call, 0);
        clear_call(&call);
    }
    for (enum mode mode = SYNCHRONOUS; mode < ONEWAY; mode++) {
        struct call call = {.places = {draw_place(&own), draw_place(&own)}};
        MUST(make_call(&call, "getMixed", mode, give_mixed));
        body = give_whole_twice;
        if (!is_caller)
            MUST(begin_call(&call, "getMixed", mode), end_call(&call));
        require_placed(&call, 0);
        require_placed(&call, 1);
        clear_call(&call);
    }
}

/* The other array has no place, a place without indices, or one with indices that do not count. */
static void try_follower(const char *name, enum mode mode, size_t leader, int kind, bool is_plain)
{
    const int32_t lengths[] = {3, 2}, lower[] = {2 + rank % 4, 3};
    struct call call = {0};
    call.places[leader] = place_of(lengths, lower, true);
    if (kind > 0)
        call.places[!leader] = place_of(lengths, LIST(-7, 0), kind == 2);
    MUST((is_plain ? call_both : make_call)(&call, name, mode, is_plain ? give_whole_twice : give_twice));
    if (is_caller || is_plain) {
        const struct sidl__array *other = call.arrays[!leader];
        require_placed(&call, leader);
        REQUIRE(count_of(other) == 6 &&
                (kind ? other == call.places[!leader].array : other->d_lower[0] == lower[0]));
        require_from(other, lower);
    }
    clear_call(&call);
}

SCENE(places_choose_for_tangents_and_for_arrays_that_are_like_them)
{
    for (enum mode mode = SYNCHRONOUS; mode < ONEWAY; mode++) {
        for (int kind = 0; kind < 3; kind++) {
            try_follower("get2_tl", mode, 0, kind, false);
            try_follower("getTwo", mode, 0, kind, false);
            try_follower("getPlain_tl", mode, 0, kind, true);
        }
        try_follower("get2_tl", mode, 1, 0, false);
        try_follower("get2_tl", mode, 1, 1, false);
    }
}

static void echo(struct sidl__array *arrays[])
{
    sidl__array_addRef(arrays[1] = arrays[0]);
}

SCENE(places_of_answers_to_records_need_only_their_lengths)
{
    for (enum mode mode = SYNCHRONOUS; mode < ONEWAY; mode++) {
        const int32_t lengths[] = {rank + 1, 3};
        struct call call = {{numbered(lengths, LIST(0, 1), 2)},
                            .places[1] = place_of(LIST(rank + 1, 2), LIST(50, 2), true)};
        MUST(make_call(&call, "predict", mode, echo));
        for (int64_t i = 0; is_caller && i < count_of(call.arrays[1]); i++)
            require_element(call.places[1].array, i, (double)(i + rank + 1), 0);
        clear_call(&call);
    }
}

static void give_records(struct sidl__array *arrays[])
{
    arrays[0] = numbered(&callers, NULL, 1);
}

SCENE(places_pick_records_but_a_ticket_has_only_its_block)
{
    for (enum mode mode = SYNCHRONOUS; mode < ONEWAY; mode++) {
        struct call call = {.places = {{new_array(1, LIST(1), LIST(0), COLUMNS), true}}};
        make_call(&call, "drain", mode, give_records);
        if (mode == NONBLOCKING && rank > 0)
            REFUSED("the indices 0..0 are wanted, but this rank's share of the result has", (void)0);
        else if (is_caller)
            MUST(require_element(call.places[0].array, 0, 0, 0));
        clear_call(&call);
    }
}

/* A synchronous call raises on all ranks, and a ticket's on the rank at fault. */
static void refuse_last(struct prmi_place odd, enum mode mode, const char *text)
{
    struct call call = {.places = {rank == size - 1 ? odd : place_of(LIST(2, 2), LIST(1, 1), true)}};
    if (rank < size - 1)
        sidl__array_deleteRef(odd.array);
    make_call(&call, "get2", mode, give);
    if (is_caller && (mode == SYNCHRONOUS || rank == size - 1)) {
        REFUSED(text, (void)0);
        require_untouched(&call, 0);
    } else if (is_caller) {
        MUST(require_placed(&call, 0));
    }
    clear_call(&call);
}

SCENE(places_that_do_not_fit_say_how)
{
    refuse_last(place_of(LIST(3, 4), LIST(8, 1), true), SYNCHRONOUS,
                "wants element (10, 1), which is outside the global bounds 1..9 of dimension 0");
    refuse_last(place_of(LIST(3, 4), LIST(0, 1), true), NONBLOCKING,
                "field.Model.get2, argument 'a': the indices 0..2 x 1..4 are wanted, but the result has 1..9 "
                "x 1..4.");
    refuse_last(place_of(LIST(4, 9), NULL, false), SYNCHRONOUS,
                "has the lengths 4 x 9, but the whole result has 9 x 4.");
    refuse_last(place_of(LIST(4, 9), NULL, false), NONBLOCKING,
                "the result has the lengths 9 x 4, but the array that is to get it has the lengths 4 x 9.");
    refuse_last(place_of(LIST(0, 4), NULL, false), NONBLOCKING, "has the lengths 0 x 4.");
    refuse_last((struct prmi_place){new_vector(36), true}, SYNCHRONOUS,
                "the result is an array<double,2>, but the array that is to get it is an array<double,1>.");
}

SCENE(places_beyond_what_is_offered_are_gaps)
{
    sidl_prmi_ParallelArrayPart part = new_part();
    set_bounds(part, &(struct grid){2, {12, 4}, {1, 1}});
    PART(setFill, part, -1);
    set_part("a", is_caller ? part : NULL);
    for (enum mode mode = SYNCHRONOUS; mode < ONEWAY; mode++) {
        struct call call = {.places = {place_of(LIST(2, 1), LIST(9, 2), true)}};
        MUST(make_call(&call, "get2", mode, give));
        REQUIRE(!is_caller || (*at(call.arrays[0], 0) == 17 && *at(call.arrays[0], 1) == -1));
        clear_call(&call);
    }
    if (!is_caller)
        release(part);
}

SCENE(places_may_be_longer_than_their_boxes)
{
    if (is_caller) {
        sidl_prmi_ParallelArrayPart part = new_part();
        struct sidl_long__array *ends[] = {longs(1, &(int64_t){2}), longs(1, &(int64_t){3})};
        if (rank == 0)
            PART(addBox, part, ends[0], ends[1], ends[0]);
        set_part("a", part);
        sidl_long__array_deleteRef(ends[0]);
        sidl_long__array_deleteRef(ends[1]);
    }
    for (enum mode mode = SYNCHRONOUS; mode < ONEWAY; mode++) {
        struct call call = {.places = {place_of(LIST(6, 4), LIST(1, 1), true)}};
        MUST(make_call(&call, "get2", mode, give));
        for (int i = 0; is_caller && i < 24; i++) {
            const int column = i / 6, row = i % 6;
            require_element(call.arrays[0], i, rank == 0 && row / 2 == 1 ? row - 1 + 9 * column : POISON, 0);
        }
        clear_call(&call);
    }
}

static void give_words(struct sidl__array *arrays[])
{
    struct sidl_string__array *words = sidl_string__array_create1d(2);
    sidl_string__array_set1(words, 1, "new");
    arrays[0] = (void *)words;
}

static void refuse_plain(struct prmi_place place, enum mode mode, method_body *its_body, const char *text)
{
    struct call call = {.places = {place}};
    THROWS("sidl.prmi.LayoutException", text, call_both(&call, "getAny", mode, its_body));
    require_untouched(&call, 0);
    clear_call(&call);
}

SCENE(places_of_plain_arrays_take_any_elements_and_nothing_else)
{
    for (enum mode mode = SYNCHRONOUS; mode < ONEWAY; mode++) {
        struct sidl_string__array *words = sidl_string__array_create1dInit(2, (char *[]){"old", "old"});
        struct call call = {.places = {{(void *)words, false}}};
        MUST(call_both(&call, "getAny", mode, give_words));
        char **elements = sidl_array_first(call.arrays[0]);
        REQUIRE(call.arrays[0] == (void *)words && !elements[0] && strcmp(elements[1], "new") == 0);
        clear_call(&call);

        call.places[0] = place_of(LIST(3, 0), NULL, mode == NONBLOCKING);
        MUST(call_both(&call, "getAny", mode, give_nothing));
        REQUIRE(call.arrays[0] == call.places[0].array);
        clear_call(&call);

        refuse_plain((struct prmi_place){new_vector(2), false}, mode, give_words,
                     "field.Model.getAny, argument '_retval': the result is an array<string,1>, but");
        refuse_plain((struct prmi_place){new_vector(36), false}, mode, give_whole,
                     "is an array<double,2>, but");
        refuse_plain((struct prmi_place){new_vector(1), false}, mode, give_nothing,
                     "the result is NULL, but");
        refuse_plain(place_of(LIST(1, 1), NULL, true), mode, give_nothing,
                     "are wanted, but the result is NULL");
        refuse_plain(place_of(LIST(9, 5), NULL, false), mode, give_whole, "lengths 9 x 4, but");
    }
}

SCENE(places_that_fail_release_the_other_results)
{
    struct call call = {.places = {place_of(LIST(1, 1), NULL, false), place_of(grid.lengths, NULL, false)}};
    THROWS("sidl.prmi.LayoutException", "argument 'a'",
           call_both(&call, "getMixed", SYNCHRONOUS, give_mixed));
    require_untouched(&call, 0);
    REQUIRE(!call.arrays[1] && call.places[1].array->d_refcount == 1);
    clear_call(&call);
}

/* Each gets a reversed view of the other. */
static void cross(struct sidl__array *arrays[])
{
    struct sidl__array *old[] = {arrays[0], arrays[1]};
    for (int i = 0; i < 2; i++) {
        arrays[!i] = (void *)sidl_double__array_slice((void *)old[i], 1, LIST(5), LIST(4), LIST(-1), LIST(7));
        sidl__array_deleteRef(old[i]);
    }
}

SCENE(places_get_inout_arrays_that_were_replaced_even_by_each_other)
{
    for (int i = 0; i < 4; i++) {
        struct call call = {.arrays = {numbered(LIST(5), NULL, 1), new_array(1, LIST(5), NULL, STRIDED)}};
        for (int each = 0; each <= i / 2; each++)
            sidl__array_addRef(call.places[each].array = call.arrays[each]);
        MUST(call_both(&call, "turnPlain", i % 2 ? NONBLOCKING : SYNCHRONOUS, cross));
        REQUIRE(call.arrays[0] == call.places[0].array && (i < 2 || call.arrays[1] == call.places[1].array));
        for (int k = 0; k < 5; k++)
            REQUIRE(*at(call.arrays[0], k) == POISON && *at(call.arrays[1], k) == 4 - k);
        clear_call(&call);
    }
}

/* Its descriptor is its own, with other names and no thunk. */
static void get_renamed(void *proxy, struct call *call)
{
    static struct sidl_method method;
    static struct sidl_param params[2];
    method = *sidl_type_method(sidl_object_type(model), "get2");
    memcpy(params, method.params, sizeof params);
    params[0].name = "mine";
    method.params = params;
    method.thunk = NULL;
    prmi_invoke(proxy, &method, (void *[]){(void *)&call->arrays[0], NULL}, call->places, &ex);
}

SCENE(places_work_on_ordinary_proxies_and_by_position)
{
    body = give;
    if (is_caller) {
        field_Model parallel = model;
        char *url;
        MUST(url = field_Model__getURL(model, &ex));
        MUST(model = field_Model__connect(url, &ex));
        for (int i = 0; i < 3; i++) {
            struct call call = {.places = {place_of(LIST(2, 3), LIST(4 + i, 2), true)}};
            if (i == 2)
                MUST(get_renamed(model, &call));
            else
                MUST(begin_call(&call, "get2", (enum mode)i), end_call(&call));
            require_placed(&call, 0);
            clear_call(&call);
        }
        release(model);
        free(url);
        model = parallel;
    }
    meet();
}

static void give_long(struct sidl__array *arrays[])
{
    arrays[0] = new_array(1, LIST(100000), LIST(100000 * rank), COLUMNS);
}

/* plans.sh reads the trace, and allows the callers no array of 1 MiB. */
SCENE(solo_places_get_their_indices_with_no_array_between)
{
    for (int i = 0; i < 2; i++) {
        struct call call = {.places = {place_of(LIST(2, 3), LIST(3 + i + rank, 2), true)}};
        MUST(make_call(&call, "get2", SYNCHRONOUS, give));
        clear_call(&call);
    }
    struct call call = {.places = {{new_vector(100000L * callees), false}}};
    MUST(make_call(&call, "get1", SYNCHRONOUS, give_long));
    clear_call(&call);
}

static sidl_BaseInterface unsound(void)
{
    sidl_BaseInterface thrown = NULL;
    sidl_raise(&thrown, "sidl.CastException", "no sound arguments");
    return thrown;
}

static void fail_on(int culprit, const char *name, enum mode mode)
{
    struct call call = {.pending = is_caller && (rank == culprit || culprit < 0) ? unsound() : NULL};
    const bool takes_object = strcmp(name, "putObject") == 0;
    if (takes_object)
        MUST(call.arrays[0] = (void *)sidl_BaseClass__create(&ex));
    else if (name[0] != 'g')
        call.arrays[0] = new_array(1, LIST(4), LIST(4 * rank), COLUMNS);
    runs = 0;
    RAISES("sidl.CastException", "no sound arguments", make_call(&call, name, mode, give_nothing));
    REQUIRE(runs == 0);
    MUST(make_call(&call, name, mode, give_nothing));
    REQUIRE(runs == !is_caller);
    if (takes_object) {
        release(call.arrays[0]);
        call.arrays[0] = NULL;
    }
    clear_call(&call);
}

SCENE(pending_exceptions_reach_all_ranks_and_run_nothing)
{
    for (enum mode mode = SYNCHRONOUS; mode < MODES; mode++) {
        fail_on(callers - 1, "put1", mode);
        fail_on(0, "log", mode);
        fail_on(-1, "put1", mode);
        fail_on(callers - 1, "putObject", mode);
        if (mode != ONEWAY) {
            fail_on(0, "turn1", mode);
            fail_on(callers - 1, "get2", mode);
        }
    }
}

SCENE(pending_exceptions_of_relaxed_calls_reach_all_ranks)
{
    for (enum mode mode = SYNCHRONOUS; mode < MODES; mode++) {
        struct call call = {{new_vector(3)}, .pending = is_caller && rank == size - 1 ? unsound() : NULL};
        RAISES("sidl.CastException", "no sound arguments",
               make_call(&call, "relaxedLog", mode, give_nothing));
        MUST(make_call(&call, "relaxedLog", mode, give_nothing));
        clear_call(&call);
    }
}

SCENE(pending_exceptions_of_other_calls_stay_here_and_keep_the_ticket)
{
    const struct sidl_method *plain = sidl_type_method(sidl_object_type(model), "getPlain");
    struct sidl__array *garbage = (void *)&runs;
    body = give_nothing;
    runs = 0;
    ex = unsound();
    THROWS("sidl.CastException", "no sound",
           prmi_invoke(model, plain, (void *[]){(void *)&garbage, NULL}, NULL, &ex));
    ex = unsound();
    THROWS("sidl.CastException", "no sound", REQUIRE(!prmi_send(model, plain, NULL, &ex)));
    meet();
    REQUIRE(!garbage && runs == 0);

    struct call call = {.places = {place_of(LIST(2, 2), LIST(3, 3), true)}};
    body = give;
    if (is_caller) {
        MUST(begin_call(&call, "get2", NONBLOCKING));
        ex = unsound();
        THROWS("sidl.CastException", "no sound",
               prmi_receive(model, call.method, call.ticket, NULL, call.places, &ex));
        MUST(end_call(&call));
        require_placed(&call, 0);
    }
    meet();
    clear_call(&call);
}

static void make_or_throw(SIDL_UNUSED void *self, void *const args[], sidl_BaseInterface *thrown)
{
    *thrown = *(sidl_bool *)args[0] ? unsound() : NULL;
    *(void **)args[1] = *thrown ? (void *)&runs : numbered(grid.lengths, grid.lower, 2);
}

SCENE(places_of_static_methods_are_filled_and_garbage_is_not_released)
{
    static const struct sidl_param params[] = {
        {"throws", SIDL_KIND_BOOL, .mode = SIDL_MODE_IN},
        {"_retval", SIDL_KIND_ARRAY, SIDL_KIND_DOUBLE, 2, .mode = SIDL_MODE_OUT}};
    static const struct sidl_method make = {"make", "", params, make_or_throw, 1, SIDL_METHOD_STATIC};
    struct call call = {.places[1] = place_of(LIST(2, 2), LIST(8, 3), true)};
    sidl_bool throws = TRUE;
    void *const args[] = {&throws, (void *)&call.arrays[1]};
    for (int i = 0; i < 2; i++) {
        THROWS("sidl.CastException", "no sound", prmi_invoke(NULL, &make, args, i ? call.places : NULL, &ex));
        require_untouched(&call, 1);
    }
    throws = FALSE;
    THROWS("sidl.PreViolation", "make, argument 'throws': only an out",
           prmi_invoke(NULL, &make, args, (struct prmi_place[]){call.places[1], {0}}, &ex));
    MUST(prmi_invoke(NULL, &make, args, call.places, &ex));
    require_placed(&call, 1);
    clear_call(&call);
}

static int owners;

static void release_owner(void *owner)
{
    sidl__array_deleteRef(owner);
    __atomic_sub_fetch(&owners, 1, __ATOMIC_RELAXED);
}

static void give_wrapped(struct sidl__array *arrays[])
{
    struct sidl__array *own = own_share();
    __atomic_add_fetch(&owners, 1, __ATOMIC_RELAXED);
    arrays[0] = sidl_array_wrap(sidl_double_array, sidl_array_first(own), 2, own->d_lower, own->d_upper,
                                own->d_stride, own, release_owner);
    REQUIRE(sidl_array_is_exclusive(arrays[0]));
}

/* One row, as often as the rank has rows. */
static void give_repeated(struct sidl__array *arrays[])
{
    struct sidl__array *row = numbered(LIST(4), NULL, 1);
    __atomic_add_fetch(&owners, 1, __ATOMIC_RELAXED);
    arrays[0] = sidl_array_wrap(sidl_double_array, sidl_array_first(row), 2, LIST(3 * rank, 0),
                                LIST(3 * rank + 2, 3), LIST(0, row->d_stride[0]), row, release_owner);
}

SCENE(wrapped_results_of_any_strides_arrive_and_are_released)
{
    for (int i = 0; i < 12; i++) {
        struct call call = {0};
        MUST(make_call(&call, "get2", SYNCHRONOUS, i < 9 ? give_wrapped : give_repeated));
        REQUIRE(!is_caller || count_of(call.arrays[0]) == (i < 9 ? 36 : 12 * callees));
        if (i < 9)
            require_from(call.arrays[0], grid.lower);
        for (int64_t k = 0; i >= 9 && k < count_of(call.arrays[0]); k++) {
            const int64_t column = k / (3L * callees);
            require_element(call.arrays[0], k, (double)column, 0);
        }
        clear_call(&call);
    }
    REQUIRE(__atomic_load_n(&owners, __ATOMIC_RELAXED) == 0);
}
