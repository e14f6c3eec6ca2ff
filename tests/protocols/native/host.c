/* Usage: host url [wide]         prints where this process listens, alone or in a cohort that spans hosts
 *        host tap NAME MBITS     gives an existing tap device a carrier and a speed, says so, and stays */
#include <fcntl.h>
#include <linux/ethtool.h>
#include <linux/if.h>
#include <linux/if_tun.h>
#include <linux/sockios.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "protocols/native/carrier/host.h"
#include "protocols/native/native.h"
#include "tests/support/require.h"

/* libsodium's manual wants it started before any other call. Once it is, sodium_init gives 1. */
int sodium_init(void);
char *hex_as_asked(char *to, size_t room, const unsigned char *bytes,
                   size_t size) __asm__("__real_sodium_bin2hex");
char *hex_if_started(char *to, size_t room, const unsigned char *bytes,
                     size_t size) __asm__("__wrap_sodium_bin2hex");
char *hex_if_started(char *to, size_t room, const unsigned char *bytes, size_t size)
{
    REQUIRE(sodium_init() == 1);
    return hex_as_asked(to, room, bytes, size);
}

static void plug_in(const char *name, uint32_t speed)
{
    struct ifreq request = {.ifr_flags = IFF_TAP | IFF_NO_PI};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    REQUIRE(ioctl(open("/dev/net/tun", O_RDWR), TUNSETIFF, &request) == 0);
    struct ethtool_cmd link = {.cmd = ETHTOOL_GSET};
    request.ifr_data = &link;
    const int any = socket(AF_INET, SOCK_DGRAM, 0);
    REQUIRE(ioctl(any, SIOCETHTOOL, &request) == 0);
    link.cmd = ETHTOOL_SSET;
    ethtool_cmd_speed_set(&link, speed);
    REQUIRE(ioctl(any, SIOCETHTOOL, &request) == 0);
    puts("plugged in");
    fflush(stdout);
    pause();
}

int main(int argc, char **argv)
{
    if (strcmp(argv[1], "tap") == 0)
        plug_in(argv[2], (uint32_t)strtoul(argv[3], NULL, 10));
    REQUIRE(*native_host());
    struct native_failure failure;
    const char *url = native_listen(argc > 2, &failure);
    puts(url ? url : failure.text);
    native_shutdown();
    return url ? 0 : 1;
}
