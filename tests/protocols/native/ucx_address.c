/* The handshake's proofs cover only a hash of a UCX address, which the carrier must check. */
#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "protocols/native/carrier/carriers.h"
#include "protocols/native/link/channels.h"
#include "protocols/native/native.h"
#include "tests/support/require.h"
#include "tests/support/runner.h"

extern const struct carrier ucx_carrier;

static char outcome[512];

static void note_loss(void *unused, enum sidl_loss loss, const char *why)
{
    (void)unused;
    (void)loss;
    snprintf(outcome, sizeof outcome, "%s", why);
}

static bool has_outcome(void *unused)
{
    (void)unused;
    return *outcome;
}

/* Opens a channel on a link from this process to itself, where nobody takes channels. */
static const char *open_channel(unsigned char change)
{
    static const struct sidl_channel_handler handler = {.lost = note_loss};
    struct carrier_setup setups[2] = {0};
    struct link *links[2];
    struct native_failure failure;
    int sockets[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets) == 0);
    sidl_loop_lock();
    REQUIRE(ucx_carrier.prepare(&setups[0], &failure) && ucx_carrier.prepare(&setups[1], &failure));
    setups[1].own.bytes[7] ^= change;
    for (int end = 0; end < 2; end++) {
        setups[end].peer = setups[!end].own;
        links[end] = link_new("the other end", false);
        REQUIRE(ucx_carrier.carry(links[end], &setups[end], &failure));
        link_start(links[end], sockets[end], false);
    }
    *outcome = '\0';
    struct sidl_channel *channel = channel_open(links[0], SIDL_SERVICE_TREE, &handler, NULL);
    REQUIRE(sidl_loop_wait(has_outcome, NULL, 30));
    sidl_channel_close(channel, false);
    sidl_loop_unlock();
    native_shutdown();
    return outcome;
}

TEST(a_ucx_address_must_have_the_hash_of_the_handshake)
{
    setenv("PRMI_UCX_TLS", "sm", 1);
    /* Models often run so. */
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    CU_ASSERT(strstr(open_channel(0), "does not take this kind of call") != NULL);
    /* The loop's stay, but a second worker must leave none. */
    test_keep_descriptors();
    CU_ASSERT(strstr(open_channel(1), "the UCX address of the other end was changed") != NULL);
}
