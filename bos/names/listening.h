/* Where this process can be reached. Nothing here needs the loop's lock. */
#ifndef BOS_NAMES_LISTENING_H
#define BOS_NAMES_LISTENING_H

#include "prmi/cohort/cohort.h"

/* Finds whether the ranks of the cohort that has just started are on several hosts. Collective. */
void bos_survey_hosts(const struct prmi_cohort *cohort, sidl_BaseInterface *ex);
bool bos_cohort_spans_hosts(void);

/* Starts to listen, and gives this process's "prmi://host:port". Other hosts can reach that if `widely` is
 * true, or the cohort spans hosts. */
const char *bos_listen(bool widely, sidl_BaseInterface *ex);

#endif
