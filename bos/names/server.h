/* The names server, which keeps names for hosts that share no folder. */
#ifndef BOS_NAMES_SERVER_H
#define BOS_NAMES_SERVER_H

#include "sidl/runtime/io/channel.h"
#include "sidl_BaseInterface.h"

/* Starts one in this process, and gives its prmi://host:port, which is fit for PRMI_NAMES and lasts until
 * prmi_finalize. The library's own thread serves it, with no MPI and no serve loop. Unless it `spans_hosts`
 * or PRMI_LISTEN is set, only this host reaches it. Called without the loop's lock. */
SIDL_SHARED const char *bos_names_serve(bool spans_hosts, sidl_BaseInterface *ex);

/* Takes a channel with a question about names, in any process. */
bool bos_names_accept(struct sidl_channel *channel);

#endif
