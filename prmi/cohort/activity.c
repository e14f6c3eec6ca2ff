/* Keeps what the process is busy with. */
#include "prmi/cohort/activity.h"

#include <errno.h>
#include <stdio.h>

struct prmi_activity prmi_activity_now;

void prmi_report_exchange_stall(int rank, int size, double seconds)
{
    if (rank == 0 || rank == size - 1)
        fprintf(
            stderr,
            "prmi: rank %d of %s has waited %g s for the program's other ranks, in a function that all must "
            "call, such as prmi_set_part or reading weights\n",
            rank, program_invocation_short_name, seconds);
}

void prmi_activity_describe(char *text, size_t size)
{
    static const char *const words[] = {"in no serve loop", "serving, with nothing to run", "running",
                                        "waiting in its call of"};
    const enum prmi_activity_kind kind = __atomic_load_n(&prmi_activity_now.kind, __ATOMIC_RELAXED);
    const char *type = __atomic_load_n(&prmi_activity_now.type, __ATOMIC_RELAXED);
    const char *method = __atomic_load_n(&prmi_activity_now.method, __ATOMIC_RELAXED);
    if (kind >= PRMI_RUNNING && type && method)
        snprintf(text, size, "%s %s.%s", words[kind], type, method);
    else
        snprintf(text, size, "%s", words[kind]);
}
