/* URLs, host names and IPv4 addresses. An address is in host byte order. */
#ifndef PROTOCOLS_SIMPLE_ADDRESS_H
#define PROTOCOLS_SIMPLE_ADDRESS_H

#include <stdbool.h>
#include <stdint.h>

#include "sidl_BaseInterface.h"

enum { SIDLX_HOST_SIZE = 256 };

/* scheme://host:port[/id]. The lengths and `id` refer to the text that was parsed. */
struct sidlx_url {
    char host[SIDLX_HOST_SIZE];
    uint16_t port;
    int server_length;
    const char *id;
    int id_length; /* 0 in a server's URL */
};

/* NULL, or what is wrong with the text. */
const char *sidlx_url_parse(const char *text, struct sidlx_url *url);

/* Raises UnknownHostException. `canonical` may be NULL; else it gets the host's full name. */
bool sidlx_resolve(const char *host, uint32_t *address, char canonical[SIDLX_HOST_SIZE],
                   sidl_BaseInterface *ex);

bool sidlx_is_loopback(uint32_t address);
/* True for the address of any of this host's interfaces. */
bool sidlx_is_own_address(uint32_t address);
/* What other hosts can call this one: its full name if that resolves, else an address. */
void sidlx_own_name(char name[SIDLX_HOST_SIZE]);

#endif
