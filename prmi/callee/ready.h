/* Ready: each call of a lane is reported up the tree, becomes ready, and once it has run is gathered. */
#ifndef PRMI_CALLEE_READY_H
#define PRMI_CALLEE_READY_H

#include "prmi/callee/state.h"

/* Moves the cursors as far as they can go, and has each call that they pass take that stage. */
void prmi_lane_advance(struct prmi_lane *lane);
/* Tells neighbours and callers of the cursors that have moved. It begins each flush of the tree. */
void prmi_order_post_cursors(struct prmi_order *order);
/* For PRMI_DOWN_VALID_IDS. */
void prmi_take_valid_ids(struct prmi_lane *lane, uint64_t sequence);
/* For PRMI_UP_AHEAD and PRMI_DOWN_AHEAD. */
void prmi_take_ahead(struct prmi_lane *lane, uint64_t end);

#endif
