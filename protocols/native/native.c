/* The end of the native protocol in a process: by request, or in a forked child. */
#include "protocols/native/native.h"

#include "protocols/native/blocks.h"
#include "protocols/native/key.h"
#include "protocols/native/link.h"
#include "protocols/native/listen.h"
#include "protocols/native/mpi_world.h"

#include <pthread.h>

void native_shutdown(double patience)
{
    native_mpi_stop();
    sidl_loop_lock();
    listeners_close();
    links_end(patience);
    blocks_free();
    key_forget();
    sidl_loop_unlock();
}

/* A child that kept its parent's sockets would hide the parent's death from its peers. */
static void let_go_in_child(void)
{
    listeners_close();
    links_disown();
    mpi_world_disown();
    blocks_free();
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, let_go_in_child);
}
