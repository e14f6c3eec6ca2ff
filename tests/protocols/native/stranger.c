/* Peers on loopback that do not speak the protocol:
 *   stranger listen         prints a port, and accepts without a word
 *   stranger crowd PORT N   opens N connections, sends rubbish on every other one, says so, and keeps them */
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/require.h"

int main(int argc, char **argv)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    char rubbish[500];
    memset(rubbish, 0xff, sizeof rubbish);
    if (argc == 2) {
        const int listener = socket(AF_INET, SOCK_STREAM, 0);
        REQUIRE(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 8) == 0);
        REQUIRE(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
        printf("%d\n", ntohs(address.sin_port));
    } else {
        REQUIRE(argc == 4);
        address.sin_port = htons((uint16_t)strtol(argv[2], NULL, 10));
        for (long left = strtol(argv[3], NULL, 10); left > 0; left--) {
            const int link = socket(AF_INET, SOCK_STREAM, 0);
            REQUIRE(connect(link, (struct sockaddr *)&address, size) == 0);
            if (left % 2)
                send(link, rubbish, sizeof rubbish, MSG_NOSIGNAL);
        }
        puts("crowding");
    }
    fflush(stdout);
    return pause();
}
