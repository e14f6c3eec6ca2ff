/* Where a oneway call stands among the calls that caused it. The rules let a callback find a waiting thread
 * and finish before its call's outcome, and still let oneway calls cause each other for ever: neither their
 * chains nor the line of outcomes that wait for each other may grow. Nothing here needs the loop's lock. */
#ifndef SIDL_RUNTIME_CALLBACKS_H
#define SIDL_RUNTIME_CALLBACKS_H

#include "sidl/runtime/cause.h"

/* For the callee, once the cause has its chain. A oneway call that is no callback keeps only the calls that
 * somebody waits in. One that is a callback of a call that nobody waits in becomes no waiter. */
void sidl_cause_set_oneway_caller(struct sidl_cause *cause, struct sidl_waiter caller);

/* For the caller: whether this thread runs a call that became no waiter. Its oneway calls then begin anew:
 * they carry only the calls that somebody waits in, and hold back no outcome. */
bool sidl_oneways_begin_anew(void);

/* Whether the chain has a call from that process. */
bool sidl_chain_has_process(const struct sidl_chain *chain, uint64_t process);

/* Whether this thread's call may send `bytes` more past a full window. A callback may, up to a window of its
 * own, since the calls that fill the window may be waiting for it. */
bool sidl_callback_may_overdraw(size_t bytes);

#endif
