/* Finds out what keeps a call. A caller asks its home; rank 0 asks all ranks, and answers the first caller
 * that asked. */
#ifndef PRMI_CALLEE_REPORT_STALL_H
#define PRMI_CALLEE_REPORT_STALL_H

#include "prmi/callee/state.h"

/* For PRMI_UP_QUERY, PRMI_DOWN_PROBE, PRMI_UP_WAITING and PRMI_DOWN_REPORT, which follow each other. */
void prmi_take_query(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader record);
void prmi_take_probe(struct prmi_lane *lane, uint64_t sequence);
void prmi_take_waiting(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader record);
void prmi_take_report(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader record);
/* Drops the questions that are open. */
void prmi_probes_free(struct prmi_order *order);

#endif
