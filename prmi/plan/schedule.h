/* A schedule: what one rank gives or receives in one direction of a call. All that it has for one peer, of
 * all arguments, travels as one message. Schedules never change; their counts need the loop's lock. */
#ifndef PRMI_PLAN_SCHEDULE_H
#define PRMI_PLAN_SCHEDULE_H

#include "prmi/plan/layouts.h"
#include "redistrib/plan/plan.h"

/* One for each parameter. A tangent's is empty: it has its primal's. */
struct prmi_slot {
    struct redist_plan *plan;
    struct redist_shape shape; /* of a receiver's array */
    struct redist_part *part;  /* what a callee receives, resolved */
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
    size_t largest;   /* bytes that any one rank of either side holds */
    bool combines;    /* this rank reduces elements that several givers hold */
    bool may_combine; /* any rank may */
    bool leaves_out;  /* a giver has elements that nobody wants */
    struct prmi_slot slots[];
};

/* The rank that a schedule is for, and the sizes of both cohorts. */
struct prmi_party {
    bool callee;
    int32_t rank, callers, callees;
};

/* The way to the callee or, given `returned`, back: that has each callee rank's shapes of the results, as a
 * block. If the method has set parts, rank 0's block goes on with the callee's new layouts. Callee rank 0
 * also checks the layouts for all. NULL after a fault. */
struct prmi_schedule *prmi_schedule_create(const struct prmi_layouts *layouts,
                                           const struct sidl_method *method, struct prmi_party party,
                                           const struct sidl_reader *returned, struct sidl_buffer *faults);
/* Ignores NULL. */
void prmi_schedule_release(struct prmi_schedule *schedule);

static inline struct prmi_schedule *prmi_schedule_retain(struct prmi_schedule *schedule)
{
    schedule->references++;
    return schedule;
}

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
