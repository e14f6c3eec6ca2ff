/* Judges which of this host's addresses lead to other hosts, and how fast. */
#include "protocols/native/connect/interfaces.h"

#include "protocols/native/link/sockets.h"

#include <linux/ethtool.h>
#include <linux/if.h>
#include <linux/sockios.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* What counts for an address, the weightiest first. More is better. */
enum merit {
    HAS_CARRIER,
    LEADS_OUT,     /* most bridges and link-local addresses serve only guests and service processors */
    IS_FIRST,      /* of its interface and family, so that one interface does not crowd out the others */
    SPEED,         /* in Mbit/s, or 0 if the driver does not tell */
    IS_NOT_DOCKER, /* whose networks are in 172.16/12 */
    IS_IPV4,
    IS_EARLY, /* in the kernel's list */
    MERITS
};

struct candidate {
    const char *name;
    union address address;
    int64_t merits[MERITS];
};

bool interface_address(const struct ifaddrs *entry, union address *address)
{
    struct addresses one = {.count = 0};
    if (entry->ifa_addr && entry->ifa_flags & IFF_UP)
        addresses_add(&one, entry->ifa_addr);
    *address = one.list[0];
    return one.count == 1 &&
           (address->any.sa_family == AF_INET || !IN6_IS_ADDR_LINKLOCAL(&address->v6.sin6_addr));
}

bool interfaces_have(const struct ifaddrs *entries, const union address *address)
{
    union address own;
    for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next)
        if (interface_address(entry, &own) && address_equal(&own, address))
            return true;
    return address_is_loopback(address);
}

bool address_is_local(const union address *address)
{
    struct ifaddrs *entries = NULL;
    if (address_is_loopback(address) || getifaddrs(&entries) != 0)
        return address_is_loopback(address);
    const bool local = interfaces_have(entries, address);
    freeifaddrs(entries);
    return local;
}

/* /sys/class/net would tell the same, but of the namespace that mounted it. */
static bool ask_driver(int socket, const char *name, void *question)
{
    struct ifreq request = {.ifr_data = question};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    return ioctl(socket, SIOCETHTOOL, &request) == 0;
}

static bool is_bridge(int socket, const char *name)
{
    struct ethtool_drvinfo about = {.cmd = ETHTOOL_GDRVINFO};
    return ask_driver(socket, name, &about) && strcmp(about.driver, "bridge") == 0;
}

static uint32_t speed_of(int socket, const char *name)
{
    struct ethtool_cmd link = {.cmd = ETHTOOL_GSET};
    const uint32_t speed = ask_driver(socket, name, &link) ? (uint32_t)link.speed_hi << 16 | link.speed : 0;
    return speed == (uint32_t)SPEED_UNKNOWN ? 0 : speed;
}

static bool is_in_network(const union address *address, uint32_t network, int bits)
{
    return address->any.sa_family == AF_INET &&
           (ntohl(address->v4.sin_addr.s_addr) ^ network) >> (32 - bits) == 0;
}

/* Judges candidates[index], which has its address. */
static void judge(struct candidate *candidates, size_t index, const struct ifaddrs *entry, int socket)
{
    const uint32_t link_local = 169U << 24 | 254U << 16;
    const uint32_t docker = 172U << 24 | 16U << 16;
    struct candidate *own = &candidates[index];
    own->name = entry->ifa_name;
    /* IFF_RUNNING follows this flag, but up to a second later. */
    own->merits[HAS_CARRIER] = (entry->ifa_flags & IFF_LOWER_UP) != 0;
    own->merits[LEADS_OUT] = !is_bridge(socket, own->name) && !is_in_network(&own->address, link_local, 16);
    own->merits[IS_FIRST] = true;
    for (const struct candidate *other = candidates; other < own; other++)
        if (strcmp(other->name, own->name) == 0 && other->address.any.sa_family == own->address.any.sa_family)
            own->merits[IS_FIRST] = false;
    own->merits[SPEED] = speed_of(socket, own->name);
    own->merits[IS_NOT_DOCKER] = !is_in_network(&own->address, docker, 12);
    own->merits[IS_IPV4] = own->address.any.sa_family == AF_INET;
    own->merits[IS_EARLY] = -(int64_t)index;
}

static int better_first(const void *left, const void *right)
{
    const int64_t *a = ((const struct candidate *)left)->merits;
    const int64_t *b = ((const struct candidate *)right)->merits;
    for (int merit = 0; merit < MERITS; merit++)
        if (a[merit] != b[merit])
            return a[merit] > b[merit] ? -1 : 1;
    return 0;
}

bool interfaces_rank(const struct ifaddrs *entries, int family, struct addresses *best)
{
    size_t count = 1;
    for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next)
        count++;
    struct candidate *candidates = calloc(count, sizeof *candidates);
    if (!candidates)
        return false;
    const int socket = socket_new(AF_INET);
    count = 0;
    for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next) {
        union address *address = &candidates[count].address;
        if (!(entry->ifa_flags & IFF_LOOPBACK) && interface_address(entry, address) &&
            !address_is_loopback(address) && (family == AF_UNSPEC || family == address->any.sa_family))
            judge(candidates, count++, entry, socket);
    }
    if (socket >= 0)
        close(socket);
    qsort(candidates, count, sizeof *candidates, better_first);
    /* Those without a carrier are told only if all are: one may yet get it. */
    for (size_t i = 0; i < count && candidates[i].merits[HAS_CARRIER] == candidates->merits[HAS_CARRIER]; i++)
        addresses_add(best, &candidates[i].address.any);
    free(candidates);
    return true;
}
