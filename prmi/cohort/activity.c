/* Keeps what the process is busy with. */
#include "prmi/cohort/activity.h"

#include <stdio.h>

struct prmi_doing prmi_doing_now;

void prmi_doing_describe(char *text, size_t size)
{
    static const char *const words[] = {"in no serve loop", "serving, with nothing to run", "running",
                                        "waiting in its call of"};
    const enum prmi_activity activity = __atomic_load_n(&prmi_doing_now.activity, __ATOMIC_RELAXED);
    const char *type = __atomic_load_n(&prmi_doing_now.type, __ATOMIC_RELAXED);
    const char *method = __atomic_load_n(&prmi_doing_now.method, __ATOMIC_RELAXED);
    if (activity >= PRMI_RUNNING && type && method)
        snprintf(text, size, "%s %s.%s", words[activity], type, method);
    else
        snprintf(text, size, "%s", words[activity]);
}
