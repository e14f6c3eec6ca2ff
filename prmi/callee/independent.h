/* Independent calls, which the executor runs on the caller's home rank. */
#ifndef PRMI_CALLEE_INDEPENDENT_H
#define PRMI_CALLEE_INDEPENDENT_H

#include "prmi/callee/state.h"
#include "prmi/wire/whole.h"

/* For a PRMI_INDEPENDENT; the context is its prmi_remote_caller. */
prmi_whole_reader prmi_take_independent;
/* Sends the answers that are held back for callbacks. */
void prmi_session_answer_held(struct prmi_session *session);
/* Hands the executor the independent calls whose turn has come; with `drops_the_rest`, frees the others. */
void prmi_lane_release_independent(struct prmi_lane *lane, bool drops_the_rest);

#endif
