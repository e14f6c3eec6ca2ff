/* Where the channels of collective calls arrive. */
#ifndef BOS_SERVER_GREETING_H
#define BOS_SERVER_GREETING_H

#include <stdbool.h>

#include "sidl/runtime/io/channel.h"

/* For sidl_channel_serve. */
bool bos_greeting_accept(struct sidl_channel *channel);

#endif
