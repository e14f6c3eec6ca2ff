/* A launch is a `prmi run` that this process has started for a Job. The loop follows it to its end and reaps
 * it, whether or not anybody waits. All here needs the loop's lock. */
#ifndef BOS_JOB_LAUNCH_H
#define BOS_JOB_LAUNCH_H

#include "sidl/runtime/base/buffer.h"
#include "sidl_BaseInterface.h"

/* What is known of it so far. */
struct bos_news {
    char *names;      /* the URL of the job's names, once it is being launched */
    bool spans_hosts; /* its ranks may be on other hosts than this */
    char *text;       /* why it was refused or has failed, or NULL */
    bool is_over;     /* and about to go */
    bool has_gone;    /* nothing of it is left */
    int32_t status;   /* once it has gone */
};

/* The parameters are those of bos_spawn_run. NULL after an exception. */
struct bos_launch *bos_launch_start(struct sidl_reader arguments, const char *setting,
                                    sidl_BaseInterface *ex);
const struct bos_news *bos_launch_news(const struct bos_launch *launch);
/* Has it end now, and does not wait. */
void bos_launch_stop(struct bos_launch *launch);
/* Gives it up. It has a moment to end by itself, and is then stopped. Ignores NULL. */
void bos_launch_release(struct bos_launch *launch);

/* For the library's end: gives all that moment, and waits until they have gone. Keeps a pending exception. */
void bos_launches_finish(sidl_BaseInterface *ex);

#endif
