/* The tree on its own, with an owner that knows nothing of calls, under a seeded scheduler. */
#include <stdio.h>

#include "prmi/tree/neighbour.h"
#include "prmi/tree/record.h"
#include "prmi/tree/vote.h"
#include "tests/prmi/simulation/network.h"
#include "tests/support/runner.h"

enum { MOST_RANKS = 70, VOTES = 3, POSTS = VOTES, ROUNDS = 300 };
enum { UP = PRMI_TREE_OWNERS_KINDS, DOWN, TO_ROOT, UNKNOWN };

static const struct sidl_reader nothing;

/* Each record's number counts those of its kind from its sender. */
static struct member {
    struct prmi_tree tree;
    struct prmi_ballot ballots[VOTES];
    uint64_t at_parent, at_root, from_root; /* how many records have come there from this rank; and here */
    int breaks;
} members[MOST_RANKS];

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
    static const struct prmi_tree_owner owner = {from_child, from_parent, at_root, flushing, broken, "test"};
    memset(members, 0, sizeof members);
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
        for (int vote = 0; vote < VOTES; vote++)
            prmi_ballot_clear(&members[rank].ballots[vote]);
    }
    network_reset();
}

static void deliver_all(struct random *random)
{
    do
        sidl_loop_turn();
    while (network_deliver(random) >= 0);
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
            network_deliver(&random);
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
            network_kill(odd, &random);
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
