/* Records a line of each kind in PRMI_TRACE's folder, and one with the longest names and numbers. An
 * argument asks for so many more calls. */
#include <stdlib.h>
#include <string.h>

#include "prmi/cohort/trace.h"

int main(int argc, char **argv)
{
    char name[1000] = "";
    memset(name, 'x', sizeof name - 1);
    prmi_trace_start(0, 1);
    prmi_trace(PRMI_PHASE_CALL, false, "heat.Solver", "load", 1, 0, 1, 3);
    prmi_trace_plan(false, "heat.Solver", "load", 1, 0, 1, 1.5, 2, 3);
    prmi_trace_bytes(true, "heat.Solver", "load", 1, 0, 16, UINT64_C(5000000000));
    prmi_trace_plan(true, name, name, UINT64_MAX, UINT64_MAX, 1e9, 1e9, UINT32_MAX, UINT32_MAX);
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--)
        prmi_trace(PRMI_PHASE_CALL, false, "heat.Solver", "step", 1, (uint64_t)left, 3, 4);
    return !prmi_tracing;
}
