/* The program of one pair of languages: `PROGRAM server`, `PROGRAM client` or `PROGRAM local`. */
#include <prmi.h>
#include <string.h>

#include "scenes.h"

int scenes_rank(void)
{
    int rank;
    MPI_Comm_rank(prmi_comm(), &rank);
    return rank;
}

int scenes_size(void)
{
    int size;
    MPI_Comm_size(prmi_comm(), &size);
    return size;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    if (strcmp(argv[1], "server") == 0)
        scenes_server();
    else
        scenes_client(strcmp(argv[1], "local") == 0);
    return 0;
}
