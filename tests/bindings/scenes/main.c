/* The program of one pair of compiled languages: `PROGRAM server`, `PROGRAM client` or `PROGRAM local`. */
#include <string.h>

#include "scenes.h"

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
