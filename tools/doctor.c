/* prmi doctor: checks that this machine can run servers and clients. */
#include <errno.h>
#include <ifaddrs.h>
#include <libgen.h>
#include <mpi.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "protocols/native/native.h"
#include "sidl/runtime/base/settings.h"
#include "tools/checkup.h"
#include "tools/tool.h"

enum { FEW_DESCRIPTORS = 1024 };

/* Each check says what it found or, if it is false, what to change. */

static bool check_settings(struct sidl_buffer *says)
{
    sidl_buffer_printf(
        says, "%s", sidl_settings()->error ? sidl_settings()->error : "all PRMI_ settings have good values");
    return !sidl_settings()->error;
}

static bool check_mpi(struct sidl_buffer *says)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length, major, minor;
    MPI_Get_library_version(version, &length);
    MPI_Get_version(&major, &minor);
    for (char *tab; (tab = strchr(version, '\t'));)
        *tab = ' ';
    sidl_buffer_printf(says, "%.*s, MPI %d.%d; start programs with %s", (int)strcspn(version, ",\n"), version,
                       major, minor, TOOL_MPIEXEC);
    return major >= 3;
}

static bool check_listening(struct sidl_buffer *says)
{
    struct native_failure failure;
    const char *url = native_listen(false, &failure);
    sidl_buffer_printf(says, "%s%s", url ? "the key is usable, and a server would listen as on " : "",
                       url ? url : failure.text);
    native_shutdown();
    return url;
}

static bool check_names(struct sidl_buffer *says)
{
    const char *folder = bos_names_folder();
    char *copy = strdup(folder);
    const bool is_usable = access(folder, R_OK | W_OK | X_OK) == 0 ||
                           (errno == ENOENT && copy && access(dirname(copy), W_OK | X_OK) == 0);
    if (is_usable)
        sidl_buffer_printf(says, "%s; both programs must use this folder (PRMI_NAMES)", folder);
    else
        sidl_buffer_printf(says, "%s: %m; set PRMI_NAMES to a folder that you can write", folder);
    free(copy);
    return is_usable;
}

static bool check_interfaces(struct sidl_buffer *says)
{
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0) {
        sidl_buffer_printf(says, "they cannot be listed: %m");
        return false;
    }
    char address[NI_MAXHOST];
    for (const struct ifaddrs *each = all; each; each = each->ifa_next)
        if (each->ifa_addr && each->ifa_addr->sa_family == AF_INET &&
            getnameinfo(each->ifa_addr, sizeof(struct sockaddr_in), address, sizeof address, NULL, 0,
                        NI_NUMERICHOST) == 0)
            sidl_buffer_printf(says, "%s %s; ", each->ifa_name, address);
    freeifaddrs(all);
    const bool has_any = says->size > 0;
    sidl_buffer_printf(says, "%s",
                       has_any ? "for clients on other hosts, name one in PRMI_LISTEN"
                               : "none has an address; bring up lo");
    return has_any;
}

static bool check_limits(struct sidl_buffer *says)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    const bool is_enough = files.rlim_cur >= FEW_DESCRIPTORS;
    sidl_buffer_printf(says, "%llu descriptors, and each link takes one%s",
                       (unsigned long long)files.rlim_cur,
                       is_enough ? "" : "; raise `ulimit -n` to 1024 or more");
    return is_enough;
}

static bool check_call(struct sidl_buffer *says)
{
    struct sidl_buffer output = {0};
    const bool works = checkup_launch(TOOL_MPIEXEC, &output);
    if (works)
        sidl_buffer_printf(says, "two ranks called two others, and the sum is right");
    else
        sidl_buffer_printf(says, "a 2x2 call under %s failed: %s", TOOL_MPIEXEC, sidl_buffer_text(&output));
    sidl_buffer_free(&output);
    return works;
}

int tool_doctor(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*run)(struct sidl_buffer *says);
    } checks[] = {{"settings", check_settings},
                  {"mpi", check_mpi},
                  {"listening", check_listening},
                  {"names", check_names},
                  {"interfaces", check_interfaces},
                  {"limits", check_limits},
                  {"call", check_call}};
    if (argc == 2 && strcmp(argv[1], CHECKUP_OPTION) == 0)
        return checkup_run();
    bool json = false;
    int status = tool_parse(argc, argv, &json, 0);
    if (status)
        return status;
    json_t *rows = json ? json_array() : NULL;
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
        struct sidl_buffer says = {0};
        const bool is_ok = checks[i].run(&says);
        status = is_ok ? status : TOOL_FAILED;
        if (json)
            json_array_append_new(rows, json_pack("{ss sb so}", "check", checks[i].name, "ok", is_ok, "says",
                                                  tool_json_text(sidl_buffer_text(&says))));
        else
            printf("%-4s %-10s %s\n", is_ok ? "ok" : "FAIL", checks[i].name, sidl_buffer_text(&says));
        sidl_buffer_free(&says);
    }
    return json && tool_print_json(rows) ? TOOL_FAILED : status;
}
