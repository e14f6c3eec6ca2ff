/* The plate as the driver sees it: how it starts, and pictures of it. */
#ifndef PLATE_H
#define PLATE_H

#include <stdbool.h>

#include "strip.h"

/* This rank's block of columns of the starting plate, in a new array whose bounds are the global indices. */
field plate_create(MPI_Comm comm);

/* These take the whole plate. The first draws it on the terminal, the second as a PPM image. */
void plate_print(field u);
bool plate_save(field u, const char *path);

#endif
