/* Keeps what the process is busy with. */
#include "prmi/doing.h"

#include <stdatomic.h>
#include <stdio.h>

static struct {
    _Atomic enum prmi_activity activity;
    _Atomic(const char *) type, method;
} now;

#define SWAP(member)                                                                                         \
    (before.member = atomic_load_explicit(&now.member, memory_order_relaxed),                                \
     atomic_store_explicit(&now.member, doing.member, memory_order_relaxed))

struct prmi_doing prmi_doing_swap(struct prmi_doing doing)
{
    struct prmi_doing before;
    SWAP(activity);
    SWAP(type);
    SWAP(method);
    return before;
}

void prmi_doing_describe(char *text, size_t size)
{
    static const char *const words[] = {"in no serve loop", "serving, with nothing to run", "running",
                                        "waiting in its call of"};
    const enum prmi_activity activity = now.activity;
    const char *type = now.type;
    const char *method = now.method;
    if (activity >= PRMI_RUNNING && type && method)
        snprintf(text, size, "%s %s.%s", words[activity], type, method);
    else
        snprintf(text, size, "%s", words[activity]);
}
