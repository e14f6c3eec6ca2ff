/* The arguments of a running call, which all ranks have or none. Without the loop's lock. */
#ifndef PRMI_RUN_ARGUMENTS_H
#define PRMI_RUN_ARGUMENTS_H

#include "prmi/run/running.h"

/* Arguments of this size may find memory on one rank and not on another. */
enum { PRMI_LARGE_VALUES = 16 << 10 };

/* The rest of the next function, for a call that has more than a few plain values, or has failed. */
bool prmi_complete_arguments(struct prmi_running *run, struct sidl_frame *frame, sidl_BaseInterface *ex);

/* Opens the frame and fills it. False if the method must not run; this rank's reason, if it has one, is then
 * in the call's result. */
static inline bool prmi_take_arguments(struct prmi_running *run, struct sidl_frame *frame,
                                       sidl_BaseInterface *ex)
{
    struct prmi_pending *call = run->call;
    const struct prmi_traits *traits = &call->entry->traits;
    if (!*ex && sidl_frame_open(frame, run->method, ex) && traits->takes_values) {
        const struct sidl_rules rules = prmi_reference_rules(&run->references);
        sidl_decoder_aim(run->scratch->decoder, call->values.data, call->values.size, SIDL_DIALECT_NATIVE);
        sidl_unpack_request(frame, run->scratch->decoder, &rules, ex);
    }
    const bool is_plain = !*ex && !call->plan && !traits->takes_references && !traits->takes_copies &&
                          !traits->takes_rarrays && call->values.size <= PRMI_LARGE_VALUES &&
                          !run->references.made.data;
    const bool runs = is_plain || prmi_complete_arguments(run, frame, ex);
    call->values.size = 0;
    return runs;
}

#endif
