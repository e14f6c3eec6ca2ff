/* Where the tree's events enter the callee: an order is its tree's owner. */
#ifndef PRMI_CALLEE_DISPATCH_FROM_TREE_H
#define PRMI_CALLEE_DISPATCH_FROM_TREE_H

#include "prmi/callee/state.h"

/* Makes an order of this rank alone, whose tree may then be placed among others. prmi_order_end ends it. */
void prmi_order_start(struct prmi_order *order);

#endif
