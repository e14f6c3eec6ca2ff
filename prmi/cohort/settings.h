/* The settings that all ranks of a cohort must have alike. */
#ifndef PRMI_COHORT_SETTINGS_H
#define PRMI_COHORT_SETTINGS_H

#include "prmi/cohort/cohort.h"

/* Raises on all ranks if one differs. Collective. */
bool prmi_cohort_compare_settings(const struct prmi_cohort *cohort, sidl_BaseInterface *ex);

#endif
