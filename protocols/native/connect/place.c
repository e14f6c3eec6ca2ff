/* Chooses where this process listens, and which addresses its peers are told. */
#include "protocols/native/connect/place.h"

#include "protocols/native/connect/interfaces.h"
#include "sidl/runtime/base/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool refuse_setting(const struct ifaddrs *entries, const char *setting, struct native_failure *failure)
{
    failure_set(failure, SIDL_LOSS_UNBOUND,
                "PRMI_LISTEN is '%.64s', but must be 'all', or one of this host's interfaces or addresses",
                setting);
    const char *separator = ":";
    union address address;
    for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next) {
        if (!interface_address(entry, &address))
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

static bool find_by_name(const struct ifaddrs *entries, const char *name, int family, union address *address)
{
    for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next)
        if (strcmp(entry->ifa_name, name) == 0 && interface_address(entry, address) &&
            address->any.sa_family == family)
            return true;
    return false;
}

/* An IPv6 socket takes both families, but a kernel may have none. */
static bool choose_all(const struct ifaddrs *entries, int family, struct place *place,
                       struct native_failure *failure)
{
    if (!interfaces_rank(entries, family, &place->told))
        return failure_from_system(failure, SIDL_LOSS_UNBOUND, ENOMEM, "cannot list the interfaces");
    place->bound = (union address){.v6.sin6_family = AF_INET};
    for (size_t i = 0; i < place->told.count; i++)
        if (place->told.list[i].any.sa_family == AF_INET6)
            place->bound.any.sa_family = AF_INET6;
    return true;
}

static bool choose(const struct ifaddrs *entries, const char *setting, struct place *place,
                   struct native_failure *failure)
{
    union address *bound = &place->bound;
    const bool is_address = address_parse(setting, strlen(setting), bound);
    if (strcmp(setting, "all") == 0 || (is_address && is_wildcard(bound)))
        return choose_all(entries, is_address && bound->any.sa_family == AF_INET ? AF_INET : AF_UNSPEC, place,
                          failure);
    if (is_address ? !interfaces_have(entries, bound)
                   : !find_by_name(entries, setting, AF_INET, bound) &&
                         !find_by_name(entries, setting, AF_INET6, bound))
        return refuse_setting(entries, setting, failure);
    addresses_add(&place->told, &bound->any);
    return true;
}

/* Slurm may put each step, or each part of a heterogeneous job, on a node of its own. */
static bool allocation_spans_hosts(void)
{
    static const char *const counts[] = {"SLURM_JOB_NUM_NODES", "SLURM_HET_SIZE"};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        const char *count = getenv(counts[i]);
        if (count && strtol(count, NULL, 10) > 1)
            return true;
    }
    return false;
}

static bool names_serve_other_hosts(void)
{
    struct url url;
    struct addresses addresses;
    return url_parse(sidl_settings()->names, &url) &&
           !(addresses_parse(url.host, &addresses) && address_is_loopback(&addresses.list[0]));
}

bool place_choose(bool spans_hosts, struct place *place, struct native_failure *failure)
{
    const char *setting = sidl_settings()->listen;
    if (!setting && (spans_hosts || allocation_spans_hosts() || names_serve_other_hosts()))
        setting = "all";
    *place = (struct place){.may_widen = !setting};
    if (setting && strcmp(setting, "localhost") != 0) {
        struct ifaddrs *entries = NULL;
        if (getifaddrs(&entries) != 0)
            return failure_from_system(failure, SIDL_LOSS_UNBOUND, errno, "cannot list the interfaces");
        const bool chosen = choose(entries, setting, place, failure);
        freeifaddrs(entries);
        if (!chosen)
            return false;
    }
    if (place->told.count == 0) {
        addresses_parse("localhost", &place->told);
        place->bound = place->told.list[0];
    }
    return true;
}
