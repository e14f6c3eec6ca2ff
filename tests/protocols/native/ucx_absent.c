/* A build without UCX: this program has that build's carrier in place of the library's. */
#include <stdlib.h>
#include <string.h>

#include "protocols/native/native.h"
#include "sidl/runtime/io/loop.h"
#include "tests/support/runner.h"

static void note_loss(void *is_refused, enum sidl_loss loss, const char *why)
{
    *(bool *)is_refused = loss == SIDL_LOSS_UNREACHABLE && strstr(why, "PRMI_TRANSPORT=ucx needs UCX");
}

TEST(a_build_without_ucx_refuses_it_by_name_before_it_dials)
{
    static const struct sidl_channel_handler handler = {.lost = note_loss};
    bool is_refused = false;
    setenv("PRMI_TRANSPORT", "ucx", 1);
    sidl_loop_lock();
    struct sidl_channel *channel =
        native_open("prmi://127.0.0.1:1", SIDL_SERVICE_TREE, &handler, &is_refused);
    sidl_loop_turn();
    CU_ASSERT(is_refused);
    sidl_channel_close(channel, false);
    sidl_loop_unlock();
    native_shutdown();
    test_keep_descriptors();
}
