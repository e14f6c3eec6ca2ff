/* Names this host by a hash of its network namespace or, failing that, of its host name. */
#include "protocols/native/carrier/host.h"

#include "sidl/runtime/base/process.h"

#include <pthread.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

static char host_id[NATIVE_HOST_SIZE];

static void name_host(void)
{
    char place[256] = "";
    const uint64_t network = sidl_place("net");
    if (network)
        memcpy(place, &network, sizeof network);
    else
        gethostname(place, sizeof place - 1);
    /* If libsodium cannot start there is no key, and so no link. */
    if (sodium_init() < 0)
        return;
    unsigned char digest[NATIVE_HOST_SIZE / 2];
    crypto_generichash(digest, sizeof digest, (const unsigned char *)place, sizeof place, NULL, 0);
    sodium_bin2hex(host_id, sizeof host_id, digest, sizeof digest);
}

const char *native_host(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, name_host);
    return host_id;
}
