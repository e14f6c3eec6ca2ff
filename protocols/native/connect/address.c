/* Reads and writes native URLs and their addresses. */
#include "protocols/native/connect/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool url_parse(const char *text, struct url *url)
{
    if (strncmp(text, NATIVE_SCHEME, strlen(NATIVE_SCHEME)) != 0)
        return false;
    const char *host = text + strlen(NATIVE_SCHEME);
    const char *end = strchrnul(host, '/');
    const char *colon = memrchr(host, ':', (size_t)(end - host));
    if (!colon || colon == host || colon - host >= HOST_SIZE || !isdigit((unsigned char)colon[1]))
        return false;
    char *port_end = NULL;
    const unsigned long port = strtoul(colon + 1, &port_end, 10);
    if (port_end != end || port == 0 || port > UINT16_MAX)
        return false;
    memcpy(url->host, host, (size_t)(colon - host));
    url->host[colon - host] = '\0';
    url->port = (unsigned)port;
    url->id = *end ? end + 1 : end;
    return true;
}

bool address_parse(const char *text, size_t length, union address *address)
{
    if (length > 2 && text[0] == '[' && text[length - 1] == ']') {
        text++;
        length -= 2;
    }
    char copy[INET6_ADDRSTRLEN] = "";
    if (length >= sizeof copy)
        return false;
    memcpy(copy, text, length);
    *address = (union address){.v6.sin6_family = AF_INET6};
    if (inet_pton(AF_INET6, copy, &address->v6.sin6_addr) == 1)
        return true;
    address->any.sa_family = AF_INET;
    return inet_pton(AF_INET, copy, &address->v4.sin_addr) == 1;
}

bool addresses_parse(const char *host, struct addresses *addresses)
{
    addresses->count = 0;
    for (const char *at = strcmp(host, "localhost") == 0 ? "127.0.0.1" : host;; at++) {
        const size_t length = strcspn(at, "+");
        union address address;
        if (!address_parse(at, length, &address))
            return false;
        addresses_add(addresses, &address.any);
        at += length;
        if (!*at)
            return true;
    }
}

char *address_text(const union address *address, char text[ADDRESS_TEXT_SIZE])
{
    if (address->any.sa_family == AF_INET) {
        inet_ntop(AF_INET, &address->v4.sin_addr, text, ADDRESS_TEXT_SIZE);
        return text;
    }
    text[0] = '[';
    inet_ntop(AF_INET6, &address->v6.sin6_addr, text + 1, INET6_ADDRSTRLEN);
    memcpy(text + strlen(text), "]", sizeof "]");
    return text;
}

void addresses_add(struct addresses *addresses, const struct sockaddr *address)
{
    if (addresses->count == MOST_ADDRESSES ||
        (address->sa_family != AF_INET && address->sa_family != AF_INET6))
        return;
    union address *added = &addresses->list[addresses->count];
    *added = (union address){.v6.sin6_family = address->sa_family};
    memcpy(added, address, address_size(added));
    if (added->any.sa_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&added->v6.sin6_addr))
        *added = (union address){.v4 = {.sin_family = AF_INET,
                                        .sin_port = added->v6.sin6_port,
                                        .sin_addr.s_addr = added->v6.sin6_addr.s6_addr32[3]}};
    for (size_t i = 0; i < addresses->count; i++)
        if (address_equal(&addresses->list[i], added))
            return;
    addresses->count++;
}

bool address_of_peer(int socket, union address *address)
{
    struct addresses one = {.count = 0};
    if (getpeername(socket, &address->any, &(socklen_t){sizeof *address}) == 0)
        addresses_add(&one, &address->any);
    *address = one.list[0];
    return one.count == 1;
}

socklen_t address_size(const union address *address)
{
    return address->any.sa_family == AF_INET ? sizeof address->v4 : sizeof address->v6;
}

unsigned address_port(const union address *address)
{
    return ntohs(address->any.sa_family == AF_INET ? address->v4.sin_port : address->v6.sin6_port);
}

void address_set_port(union address *address, unsigned port)
{
    if (address->any.sa_family == AF_INET)
        address->v4.sin_port = htons((uint16_t)port);
    else
        address->v6.sin6_port = htons((uint16_t)port);
}

bool address_equal(const union address *a, const union address *b)
{
    if (a->any.sa_family != b->any.sa_family)
        return false;
    if (a->any.sa_family == AF_INET)
        return a->v4.sin_addr.s_addr == b->v4.sin_addr.s_addr;
    return IN6_ARE_ADDR_EQUAL(&a->v6.sin6_addr, &b->v6.sin6_addr);
}

bool address_is_loopback(const union address *address)
{
    if (address->any.sa_family == AF_INET)
        return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}
