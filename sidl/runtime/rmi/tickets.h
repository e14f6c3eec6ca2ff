/* What the tickets of all kinds of object share. */
#ifndef SIDL_RUNTIME_RMI_TICKETS_H
#define SIDL_RUNTIME_RMI_TICKETS_H

#include "sidl/runtime/base/shared.h"
#include "sidl_descriptor.h"
#include "sidl_rmi_TicketBook.h"

/* For Ticket.createEmptyTicketBook. */
SIDL_SHARED sidl_rmi_TicketBook sidl_ticket_book_create(sidl_BaseInterface *ex);
/* sidl_receive for the ticket of a call that ran on a local object. */
void sidl_local_receive(const struct sidl_method *method, void *ticket, void *const args[],
                        sidl_BaseInterface *ex);

#endif
