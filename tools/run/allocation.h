/* The Slurm allocation that `prmi run` is in, and whether steps fit into it side by side. */
#ifndef TOOLS_RUN_ALLOCATION_H
#define TOOLS_RUN_ALLOCATION_H

#include "tools/run/request.h"

struct resources {
    int64_t cpus, memory; /* in MiB; 0 for all nodes if Slurm does not count memory */
};

struct allocation {
    const char *job; /* NULL outside of one */
    struct words nodes;
    struct resources *of_node;
    bool has_devices;      /* GPUs, or others of Slurm's generic resources */
    struct resources held; /* by the step that this process is in */

    /* From allocation_fit: */
    int64_t memory_per_cpu; /* for programs that state none */
    bool overlaps;          /* the steps can run only if they share what they have */
};

/* `step` is the one that this process is in, or NULL. */
const char *allocation_read(struct allocation *allocation, const char *job, const char *step);
const char *allocation_fit(struct allocation *allocation, const struct request *request);
/* In MiB, or 0 if Slurm does not count it. */
int64_t allocation_memory_per_cpu(const struct allocation *allocation, const struct program *program);

#endif
