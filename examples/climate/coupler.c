/* One side of the coupling. Neither side knows the other's layout, or its number of ranks. */
#include "coupler.h"

struct sidl_double__array *coupler_view(void *memory, int32_t nx, int32_t ny)
{
    const int32_t lower[] = {0, 0, 0}, upper[] = {nx - 1, ny - 1, FIELDS - 1}, stride[] = {1, nx, nx * ny};
    return sidl_double__array_borrow(memory, 3, lower, upper, stride);
}

void coupler_start(struct coupler *coupler, const char *name, const char *other, sidl_BaseInterface *ex)
{
    coupler->own = climate_Component__create(ex);
    SIDL_CHECK(*ex);
    climate_Component_setFields(coupler->own, coupler->exports, ex);
    prmi_set_part(coupler->own, "fields", coupler->export_part, ex);
    SIDL_CHECK(*ex);
    prmi_publish(coupler->own, name, ex);
    SIDL_CHECK(*ex);
    coupler->other = climate_Component__connectNamed(other, ex);
    SIDL_CHECK(*ex);
    prmi_set_part(coupler->other, "fields", coupler->import_part, ex);
EXIT:;
}

/* Both sides ask before they serve, so the call must not wait for its answer. */
void coupler_exchange(struct coupler *coupler, sidl_BaseInterface *ex)
{
    prmi_receive_into(coupler->other, "fields", (struct sidl__array *)coupler->imports, ex);
    SIDL_CHECK(*ex);
    coupler->ticket = climate_Component_getFields_send(coupler->other, ex);
    SIDL_CHECK(*ex);
    prmi_serve_calls(coupler->own, 1, ex);
EXIT:;
}

void coupler_wait(struct coupler *coupler, sidl_BaseInterface *ex)
{
    struct sidl_double__array *imports = NULL;
    climate_Component_getFields_recv(coupler->other, coupler->ticket, &imports, ex);
    SIDL_CHECK(*ex);
    sidl_double__array_deleteRef(imports); /* another reference to coupler->imports */
    sidl_rmi_Ticket_deleteRef(coupler->ticket, ex);
EXIT:;
}

void coupler_end(struct coupler *coupler, sidl_BaseInterface *ex)
{
    climate_Component_deleteRef(coupler->other, ex);
    SIDL_CHECK(*ex);
    climate_Component_deleteRef(coupler->own, ex);
    sidl_prmi_ParallelArrayPart_deleteRef(coupler->export_part, ex);
    sidl_prmi_ParallelArrayPart_deleteRef(coupler->import_part, ex);
    sidl_double__array_deleteRef(coupler->exports);
    sidl_double__array_deleteRef(coupler->imports);
    prmi_finalize(ex);
EXIT:;
}
