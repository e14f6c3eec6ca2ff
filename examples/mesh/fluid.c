/* Each rank has a strip of triangles, so neighbours share nodes. It gives their forces, and gets the shifts
 * of its nodes and, as ghosts, of the ring of nodes around them.
 *     prmi run -n 3 ./structure : -n 2 ./fluid */
#include <prmi.h>
#include <stdio.h>

#include "mesh_Structure.h"
#include "sheet.h"

static int64_t nodes[NODES]; /* its own, then the ghosts */
static int position[NODES];  /* one more than a node's place in `nodes`; 0 if it has none */
static int32_t count;

static void meet(int triangle)
{
    for (int corner = 0; corner < 3; corner++) {
        const int64_t node = corner_of(triangle, corner);
        if (!position[node]) {
            nodes[count++] = node;
            position[node] = count;
        }
    }
}

static void set_parts(mesh_Structure structure, int32_t own, sidl_BaseInterface *ex)
{
    struct sidl_long__array *mine = sidl_long__array_create1dInit(own, nodes);
    struct sidl_long__array *ghosts = sidl_long__array_create1dInit(count - own, nodes + own);
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(ex);
    sidl_prmi_ParallelArrayPart_setPartToIndices(part, 0, mine, ex);
    sidl_prmi_ParallelArrayPart_setCombine(part, sidl_prmi_Combine_sum, ex);
    prmi_set_part(structure, "force", part, ex);
    SIDL_CHECK(*ex);
    sidl_prmi_ParallelArrayPart_addGhosts(part, 0, ghosts, ex);
    prmi_set_part(structure, "shift", part, ex);
    SIDL_CHECK(*ex);
    sidl_prmi_ParallelArrayPart_deleteRef(part, ex);
EXIT:
    sidl_long__array_deleteRef(mine);
    sidl_long__array_deleteRef(ghosts);
}

/* The force that these triangles put on a node. */
static double force_on(int64_t node, int first, int end)
{
    double force = 0;
    for (int triangle = first; triangle < end; triangle++)
        for (int corner = 0; corner < 3; corner++)
            force += corner_of(triangle, corner) == node ? pressure_on(triangle) : 0;
    return force;
}

int main(void)
{
    sidl_BaseInterface ex;
    mesh_Structure structure = mesh_Structure__connectNamed("structure", &ex);
    SIDL_REPORT(ex);
    int rank, size;
    MPI_Comm_rank(prmi_comm(), &rank);
    MPI_Comm_size(prmi_comm(), &size);
    const int first = TRIANGLES * rank / size, end = TRIANGLES * (rank + 1) / size;
    for (int triangle = first; triangle < end; triangle++)
        meet(triangle);
    const int32_t own = count;
    for (int triangle = 0; triangle < TRIANGLES; triangle++)
        for (int corner = 0; corner < 3; corner++)
            if (position[corner_of(triangle, corner)] && position[corner_of(triangle, corner)] <= own)
                meet(triangle);
    set_parts(structure, own, &ex);
    SIDL_REPORT(ex);

    struct sidl_double__array *force = sidl_double__array_create1d(own), *shift = NULL;
    for (int32_t i = 0; i < own; i++)
        sidlArrayElem1(force, i) = force_on(nodes[i], first, end);
    mesh_Structure_push(structure, force, &ex);
    sidl_double__array_deleteRef(force);
    SIDL_REPORT(ex);
    mesh_Structure_getShift(structure, &shift, &ex);
    SIDL_REPORT(ex);

    int wrong = 0;
    for (int32_t i = 0; i < count; i++)
        wrong += sidlArrayElem1(shift, sidlLower(shift, 0) + i) != force_on(nodes[i], 0, TRIANGLES) / 4;
    printf("rank %d: %d nodes and %d ghosts, %d wrong\n", rank, own, count - own, wrong);
    sidl_double__array_deleteRef(shift);
    mesh_Structure_deleteRef(structure, &ex);
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    return wrong > 0;
EXIT:
    return 1;
}
