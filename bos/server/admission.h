/* Which proxies reach which objects. Both functions need the loop's lock. */
#ifndef BOS_SERVER_ADMISSION_H
#define BOS_SERVER_ADMISSION_H

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/io/channel.h"

/* The object of that id, if the channel's peer may reach it: a new reference, or NULL after a fault. */
void *bos_find_object(const struct sidl_channel *channel, const char *id, struct sidl_buffer *faults);
/* Takes the channel into the session that a PRMI_OPEN asks for. False after a fault. */
bool bos_admit(struct sidl_channel *channel, struct sidl_reader message, struct sidl_buffer *faults);

#endif
