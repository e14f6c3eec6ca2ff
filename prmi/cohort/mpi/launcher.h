/* What launchers say in the environment. */
#ifndef PRMI_COHORT_MPI_LAUNCHER_H
#define PRMI_COHORT_MPI_LAUNCHER_H

#include <stdbool.h>

#include "sidl_BaseInterface.h"

/* A variable's value, or -1 if it has none. */
int prmi_launcher_number(const char *variable);
/* Raises if a launcher started several ranks and MPI, which runs, knows only of this one. */
bool prmi_launcher_check(sidl_BaseInterface *ex);

#endif
