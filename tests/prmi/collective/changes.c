/* Scenes of layouts that change while calls are under way, and their methods. */
#include "suite_Subject_Impl.h"
#include "tests/prmi/collective/scene.h"

#define SELF SIDL_UNUSED suite_Subject self

enum { UNDEALT = -1, BLOCK = 40, TICKETS = 4 };

static int32_t dealt = UNDEALT;

static void weigh(int64_t n, struct sidl_long__array *a, bool is_in_order, sidl_BaseInterface *_ex)
{
    REQUIRE(n == ++counts.steps);
    sidl_prmi_ParallelArrayPart part = prmi_get_part("a", _ex);
    for (int32_t i = 0; i < sidlLength(a, 0); i++, counts.elements++) {
        const int64_t global = sidl_prmi_ParallelArrayPart_getGlobalIndex(part, 0, i, _ex);
        REQUIRE(sidlArrayElem1(a, sidlLower(a, 0) + i) == 1000 * n + global);
        REQUIRE(!is_in_order || dealt <= 0 || global / dealt % size == rank);
    }
    release(part);
}

void impl_suite_Subject_weigh(SELF, int64_t n, struct sidl_long__array *a, sidl_BaseInterface *_ex)
{
    require_equal_everywhere(n);
    weigh(n, a, true, _ex);
}

void impl_suite_Subject_weighOneway(SELF, int64_t n, struct sidl_long__array *a, sidl_BaseInterface *_ex)
{
    weigh(n, a, true, _ex);
}

void impl_suite_Subject_weighLater(SELF, int64_t n, struct sidl_long__array **a, sidl_BaseInterface *_ex)
{
    weigh(n, *a, true, _ex);
    for (int32_t i = sidlLower(*a, 0); i <= sidlUpper(*a, 0); i++)
        sidlArrayElem1(*a, i) *= -1;
}

void impl_suite_Subject_weighAlone(SELF, int64_t n, struct sidl_long__array *a, sidl_BaseInterface *_ex)
{
    weigh(n, a, false, _ex);
}

int64_t impl_suite_Subject_weighed(SELF, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    dealt = UNDEALT;
    return counts.elements;
}

void impl_suite_Subject_deal(SELF, int32_t block, sidl_BaseInterface *_ex)
{
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(_ex);
    if (block > 0)
        sidl_prmi_ParallelArrayPart_setPartToBlockCyclic(part, 0, block, _ex);
    else if (rank == size - 1)
        sidl_prmi_ParallelArrayPart_setPart(part, 0, 3, 3, 1, _ex);
    prmi_set_part(self, "a", part, _ex);
    dealt = block;
    release(part);
}

static struct sidl_long__array *fill(int64_t n, int32_t lower, int32_t upper)
{
    struct sidl_long__array *a = sidl_long__array_createCol(1, &lower, &upper);
    for (int32_t i = lower; i <= upper; i++)
        sidlArrayElem1(a, i) = 1000 * n + i;
    return a;
}

/* So that a call which read the array after it had returned would be found out. */
static void spoil(struct sidl_long__array *a)
{
    memset(sidl_long__array_first(a), 0xff, (size_t)sidlLength(a, 0) * sizeof(int64_t));
    sidl_long__array_deleteRef(a);
}

SCENE(one_ranks_array_grows_in_a_stream_of_oneway_calls)
{
    const int64_t calls = setting("SUITE_CALLS", 300);
    for (int64_t n = 1; n <= calls; n++) {
        struct sidl_long__array *a =
            fill(n, BLOCK * rank, BLOCK * rank + BLOCK - 1 + (rank == size - 1 && n > calls / 2));
        MUST(suite_Subject_weighOneway(subject, n, a, &ex));
        spoil(a);
    }
    MUST(prmi_flush(subject, &ex));
    REQUIRE(suite_Subject_weighed(subject, &ex) == calls * BLOCK * size + calls - calls / 2);
}

struct open_call {
    sidl_rmi_Ticket ticket;
    int64_t n;
    int32_t lower, upper;
};

static void receive(suite_Subject subject, struct open_call *call)
{
    if (!call->ticket)
        return;
    struct sidl_long__array *a = fill(0, call->lower, call->upper);
    MUST(suite_Subject_weighLater_recv(subject, call->ticket, &a, &ex));
    for (int32_t i = call->lower; i <= call->upper; i++)
        REQUIRE(sidlArrayElem1(a, i) == -(1000 * call->n + i));
    sidl_long__array_deleteRef(a);
    release(call->ticket);
    call->ticket = NULL;
}

/* One border moves at a time, so most ranks know nothing of a change. */
SCENE(random_changes_on_both_sides_cost_no_call_in_any_mode)
{
    struct random random = {(uint64_t)setting("TEST_SEED", 1)};
    struct open_call open[TICKETS] = {0};
    int32_t borders[LAYOUT_RANKS + 1], block = UNDEALT;
    int64_t elements = 0;
    for (int i = 0; i <= size; i++)
        borders[i] = BLOCK * i;
    for (int64_t n = 1; n <= setting("SUITE_CALLS", 300); n++) {
        const int moved = (int)random_between(&random, 1, size);
        if (random_one_in(&random, 4))
            borders[moved] = BLOCK * moved + (int32_t)random_between(&random, -BLOCK / 2, BLOCK / 2);
        if (random_one_in(&random, 12))
            MUST(suite_Subject_deal(subject, block = (int32_t)random_below(&random, 4), &ex));
        struct sidl_long__array *a = fill(n, borders[rank], borders[rank + 1] - 1);
        struct open_call *call = &open[n % TICKETS];
        const size_t mode = random_below(&random, 12);
        if (mode == 0) {
            MUST(suite_Subject_weigh(subject, n, a, &ex));
        } else if (mode <= 2 && block != 0) {
            receive(subject, call);
            MUST(*call = (struct open_call){suite_Subject_weighLater_send(subject, n, a, &ex), n,
                                            borders[rank], borders[rank + 1] - 1});
        } else {
            MUST((mode <= 6 ? suite_Subject_weighAlone : suite_Subject_weighOneway)(subject, n, a, &ex));
        }
        elements += block == 0 ? 1 : borders[size];
        spoil(a);
    }
    for (int i = 0; i < TICKETS; i++)
        receive(subject, &open[i]);
    MUST(prmi_flush(subject, &ex));
    REQUIRE(suite_Subject_weighed(subject, &ex) == elements);
}

static void serve_with_other_parts_each_step(suite_Subject subject)
{
    for (int32_t step = 1; step <= 20; step++) {
        MUST(suite_Subject_deal(subject, step % 3 + 1, &ex));
        MUST(prmi_serve_calls(subject, 1, &ex));
        REQUIRE(counts.steps == step);
    }
    dealt = UNDEALT;
    MUST(prmi_serve_clients(1, &ex));
}

SCENE_SERVED_BY(a_model_that_rebalances_between_steps_gets_each_steps_field, serve_with_other_parts_each_step)
{
    for (int64_t n = 1; n <= 20; n++) {
        struct sidl_long__array *a = fill(n, BLOCK * rank, BLOCK * rank + BLOCK - 1);
        MUST(suite_Subject_weighOneway(subject, n, a, &ex));
        spoil(a);
    }
}

int64_t impl_suite_Subject_dealOut(SELF, int32_t block, int64_t length, struct sidl_double__array **a,
                                   sidl_BaseInterface *_ex)
{
    int64_t dirty = 0;
    impl_suite_Subject_deal(self, block, _ex);
    dealt = UNDEALT;
    MUST(*a = (struct sidl_double__array *)prmi_new_array("a", (int64_t[]){0}, (int64_t[]){length - 1}, &ex));
    sidl_prmi_ParallelArrayPart part = prmi_get_part("a", _ex);
    for (int32_t i = 0; i < sidlLength(*a, 0); i++) {
        const int64_t global = sidl_prmi_ParallelArrayPart_getGlobalIndex(part, 0, i, _ex);
        REQUIRE(global / block % size == rank);
        dirty += sidlArrayElem1(*a, sidlLower(*a, 0) + i) != 0;
        sidlArrayElem1(*a, sidlLower(*a, 0) + i) = (double)global;
    }
    release(part);
    return dirty;
}

SCENE(a_part_set_in_a_method_holds_for_its_results_which_begin_as_zeros)
{
    want_blocks(subject, "dealOut.a");
    for (int32_t call = 0; call < 6; call++) {
        struct sidl_double__array *a;
        int64_t dirty, length;
        MUST(dirty = suite_Subject_dealOut(subject, call / 2 + 1, 100000, &a, &ex));
        length = sidlLength(a, 0);
        MPI_Allreduce(MPI_IN_PLACE, &length, 1, MPI_INT64_T, MPI_SUM, prmi_comm());
        REQUIRE(dirty == 0 && length == 100000);
        require_multiple(a, 1);
    }
}

SCENE(a_local_call_makes_this_ranks_share)
{
    suite_Subject own = suite_Subject__create(&ex);
    struct sidl_double__array *a;
    MUST(suite_Subject_dealOut(own, 2, 6L * size, &a, &ex));
    REQUIRE(sidlLength(a, 0) == 6 &&
            sidl_double__array_get1(a, sidlLower(a, 0) + 3) == 2 * size + 2 * rank + 1);
    sidl_double__array_deleteRef(a);
    release(own);
}

/* Each rank has that many ones, at shuffled indices; callee rank 0 wants one of them. */
static void total_scattered(suite_Subject subject, int32_t length)
{
    struct sidl_long__array *indices = sidl_long__array_create1d(length);
    struct sidl_double__array *a = sidl_double__array_create1d(length);
    for (int32_t i = 0; i < length; i++) {
        sidlArrayElem1(indices, i) = (int64_t)i * size + rank;
        sidlArrayElem1(a, i) = 1;
    }
    random_shuffle(&(struct random){1}, sidl_long__array_first(indices), (size_t)length, sizeof(int64_t));
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(&ex);
    MUST(sidl_prmi_ParallelArrayPart_setPartToIndices(part, 0, indices, &ex));
    MUST(prmi_set_part(subject, "total.a", part, &ex));
    release(part);
    REQUIRE(suite_Subject_total(subject, a, &ex) == 1 || ex);
    sidl_long__array_deleteRef(indices);
    sidl_double__array_deleteRef(a);
}

/* The script makes PRMI_MAX_HEADER_BYTES 64K, which no list here fits, and PRMI_MAX_ARRAY_BYTES 1M. */
SCENE(solo_a_layout_that_is_too_large_fails_only_its_call)
{
    MUST(suite_Subject_want(subject, 7, &ex));
    MUST(total_scattered(subject, 50000));
    THROWS("sidl.RuntimeException", "indices or links for its plan, which is more than PRMI_MAX_ARRAY_BYTES",
           total_scattered(subject, 500000));
    MUST(total_scattered(subject, 60000));
}
