/* The client's side of an exchange: a request, the ticket that waits, and the response. */
#ifndef PROTOCOLS_SIMPLE_CLIENT_H
#define PROTOCOLS_SIMPLE_CLIENT_H

#include "protocols/simple/connection.h"
#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/rmi/call_log.h"
#include "sidl_rmi_Invocation.h"
#include "sidl_rmi_Response.h"
#include "sidl_rmi_Ticket.h"

/* An object, or a server alone. */
struct sidlx_target {
    uint32_t address;
    uint16_t port;
    char *url;
    const char *id;                 /* the end of `url`; "" for a server */
    struct sidl_call_log *call_log; /* which it is a user of; NULL for a server */
};
/* Leaves it empty. */
void sidlx_target_free(struct sidlx_target *target);

enum sidlx_verb { SIDLX_EXEC, SIDLX_CREATE, SIDLX_SERIAL };

/* A request that has been sent. It owns all that is in it. */
struct sidlx_exchange {
    struct sidlx_connection connection;
    struct sidl_buffer frame; /* as much of the reply as has come */
    struct sidlx_target target;
    char *method;
    uint64_t number; /* among its call log's calls; 0 if it only moves a count */
};

/* A request that lacks only its values. Everything is copied. `method` is NULL unless the verb is EXEC. */
sidl_rmi_Invocation sidlx_invocation_create(const struct sidlx_target *target, enum sidlx_verb verb,
                                            const char *method, sidl_BaseInterface *ex);

/* Reads the reply. Without `wait` it may be false with no exception. Closes the connection once the reply is
 * in. */
bool sidlx_exchange_read(struct sidlx_exchange *exchange, bool wait, sidl_BaseInterface *ex);
/* For an exchange that has raised to the program. An interrupt breaks the proxy, and the exception tells of
 * the proxy's earlier failures. */
void sidlx_exchange_raised(const struct sidlx_exchange *exchange, sidl_BaseInterface *ex);
/* Enters in the call log how a call has failed that nobody will ask about. Ignores NULL. */
void sidlx_exchange_report(const struct sidlx_exchange *exchange, sidl_BaseInterface thrown);
/* Has the reply read in the background, and a failure entered in the call log. */
void sidlx_exchange_abandon(struct sidlx_exchange *exchange);
/* Frees it. A reply that is still to come is read in the background, or it would kill a Babel server. */
void sidlx_exchange_free(struct sidlx_exchange *exchange);

/* Takes the exchange, and leaves it empty, unless it fails. */
sidl_rmi_Ticket sidlx_ticket_create(struct sidlx_exchange *exchange, sidl_BaseInterface *ex);

/* Takes the exchange's whole frame, and checks that it answers the request. */
sidl_rmi_Response sidlx_response_create(struct sidlx_exchange *exchange, sidl_BaseInterface *ex);
/* The object id in its header; borrowed. */
const char *sidlx_response_id(sidl_rmi_Response response);

#endif
