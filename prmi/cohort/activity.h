/* What this process is busy with, for stall lines and `prmi status`. Nothing here needs the loop's lock. */
#ifndef PRMI_COHORT_ACTIVITY_H
#define PRMI_COHORT_ACTIVITY_H

#include <stddef.h>

enum prmi_activity { PRMI_ELSEWHERE, PRMI_SERVING, PRMI_RUNNING, PRMI_CALLING };

/* The names must last as long as the process: they come from descriptors with stubs. */
struct prmi_doing {
    enum prmi_activity activity;
    const char *type, *method;
};

/* Its members are read and written atomically. With several threads at work it tells of one of them. */
extern struct prmi_doing prmi_doing_now;

/* Gives what was set before. */
static inline struct prmi_doing prmi_doing_swap(struct prmi_doing doing)
{
    const struct prmi_doing before = {__atomic_load_n(&prmi_doing_now.activity, __ATOMIC_RELAXED),
                                      __atomic_load_n(&prmi_doing_now.type, __ATOMIC_RELAXED),
                                      __atomic_load_n(&prmi_doing_now.method, __ATOMIC_RELAXED)};
    __atomic_store_n(&prmi_doing_now.activity, doing.activity, __ATOMIC_RELAXED);
    __atomic_store_n(&prmi_doing_now.type, doing.type, __ATOMIC_RELAXED);
    __atomic_store_n(&prmi_doing_now.method, doing.method, __ATOMIC_RELAXED);
    return before;
}

/* "running heat.Solver.step" and the like. */
void prmi_doing_describe(char *text, size_t size);

#endif
