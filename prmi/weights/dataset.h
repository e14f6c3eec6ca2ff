/* A local NetCDF file, open for reading. Each function that raises names the path, and keeps an exception
 * that is pending. */
#ifndef PRMI_WEIGHTS_DATASET_H
#define PRMI_WEIGHTS_DATASET_H

#include <fenv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "sidl_BaseInterface.h"

struct prmi_dataset {
    const char *path; /* borrowed */
    uint64_t size;    /* in bytes */
    FILE *file;
    int id;
    fenv_t environment; /* the thread's own, while traps are off */
};

enum prmi_numbers { PRMI_INTEGERS, PRMI_REALS };

/* A list, or a table with a row for each item of a list. */
struct prmi_variable {
    const char *name; /* borrowed */
    int id;
    size_t rows, columns;
    double fill; /* what stands where nothing was written */
};

/* Loads libnetcdf if need be. Until this thread closes the dataset, others wait here, so it must make no
 * exchange meanwhile. False after an exception, and there is then nothing to close. */
bool prmi_dataset_open(struct prmi_dataset *dataset, const char *path, sidl_BaseInterface *ex);
void prmi_dataset_close(struct prmi_dataset *dataset);

/* Raises a sidl.io.IOException that says what is wrong with the file, and is false. */
bool prmi_dataset_damaged(const struct prmi_dataset *dataset, sidl_BaseInterface *ex, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

bool prmi_dataset_has_variable(const struct prmi_dataset *dataset, const char *name);
/* False if there is no such dimension. */
bool prmi_dataset_dimension(const struct prmi_dataset *dataset, const char *name, size_t *length);
/* Whether there is a global attribute of that name whose text begins so, in either case. */
bool prmi_dataset_says(const struct prmi_dataset *dataset, const char *name, const char *beginning);

/* Raises unless there is such a variable, with `dims` dimensions (1 or 2) and any type of that kind. */
bool prmi_dataset_variable(const struct prmi_dataset *dataset, const char *name, enum prmi_numbers kind,
                           int dims, struct prmi_variable *variable, sidl_BaseInterface *ex);
/* Reads `count` whole rows. A double holds every address exactly, so one type serves for all. */
bool prmi_dataset_read(const struct prmi_dataset *dataset, const struct prmi_variable *variable, size_t first,
                       size_t count, double values[], sidl_BaseInterface *ex);

#endif
