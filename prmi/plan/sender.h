/* A shipment: one rank's parcels of one call, packed straight from its arrays as the channels ask for them.
 * All of it needs the loop's lock. */
#ifndef PRMI_PLAN_SENDER_H
#define PRMI_PLAN_SENDER_H

#include "prmi/plan/schedule.h"
#include "prmi/wire/messages.h"
#include "sidlArray.h"

/* One parcel on its way. Its `source` is done once, by a channel or by whoever gives it up. */
struct prmi_load {
    struct sidl_source source;
    struct prmi_shipment *shipment;
    const struct prmi_parcel *parcel;
    size_t reached; /* the channel will ask for nothing before this */
    size_t asked;   /* where it last looked, which tells of its progress */
    unsigned char *copy;
    size_t copied_from;
    bool finished;
    struct prmi_load *prev, *next; /* for a link that is not open yet */
};

struct prmi_shipment {
    size_t references;
    size_t loads_left;
    bool is_void; /* its receivers will drop it, so the arrays are no longer read */
    struct prmi_piece_head head;
    struct prmi_schedule *schedule;
    struct redist_view *views;
    struct sidl__array **arrays; /* references that it drops when it no longer reads them; any may be NULL */
    struct prmi_load loads[];    /* one for each parcel */
};

/* Copies the views, one for each parameter. NULL if memory ran out. */
struct prmi_shipment *prmi_shipment_create(struct prmi_schedule *schedule, const struct sidl_method *method,
                                           const struct redist_view views[], struct prmi_piece_head head);
/* Ignores NULL. Loads that are under way keep it. */
void prmi_shipment_release(struct prmi_shipment *shipment);

static inline void prmi_load_send(struct prmi_load *load, struct sidl_channel *channel)
{
    sidl_channel_send(channel, &load->shipment->head, sizeof load->shipment->head, &load->source);
}

/* The bytes that the channels have yet to take. */
size_t prmi_shipment_left(const struct prmi_shipment *shipment);
/* Copies those, so that the arrays may change. False if memory ran out: the channels must then be closed. */
bool prmi_shipment_detach(struct prmi_shipment *shipment);

#endif
