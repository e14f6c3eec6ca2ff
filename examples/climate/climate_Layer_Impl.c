/* A layer's physics. Its arrays are dense and column-major, so most loops run over them as plain rows of
 * cells. */
#include "climate_Layer_Impl.h"

/* DO-NOT-DELETE splicer.begin(climate.Layer._includes) */
#include <sidl_Exception.h>
#include <stdlib.h>

static struct sidl_long__array *heat_of(climate_Layer self)
{
    return climate_Layer__get_data(self)->heat;
}

static int32_t cell_count(const struct sidl_long__array *cells)
{
    return sidlLength(cells, 0) * sidlLength(cells, 1);
}

static struct sidl_long__array *create_like(const struct sidl_long__array *cells)
{
    return sidl_long__array_create2dCol(sidlLength(cells, 0), sidlLength(cells, 1));
}
/* DO-NOT-DELETE splicer.end(climate.Layer._includes) */

void impl_climate_Layer__ctor(climate_Layer self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(climate.Layer._ctor) */
    climate_Layer__set_data(self, calloc(1, sizeof(struct climate_Layer__data)));
    /* DO-NOT-DELETE splicer.end(climate.Layer._ctor) */
}

void impl_climate_Layer__dtor(climate_Layer self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(climate.Layer._dtor) */
    sidl_long__array_deleteRef(heat_of(self));
    free(climate_Layer__get_data(self));
    /* DO-NOT-DELETE splicer.end(climate.Layer._dtor) */
}

void impl_climate_Layer_absorb(climate_Layer self, struct sidl_long__array *flux, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(climate.Layer.absorb) */
    for (int32_t cell = 0; cell < cell_count(flux); cell++)
        heat_of(self)->d_firstElement[cell] += flux->d_firstElement[cell];
    /* DO-NOT-DELETE splicer.end(climate.Layer.absorb) */
}

int64_t impl_climate_Layer_total(climate_Layer self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(climate.Layer.total) */
    int64_t total = 0;
    for (int32_t cell = 0; cell < cell_count(heat_of(self)); cell++)
        total += heat_of(self)->d_firstElement[cell];
    return total;
    /* DO-NOT-DELETE splicer.end(climate.Layer.total) */
}

void impl_climate_Layer_cover(climate_Layer self, sidl_prmi_ParallelArrayPart part, int64_t warmth,
                              sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(climate.Layer.cover) */
    const int64_t rows = sidl_prmi_ParallelArrayPart_getLength(part, 0, _ex);
    SIDL_CHECK(*_ex);
    const int64_t columns = sidl_prmi_ParallelArrayPart_getLength(part, 1, _ex);
    const int64_t pole = sidl_prmi_ParallelArrayPart_getUpper(part, 0, _ex);
    struct sidl_long__array *heat = sidl_long__array_create2dCol((int32_t)rows, (int32_t)columns);
    for (int32_t i = 0; i < rows; i++) {
        const int64_t latitude = sidl_prmi_ParallelArrayPart_getGlobalIndex(part, 0, i, _ex);
        for (int32_t j = 0; j < columns; j++) {
            const int64_t longitude = sidl_prmi_ParallelArrayPart_getGlobalIndex(part, 1, j, _ex);
            const int64_t clouds = longitude % 7;
            sidlArrayElem2(heat, i, j) =
                4 * warmth * latitude * (pole - latitude) / (pole * pole) / (1 + clouds);
        }
    }
    climate_Layer__get_data(self)->heat = heat;
EXIT:;
    /* DO-NOT-DELETE splicer.end(climate.Layer.cover) */
}

void impl_climate_Layer_drift(climate_Layer self, int32_t dim, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(climate.Layer.drift) */
    struct sidl_long__array *before = heat_of(self), *after = create_like(before);
    const int32_t rows = sidlLength(before, 0), columns = sidlLength(before, 1);
    for (int32_t j = 0; j < columns; j++)
        for (int32_t i = 0; i < rows; i++)
            sidlArrayElem2(after, (i + (dim == 0)) % rows, (j + (dim == 1)) % columns) =
                sidlArrayElem2(before, i, j);
    climate_Layer__get_data(self)->heat = after;
    sidl_long__array_deleteRef(before);
    /* DO-NOT-DELETE splicer.end(climate.Layer.drift) */
}

struct sidl_long__array *impl_climate_Layer_shed(climate_Layer self, int32_t percent, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(climate.Layer.shed) */
    struct sidl_long__array *heat = heat_of(self), *flux = create_like(heat);
    for (int32_t cell = 0; cell < cell_count(heat); cell++) {
        flux->d_firstElement[cell] = heat->d_firstElement[cell] * percent / 100;
        heat->d_firstElement[cell] -= flux->d_firstElement[cell];
    }
    return flux;
    /* DO-NOT-DELETE splicer.end(climate.Layer.shed) */
}
