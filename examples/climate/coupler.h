/* What the ocean and the atmosphere have in common: the fields that they exchange, and how they do it. */
#ifndef COUPLER_H
#define COUPLER_H

#include <prmi.h>

#include "climate_Component.h"

enum { DAYS = 30, DAY = 86400 /* s */, FIELDS = 2 };
/* From the ocean: 1 where there is sea, and its temperature in K. */
enum { SEA, SST };
/* From the atmosphere: heat fluxes, downward, in W per square metre of sea. */
enum { SENSIBLE, LONGWAVE };

/* The model fills in the first group. */
struct coupler {
    struct sidl_double__array *exports, *imports; /* views of the model's memory */
    sidl_prmi_ParallelArrayPart export_part, import_part;

    climate_Component own;   /* published */
    climate_Component other; /* a proxy */
    sidl_rmi_Ticket ticket;
};

/* A view of Fortran's a(nx, ny, FIELDS), which is C's a[FIELDS][ny][nx]. */
struct sidl_double__array *coupler_view(void *memory, int32_t nx, int32_t ny);
/* Publishes this component, and finds the other. */
void coupler_start(struct coupler *coupler, const char *name, const char *other, sidl_BaseInterface *ex);
/* Asks for the other's fields, and gives it these. The model may then change its exports. */
void coupler_exchange(struct coupler *coupler, sidl_BaseInterface *ex);
/* Waits until the imports are there. */
void coupler_wait(struct coupler *coupler, sidl_BaseInterface *ex);
/* Releases all that the coupler has, and ends the library. */
void coupler_end(struct coupler *coupler, sidl_BaseInterface *ex);

#endif
