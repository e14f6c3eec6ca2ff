/* Native URLs, IP addresses and this host's interfaces. Nothing here needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_CONNECT_ADDRESS_H
#define PROTOCOLS_NATIVE_CONNECT_ADDRESS_H

#include "protocols/native/connect/scheme.h"
#include "protocols/native/link/failure.h"

#include <netinet/in.h>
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
/* Adds an IP address, unless the list is full or has it. */
void addresses_add(struct addresses *addresses, const struct sockaddr *address);

socklen_t address_size(const union address *address);
unsigned address_port(const union address *address);
void address_set_port(union address *address, unsigned port);
/* Ports aside. */
bool address_equal(const union address *a, const union address *b);
bool address_is_loopback(const union address *address);
/* True if it is one of this host's. */
bool address_is_local(const union address *address);

/* Where to listen, by PRMI_LISTEN, and the addresses that peers are told. */
bool addresses_to_listen(bool spans_hosts, union address *bound, struct addresses *told,
                         struct native_failure *failure);

#endif
