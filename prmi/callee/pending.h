/* The pending queue: takes the headers, pieces and digests of calls, in whatever order they come. */
#ifndef PRMI_CALLEE_PENDING_H
#define PRMI_CALLEE_PENDING_H

#include "prmi/callee/state.h"

/* The call of that number, which is added if need be. NULL if it is over, or cannot be held. */
struct prmi_pending *prmi_lane_pending(struct prmi_lane *lane, uint64_t sequence);
/* For a PRMI_CALL. */
void prmi_take_header(struct prmi_remote_caller *remote, struct prmi_lane *lane, const void *bytes,
                      size_t size);
/* For a PRMI_PIECE whose body has that size. Gives its sink, or NULL to drop it. */
struct sidl_sink *prmi_take_piece(struct prmi_remote_caller *remote, struct prmi_lane *lane,
                                  struct sidl_reader message, size_t size);
/* For a PRMI_UP_DIGEST. */
void prmi_take_digest(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader record);

#endif
