/* The tree on its own, with an owner that knows nothing of calls, under a seeded scheduler. */
#include <stdio.h>
#include <sys/param.h>

#include "bench/scale/network.h"
#include "prmi/caller/caller.h"
#include "prmi/tree/neighbour.h"
#include "prmi/tree/record.h"
#include "prmi/tree/vote.h"
#include "tests/support/random.h"
#include "tests/support/runner.h"

enum { MOST_RANKS = 70, CROWD = 2000, VOTES = 3, POSTS = VOTES, ROUNDS = 300 };
enum { UP = PRMI_TREE_OWNERS_KINDS, DOWN, TO_ROOT, UNKNOWN };

static const struct sidl_reader nothing;

/* Each record's number counts those of its kind from its sender. */
static struct member {
    struct prmi_tree tree;
    struct prmi_ballot ballots[VOTES];
    uint64_t at_parent, at_root, from_root; /* how many records have come there from this rank; and here */
    int breaks;
    struct prmi_caller caller;
    size_t bytes; /* that its neighbours have sent it */
} members[CROWD];

static bool from_child(struct prmi_tree *tree, int32_t child, const struct prmi_record *record,
                       struct sidl_reader bytes)
{
    if (record->kind != UP)
        return false;
    const int32_t rank = (int32_t)sidl_get_u32(&bytes);
    CU_ASSERT_FATAL(rank == tree->children[child].rank && record->number == members[rank].at_parent++);
    return true;
}

static bool from_parent(struct prmi_tree *tree, const struct prmi_record *record,
                        SIDL_UNUSED struct sidl_reader bytes)
{
    CU_ASSERT_FATAL(record->kind == DOWN && record->number == members[tree->rank].from_root++);
    return true;
}

static bool at_root(struct prmi_tree *tree, const struct prmi_record *record, struct sidl_reader bytes)
{
    CU_ASSERT_FATAL(tree->rank == 0 && record->kind == TO_ROOT &&
                    record->number == members[sidl_get_u32(&bytes)].at_root++);
    return true;
}

static void flushing(SIDL_UNUSED struct prmi_tree *tree)
{
}

static void broken(struct prmi_tree *tree)
{
    members[tree->rank].breaks++;
}

static void start(int size, int fan_out)
{
    static const struct prmi_tree_owner owner = {from_child, from_parent, at_root,
                                                 flushing,   broken,      .name = "test"};
    memset(members, 0, (size_t)size * sizeof *members);
    for (int rank = 0; rank < size; rank++) {
        struct prmi_tree *tree = &members[rank].tree;
        prmi_tree_start(tree, &owner);
        prmi_tree_place(tree, rank, size, fan_out, 1);
        if (rank == 0)
            continue;
        struct sidl_channel *far;
        prmi_tree_join(tree, network_open(rank, tree->parent.rank, &prmi_tree_handler, &tree->parent, &far));
        prmi_tree_accept(&members[tree->parent.rank].tree, far);
    }
}

static void end(int size)
{
    for (int rank = 0; rank < size; rank++) {
        prmi_tree_end(&members[rank].tree);
        prmi_caller_free(&members[rank].caller);
        for (int vote = 0; vote < VOTES; vote++)
            prmi_ballot_clear(&members[rank].ballots[vote]);
    }
    network_reset();
}

static void deliver_all(struct random *random)
{
    do
        sidl_loop_turn();
    while (network_deliver(random_fraction(random)) >= 0);
}

/* Some ranks cast nothing. */
static struct sidl_reader share_of(int rank, int vote)
{
    return sidl_reader_of(&"abcdefgh"[vote], (size_t)(rank + vote) % 4);
}

static void cast(int rank, int vote)
{
    const struct prmi_vote_id id = {.round = (uint32_t)vote};
    prmi_vote_cast(&members[rank].tree, &id, share_of(rank, vote), &members[rank].ballots[vote]);
}

static void post(int rank, uint64_t number)
{
    struct prmi_tree *tree = &members[rank].tree;
    const struct sidl_reader sender = sidl_reader_of(&tree->rank, sizeof tree->rank);
    prmi_tree_to_root(tree, &(struct prmi_record){TO_ROOT, .number = number}, sender);
    if (rank > 0)
        prmi_tree_up(tree, &(struct prmi_record){UP, .number = number}, sender, nothing);
    else
        prmi_tree_down(tree, &(struct prmi_record){DOWN, .number = number}, nothing, nothing);
}

static void check_result(int size, int vote)
{
    struct sidl_buffer all = {0};
    for (int rank = 0; rank < size; rank++) {
        const struct sidl_reader share = share_of(rank, vote);
        if (share.left == 0)
            continue;
        sidl_put_u32(&all, (uint32_t)rank);
        sidl_put_block(&all, share.at, share.left);
    }
    for (int rank = 0; rank < size; rank++) {
        struct prmi_ballot *ballot = &members[rank].ballots[vote];
        CU_ASSERT_FATAL(prmi_ballot_is_decided(ballot) && !ballot->is_void &&
                        ballot->result.size == all.size);
        CU_ASSERT_FATAL(all.size == 0 || memcmp(ballot->result.data, all.data, all.size) == 0);
    }
    sidl_buffer_free(&all);
}

static int start_any(struct random *random, int least)
{
    const int size = (int)random_between(random, least, random_one_in(random, 8) ? MOST_RANKS : 9);
    start(size, random_one_in(random, 3) ? PRMI_MOST_CHILDREN : (int)random_between(random, 1, 4));
    deliver_all(random);
    return size;
}

TEST(records_come_in_order_and_all_ranks_learn_what_all_have_cast)
{
    struct random random = random_start();
    sidl_loop_lock();
    for (int round = 0; round < ROUNDS; round++) {
        const int size = start_any(&random, 1);
        for (int turn = 0; turn < POSTS * size; turn++) {
            post(turn % size, (uint64_t)(turn / size));
            cast(turn % size, (turn / size + turn % size) % VOTES);
            if (random_one_in(&random, 2))
                prmi_tree_flush(&members[random_below(&random, (size_t)size)].tree);
            network_deliver(random_fraction(&random));
        }
        deliver_all(&random);
        for (const struct member *each = members; each < members + size; each++)
            CU_ASSERT_FATAL(each->at_root == POSTS && !each->breaks &&
                            (each == members || (each->at_parent == POSTS && each->from_root == POSTS)));
        for (int vote = 0; vote < VOTES; vote++)
            check_result(size, vote);
        end(size);
    }
    sidl_loop_unlock();
    test_keep_descriptors();
}

TEST(a_death_a_missed_record_or_an_unknown_one_breaks_it_everywhere_and_voids_the_votes)
{
    struct random random = random_start();
    sidl_loop_lock();
    for (int round = 0; round < ROUNDS; round++) {
        const int size = start_any(&random, 2);
        const int odd = (int)random_between(&random, round % 3 == 0, size - 1);
        for (int rank = 0; rank < size; rank++)
            if (rank != odd)
                cast(rank, 0);
        if (round % 3 == 0)
            prmi_tree_up(&members[odd].tree, &(struct prmi_record){.kind = UNKNOWN}, nothing, nothing);
        else if (round % 3 == 1)
            prmi_tree_miss_record(&members[odd].tree);
        else
            network_kill(odd, random_next(&random));
        deliver_all(&random);
        char expected[64], text[256];
        snprintf(expected, sizeof expected, "rank %d of the test's %d was lost", odd, size);
        for (const struct member *each = members; each < members + size; each++) {
            if (each == &members[odd])
                continue;
            prmi_fault_summarize(prmi_bytes_of(&each->tree.broken), text, sizeof text);
            CU_ASSERT_FATAL(each->breaks == 1 && each->ballots[0].is_void && strstr(text, expected));
        }
        end(size);
    }
    sidl_loop_unlock();
    test_keep_descriptors();
}

/* Makes each member a caller rank that has been welcomed to the same object, and needs no channel. */
static void welcome_all(struct random *random, int size)
{
    for (int rank = 0; rank < size; rank++)
        members[rank].caller =
            (struct prmi_caller){{.callers = size, .caller = rank},
                                 .tree = &members[rank].tree,
                                 .is_dialled = true,
                                 .welcome = {.cohort = 1,
                                             .object = 1,
                                             .window_calls = 1 + random_below(random, 1000),
                                             .window_bytes = 1 + random_below(random, 1000)}};
}

static void vote_all(struct random *random, int size, void (*vote)(struct prmi_caller *caller))
{
    for (int rank = 0; rank < size; rank++)
        vote(&members[rank].caller);
    deliver_all(random);
}

static void fail_to_connect(struct prmi_caller *caller)
{
    prmi_fault_say(&caller->faults, PRMI_FAULT_TIMEOUT, "rank %05d has failed.", caller->opening.caller);
}

/* Has some ranks fail or reach another object, and writes what all must then say; nothing if they connect. */
static void upset_some(struct random *random, int size, struct sidl_buffer *expected)
{
    for (int rank = 0; rank < size; rank++) {
        struct prmi_caller *caller = &members[rank].caller;
        const bool fails = random_one_in(random, 2 * (size_t)size);
        if (fails)
            fail_to_connect(caller);
        if (random_one_in(random, (size_t)size))
            *(random_one_in(random, 2) ? &caller->welcome.object : &caller->welcome.cohort) = 2;
        const struct prmi_welcome *first = &members[0].caller.welcome;
        if (expected->size == 0 && fails)
            sidl_buffer_printf(expected, "rank %05d has failed.", rank);
        else if (expected->size == 0 &&
                 (caller->welcome.object != first->object || caller->welcome.cohort != first->cohort))
            sidl_buffer_printf(expected, "caller ranks 0 and %d have reached different objects", rank);
    }
}

TEST(callers_connect_with_the_narrowest_window_or_all_name_the_lowest_odd_rank)
{
    struct random random = random_start();
    sidl_loop_lock();
    for (int round = 0; round < 4 * ROUNDS; round++) {
        const int size = start_any(&random, 2);
        struct sidl_buffer expected = {0};
        welcome_all(&random, size);
        upset_some(&random, size, &expected);
        struct prmi_welcome narrowest = members[0].caller.welcome;
        for (const struct member *each = members; each < members + size; each++)
            prmi_welcome_narrow(&narrowest, each->caller.welcome.window_calls,
                                each->caller.welcome.window_bytes);
        vote_all(&random, size, prmi_caller_vote_on_connecting);
        for (const struct member *each = members; each < members + size; each++) {
            const struct prmi_caller *caller = &each->caller;
            char text[256];
            prmi_fault_summarize(prmi_bytes_of(&caller->refusal), text, sizeof text);
            CU_ASSERT_FATAL(caller->is_connected == (expected.size == 0) &&
                            strstr(text, sidl_buffer_text(&expected)));
            CU_ASSERT_FATAL(!caller->is_connected ||
                            (caller->welcome.window_calls == narrowest.window_calls &&
                             caller->welcome.window_bytes == narrowest.window_bytes));
        }
        sidl_buffer_free(&expected);
        end(size);
    }
    sidl_loop_unlock();
    test_keep_descriptors();
}

static struct sidl_sink *count_message(void *neighbour, const void *bytes, size_t size, size_t body_size)
{
    members[((struct prmi_neighbour *)neighbour)->tree->rank].bytes += size;
    return prmi_tree_handler.message(neighbour, bytes, size, body_size);
}

static void count_bytes(struct prmi_tree *tree)
{
    static struct sidl_channel_handler counting;
    counting = prmi_tree_handler;
    counting.message = count_message;
    if (tree->parent.channel)
        tree->parent.channel->handler = &counting;
    for (int32_t child = 0; child < tree->child_count; child++)
        tree->children[child].channel->handler = &counting;
}

/* The most bytes that any rank gets when all vote so. */
static size_t cost_of(struct random *random, int size, void (*vote)(struct prmi_caller *caller),
                      bool (*holds)(const struct member *member, int size))
{
    size_t most = 0;
    start(size, 4);
    deliver_all(random);
    welcome_all(random, size);
    for (int rank = 0; rank < size; rank++)
        count_bytes(&members[rank].tree);
    vote_all(random, size, vote);
    for (const struct member *each = members; each < members + size; each++) {
        CU_ASSERT_FATAL(holds(each, size));
        most = MAX(most, each->bytes);
    }
    end(size);
    printf("%d ranks: at most %zu bytes each\n", size, most);
    return most;
}

static void check_cost(void (*vote)(struct prmi_caller *caller),
                       bool (*holds)(const struct member *member, int size))
{
    struct random random = random_start();
    sidl_loop_lock();
    const size_t among_few = cost_of(&random, 100, vote, holds);
    CU_ASSERT(among_few > 0 && cost_of(&random, CROWD, vote, holds) == among_few);
    sidl_loop_unlock();
    test_keep_descriptors();
}

static bool is_connected(const struct member *member, SIDL_UNUSED int size)
{
    return member->caller.is_connected;
}

TEST(connecting_costs_a_rank_no_more_in_a_crowd)
{
    check_cost(prmi_caller_vote_on_connecting, is_connected);
}

static void vote_as_failed(struct prmi_caller *caller)
{
    fail_to_connect(caller);
    prmi_caller_vote_on_connecting(caller);
}

static bool has_refusal_of_rank_0(const struct member *member, SIDL_UNUSED int size)
{
    char text[256];
    prmi_fault_summarize(prmi_bytes_of(&member->caller.refusal), text, sizeof text);
    return strstr(text, "rank 00000 has failed.");
}

TEST(a_failure_of_all_to_connect_costs_a_rank_no_more_in_a_crowd)
{
    check_cost(vote_as_failed, has_refusal_of_rank_0);
}

static void vote_on_loss(struct prmi_caller *caller)
{
    caller->oneways = (uint64_t)caller->opening.caller;
    caller->standing.failed = caller->opening.caller == 42 ? 7 : 0;
    prmi_caller_vote_on_loss(caller);
}

static bool has_furthest_standing(const struct member *member, int size)
{
    return member->caller.standing.oneways == (uint64_t)size - 1 && member->caller.standing.failed == 7;
}

TEST(a_loss_costs_a_rank_no_more_in_a_crowd)
{
    check_cost(vote_on_loss, has_furthest_standing);
}

/* All ranks from 3 on cannot take the results. */
static void vote_on_results(struct prmi_caller *caller)
{
    const int32_t rank = caller->opening.caller;
    prmi_call_vote_on_results(&(struct prmi_call){.lane = &(struct prmi_caller_lane){.caller = caller}},
                              rank >= 3 ? sidl_reader_of(&rank, sizeof rank) : nothing,
                              members[rank].ballots);
}

static bool has_share_of_rank_3(const struct member *member, SIDL_UNUSED int size)
{
    struct sidl_reader result = prmi_bytes_of(&member->ballots[0].result);
    const uint32_t rank = sidl_get_u32(&result);
    struct sidl_reader share = sidl_get_block(&result);
    return rank == 3 && sidl_get_u32(&share) == 3;
}

TEST(refused_results_cost_a_rank_no_more_in_a_crowd)
{
    check_cost(vote_on_results, has_share_of_rank_3);
}
