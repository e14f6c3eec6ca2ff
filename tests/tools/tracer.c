/* Records a line of each kind in PRMI_TRACE's folder, and one with the longest names and numbers. */
#include <string.h>

#include "prmi/cohort/trace.h"

int main(void)
{
    char name[1000] = "";
    memset(name, 'x', sizeof name - 1);
    prmi_trace_start(0, 1);
    prmi_trace(PRMI_PHASE_CALL, false, "heat.Solver", "load", 1, 0, 1, 3);
    prmi_trace_plan(false, "heat.Solver", "load", 1, 0, 1, 1.5, 2, 3);
    prmi_trace_bytes(true, "heat.Solver", "load", 1, 0, 16, UINT64_C(5000000000));
    prmi_trace_plan(true, name, name, UINT64_MAX, UINT64_MAX, 1e9, 1e9, UINT32_MAX, UINT32_MAX);
    return !prmi_tracing;
}
