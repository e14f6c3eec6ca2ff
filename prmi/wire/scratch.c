/* Each thread keeps one spare workbench. */
#include "prmi/wire/scratch.h"

#include <pthread.h>
#include <stdlib.h>

#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/text.h"

static _Thread_local struct prmi_workbench *spare __attribute__((tls_model("initial-exec")));
static pthread_key_t thread_end;

__attribute__((noinline)) static void destroy(struct prmi_workbench *workbench)
{
    if (!workbench)
        return;
    sidl_release(workbench->encoder);
    sidl_release(workbench->decoder);
    sidl_buffer_free(&workbench->message);
    sidl_buffer_free(&workbench->reply);
    sidl_buffer_free(&workbench->shapes);
    free(workbench);
}

static void end_thread(SIDL_UNUSED void *value)
{
    destroy(spare);
    spare = NULL;
}

__attribute__((constructor)) static void watch_threads(void)
{
    pthread_key_create(&thread_end, end_thread);
}

__attribute__((noinline)) static struct prmi_workbench *create(sidl_BaseInterface *ex)
{
    pthread_setspecific(thread_end, &thread_end);
    struct prmi_workbench *workbench = sidl_allocate(sizeof *workbench, "a call", ex);
    if (workbench && (workbench->encoder = sidl_encoder_create(ex)) &&
        (workbench->decoder = sidl_decoder_create(ex)))
        return workbench;
    destroy(workbench);
    return NULL;
}

struct prmi_workbench *prmi_workbench_take(sidl_BaseInterface *ex)
{
    struct prmi_workbench *workbench = spare;
    spare = NULL;
    return workbench ? workbench : create(ex);
}

void prmi_workbench_give(struct prmi_workbench *workbench)
{
    if (!workbench || spare) {
        destroy(workbench);
        return;
    }
    sidl_buffer_clear(&workbench->message);
    sidl_buffer_clear(&workbench->reply);
    sidl_buffer_clear(&workbench->shapes);
    spare = workbench;
}
