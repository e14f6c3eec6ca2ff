/* Joins what each subtree has cast on the way up, and hands rank 0's result down. */
#include "prmi/tree/vote.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "prmi/tree/record.h"

/* One open vote on this rank. */
struct prmi_tally {
    UT_hash_handle hh;
    struct prmi_vote_id id;
    struct prmi_ballot *ballot;
    int32_t missing;
    struct sidl_buffer shares[]; /* this rank's, then each child's */
};

static struct prmi_tally *find_tally(const struct prmi_tree *tree, const struct prmi_vote_id *id)
{
    struct prmi_tally *tally;
    HASH_FIND(hh, tree->tallies, id, sizeof *id, tally);
    return tally;
}

/* NULL if memory ran out, which breaks the tree. */
static struct prmi_tally *open_tally(struct prmi_tree *tree, const struct prmi_vote_id *id)
{
    struct prmi_tally *tally = find_tally(tree, id);
    if (tally)
        return tally;
    tally = calloc(1, sizeof *tally + ((size_t)tree->child_count + 1) * sizeof *tally->shares);
    if (tally) {
        tally->id = *id;
        tally->missing = tree->child_count + 1;
        HASH_ADD(hh, tree->tallies, id, sizeof *id, tally);
    }
    if (tally && tally->hh.tbl)
        return tally;
    free(tally);
    prmi_tree_miss_record(tree);
    return NULL;
}

static void decide(struct prmi_ballot *ballot, struct sidl_reader result, bool is_void)
{
    if (!ballot)
        return;
    ballot->vote = NULL;
    sidl_put(&ballot->result, result.at, result.left);
    ballot->is_void = is_void || ballot->result.failed;
    if (ballot->decided)
        ballot->decided(ballot);
}

static void close_tally(struct prmi_tree *tree, struct prmi_tally *tally, struct sidl_reader result,
                        bool is_void)
{
    HASH_DEL(tree->tallies, tally);
    decide(tally->ballot, result, is_void);
    for (int32_t i = 0; i <= tree->child_count; i++)
        sidl_buffer_free(&tally->shares[i]);
    free(tally);
}

static void count_share(struct prmi_tree *tree, struct prmi_tally *tally)
{
    if (--tally->missing > 0)
        return;
    struct sidl_buffer *joined = tally->shares;
    for (int32_t i = 1; i <= tree->child_count; i++) {
        sidl_put(joined, tally->shares[i].data, tally->shares[i].size);
        joined->failed |= tally->shares[i].failed;
    }
    if (joined->failed) {
        prmi_tree_miss_record(tree);
        return;
    }
    (tree->rank > 0 ? prmi_tree_up : prmi_tree_down)(tree, &(struct prmi_record){.kind = PRMI_TREE_VOTE},
                                                     sidl_reader_of(&tally->id, sizeof tally->id),
                                                     prmi_bytes_of(joined));
    if (tree->rank == 0 || !tally->ballot)
        close_tally(tree, tally, prmi_bytes_of(joined), false);
}

void prmi_vote_cast(struct prmi_tree *tree, const struct prmi_vote_id *id, struct sidl_reader bytes,
                    struct prmi_ballot *ballot)
{
    struct prmi_tally *tally = tree->size > 0 && !prmi_faulty(&tree->broken) ? open_tally(tree, id) : NULL;
    if (!tally) {
        decide(ballot, (struct sidl_reader){0}, true);
        return;
    }
    tally->ballot = ballot;
    if (ballot)
        ballot->vote = tally;
    if (bytes.left > 0) {
        sidl_put_u32(tally->shares, (uint32_t)tree->rank);
        sidl_put_block(tally->shares, bytes.at, bytes.left);
    }
    count_share(tree, tally);
}

void prmi_ballot_clear(struct prmi_ballot *ballot)
{
    if (ballot->vote)
        ballot->vote->ballot = NULL;
    sidl_buffer_free(&ballot->result);
    *ballot = (struct prmi_ballot){.decided = ballot->decided};
}

void prmi_vote_take_share(struct prmi_tree *tree, int32_t child, struct sidl_reader record)
{
    struct prmi_vote_id id;
    sidl_get(&record, &id, sizeof id);
    struct prmi_tally *tally = open_tally(tree, &id);
    if (!tally)
        return;
    sidl_put(&tally->shares[child + 1], record.at, record.left);
    count_share(tree, tally);
}

void prmi_vote_take_result(struct prmi_tree *tree, struct sidl_reader record)
{
    struct prmi_vote_id id;
    sidl_get(&record, &id, sizeof id);
    struct prmi_tally *tally = find_tally(tree, &id);
    if (tally)
        close_tally(tree, tally, record, false);
}

void prmi_votes_void(struct prmi_tree *tree)
{
    while (tree->tallies) /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a closed vote has left the table */
        close_tally(tree, tree->tallies, (struct sidl_reader){0}, true);
}
