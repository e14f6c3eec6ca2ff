/* Joins what each subtree has cast on the way up, and hands rank 0's result down. */
#include "prmi/callee/state.h"

struct prmi_vote {
    UT_hash_handle hh;
    struct prmi_motion motion;
    struct prmi_ballot *ballot;
    int32_t missing;
    struct sidl_buffer shares[]; /* this rank's, then each child's */
};

static struct prmi_vote *find_vote(const struct prmi_order *order, const struct prmi_motion *motion)
{
    struct prmi_vote *vote;
    HASH_FIND(hh, order->votes, motion, sizeof *motion, vote);
    return vote;
}

/* NULL if memory ran out, which breaks the order. */
static struct prmi_vote *open_vote(struct prmi_order *order, const struct prmi_motion *motion)
{
    struct prmi_vote *vote = find_vote(order, motion);
    if (vote)
        return vote;
    vote = calloc(1, sizeof *vote + ((size_t)order->child_count + 1) * sizeof *vote->shares);
    if (vote) {
        vote->motion = *motion;
        vote->missing = order->child_count + 1;
        HASH_ADD(hh, order->votes, motion, sizeof *motion, vote);
    }
    if (vote && vote->hh.tbl)
        return vote;
    free(vote);
    prmi_order_starve(order);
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

static void close_vote(struct prmi_order *order, struct prmi_vote *vote, struct sidl_reader result,
                       bool is_void)
{
    HASH_DEL(order->votes, vote);
    decide(vote->ballot, result, is_void);
    for (int32_t i = 0; i <= order->child_count; i++)
        sidl_buffer_free(&vote->shares[i]);
    free(vote);
}

static void count_share(struct prmi_order *order, struct prmi_vote *vote)
{
    if (--vote->missing > 0)
        return;
    struct sidl_buffer *joined = vote->shares;
    for (int32_t i = 1; i <= order->child_count; i++) {
        sidl_put(joined, vote->shares[i].data, vote->shares[i].size);
        joined->failed |= vote->shares[i].failed;
    }
    if (joined->failed) {
        prmi_order_starve(order);
        return;
    }
    prmi_tree_post(order, (struct prmi_record){.kind = order->rank ? PRMI_UP_VOTE : PRMI_DOWN_VERDICT}, NULL,
                   sidl_reader_of(&vote->motion, sizeof vote->motion), prmi_bytes_of(joined));
    if (order->rank == 0 || !vote->ballot)
        close_vote(order, vote, prmi_bytes_of(joined), false);
}

void prmi_vote_cast(struct prmi_order *order, const struct prmi_motion *motion, struct sidl_reader bytes,
                    struct prmi_ballot *ballot)
{
    struct prmi_vote *vote =
        order->size > 0 && !prmi_faulty(&order->broken) ? open_vote(order, motion) : NULL;
    if (!vote) {
        decide(ballot, (struct sidl_reader){0}, true);
        return;
    }
    vote->ballot = ballot;
    if (ballot)
        ballot->vote = vote;
    if (bytes.left > 0) {
        sidl_put_u32(vote->shares, (uint32_t)order->rank);
        sidl_put_block(vote->shares, bytes.at, bytes.left);
    }
    count_share(order, vote);
}

void prmi_ballot_clear(struct prmi_ballot *ballot)
{
    if (ballot->vote)
        ballot->vote->ballot = NULL;
    sidl_buffer_free(&ballot->result);
    *ballot = (struct prmi_ballot){.decided = ballot->decided};
}

void prmi_take_vote(struct prmi_order *order, int32_t child, struct sidl_reader record)
{
    struct prmi_motion motion;
    sidl_get(&record, &motion, sizeof motion);
    struct prmi_vote *vote = open_vote(order, &motion);
    if (!vote)
        return;
    sidl_put(&vote->shares[child + 1], record.at, record.left);
    count_share(order, vote);
}

void prmi_take_verdict(struct prmi_order *order, struct sidl_reader record)
{
    struct prmi_motion motion;
    sidl_get(&record, &motion, sizeof motion);
    struct prmi_vote *vote = find_vote(order, &motion);
    if (vote)
        close_vote(order, vote, record, false);
}

void prmi_votes_void(struct prmi_order *order)
{
    while (order->votes) /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a closed vote has left the table */
        close_vote(order, order->votes, (struct sidl_reader){0}, true);
}
