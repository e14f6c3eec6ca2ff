/* Records the phases of calls in PRMI_TRACE's folder, one file for each process. */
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

/* A file is text, with times in nanoseconds, up to its first zero byte:
 *
 *   prmi-trace VERSION RANK SIZE PID OFFSET HOST PROGRAM     OFFSET turns times into the time of day
 *   caller|callee PHASE START END PROXY SEQUENCE TYPE.METHOD     one line for each span */
SIDL_SHARED extern const char *const prmi_phase_names[PRMI_PHASE_COUNT];
#define PRMI_TRACE_MAGIC "prmi-trace"
#define PRMI_TRACE_SUFFIX ".trace"
enum { PRMI_TRACE_VERSION = 1 };

#endif
