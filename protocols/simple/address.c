/* URLs, host names and addresses, and sidlx.rmi.Common. */
#include "protocols/simple/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "protocols/simple/connection.h"
#include "sidl_String.h"
#include "sidl_dynamic.h"
#include "sidlx_rmi_Common_Impl.h"

static const char DIGITS[] = "0123456789";

const char *sidlx_url_parse(const char *text, struct sidlx_url *url)
{
    const char *at = text ? strstr(text, "://") : NULL;
    if (!at || at == text)
        return "it has no scheme";
    if (strlen(text) > UINT16_MAX)
        return "it is too long";
    at += strlen("://");

    const size_t host_length = strcspn(at, ":/");
    if (host_length == 0 || host_length >= sizeof url->host || *at == '[')
        return "it has no host name or IPv4 address";
    snprintf(url->host, sizeof url->host, "%.*s", (int)host_length, at);
    at += host_length;

    const size_t digits = *at == ':' ? strspn(++at, DIGITS) : 0;
    const unsigned long port = digits > 0 ? strtoul(at, NULL, 10) : 0;
    at += digits;
    if (*at == '-')
        at += 1 + strspn(at + 1, DIGITS);
    if (port == 0 || port > UINT16_MAX || (*at && *at != '/'))
        return "it has no port from 1 to 65535";
    url->port = (uint16_t)port;
    url->server_length = (int)(at - text);

    url->id = *at ? at + 1 : at;
    url->id_length = (int)strcspn(url->id, "/");
    return memchr(url->id, ':', (size_t)url->id_length) ? "its object id has a colon" : NULL;
}

static uint32_t address_of(const struct sockaddr *socket_address)
{
    struct sockaddr_in internet;
    memcpy(&internet, socket_address, sizeof internet);
    return ntohl(internet.sin_addr.s_addr);
}

bool sidlx_resolve(const char *host, uint32_t *address, char canonical[SIDLX_HOST_SIZE],
                   sidl_BaseInterface *ex)
{
    const struct addrinfo hints = {
        .ai_family = AF_INET, .ai_socktype = SOCK_STREAM, .ai_flags = canonical ? AI_CANONNAME : 0};
    struct addrinfo *found = NULL;
    errno = 0;
    const int status = getaddrinfo(host, NULL, &hints, &found);
    if (status != 0) {
        if (errno == EMFILE || errno == ENFILE)
            sidlx_raise_system(ex, errno, "look up", host);
        sidl_raise(ex, "sidl.rmi.UnknownHostException", "the host '%s' has no IPv4 address: %s",
                   host ? host : "", gai_strerror(status));
        return false;
    }
    *address = address_of(found->ai_addr);
    if (canonical)
        snprintf(canonical, SIDLX_HOST_SIZE, "%s", found->ai_canonname ? found->ai_canonname : host);
    freeaddrinfo(found);
    return true;
}

bool sidlx_is_loopback(uint32_t address)
{
    return address >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

/* The first address of a working interface that is not loopback and, unless that is 0, is `wanted`; or 0. */
static uint32_t find_interface(uint32_t wanted)
{
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces) != 0)
        return 0;
    uint32_t found = 0;
    for (const struct ifaddrs *at = interfaces; at && !found; at = at->ifa_next) {
        if (!at->ifa_addr || at->ifa_addr->sa_family != AF_INET || !(at->ifa_flags & IFF_UP))
            continue;
        const uint32_t address = address_of(at->ifa_addr);
        if (!sidlx_is_loopback(address) && (!wanted || address == wanted))
            found = address;
    }
    freeifaddrs(interfaces);
    return found;
}

bool sidlx_is_own_address(uint32_t address)
{
    return address == INADDR_ANY || sidlx_is_loopback(address) || find_interface(address);
}

void sidlx_own_name(char name[SIDLX_HOST_SIZE])
{
    char host[SIDLX_HOST_SIZE] = "";
    uint32_t address = 0;
    sidl_BaseInterface failure = NULL;
    if (gethostname(host, sizeof host - 1) == 0 && sidlx_resolve(host, &address, name, &failure))
        return;
    sidl_release(failure);
    address = find_interface(0);
    const struct in_addr internet = {htonl(address ? address : INADDR_LOOPBACK)};
    inet_ntop(AF_INET, &internet, name, SIDLX_HOST_SIZE);
}

int32_t impl_sidlx_rmi_Common_fork(sidl_BaseInterface *ex)
{
    *ex = NULL;
    const pid_t child = fork();
    if (child < 0)
        sidlx_raise_system(ex, errno, "fork", "this process");
    return child;
}

int32_t impl_sidlx_rmi_Common_getHostIP(const char *host, sidl_BaseInterface *ex)
{
    *ex = NULL;
    uint32_t address = 0;
    sidlx_resolve(host, &address, NULL, ex);
    return (int32_t)address;
}

char *impl_sidlx_rmi_Common_getCanonicalName(const char *host, sidl_BaseInterface *ex)
{
    *ex = NULL;
    uint32_t address;
    char name[SIDLX_HOST_SIZE];
    return sidlx_resolve(host, &address, name, ex) ? sidl_String_strdup_ex(name, ex) : NULL;
}
