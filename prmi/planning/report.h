/* A report: what some ranks have to say of one wave of a planning. Its size does not depend on their number.
 */
#ifndef PRMI_PLANNING_REPORT_H
#define PRMI_PLANNING_REPORT_H

#include "redistrib/layout/survey.h"
#include "sidl/runtime/base/buffer.h"

struct prmi_report {
    struct prmi_tidings {
        uint64_t fault_order;        /* of several faults, the one with the least counts */
        uint64_t largest;            /* the most bytes that one rank holds */
        uint64_t parts, other_parts; /* the least and the greatest prmi_parts_hash of the callee ranks */
        uint64_t lacks_plan;         /* that it was told to share */
    } tidings;
    struct sidl_buffer faults;
    /* In the first wave, for each argument, the callers' and then the callees'; else NULL. */
    struct redist_survey *surveys;
    size_t arguments;
};

/* With room for that many arguments' surveys. False if memory ran out. */
bool prmi_report_start(struct prmi_report *report, size_t arguments);
void prmi_report_clear(struct prmi_report *report);

/* An empty buffer to write a fault into, if it has none that comes before; else NULL. */
struct sidl_buffer *prmi_report_fault(struct prmi_report *report, uint64_t order);

void prmi_report_put(struct sidl_buffer *to, const struct prmi_report *report);
/* Merges in one that was written. `records` gets the count of each of its surveys. False if it is damaged. */
bool prmi_report_add(struct prmi_report *report, struct sidl_reader from, int64_t records[]);

#endif
