/* The class sidl.prmi.Weights, as the library sees it. */
#ifndef PRMI_WEIGHTS_WEIGHTS_H
#define PRMI_WEIGHTS_WEIGHTS_H

#include "redistrib/part/weights.h"
#include "sidl_prmi_Weights.h"

/* What the object holds, borrowed; its links are sealed. NULL for NULL, for a proxy, and for an object made
 * by _create, which has no links. */
const struct redist_weights *prmi_weights_of(sidl_prmi_Weights weights);

#endif
