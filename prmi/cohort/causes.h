/* The exceptions of several ranks, hung on the lowest rank's. */
#ifndef PRMI_COHORT_CAUSES_H
#define PRMI_COHORT_CAUSES_H

#include "sidl_BaseInterface.h"

/* Takes `thrown`. The first becomes *ex, and prmi_cause lists it and all later ones, in the order added. */
void prmi_causes_add(sidl_BaseInterface *ex, int rank, sidl_BaseInterface thrown);

#endif
