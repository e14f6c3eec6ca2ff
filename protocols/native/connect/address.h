/* Native URLs and IP addresses. Nothing here needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_CONNECT_ADDRESS_H
#define PROTOCOLS_NATIVE_CONNECT_ADDRESS_H

#include "protocols/native/connect/scheme.h"

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>

enum { MOST_ADDRESSES = 8, ADDRESS_TEXT_SIZE = INET6_ADDRSTRLEN + 2, HOST_SIZE = 400 };

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct addresses {
    union address list[MOST_ADDRESSES];
    size_t count;
};

struct url {
    char host[HOST_SIZE];
    unsigned port;
    const char *id; /* within the text */
};

bool url_parse(const char *text, struct url *url);

/* An IPv6 address may stand in brackets. */
bool address_parse(const char *text, size_t length, union address *address);
/* Reads addresses joined by '+', or "localhost". False for any other name. */
bool addresses_parse(const char *host, struct addresses *addresses);
/* As it stands in a URL. Gives `text`. */
char *address_text(const union address *address, char text[ADDRESS_TEXT_SIZE]);
/* Adds an IP address, unless the list is full or has it. One of IPv4 that is mapped into IPv6 is unmapped. */
void addresses_add(struct addresses *addresses, const struct sockaddr *address);
/* False if the socket is a local one, or not connected. */
bool address_of_peer(int socket, union address *address);

socklen_t address_size(const union address *address);
unsigned address_port(const union address *address);
void address_set_port(union address *address, unsigned port);
/* Ports aside. */
bool address_equal(const union address *a, const union address *b);
bool address_is_loopback(const union address *address);

#endif
