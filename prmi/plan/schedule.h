/* A schedule: what one rank gives or receives in one direction of a call. All that it has for one peer, of
 * all arguments, travels as one message. Schedules never change; their counts need the loop's lock. */
#ifndef PRMI_PLAN_SCHEDULE_H
#define PRMI_PLAN_SCHEDULE_H

#include "prmi/plan/layout.h"
#include "redistrib/layout/share.h"
#include "redistrib/layout/terms.h"
#include "redistrib/plan/plan.h"

/* One for each parameter. A tangent's is empty: it has its primal's. */
struct prmi_slot {
    struct redist_plan *plan;
    struct redist_stand stand;
    struct redist_frame frames[2]; /* by role */
    int64_t records_before;
};

/* One argument's piece within a message. It is padded to the channel's unit. */
struct prmi_segment {
    const struct redist_piece *piece;
    size_t param, element_size;
    size_t offset, size;
};

/* All the pieces for one peer, or from it. */
struct prmi_message {
    int32_t peer;
    size_t size;
    struct prmi_segment *segments;
    size_t segment_count;
};

struct prmi_schedule {
    size_t references;
    struct prmi_message *messages; /* peers ascending */
    struct prmi_segment *segments;
    size_t slot_count, message_count;
    struct prmi_layout *layout; /* a reference, for its stands */
    size_t bytes;               /* in its messages */
    size_t held;                /* in this rank's arrays */
    size_t largest;             /* the most that any one rank of either side holds */
    bool combines;              /* this rank reduces elements that several givers hold */
    bool may_combine;           /* any rank may */
    bool leaves_out;            /* a giver has elements that nobody wants */
    bool needs_finish;          /* a receiver has blanks to fill, or weights to apply */
    struct prmi_slot slots[];
};

/* With empty slots. NULL if memory ran out. */
struct prmi_schedule *prmi_schedule_create(struct prmi_layout *layout);
/* Gathers the pieces of the slots' plans into messages. Needs no lock. False if memory ran out. */
bool prmi_schedule_complete(struct prmi_schedule *schedule);
/* Ignores NULL. */
void prmi_schedule_release(struct prmi_schedule *schedule);

static inline struct prmi_schedule *prmi_schedule_retain(struct prmi_schedule *schedule)
{
    schedule->references++;
    return schedule;
}

/* Where a slot's records lie among all. */
struct redist_records prmi_slot_records(const struct prmi_slot *slot);

/* NULL if the peer has nothing in common with this rank. */
const struct prmi_message *prmi_schedule_message(const struct prmi_schedule *schedule, int32_t peer);

/* The share of a range of a message's bytes that falls into one segment. */
struct prmi_stretch {
    const struct prmi_segment *segment;
    int64_t start, count; /* elements */
    size_t size;          /* bytes, with the padding */
};

/* The first stretch of the `size` bytes from `offset`. */
struct prmi_stretch prmi_message_stretch(const struct prmi_message *message, size_t offset, size_t size);
/* Packs that range of its bytes from these arrays. */
void prmi_message_pack(const struct prmi_message *message, const struct redist_view views[], uint64_t orders,
                       size_t offset, unsigned char *to, size_t size);
/* How many of a message's bytes from `offset` are contiguous in these arrays, at *at; 0 if only a few. */
size_t prmi_message_run(const struct prmi_message *message, const struct redist_view views[], uint64_t orders,
                        size_t offset, void **at);

/* The order in which a parameter is packed, from the two bits that `orders` has for each. */
static inline enum redist_order prmi_order_in(uint64_t orders, size_t param)
{
    return param < 32 ? (enum redist_order)(orders >> 2 * param & 3) : REDIST_FIRST_FASTEST;
}

#endif
