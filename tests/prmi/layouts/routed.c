/* Scenes of routed records, and of arrays that are like them. */
#include "tests/prmi/layouts/scene.h"

enum { STEPS = 10, WIDTH = 2, MOST_RECORDS = 40 };

static int64_t step;
static bool has_tangent;

/* The counts hold from step 2 to 6, though the owners change; in step 8 there is no record at all. */
static int32_t count_records(int caller)
{
    return step == 8 ? 0
                     : (int32_t)(mixed((uint64_t)(step >= 2 && step <= 6 ? 2 : step), caller) % 5) *
                           (MOST_RECORDS / 4);
}

static int32_t id_of(int caller, int32_t position)
{
    return (int32_t)(100000 * step) + 100 * caller + position + 1;
}

/* In step 7 all go to one rank. */
static int32_t owner_of(int32_t id)
{
    return step == 7 ? INT32_MAX : (int32_t)(mixed(0, id) % 50);
}

static void give_records(struct call *call)
{
    const int32_t count = count_records(rank);
    if (count == 0 && (rank + step / 7) % 2)
        return;
    struct sidl_int__array *owners = sidl_int__array_createCol(1, &(int32_t){1}, &count);
    call->arrays[0] = new_array(2, (int32_t[]){WIDTH, count}, NULL, (enum storage)(step % STORAGES));
    call->arrays[1] = new_vector(count);
    call->arrays[2] = (struct sidl__array *)owners;
    if (has_tangent)
        call->arrays[3] = new_array(2, (int32_t[]){WIDTH, count}, NULL, ROWS);
    for (int32_t i = 0; i < WIDTH * count; i++) {
        const int32_t id = id_of(rank, i / WIDTH);
        *at(call->arrays[0], i) = id + 0.25 * (i % WIDTH);
        *at(call->arrays[1], i / WIDTH) = id;
        sidlArrayElem1(owners, 1 + i / WIDTH) = owner_of(id);
        if (has_tangent)
            *at(call->arrays[3], i) = -*at(call->arrays[0], i);
    }
}

static void require_record(struct sidl__array *arrays[], int32_t position, int32_t id)
{
    REQUIRE(position < count_of(arrays[1]));
    REQUIRE(sidl_int__array_get1((struct sidl_int__array *)arrays[2], position) == owner_of(id));
    require_element(arrays[1], position, id, 0);
    for (int32_t i = 0; i < WIDTH; i++) {
        require_element(arrays[0], WIDTH * position + i, id + 0.25 * i, 0);
        if (has_tangent)
            require_element(arrays[3], WIDTH * position + i, -id - 0.25 * i, 0);
    }
}

static void take_records(struct sidl__array *arrays[])
{
    int32_t count = 0;
    for (int caller = 0; caller < callers; caller++)
        for (int32_t i = 0; i < count_records(caller); i++)
            if (owner_of(id_of(caller, i)) % size == rank)
                require_record(arrays, count++, id_of(caller, i));
    sidl_prmi_ParallelArrayPart part;
    MUST(part = prmi_get_part("id", &ex));
    REQUIRE(count_of(arrays[1]) == count && sidl_prmi_ParallelArrayPart_getLength(part, 0, &ex) == count);
    release(part);
    step++;
}

static void answer_records(struct sidl__array *arrays[])
{
    struct sidl__array **answers = &arrays[3 + has_tangent];
    take_records(arrays);
    MUST(*answers = prmi_new_array("_retval", &(int64_t){0}, &(int64_t){0}, &ex));
    REQUIRE(count_of(*answers) == count_of(arrays[1]));
    for (int64_t i = 0; i < count_of(*answers); i++)
        *at(*answers, i) = -*at(arrays[1], i);
}

static void inject(enum mode mode)
{
    struct call calls[STEPS] = {0};
    for (step = 0; step < STEPS; step++) {
        give_records(&calls[step]);
        MUST(begin_call(&calls[step], has_tangent ? "inject_tl" : "inject", mode));
        poison(calls[step].arrays[0]);
        if (calls[step].arrays[2])
            memset(sidl_array_first(calls[step].arrays[2]), 0, (size_t)count_records(rank) * sizeof(int32_t));
    }
    for (step = 0; step < STEPS; step++) {
        MUST(end_call(&calls[step]));
        const struct sidl__array *answers = calls[step].arrays[3 + has_tangent];
        REQUIRE(mode == ONEWAY || count_of(answers) == count_records(rank));
        for (int32_t i = 0; i < count_of(answers); i++)
            require_element(answers, i, -id_of(rank, i), 0);
        clear_call(&calls[step]);
    }
    MUST(prmi_flush(model, &ex));
}

SCENE(routed_records_reach_their_owners_in_order_and_answers_return)
{
    for (int i = 0; i < 2 * MODES; i++) {
        const enum mode mode = (enum mode)(i % MODES);
        step = 0;
        has_tangent = i >= MODES;
        body = mode == ONEWAY ? take_records : answer_records;
        if (is_caller)
            inject(mode);
        meet();
        REQUIRE(step == STEPS);
    }
}

SCENE(routed_rarrays_go_there_and_back)
{
    for (step = 0; is_caller && step < STEPS; step++) {
        int32_t owners[MOST_RECORDS];
        double ids[MOST_RECORDS];
        for (int32_t i = 0; i < count_records(rank); i++) {
            ids[i] = id_of(rank, i);
            owners[i] = owner_of(id_of(rank, i));
        }
        MUST(field_Model_shift(model, owners, ids, count_records(rank), &ex));
        for (int32_t i = 0; i < count_records(rank); i++)
            REQUIRE(ids[i] == -id_of(rank, i));
    }
}

static void refuse_to_run(SIDL_UNUSED struct sidl__array *arrays[])
{
    REQUIRE(false);
}

/* Each caller rank has two records, and the last may have that owner or that many ids. */
static void inject_odd(enum mode mode, int32_t owner, int32_t ids)
{
    const bool is_odd = rank == size - 1;
    struct call call = {
        .arrays = {new_array(2, (int32_t[]){WIDTH, 2}, NULL, COLUMNS), new_vector(is_odd ? ids : 2),
                   (void *)sidl_int__array_create1dInit(2, (int32_t[]){3, is_odd ? owner : 0})}};
    make_call(&call, "inject", mode, refuse_to_run);
    clear_call(&call);
}

SCENE(routed_records_that_are_wrong_raise_on_all_ranks)
{
    for (enum mode mode = SYNCHRONOUS; mode < MODES; mode++) {
        REFUSED("the owner at position 1 is -1", inject_odd(mode, -1, 2));
        REFUSED("local length 3 in dimension 0, where it is like another that has 2", inject_odd(mode, 0, 3));
    }
    for (int setter = 0; setter < 2; setter++) {
        sidl_prmi_ParallelArrayPart part = new_part();
        PART(setPartToCyclic, part, 0);
        MUST(prmi_set_part(model, "id", setter == is_caller ? part : NULL, &ex));
        release(part);
        REFUSED("its records are routed", inject_odd(SYNCHRONOUS, 0, 2));
    }
}
