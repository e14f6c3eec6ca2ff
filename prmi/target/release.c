/* Makes a job of the release of a last reference. */
#include "prmi/target/release.h"

#include <stdlib.h>

#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/upcalls.h"

struct release {
    struct sidl_job job;
    void *object;
};

static void run_release(struct sidl_job *job, SIDL_UNUSED bool cancelled)
{
    struct release *release = SIDL_OWNER_OF(job, struct release, job);
    sidl_release(release->object);
    free(release);
}

void prmi_release_later(void *object)
{
    struct release *release = object && !sidl_release_unless_last(object) ? malloc(sizeof *release) : NULL;
    if (!release)
        return;
    *release = (struct release){.job.run = run_release, .object = object};
    sidl_upcalls_loaded()->submit(&release->job);
}
