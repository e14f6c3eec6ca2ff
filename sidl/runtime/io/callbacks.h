/* Where a oneway call stands among the calls that caused it. The rules let a callback find a waiting thread
 * and finish before its call's outcome, and still let oneway calls cause each other for ever: neither their
 * chains nor the line of outcomes that wait for each other may grow.  */
#ifndef SIDL_RUNTIME_IO_CALLBACKS_H
#define SIDL_RUNTIME_IO_CALLBACKS_H

#include "sidl/runtime/base/shared.h"
#include "sidl/runtime/io/cause.h"

/* For the callee, once the cause has its chain. A oneway call that is no callback keeps only the calls that
 * somebody waits in. One that is a callback of a call that nobody waits in becomes no waiter. */
SIDL_SHARED void sidl_cause_set_oneway_caller(struct sidl_cause *cause, struct sidl_waiter caller);

/* For the caller: whether this thread runs a call that became no waiter. Its oneway calls then begin anew:
 * they carry only the calls that somebody waits in, and hold back no outcome. */
SIDL_SHARED bool sidl_oneways_begin_anew(void);

/* Whether the chain has a call from that process. */
SIDL_SHARED bool sidl_chain_has_process(const struct sidl_chain *chain, uint64_t process);

/* For a callback that finds a window full, and holds the loop's lock. The calls that fill it may be waiting
 * for the callback, which therefore sends `bytes` more. After each window's worth it gives `has_room` a
 * moment, so that it does not outrun a callee that is merely slow. */
SIDL_SHARED void sidl_callback_overdraw(size_t bytes, bool (*has_room)(void *context), void *context);

#endif
