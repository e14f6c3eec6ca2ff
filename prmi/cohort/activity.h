/* What this process is busy with, for stall lines and `prmi status`. Nothing here needs the loop's lock. */
#ifndef PRMI_COHORT_ACTIVITY_H
#define PRMI_COHORT_ACTIVITY_H

#include <stddef.h>

enum prmi_activity_kind { PRMI_ELSEWHERE, PRMI_SERVING, PRMI_RUNNING, PRMI_CALLING };

/* The names must last as long as the process, as those of types and descriptions do. */
struct prmi_activity {
    enum prmi_activity_kind kind;
    const char *type, *method;
};

/* Its members are read and written atomically. With several threads at work it tells of one of them. */
extern struct prmi_activity prmi_activity_now;

/* Gives what was set before. */
static inline struct prmi_activity prmi_activity_swap(struct prmi_activity activity)
{
    const struct prmi_activity before = {__atomic_load_n(&prmi_activity_now.kind, __ATOMIC_RELAXED),
                                         __atomic_load_n(&prmi_activity_now.type, __ATOMIC_RELAXED),
                                         __atomic_load_n(&prmi_activity_now.method, __ATOMIC_RELAXED)};
    __atomic_store_n(&prmi_activity_now.kind, activity.kind, __ATOMIC_RELAXED);
    __atomic_store_n(&prmi_activity_now.type, activity.type, __ATOMIC_RELAXED);
    __atomic_store_n(&prmi_activity_now.method, activity.method, __ATOMIC_RELAXED);
    return before;
}

/* Prints that this rank has waited so long in an exchange of its cohort. Nobody knows which ranks are
 * missing, so the first and the last speak for all. */
void prmi_report_exchange_stall(int rank, int size, double seconds);

/* "running heat.Solver.step" and the like. */
void prmi_activity_describe(char *text, size_t size);

#endif
