/* The server. The triangles are dealt in small patches, and a node belongs to the rank of the first triangle
 * that touches it. */
#include <prmi.h>

#include "mesh_Structure.h"
#include "sheet.h"

static struct sidl_long__array *find_my_nodes(void)
{
    static char is_taken[NODES];
    static int64_t nodes[NODES];
    int32_t count = 0;
    int rank, size;
    MPI_Comm_rank(prmi_comm(), &rank);
    MPI_Comm_size(prmi_comm(), &size);
    for (int triangle = 0; triangle < TRIANGLES; triangle++) {
        for (int corner = 0; corner < 3; corner++) {
            const int64_t node = corner_of(triangle, corner);
            if (!is_taken[node] && triangle / 10 % size == rank)
                nodes[count++] = node;
            is_taken[node] = 1;
        }
    }
    return sidl_long__array_create1dInit(count, nodes);
}

int main(void)
{
    sidl_BaseInterface ex;
    mesh_Structure structure = mesh_Structure__create(&ex);
    SIDL_REPORT(ex);
    sidl_prmi_ParallelArrayPart part = sidl_prmi_ParallelArrayPart__create(&ex);
    struct sidl_long__array *nodes = find_my_nodes();
    sidl_prmi_ParallelArrayPart_setPartToIndices(part, 0, nodes, &ex);
    sidl_long__array_deleteRef(nodes);
    prmi_set_part(structure, "force", part, &ex);
    SIDL_REPORT(ex);
    prmi_set_part(structure, "shift", part, &ex);
    SIDL_REPORT(ex);
    sidl_prmi_ParallelArrayPart_deleteRef(part, &ex);

    prmi_publish(structure, "structure", &ex);
    SIDL_REPORT(ex);
    prmi_serve_clients(1, &ex);
    SIDL_REPORT(ex);
    mesh_Structure_deleteRef(structure, &ex);
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    return 0;
EXIT:
    return 1;
}
