/* The native protocol in its process: who hears of its use, and its end by request or in a forked child. */
#include "protocols/native/native.h"

#include "protocols/native/carrier/mpi_world.h"
#include "protocols/native/connect/key.h"
#include "protocols/native/connect/listen.h"
#include "sidl/runtime/io/blocks.h"
#include "protocols/native/link/link.h"

#include <pthread.h>

static void (*note_link)(void);

void native_on_link(void (*note)(void))
{
    note_link = note;
}

void native_note_link(void)
{
    if (note_link)
        note_link();
}

void native_shutdown(double patience)
{
    native_mpi_stop();
    sidl_loop_lock();
    listeners_close();
    links_end(patience);
    sidl_blocks_free();
    key_forget();
    sidl_loop_unlock();
}

/* A child that kept its parent's sockets would hide the parent's death from its peers. Where the lists
 * cannot be trusted, the loop has cut the sockets off already. */
static void let_go_in_child(void)
{
    mpi_world_disown();
    if (sidl_loop_is_torn())
        return;
    listeners_close();
    links_disown();
    lanes_stop();
    sidl_blocks_free();
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, let_go_in_child);
}
