/* Scenes of ragged records, and of arrays that are like them. */
#include "tests/prmi/layouts/holding.h"

enum { STEPS = 10, WIDTH = 3 };
static const int64_t unknown[2];

/* Of the call that this rank makes or runs. */
static int64_t step;
static int twins;

/* The counts hold from step 2 to 6, and in step 8 there is no record at all. */
static struct range records_of(int its_rank, int ranks)
{
    struct range range = {0};
    for (int each = 0; each <= its_rank && step != 8; each++) {
        range.first = range.end;
        range.end += (int64_t)(mixed((uint64_t)(step >= 2 && step <= 6 ? 2 : step), each + ranks) % 4) * 3;
    }
    return range;
}

static struct range own_records(void)
{
    return records_of(rank, size);
}

static int64_t count_theirs(void)
{
    const int ranks = is_caller ? callees : callers;
    return records_of(ranks - 1, ranks).end;
}

static struct range own_block(void)
{
    return block_of(count_theirs(), rank, size);
}

static double value_of(int64_t record, int64_t column, double factor)
{
    return factor * (double)(10000 * step + 10 * record + column + 1);
}

/* With a width of 0 it has one dimension. Its bounds mean nothing, and it may be NULL if it is empty. */
static struct sidl__array *make_records(struct range range, int32_t width, double factor)
{
    const int32_t count = (int32_t)(range.end - range.first);
    if (count == 0 && (rank + step / 7) % 2)
        return NULL;
    struct sidl__array *array = new_array(width ? 2 : 1, (int32_t[]){count, width}, (int32_t[]){7 * rank, 0},
                                          (enum storage)(step % STORAGES));
    for (int64_t i = 0; i < count_of(array); i++)
        *at(array, i) = value_of(range.first + i % count, i / count, factor);
    return array;
}

static void require_records(const struct sidl__array *array, struct range range, int32_t width, double factor)
{
    const int64_t count = range.end - range.first;
    REQUIRE(count_of(array) == count * (width ? width : 1));
    for (int64_t i = 0; i < count_of(array); i++)
        require_element(array, i, value_of(range.first + i % count, i / count, factor), 0);
}

/* What the calls of a run give, and what they expect. */
struct run {
    const char *name;
    enum mode mode;
    void (*prepare)(struct call *call);
    method_body *body;
    void (*check)(const struct call *call); /* may be NULL */
};

static void make_run(const struct run *run)
{
    struct call calls[STEPS] = {0};
    for (step = 0; step < STEPS; step++) {
        if (run->prepare)
            run->prepare(&calls[step]);
        MUST(begin_call(&calls[step], run->name, run->mode));
        if (calls[step].method->params->mode == SIDL_MODE_IN)
            poison(calls[step].arrays[0]);
    }
    for (step = 0; step < STEPS; step++) {
        MUST(end_call(&calls[step]));
        if (run->check)
            run->check(&calls[step]);
        clear_call(&calls[step]);
    }
    MUST(prmi_flush(model, &ex));
}

/* In each mode up to the run's. */
static void play(struct run run)
{
    const enum mode last = run.mode;
    twins = strstr(run.name, "_tl") ? 2 : 1;
    body = run.body;
    meet();
    for (run.mode = SYNCHRONOUS; run.mode <= last; run.mode++) {
        step = 0;
        if (is_caller)
            make_run(&run);
        meet();
        REQUIRE(step == STEPS);
    }
}

static void give_own(struct call *call)
{
    for (int twin = 0; twin < twins; twin++)
        call->arrays[twin] = make_records(own_records(), 0, 1 + twin);
}

static void take_block(struct sidl__array *arrays[])
{
    sidl_prmi_ParallelArrayPart part;
    MUST(part = prmi_get_part("a", &ex));
    REQUIRE(sidl_prmi_ParallelArrayPart_getUpper(part, 0, &ex) == count_theirs() - 1);
    REQUIRE(count_of(arrays[0]) == 0 || arrays[0]->d_lower[0] == own_block().first);
    release(part);
    for (int twin = 0; twin < twins; twin++)
        require_records(arrays[twin], own_block(), 0, 1 + twin);
    step++;
}

SCENE(ragged_records_come_in_blocks)
{
    play((struct run){"log", ONEWAY, give_own, .body = take_block});
    play((struct run){"log_tl", ONEWAY, give_own, .body = take_block});
    play((struct run){"relaxedLog", ONEWAY, give_own, .body = take_block});
}

static void return_own(struct sidl__array *arrays[])
{
    for (int twin = 0; twin < twins; twin++)
        arrays[twin] = make_records(own_records(), 0, 1 + twin);
    step++;
}

static void check_block(const struct call *call)
{
    for (int twin = 0; twin < twins; twin++)
        require_records(call->arrays[twin], own_block(), 0, 1 + twin);
}

SCENE(ragged_results_come_in_blocks)
{
    play((struct run){"drain", NONBLOCKING, NULL, return_own, check_block});
    play((struct run){"drain_tl", NONBLOCKING, NULL, return_own, check_block});
}

static void negate_block(struct sidl__array *arrays[])
{
    take_block(arrays);
    for (int twin = 0; twin < twins; twin++)
        for (int64_t i = 0; i < count_of(arrays[twin]); i++)
            *at(arrays[twin], i) *= -1;
}

static void check_negated(const struct call *call)
{
    for (int twin = 0; twin < twins; twin++)
        require_records(call->arrays[twin], own_records(), 0, -1 - twin);
}

SCENE(ragged_inout_records_go_back_as_they_came)
{
    play((struct run){"push", NONBLOCKING, give_own, negate_block, check_negated});
    play((struct run){"push_tl", NONBLOCKING, give_own, negate_block, check_negated});
}

SCENE(ragged_can_be_said_in_a_part)
{
    sidl_prmi_ParallelArrayPart part = new_part();
    PART(setPartToRagged, part, 0);
    set_part("a", part);
    play((struct run){"put1", ONEWAY, give_own, .body = take_block});
    play((struct run){"get1", NONBLOCKING, NULL, return_own, check_block});
    play((struct run){"turn1", NONBLOCKING, give_own, negate_block, check_negated});
}

static void require_cyclic(const struct sidl__array *array)
{
    REQUIRE(count_of(array) == (count_theirs() + size - 1 - rank) / size);
    for (int64_t i = 0; i < count_of(array); i++)
        require_element(array, i, value_of(rank + i * size, 0, 1), 0);
}

static void take_cyclic(struct sidl__array *arrays[])
{
    require_cyclic(arrays[0]);
    step++;
}

static void check_cyclic(const struct call *call)
{
    require_cyclic(call->arrays[0]);
}

SCENE(ragged_records_go_by_the_receivers_part)
{
    sidl_prmi_ParallelArrayPart part = new_part();
    PART(setPartToCyclic, part, 0);
    set_part(is_caller ? "drain.a" : "a", part);
    play((struct run){"log", ONEWAY, give_own, .body = take_cyclic});
    if (!is_caller)
        set_part("a", NULL);
    play((struct run){"drain", NONBLOCKING, NULL, return_own, check_cyclic});
}

static void ask(struct call *call)
{
    for (size_t twin = 0; twin < (size_t)twins; twin++)
        call->arrays[2 * twin] = make_records(own_records(), WIDTH, 1 + (double)twin);
}

static void predict(struct sidl__array *arrays[])
{
    const struct range block = own_block();
    const int64_t count = block.end - block.first;
    for (size_t twin = 0; twin < (size_t)twins; twin++) {
        struct sidl__array **answers = &arrays[2 * twin + 1];
        require_records(arrays[2 * twin], block, WIDTH, 1 + (double)twin);
        MUST(*answers = prmi_new_array(twin ? "y_tl" : "y", unknown, (int64_t[]){0, 1}, &ex));
        REQUIRE(count_of(*answers) == 2 * count);
        for (int64_t i = 0; i < 2 * count; i++)
            *at(*answers, i) = -*at(arrays[2 * twin], i);
    }
    sidl_prmi_ParallelArrayPart part;
    MUST(part = prmi_get_part("y", &ex));
    REQUIRE(count == 0 || sidl_prmi_ParallelArrayPart_getGlobalIndex(part, 0, 0, &ex) == block.first);
    release(part);
    step++;
}

static void check_answers(const struct call *call)
{
    for (size_t twin = 0; twin < (size_t)twins; twin++) {
        const struct sidl__array *answers = call->arrays[2 * twin + 1];
        require_records(answers, own_records(), 2, -1 - (double)twin);
        REQUIRE(count_of(answers) == 0 || answers->d_lower[0] == call->arrays[0]->d_lower[0]);
    }
}

SCENE(ragged_questions_get_their_answers)
{
    play((struct run){"predict", NONBLOCKING, ask, predict, check_answers});
    play((struct run){"predict_tl", NONBLOCKING, ask, predict, check_answers});
    play((struct run){"spelled", NONBLOCKING, ask, predict, check_answers});
}

static void sample(struct sidl__array *arrays[])
{
    const struct range own = own_records();
    arrays[0] = make_records(own, 0, 2);
    arrays[1] = make_records(own, 0, 1);
    arrays[2] = new_array(2, (int32_t[]){WIDTH, (int32_t)(own.end - own.first)}, NULL, ROWS);
    for (int64_t i = 0; i < count_of(arrays[2]); i++)
        *at(arrays[2], i) = value_of(own.first + i / WIDTH, i % WIDTH, 1);
    step++;
}

static void check_samples(const struct call *call)
{
    const struct range block = own_block();
    require_records(call->arrays[0], block, 0, 2);
    require_records(call->arrays[1], block, 0, 1);
    REQUIRE(count_of(call->arrays[2]) == WIDTH * (block.end - block.first));
    for (int64_t i = 0; i < count_of(call->arrays[2]); i++)
        require_element(call->arrays[2], i, value_of(block.first + i / WIDTH, i % WIDTH, 1), 0);
}

SCENE(ragged_results_can_be_like_each_other)
{
    play((struct run){"sample", NONBLOCKING, NULL, sample, check_samples});
}

/* In a local call the result and its part follow the caller's own array, whatever bounds are given. */
static void predict_locally(struct sidl__array *arrays[])
{
    const struct range block = block_of(11, rank, size);
    const int64_t uppers[] = {10, 0, 1000, -7};
    sidl_prmi_ParallelArrayPart part;
    THROWS("sidl.PreViolation", "the caller's own array", prmi_get_part("x", &ex));
    for (size_t i = 0; i < sizeof uppers / sizeof *uppers; i++) {
        if (i > 0)
            sidl__array_deleteRef(arrays[1]);
        MUST(arrays[1] = prmi_new_array("y", unknown, (int64_t[]){uppers[i], 1}, &ex));
        MUST(part = prmi_get_part("y", &ex));
        REQUIRE(count_of(arrays[1]) == 2 * (block.end - block.first));
        REQUIRE(sidl_prmi_ParallelArrayPart_getLength(part, 0, &ex) == block.end - block.first);
        release(part);
    }
}

SCENE(ragged_answers_can_be_made_in_a_local_call)
{
    struct call call = {0};
    if (is_caller)
        return;
    step = 0;
    body = predict_locally;
    call.arrays[0] = make_records(block_of(11, rank, size), WIDTH, 1);
    MUST(begin_call(&call, "predict", SYNCHRONOUS));
    REQUIRE(call.arrays[1] != NULL);
    clear_call(&call);
}

/* A rank makes its call only once the rank before it has returned from its own. */
static void ask_in_turn(struct call *call, void (*prepare)(struct call *call))
{
    if (rank > 0 && step == 0)
        MPI_Recv(NULL, 0, MPI_BYTE, rank - 1, 0, prmi_comm(), MPI_STATUS_IGNORE);
    if (rank < size - 1 && step == STEPS - 1)
        MPI_Send(NULL, 0, MPI_BYTE, rank + 1, 0, prmi_comm());
    prepare(call);
}

static void give_in_turn(struct call *call)
{
    ask_in_turn(call, give_own);
}

/* On the mpi transport a call leaves only while its rank is in the library, so it waits. */
SCENE(ragged_asynchronous_calls_wait_for_no_other_rank)
{
    const struct run runs[] = {{"log", ONEWAY, give_in_turn, .body = take_block},
                               {"push", NONBLOCKING, give_in_turn, negate_block, check_negated}};
    twins = 1;
    for (size_t i = 0; i < 2 && !(getenv("PRMI_TRANSPORT") && strcmp(getenv("PRMI_TRANSPORT"), "mpi") == 0);
         i++) {
        step = 0;
        body = runs[i].body;
        if (is_caller)
            make_run(&runs[i]);
        meet();
        REQUIRE(step == STEPS);
    }
}
