/* Tells the compiled languages their place in the cohort. */
#include <prmi.h>

#include "scenes.h"

int scenes_rank(void)
{
    int rank;
    MPI_Comm_rank(prmi_comm(), &rank);
    return rank;
}

int scenes_size(void)
{
    int size;
    MPI_Comm_size(prmi_comm(), &size);
    return size;
}
