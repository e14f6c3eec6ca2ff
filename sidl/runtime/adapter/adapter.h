/* A channel made of ordinary calls, over any protocol of the ProtocolFactory. */
#ifndef SIDL_RUNTIME_ADAPTER_ADAPTER_H
#define SIDL_RUNTIME_ADAPTER_ADAPTER_H

#include "sidl/runtime/io/channel.h"
#include "sidl_rmi_Call.h"
#include "sidl_rmi_Return.h"

/* The method that carries channels. Every object answers it. */
#define SIDL_ADAPTER_METHOD "_channel"

/* sidl_channel_open for a URL of any such protocol. Needs the loop's lock. */
struct sidl_channel *sidl_adapter_open(const char *url, enum sidl_service service,
                                       const struct sidl_channel_handler *handler, void *context);

/* Answers SIDL_ADAPTER_METHOD, on a thread of the protocol's server, without the loop's lock. */
void sidl_adapter_exec(sidl_rmi_Call call, sidl_rmi_Return reply, sidl_BaseInterface *ex);

/* This kind's share of sidl_channel_drain. Needs the loop's lock. */
void sidl_adapter_drain(double patience);

#endif
