/* A TicketBook for the tickets of any protocols. */
#include <stdlib.h>
#include <utlist.h>

#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"
#include "sidl/runtime/object/waiting.h"
#include "sidl/runtime/rmi/tickets.h"
#include "sidl_internal_Book_Impl.h"

/* Protocols share no way to wait, so a book that waits for any of several asks each, ever more rarely. */
static const double FIRST_PAUSE_SECONDS = 10e-6, LONGEST_PAUSE_SECONDS = 4e-3;

/* The book's data is its first page. */
struct sidl_internal_Book__data {
    sidl_rmi_Ticket ticket;
    int32_t id;
    struct sidl_internal_Book__data *prev, *next;
};
typedef struct sidl_internal_Book__data page;

sidl_rmi_TicketBook sidl_ticket_book_create(sidl_BaseInterface *ex)
{
    return (sidl_rmi_TicketBook)sidl_internal_Book__create(ex);
}

static page *pages_of(sidl_internal_Book self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_internal_Book__get_data(self);
}

void impl_sidl_internal_Book__dtor(sidl_internal_Book self, sidl_BaseInterface *ex)
{
    for (page *each = pages_of(self, ex), *next; each; each = next) {
        next = each->next;
        sidl_release(each->ticket);
        free(each);
    }
}

void impl_sidl_internal_Book_insertWithID(sidl_internal_Book self, sidl_rmi_Ticket t, int32_t id,
                                          sidl_BaseInterface *ex)
{
    page *pages = pages_of(self, ex);
    page *added = t ? sidl_allocate(sizeof *added, "a ticket book", ex) : NULL;
    if (!added) {
        sidl_raise(ex, "sidl.PreViolation", "a ticket book cannot hold NULL.");
        return;
    }
    *added = (page){.ticket = sidl_retain(t), .id = id};
    DL_APPEND(pages, added);
    sidl_internal_Book__set_data(self, pages);
}

int32_t impl_sidl_internal_Book_insert(sidl_internal_Book self, sidl_rmi_Ticket t, sidl_BaseInterface *ex)
{
    int32_t id = 0;
    for (const page *each = pages_of(self, ex); each; each = each->next)
        if (each->id >= id && each->id < INT32_MAX)
            id = each->id + 1;
    impl_sidl_internal_Book_insertWithID(self, t, id, ex);
    return id;
}

static page *find_ready(sidl_internal_Book self, sidl_BaseInterface *ex)
{
    page *each = pages_of(self, ex);
    while (each && !sidl_rmi_Ticket_test(each->ticket, ex) && !*ex)
        each = each->next;
    return *ex ? NULL : each;
}

static bool never(SIDL_UNUSED void *context)
{
    return false;
}

/* A wait on one of the library's own tickets now ends at once, and so breaks that ticket's proxy. */
static void raise_interrupt(sidl_internal_Book self, sidl_BaseInterface *ex)
{
    for (const page *each = pages_of(self, ex); each; each = each->next) {
        sidl_BaseInterface ignored = NULL;
        if (strncmp(sidl_object_type(each->ticket)->name, "sidl.internal.", strlen("sidl.internal.")) == 0)
            sidl_rmi_Ticket_block(each->ticket, &ignored);
        sidl_release(ignored);
    }
    sidl_raise(
        ex, SIDL_INTERRUPTED_EXCEPTION,
        "prmi_interrupt has ended the wait for a ticket book. Its calls may still run. Their proxies are "
        "broken: release them and connect again.");
}

/* Callbacks run in the tests, and in the pauses between them. */
static page *await_ready(sidl_internal_Book self, sidl_BaseInterface *ex)
{
    page *ready = NULL;
    double pause = FIRST_PAUSE_SECONDS;
    while (!*ex && !(ready = find_ready(self, ex)) && !*ex) {
        sidl_loop_lock();
        sidl_wait_quietly(never, NULL, pause);
        sidl_loop_unlock();
        if (sidl_is_interrupted(sidl_interrupt_mark()))
            raise_interrupt(self, ex);
        pause += pause < LONGEST_PAUSE_SECONDS ? pause / 4 : 0;
    }
    return ready;
}

int32_t impl_sidl_internal_Book_removeReady(sidl_internal_Book self, sidl_rmi_Ticket *t,
                                            sidl_BaseInterface *ex)
{
    page *pages = pages_of(self, ex);
    *t = NULL;
    sidl_library_enter();
    if (pages && !pages->next)
        sidl_rmi_Ticket_block(pages->ticket, ex);
    page *ready = pages ? await_ready(self, ex) : NULL;
    sidl_library_leave();
    if (!ready)
        return -1;
    const int32_t id = ready->id;
    *t = ready->ticket;
    pages = pages_of(self, ex); /* a callback may have added some */
    DL_DELETE(pages, ready);
    sidl_internal_Book__set_data(self, pages);
    free(ready);
    return id;
}

sidl_bool impl_sidl_internal_Book_isEmpty(sidl_internal_Book self, sidl_BaseInterface *ex)
{
    return !pages_of(self, ex);
}

void impl_sidl_internal_Book_block(sidl_internal_Book self, sidl_BaseInterface *ex)
{
    sidl_library_enter();
    for (const page *each = pages_of(self, ex); each && !*ex; each = each->next)
        sidl_rmi_Ticket_block(each->ticket, ex);
    if (*ex && sidl_is_interrupted(sidl_interrupt_mark())) {
        sidl_release(*ex);
        raise_interrupt(self, ex);
    }
    sidl_library_leave();
}

sidl_bool impl_sidl_internal_Book_test(sidl_internal_Book self, sidl_BaseInterface *ex)
{
    return find_ready(self, ex) != NULL;
}

sidl_rmi_TicketBook impl_sidl_internal_Book_createEmptyTicketBook(SIDL_UNUSED sidl_internal_Book self,
                                                                  sidl_BaseInterface *ex)
{
    return sidl_ticket_book_create(ex);
}

sidl_rmi_Response impl_sidl_internal_Book_getResponse(SIDL_UNUSED sidl_internal_Book self,
                                                      sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_raise(ex, "sidl.PreViolation", "a ticket book has no response. Take a ticket out with removeReady.");
    return NULL;
}
