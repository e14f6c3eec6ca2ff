/* The native protocol in its process: opening channels, and its end by request or in a forked child. */
#include "protocols/native/native.h"

#include "protocols/native/carrier/carriers.h"
#include "protocols/native/carrier/ucx.h"
#include "protocols/native/connect/dial.h"
#include "protocols/native/connect/key.h"
#include "protocols/native/link/channels.h"
#include "protocols/native/link/directory.h"
#include "sidl/runtime/io/blocks.h"

#include <pthread.h>

struct sidl_channel *native_open(const char *url, enum sidl_service service,
                                 const struct sidl_channel_handler *handler, void *context)
{
    const bool is_aside = service == SIDL_SERVICE_NAMES && carrier_demanded();
    struct link *link = directory_find(url, is_aside);
    if (!link)
        link = dial_start(url, is_aside);
    return link ? channel_open(link, service, handler, context) : NULL;
}

void native_on_link(void (*note)(void))
{
    links_on_new(note);
}

void native_shutdown(void)
{
    native_mpi_stop();
    sidl_loop_lock();
    listeners_close();
    links_end();
    ucx_carrier_stop();
    sidl_blocks_free();
    key_forget();
    sidl_loop_unlock();
}

/* A child that kept its parent's sockets would hide the parent's death from its peers. Where the lists
 * cannot be trusted, the loop has cut the sockets off already. */
static void let_go_in_child(void)
{
    ucx_carrier_disown();
    if (!sidl_loop_is_torn()) {
        listeners_close();
        links_disown();
        sidl_blocks_free();
    }
    mpi_world_disown();
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, let_go_in_child);
}
