/* Go: rank 0 picks what all ranks do next, among the calls that are ready everywhere. For that rank's serve
 * loops and waits. */
#ifndef PRMI_CALLEE_DISPATCH_PICK_H
#define PRMI_CALLEE_DISPATCH_PICK_H

#include "prmi/callee/order.h"

/* Adds a step for something that is ready and that the filter admits. False if nothing was. */
bool prmi_order_pick(struct prmi_order *order, const struct prmi_filter *filter);
/* Adds the step that ends a serve loop, or with `within` a wait. */
void prmi_order_close_loop(struct prmi_order *order, uint64_t within, unsigned ending);
/* The origin of a callback that is ready and that `suits`, or PRMI_FOR_RELEASE if that does; else 0. */
uint64_t prmi_order_find_callback(const struct prmi_order *order,
                                  bool (*suits)(const void *context, uint64_t origin), const void *context);
/* Once no serve loop will come: refuses a call that is ready and is no callback. False for none. */
bool prmi_order_turn_away(struct prmi_order *order);
/* Notes what is ready now, which is all that a poll will pick. */
void prmi_order_mark(struct prmi_order *order);

#endif
