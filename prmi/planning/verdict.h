/* Verdicts: what callee rank 0 makes of all ranks' surveys. */
#ifndef PRMI_PLANNING_VERDICT_H
#define PRMI_PLANNING_VERDICT_H

#include "prmi/planning/planner.h"
#include "prmi/planning/report.h"

/* All zeros is empty. */
struct prmi_verdicts {
    struct sidl_buffer bytes; /* a prmi_verdict for each argument */
    int32_t rounds;           /* with the directory */
    bool has_records;
    bool are_all_shared;
};

/* `there` is rank 0's schedule if these are for the way back. The arguments share what `plans` have. False
 * after a fault. */
bool prmi_verdicts_make(struct prmi_verdicts *verdicts, const struct prmi_report *report,
                        const struct sidl_method *method, const struct prmi_schedule *there,
                        const struct prmi_plan *plans, struct sidl_buffer *faults);

#endif
