/* A channel made of ordinary calls, over any protocol of the ProtocolFactory. */
#ifndef SIDL_RUNTIME_ADAPTER_ADAPTER_H
#define SIDL_RUNTIME_ADAPTER_ADAPTER_H

#include "sidl_rmi_Call.h"
#include "sidl_rmi_Return.h"

/* The method that carries channels. Every object answers it. */
#define SIDL_ADAPTER_METHOD "_channel"

/* Answers SIDL_ADAPTER_METHOD, on a thread of the protocol's server, without the loop's lock. */
void sidl_adapter_exec(sidl_rmi_Call call, sidl_rmi_Return reply, sidl_BaseInterface *ex);

#endif
