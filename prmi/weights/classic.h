/* The size that a file in one of NetCDF's classic formats must have. */
#ifndef PRMI_WEIGHTS_CLASSIC_H
#define PRMI_WEIGHTS_CLASSIC_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Reads the header from the start of a file of `size` bytes, and sets `needed` to the end of its last value;
 * to 0 if the file is of another format. False if the header is damaged or cut short. */
bool prmi_classic_size(FILE *file, uint64_t size, uint64_t *needed);

#endif
