/* One side of the coupling. Neither side knows the other's layout, or its number of ranks. */
#include "model.h"

static sidl_prmi_ParallelArrayPart deal(int32_t dim, int64_t block, sidl_BaseInterface *ex)
{
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(ex);
    SIDL_CHECK(*ex);
    sidl_prmi_ParallelArrayPart_setPartToBlockCyclic(part, dim, block, ex);
    SIDL_CHECK(*ex);
    sidl_prmi_ParallelArrayPart_setPartToWhole(part, 1 - dim, ex);
    SIDL_CHECK(*ex);
    sidl_prmi_ParallelArrayPart_setBounds(part, 0, 0, LATITUDES - 1, ex);
    SIDL_CHECK(*ex);
    sidl_prmi_ParallelArrayPart_setBounds(part, 1, 0, LONGITUDES - 1, ex);
EXIT:
    return part;
}

struct model model_start(const char *name, const char *other, int32_t dim, int64_t block, int64_t warmth,
                         sidl_BaseInterface *ex)
{
    struct model model = {.own = climate_Layer__create(ex)};
    SIDL_CHECK(*ex);
    MPI_Comm_rank(prmi_comm(), &model.rank);
    sidl_prmi_ParallelArrayPart part = deal(dim, block, ex);
    SIDL_CHECK(*ex);
    climate_Layer_cover(model.own, part, warmth, ex);
    SIDL_CHECK(*ex);

    /* The same part says where heat arrives, and where it leaves from. */
    prmi_set_part(model.own, "flux", part, ex);
    SIDL_CHECK(*ex);
    prmi_publish(model.own, name, ex);
    SIDL_CHECK(*ex);
    model.other = climate_Layer__connectNamed(other, ex);
    SIDL_CHECK(*ex);
    prmi_set_part(model.other, "flux", part, ex);
    SIDL_CHECK(*ex);
    sidl_prmi_ParallelArrayPart_deleteRef(part, ex);
EXIT:
    return model;
}

void model_exchange(struct model *model, int day, int32_t percent, sidl_BaseInterface *ex)
{
    struct sidl_long__array *flux = climate_Layer_shed(model->own, percent, ex);
    SIDL_CHECK(*ex);
    climate_Layer_absorb(model->other, flux, ex);
    sidl_long__array_deleteRef(flux);
    SIDL_CHECK(*ex);
    if (day > 1)
        prmi_serve_calls(model->own, 1, ex);
EXIT:;
}

int64_t model_total(struct model *model, sidl_BaseInterface *ex)
{
    /* On a local object a collective method is a plain call, so it gives this rank's share. */
    int64_t total = climate_Layer_total(model->own, ex);
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT64_T, MPI_SUM, prmi_comm());
    return total;
}

void model_end(struct model *model, sidl_BaseInterface *ex)
{
    climate_Layer_deleteRef(model->other, ex);
    SIDL_CHECK(*ex);
    climate_Layer_deleteRef(model->own, ex);
    prmi_finalize(ex);
EXIT:;
}
