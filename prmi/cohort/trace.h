/* Records the phases, plans and bytes of calls in PRMI_TRACE's folder, one file for each process. */
#ifndef PRMI_COHORT_TRACE_H
#define PRMI_COHORT_TRACE_H

#include <stdbool.h>
#include <stdint.h>

#include "sidl/runtime/base/shared.h"

enum prmi_phase {
    PRMI_PHASE_CALL, /* the caller's whole call */
    PRMI_PHASE_TRANSFER,
    PRMI_PHASE_WAIT,
    PRMI_PHASE_RUN,
    PRMI_PHASE_COUNT
};

/* Test this before reading a clock for prmi_trace. Only prmi_trace_start sets it. */
extern bool prmi_tracing;

/* Starts to trace if PRMI_TRACE is set; later calls do nothing. If it is set and prmi_tracing stays false,
 * errno says why the file could not be made. */
void prmi_trace_start(int32_t rank, int32_t size);

/* Records one span, with times from sidl_now(). Any thread, with or without the loop's lock. */
void prmi_trace(enum prmi_phase phase, bool callee, const char *type, const char *method, uint64_t proxy,
                uint64_t sequence, double start, double end);
/* Records the bytes of parallel arrays that this rank sent and received in one call; once for each call that
 * has any. Any thread, with or without the lock. */
void prmi_trace_bytes(bool callee, const char *type, const char *method, uint64_t proxy, uint64_t sequence,
                      uint64_t sent, uint64_t received);
/* Records one round of planning for that call on this rank: `made` arguments got a new plan, and `shared`
 * took one that existed. Any thread, with or without the lock. */
void prmi_trace_plan(bool callee, const char *type, const char *method, uint64_t proxy, uint64_t sequence,
                     double start, double end, uint32_t made, uint32_t shared);

/* A file is text, with times in nanoseconds, up to its first zero byte:
 *
 *   prmi-trace VERSION RANK SIZE PID OFFSET HOST PROGRAM     OFFSET turns times into the time of day
 *   caller|callee PHASE START END PROXY SEQUENCE TYPE.METHOD     one line for each span
 *   caller|callee plan START END PROXY SEQUENCE MADE SHARED TYPE.METHOD
 *   caller|callee bytes TIME TIME PROXY SEQUENCE SENT RECEIVED TYPE.METHOD
 *   cut REASON                                               the last line of a file that could not grow
 *
 * Version 1 has none of the last three. */
SIDL_SHARED extern const char *const prmi_phase_names[PRMI_PHASE_COUNT];
#define PRMI_TRACE_MAGIC "prmi-trace"
#define PRMI_TRACE_SUFFIX ".trace"
#define PRMI_TRACE_CUT "cut"
#define PRMI_TRACE_PLAN "plan"
#define PRMI_TRACE_BYTES "bytes"
enum { PRMI_TRACE_OLDEST_VERSION = 1, PRMI_TRACE_VERSION = 2 };

#endif
