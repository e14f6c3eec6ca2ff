/* What a thread of any rank runs next. */
#ifndef PRMI_CALLEE_DISPATCH_NEXT_H
#define PRMI_CALLEE_DISPATCH_NEXT_H

#include "prmi/callee/order.h"

enum prmi_work { PRMI_WORK_NONE, PRMI_WORK_CALL, PRMI_WORK_RETIRE, PRMI_WORK_END };

struct prmi_next {
    struct prmi_pending *call; /* which prmi_pending_finish must follow */
    void *object;              /* to be released, or NULL */
    struct prmi_vote_id vote;  /* for what its destructor exchanges */
    unsigned ending;           /* enum prmi_ending */
};

/* Takes the next thing that the filter admits, and fills in what that kind of work needs. */
enum prmi_work prmi_order_next(struct prmi_order *order, const struct prmi_filter *filter,
                               struct prmi_next *next);

#endif
