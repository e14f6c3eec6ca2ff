/* Counts the ranks that attend a rendezvous. */
#include "prmi/callee/rendezvous.h"

#include "prmi/callee/records.h"

/* Ranks that wait at different places in their program may have collective operations of their own between
 * them. One is then about to catch up, unless they all wait for the callback. */
static const double SCATTERED_SECONDS = 0.1;

enum { OPEN_FLAG = 1, WANTED_FLAG = 2 };

static void pass_grace(struct sidl_timer *timer)
{
    struct prmi_order *order = SIDL_OWNER_OF(timer, struct prmi_order, rendezvous.grace);
    order->rendezvous.is_overdue = true;
    order->changes++;
}

void prmi_take_rendezvous(struct prmi_order *order, uint64_t number, unsigned flags,
                          struct sidl_reader record)
{
    sidl_timer_stop(&order->rendezvous.grace);
    order->rendezvous = (struct prmi_rendezvous){number, .is_open = flags & OPEN_FLAG,
                                                 .is_wanted = flags & WANTED_FLAG, .grace.fire = pass_grace};
    order->rendezvous.origin = sidl_get_u64(&record);
    order->rendezvous.taken = sidl_get_u64(&record);
    order->changes++;
}

static void announce(struct prmi_order *order, uint64_t number, unsigned flags, uint64_t origin)
{
    const uint64_t words[] = {origin, order->taken};
    const struct sidl_reader bytes = sidl_reader_of(words, sizeof words);
    prmi_order_post(order,
                    (struct prmi_record){PRMI_DOWN_RENDEZVOUS, .flags = (uint8_t)flags, .number = number},
                    NULL, bytes, (struct sidl_reader){0});
    prmi_take_rendezvous(order, number, flags, bytes);
    prmi_tree_flush(&order->tree);
}

void prmi_rendezvous_call(struct prmi_order *order, uint64_t origin)
{
    announce(order, order->rendezvous.number + 1, OPEN_FLAG | WANTED_FLAG, origin);
}

void prmi_rendezvous_end(struct prmi_order *order, bool is_still_wanted)
{
    if (order->rendezvous.is_open)
        announce(order, order->rendezvous.number, is_still_wanted ? WANTED_FLAG : 0, 0);
}

bool prmi_rendezvous_is_complete(const struct prmi_order *order)
{
    const struct prmi_rendezvous *rendezvous = &order->rendezvous;
    return rendezvous->is_open && rendezvous->present > order->tree.child_count &&
           (!rendezvous->attendance.is_scattered || rendezvous->is_overdue);
}

static void add_attendance(struct prmi_order *order, struct prmi_attendance attendance)
{
    struct prmi_rendezvous *rendezvous = &order->rendezvous;
    if (rendezvous->present > 0)
        attendance.is_scattered |=
            rendezvous->attendance.is_scattered || rendezvous->attendance.place != attendance.place;
    rendezvous->attendance = attendance;
    if (++rendezvous->present <= order->tree.child_count)
        return;
    order->changes++;
    if (order->tree.rank > 0)
        prmi_order_post(order, (struct prmi_record){PRMI_UP_ATTENDANCE, .number = rendezvous->number}, NULL,
                        sidl_reader_of(&attendance, sizeof attendance), (struct sidl_reader){0});
    else if (attendance.is_scattered)
        sidl_timer_start(&rendezvous->grace, SCATTERED_SECONDS);
}

void prmi_rendezvous_attend(struct prmi_order *order, uint64_t place)
{
    add_attendance(order, (struct prmi_attendance){place, false});
}

void prmi_take_attendance(struct prmi_order *order, uint64_t number, struct sidl_reader record)
{
    struct prmi_attendance attendance;
    sidl_get(&record, &attendance, sizeof attendance);
    if (order->rendezvous.is_open && order->rendezvous.number == number)
        add_attendance(order, attendance);
}
