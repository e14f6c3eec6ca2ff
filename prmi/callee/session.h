/* Sessions: what a callee rank has for one proxy, and how it speaks to that proxy's ranks. */
#ifndef PRMI_CALLEE_SESSION_H
#define PRMI_CALLEE_SESSION_H

#include "prmi/callee/lifetime.h"

/* NULL if there is none. */
struct prmi_session *prmi_session_find(const struct prmi_order *order, const unsigned char uuid[]);
/* These two are made if need be; NULL if they cannot be. */
struct prmi_lane *prmi_session_seek_lane(struct prmi_session *session, uint8_t number);
struct prmi_remote_caller *prmi_session_seek_remote(struct prmi_session *session, int32_t rank);

/* The same, and quicker for the first of each, which is the usual one. */
static inline struct prmi_lane *prmi_session_lane(struct prmi_session *session, uint8_t number)
{
    struct prmi_lane *first = session->lanes;
    return first && first->number == number ? first : prmi_session_seek_lane(session, number);
}

static inline struct prmi_remote_caller *prmi_session_remote(struct prmi_session *session, int32_t rank)
{
    struct prmi_remote_caller *first = session->remotes;
    return first && first->rank == rank ? first : prmi_session_seek_remote(session, rank);
}

/* NULL for an unknown key. */
const struct prmi_entry *prmi_session_entry(struct prmi_session *session, uint64_t key);
/* Counts it among its target's proxies, once. */
void prmi_session_count(struct prmi_session *session);

/* Sends a message to the callers whose home this rank is. */
void prmi_session_tell(struct prmi_session *session, struct prmi_header header, struct sidl_reader bytes);

/* Answers those callers' call, with enum prmi_reply_flag. */
static inline void prmi_pending_reply(struct prmi_pending *call, unsigned flags, struct sidl_reader outcome)
{
    const struct prmi_header header = {PRMI_REPLY, call->lane->number, .flags = (uint8_t)flags,
                                       .sequence = call->sequence};
    prmi_session_tell(call->lane->session, header, outcome);
}

/* Tells rank 0 that the session cannot go on. It hears of it from the loop, so that no caller of these finds
 * its call freed. They work without memory. */
void prmi_session_lose(struct prmi_session *session, const struct sidl_buffer *faults);
void prmi_session_fail(struct prmi_session *session, enum prmi_fault_kind kind, const char *text);

#endif
