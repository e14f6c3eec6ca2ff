/* Each thread keeps one spare scratch. */
#include "prmi/wire/scratch.h"

#include <pthread.h>
#include <stdlib.h>

#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/text.h"

static _Thread_local struct prmi_scratch *spare __attribute__((tls_model("initial-exec")));
static pthread_key_t thread_end;

__attribute__((noinline)) static void destroy(struct prmi_scratch *scratch)
{
    if (!scratch)
        return;
    sidl_release(scratch->encoder);
    sidl_release(scratch->decoder);
    sidl_buffer_free(&scratch->message);
    sidl_buffer_free(&scratch->reply);
    sidl_buffer_free(&scratch->shapes);
    free(scratch);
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

__attribute__((noinline)) static struct prmi_scratch *create(sidl_BaseInterface *ex)
{
    pthread_setspecific(thread_end, &thread_end);
    struct prmi_scratch *scratch = sidl_allocate(sizeof *scratch, "a call", ex);
    if (scratch && (scratch->encoder = sidl_encoder_create(ex)) &&
        (scratch->decoder = sidl_decoder_create(ex)))
        return scratch;
    destroy(scratch);
    return NULL;
}

struct prmi_scratch *prmi_scratch_take(sidl_BaseInterface *ex)
{
    struct prmi_scratch *scratch = spare;
    spare = NULL;
    return scratch ? scratch : create(ex);
}

void prmi_scratch_give(struct prmi_scratch *scratch)
{
    if (!scratch || spare) {
        destroy(scratch);
        return;
    }
    sidl_buffer_clear(&scratch->message);
    sidl_buffer_clear(&scratch->reply);
    sidl_buffer_clear(&scratch->shapes);
    spare = scratch;
}
