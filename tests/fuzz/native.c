/* The stream of a native link, from a caller that holds the key: frames that open, feed and close channels,
 * each of which is a session. No method runs. */
#include "prmi/callee/departure.h"
#include "prmi/callee/dispatch/from_callers.h"
#include "prmi/callee/dispatch/from_tree.h"
#include "protocols/native/link/link.h"
#include "sidl/runtime/io/blocks.h"
#include "sidl/runtime/object/object.h"
#include "sim_Subject_Impl.h"
#include "tests/fuzz/fuzz.h"

void impl_sim_Subject_plain(SIDL_UNUSED sim_Subject self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
}

void impl_sim_Subject_spread(sim_Subject self, SIDL_UNUSED struct sidl_long__array *a,
                             sidl_BaseInterface *_ex)
{
    impl_sim_Subject_plain(self, _ex);
}

__attribute__((constructor)) static void set_limits(void)
{
    setenv("PRMI_MAX_HEADER_BYTES", "1M", 1);
    setenv("PRMI_MAX_ARRAY_BYTES", "1M", 1);
}

void impl_sim_Subject_scatter(sim_Subject self, struct sidl_long__array *a, sidl_BaseInterface *_ex)
{
    impl_sim_Subject_spread(self, a, _ex);
}

static struct prmi_target target;
static struct prmi_order order;

static bool open_session(struct sidl_channel *channel)
{
    struct prmi_opening opening = {.callers = 1, .callees = 1};
    static uint64_t count;
    count++;
    memcpy(opening.uuid, &count, sizeof count);
    struct sidl_buffer faults = {0};
    const bool is_open = prmi_session_open(&order, &target, channel, &opening, &faults);
    sidl_buffer_free(&faults);
    return is_open;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sidl_BaseInterface ex;
    target = (struct prmi_target){.object = sim_Subject__create(&ex)};
    order = (struct prmi_order){0};
    unsigned char *stream = aligned_alloc(SIDL_CHUNK_UNIT, padded(size + 1));
    memcpy(stream, data, size);
    sidl_loop_lock();
    prmi_order_start(&order);
    struct link *link = link_new("the fuzzer", true);
    sidl_channel_serve(SIDL_SERVICE_CALLS, open_session);
    const size_t half = whole_units(size / 2);
    inbox_feed(link, stream, half);
    inbox_feed(link, stream + half, whole_units(size) - half);
    link_lose_peer(link, 0);
    sidl_loop_turn();
    prmi_order_end(&order);
    sidl_loop_turn();
    /* As prmi_finalize does: the cache's list runs through mapped blocks, which hide it from leak checks. */
    sidl_blocks_free();
    sidl_loop_unlock();
    sidl_release(target.object);
    free(stream);
    return 0;
}
