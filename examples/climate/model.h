/* What the ocean and the atmosphere have in common: starting, exchanging heat, and ending. */
#ifndef MODEL_H
#define MODEL_H

#include <prmi.h>

#include "climate_Layer.h"

enum { LATITUDES = 45, LONGITUDES = 90, DAYS = 60 };

struct model {
    climate_Layer own;   /* published */
    climate_Layer other; /* a proxy */
    int rank;
};

/* Deals dimension `dim` to the ranks in blocks of `block` cells, publishes the layer and finds the other one.
 */
struct model model_start(const char *name, const char *other, int32_t dim, int64_t block, int64_t warmth,
                         sidl_BaseInterface *ex);
/* Sends heat to the other layer without waiting, and absorbs what that one sent the day before. */
void model_exchange(struct model *model, int day, int32_t percent, sidl_BaseInterface *ex);
/* The heat of this program's layer. */
int64_t model_total(struct model *model, sidl_BaseInterface *ex);
void model_end(struct model *model, sidl_BaseInterface *ex);

#endif
