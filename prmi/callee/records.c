/* Posts a lane's records, and notes the lanes whose cursors are to be posted. */
#include "prmi/callee/records.h"

void prmi_lane_post(const struct prmi_lane *lane, enum prmi_record_kind kind, unsigned flags,
                    uint64_t sequence, struct sidl_reader bytes)
{
    const struct prmi_record record = {(uint8_t)kind, lane->number, (uint8_t)flags, .number = sequence};
    prmi_order_post(lane->session->order, record, lane->session, bytes, (struct sidl_reader){0});
}

void prmi_lane_touch(struct prmi_lane *lane)
{
    struct prmi_order *order = lane->session->order;
    if (lane->is_dirty)
        return;
    lane->is_dirty = true;
    lane->session->references++;
    lane->next_dirty = order->dirty;
    order->dirty = lane;
    prmi_tree_flush_soon(&order->tree);
}
