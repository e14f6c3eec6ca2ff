/* Finds this host's addresses, and chooses among them by PRMI_LISTEN. */
#include "protocols/native/connect/address.h"

#include "sidl/runtime/base/settings.h"

#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>

/* False for an entry that is down or has no address that a URL can hold. */
static bool address_of(const struct ifaddrs *entry, union address *address)
{
    struct addresses one = {.count = 0};
    if (entry->ifa_addr && entry->ifa_flags & IFF_UP)
        addresses_add(&one, entry->ifa_addr);
    *address = one.list[0];
    return one.count == 1 &&
           (address->any.sa_family == AF_INET || !IN6_IS_ADDR_LINKLOCAL(&address->v6.sin6_addr));
}

static bool is_among(const struct ifaddrs *entries, const union address *address)
{
    union address own;
    for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next)
        if (address_of(entry, &own) && address_equal(&own, address))
            return true;
    return address_is_loopback(address);
}

bool address_is_local(const union address *address)
{
    struct ifaddrs *entries = NULL;
    if (address_is_loopback(address) || getifaddrs(&entries) != 0)
        return address_is_loopback(address);
    const bool local = is_among(entries, address);
    freeifaddrs(entries);
    return local;
}

/* Adds the addresses of one interface or, for NULL, of all that lead to other hosts. */
static void collect(const struct ifaddrs *entries, const char *name, int family, struct addresses *found)
{
    union address address;
    for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next)
        if (address_of(entry, &address) && address.any.sa_family == family &&
            (name ? strcmp(entry->ifa_name, name) == 0 : !(entry->ifa_flags & IFF_LOOPBACK)))
            addresses_add(found, &address.any);
}

static bool refuse_setting(const struct ifaddrs *entries, const char *setting, struct native_failure *failure)
{
    failure_set(failure, SIDL_LOSS_UNREACHABLE,
                "PRMI_LISTEN is '%.64s', but must be one of this host's interfaces or addresses", setting);
    const char *separator = ":";
    union address address;
    for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next) {
        if (!address_of(entry, &address))
            continue;
        char text[ADDRESS_TEXT_SIZE];
        const size_t length = strlen(failure->text);
        snprintf(failure->text + length, sizeof failure->text - length, "%s %s (%s)", separator,
                 entry->ifa_name, address_text(&address, text));
        separator = ",";
    }
    return false;
}

static bool is_wildcard(const union address *address)
{
    const union address wildcard = {.v6.sin6_family = address->any.sa_family};
    return address_equal(address, &wildcard);
}

static bool choose(const struct ifaddrs *entries, const char *setting, union address *bound,
                   struct addresses *told)
{
    if (setting && address_parse(setting, strlen(setting), bound)) {
        if (is_wildcard(bound))
            collect(entries, NULL, bound->any.sa_family, told);
        else if (is_among(entries, bound))
            addresses_add(told, &bound->any);
        return told->count > 0 || is_wildcard(bound);
    }
    collect(entries, setting, AF_INET, told);
    if (told->count == 0)
        collect(entries, setting, AF_INET6, told);
    if (told->count == 0)
        return !setting;
    if (setting) {
        told->count = 1;
        *bound = told->list[0];
    } else {
        *bound = (union address){.v6.sin6_family = told->list[0].any.sa_family};
    }
    return true;
}

bool addresses_to_listen(bool spans_hosts, union address *bound, struct addresses *told,
                         struct native_failure *failure)
{
    const char *setting = sidl_settings()->listen;
    told->count = 0;
    if (setting ? strcmp(setting, "localhost") != 0 : spans_hosts) {
        struct ifaddrs *entries = NULL;
        if (getifaddrs(&entries) != 0)
            return failure_from_system(failure, SIDL_LOSS_UNREACHABLE, errno, "cannot list the interfaces");
        const bool chosen =
            choose(entries, setting, bound, told) || refuse_setting(entries, setting, failure);
        freeifaddrs(entries);
        if (!chosen)
            return false;
    }
    if (told->count == 0) {
        addresses_parse("localhost", told);
        *bound = told->list[0];
    }
    return true;
}
