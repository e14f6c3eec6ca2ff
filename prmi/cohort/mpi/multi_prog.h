/* The file that `srun --multi-prog` takes. */
#ifndef PRMI_COHORT_MPI_MULTI_PROG_H
#define PRMI_COHORT_MPI_MULTI_PROG_H

#include <stdbool.h>
#include <stdio.h>

/* Gives each of `size` tasks the number of its line, from 1. False if this is no such file for so many. */
bool prmi_multi_prog_read(FILE *file, int size, int lines[]);

#endif
