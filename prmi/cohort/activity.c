/* Keeps what the process is busy with. */
#include "prmi/cohort/activity.h"

#include <stdio.h>

struct prmi_activity prmi_activity_now;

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
