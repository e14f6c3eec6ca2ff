/* Joins what each subtree has cast on the way up, and hands rank 0's result down. */
#include "prmi/tree/vote.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "prmi/tree/record.h"

/* One open vote on this rank. */
struct prmi_vote {
    UT_hash_handle hh;
    struct prmi_vote_id id;
    struct prmi_ballot *ballot;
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

static void count_share(struct prmi_tree *tree, struct prmi_vote *vote)
{
    if (--vote->missing > 0)
        return;
    struct sidl_buffer *joined = vote->shares;
    for (int32_t i = 1; i <= tree->child_count; i++) {
        sidl_put(joined, vote->shares[i].data, vote->shares[i].size);
        joined->failed |= vote->shares[i].failed;
    }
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

void prmi_vote_cast(struct prmi_tree *tree, const struct prmi_vote_id *id, struct sidl_reader bytes,
                    struct prmi_ballot *ballot)
{
    struct prmi_vote *vote = tree->size > 0 && !prmi_faulty(&tree->broken) ? open_vote(tree, id) : NULL;
    if (!vote) {
        decide(ballot, (struct sidl_reader){0}, true);
        return;
    }
    vote->ballot = ballot;
    if (ballot)
        ballot->vote = vote;
    if (bytes.left > 0) {
        sidl_put_u32(vote->shares, (uint32_t)tree->rank);
        sidl_put_block(vote->shares, bytes.at, bytes.left);
    }
    count_share(tree, vote);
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
