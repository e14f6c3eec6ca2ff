/* Counts the ranks that attend a muster. */
#include "prmi/callee/callee.h"

/* Ranks that wait at different places in their program may have collective operations of their own between
 * them. One is then about to catch up, unless they all wait for the callback. */
static const double SCATTERED_SECONDS = 0.1;

enum { OPEN_FLAG = 1, WANTED_FLAG = 2 };

static void pass_grace(struct sidl_timer *timer)
{
    struct prmi_order *order = SIDL_OWNER_OF(timer, struct prmi_order, muster.grace);
    order->muster.is_overdue = true;
    order->changes++;
}

void prmi_take_muster(struct prmi_order *order, uint64_t number, unsigned flags, struct sidl_reader record)
{
    sidl_timer_stop(&order->muster.grace);
    order->muster = (struct prmi_muster){number, .is_open = flags & OPEN_FLAG,
                                         .is_wanted = flags & WANTED_FLAG, .grace.fire = pass_grace};
    order->muster.origin = sidl_get_u64(&record);
    order->muster.taken = sidl_get_u64(&record);
    order->changes++;
}

static void announce(struct prmi_order *order, uint64_t number, unsigned flags, uint64_t origin)
{
    const uint64_t words[] = {origin, order->taken};
    const struct sidl_reader bytes = sidl_reader_of(words, sizeof words);
    prmi_tree_post(order, (struct prmi_record){PRMI_DOWN_MUSTER, .flags = (uint8_t)flags, .sequence = number},
                   NULL, bytes, (struct sidl_reader){0});
    prmi_take_muster(order, number, flags, bytes);
    prmi_order_flush(order);
}

void prmi_muster_call(struct prmi_order *order, uint64_t origin)
{
    announce(order, order->muster.number + 1, OPEN_FLAG | WANTED_FLAG, origin);
}

void prmi_muster_end(struct prmi_order *order, bool is_still_wanted)
{
    if (order->muster.is_open)
        announce(order, order->muster.number, is_still_wanted ? WANTED_FLAG : 0, 0);
}

bool prmi_muster_is_complete(const struct prmi_order *order)
{
    const struct prmi_muster *muster = &order->muster;
    return muster->is_open && muster->present > order->child_count &&
           (!muster->attendance.is_scattered || muster->is_overdue);
}

static void add_attendance(struct prmi_order *order, struct prmi_attendance attendance)
{
    struct prmi_muster *muster = &order->muster;
    if (muster->present > 0)
        attendance.is_scattered |=
            muster->attendance.is_scattered || muster->attendance.place != attendance.place;
    muster->attendance = attendance;
    if (++muster->present <= order->child_count)
        return;
    order->changes++;
    if (order->rank > 0)
        prmi_tree_post(order, (struct prmi_record){PRMI_UP_ATTENDANCE, .sequence = muster->number}, NULL,
                       sidl_reader_of(&attendance, sizeof attendance), (struct sidl_reader){0});
    else if (attendance.is_scattered)
        sidl_timer_start(&muster->grace, SCATTERED_SECONDS);
}

void prmi_muster_attend(struct prmi_order *order, uint64_t place)
{
    add_attendance(order, (struct prmi_attendance){place, false});
}

void prmi_take_attendance(struct prmi_order *order, uint64_t number, struct sidl_reader record)
{
    struct prmi_attendance attendance;
    sidl_get(&record, &attendance, sizeof attendance);
    if (order->muster.is_open && order->muster.number == number)
        add_attendance(order, attendance);
}

void prmi_muster_ask_to_leave(struct prmi_order *order, uint64_t number)
{
    prmi_tree_tell_root(order, (struct prmi_record){PRMI_UP_DISMISS, .sequence = number}, NULL,
                        (struct sidl_reader){0});
}
