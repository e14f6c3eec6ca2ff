/* Merges what each subtree has cast on the way up, and hands rank 0's result down. */
#include "prmi/tree/vote.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "prmi/tree/record.h"

/* One open vote on this rank. */
struct prmi_vote {
    UT_hash_handle hh;
    struct prmi_vote_id id;
    struct prmi_ballot *ballot;
    prmi_merge *merge; /* once this rank has cast */
    int32_t missing;
    struct sidl_buffer shares[]; /* this rank's, then each child's */
};

static struct prmi_vote *find_vote(const struct prmi_tree *tree, const struct prmi_vote_id *id)
{
    struct prmi_vote *vote;
    HASH_FIND(hh, tree->votes, id, sizeof *id, vote);
    return vote;
}

/* NULL if memory ran out, which breaks the tree. */
static struct prmi_vote *open_vote(struct prmi_tree *tree, const struct prmi_vote_id *id)
{
    struct prmi_vote *vote = find_vote(tree, id);
    if (vote)
        return vote;
    vote = calloc(1, sizeof *vote + ((size_t)tree->child_count + 1) * sizeof *vote->shares);
    if (vote) {
        vote->id = *id;
        vote->missing = tree->child_count + 1;
        HASH_ADD(hh, tree->votes, id, sizeof *id, vote);
    }
    if (vote && vote->hh.tbl)
        return vote;
    free(vote);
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

static void close_vote(struct prmi_tree *tree, struct prmi_vote *vote, struct sidl_reader result,
                       bool is_void)
{
    HASH_DEL(tree->votes, vote);
    decide(vote->ballot, result, is_void);
    for (int32_t i = 0; i <= tree->child_count; i++)
        sidl_buffer_free(&vote->shares[i]);
    free(vote);
}

static void merge_share(struct prmi_vote *vote, const struct sidl_buffer *share)
{
    struct sidl_buffer *joined = vote->shares;
    joined->failed |= share->failed;
    if (joined->failed || share->size == 0)
        return;
    if (joined->size == 0)
        sidl_put(joined, share->data, share->size);
    else
        vote->merge(joined, prmi_bytes_of(share));
}

static void count_share(struct prmi_tree *tree, struct prmi_vote *vote)
{
    if (--vote->missing > 0)
        return;
    for (int32_t i = 1; i <= tree->child_count; i++)
        merge_share(vote, &vote->shares[i]);
    const struct sidl_buffer *joined = vote->shares;
    if (joined->failed) {
        prmi_tree_miss_record(tree);
        return;
    }
    (tree->rank > 0 ? prmi_tree_up : prmi_tree_down)(tree, &(struct prmi_record){.kind = PRMI_TREE_VOTE},
                                                     sidl_reader_of(&vote->id, sizeof vote->id),
                                                     prmi_bytes_of(joined));
    if (tree->rank == 0 || !vote->ballot)
        close_vote(tree, vote, prmi_bytes_of(joined), false);
}

/* NULL if the vote is void. Else the caller fills in this rank's share, and counts it. */
static struct prmi_vote *enter_vote(struct prmi_tree *tree, const struct prmi_vote_id *id, prmi_merge *merge,
                                    struct prmi_ballot *ballot)
{
    struct prmi_vote *vote = tree->size > 0 && !prmi_faulty(&tree->broken) ? open_vote(tree, id) : NULL;
    if (!vote) {
        decide(ballot, (struct sidl_reader){0}, true);
        return NULL;
    }
    vote->merge = merge;
    vote->ballot = ballot;
    if (ballot)
        ballot->vote = vote;
    return vote;
}

void prmi_vote_cast_summary(struct prmi_tree *tree, const struct prmi_vote_id *id, struct sidl_reader summary,
                            prmi_merge *merge, struct prmi_ballot *ballot)
{
    struct prmi_vote *vote = enter_vote(tree, id, merge, ballot);
    if (!vote)
        return;
    sidl_put(vote->shares, summary.at, summary.left);
    count_share(tree, vote);
}

static void cast_with_rank(struct prmi_tree *tree, const struct prmi_vote_id *id, struct sidl_reader bytes,
                           prmi_merge *merge, struct prmi_ballot *ballot)
{
    struct prmi_vote *vote = enter_vote(tree, id, merge, ballot);
    if (!vote)
        return;
    if (bytes.left > 0) {
        sidl_put_u32(vote->shares, (uint32_t)tree->rank);
        sidl_put_block(vote->shares, bytes.at, bytes.left);
    }
    count_share(tree, vote);
}

static void keep_both(struct sidl_buffer *summary, struct sidl_reader next)
{
    sidl_put(summary, next.at, next.left);
}

void prmi_vote_cast(struct prmi_tree *tree, const struct prmi_vote_id *id, struct sidl_reader bytes,
                    struct prmi_ballot *ballot)
{
    cast_with_rank(tree, id, bytes, keep_both, ballot);
}

static void keep_first(SIDL_UNUSED struct sidl_buffer *summary, SIDL_UNUSED struct sidl_reader next)
{
}

void prmi_vote_cast_lowest(struct prmi_tree *tree, const struct prmi_vote_id *id, struct sidl_reader bytes,
                           struct prmi_ballot *ballot)
{
    cast_with_rank(tree, id, bytes, keep_first, ballot);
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
    struct prmi_vote *vote = open_vote(tree, &id);
    if (!vote)
        return;
    sidl_put(&vote->shares[child + 1], record.at, record.left);
    count_share(tree, vote);
}

void prmi_vote_take_result(struct prmi_tree *tree, struct sidl_reader record)
{
    struct prmi_vote_id id;
    sidl_get(&record, &id, sizeof id);
    struct prmi_vote *vote = find_vote(tree, &id);
    if (vote)
        close_vote(tree, vote, record, false);
}

void prmi_votes_void(struct prmi_tree *tree)
{
    while (tree->votes) /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a closed vote has left the table */
        close_vote(tree, tree->votes, (struct sidl_reader){0}, true);
}
