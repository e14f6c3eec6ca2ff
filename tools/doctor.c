/* prmi doctor: checks that this machine can run servers and clients. */
#include <ifaddrs.h>
#include <mpi.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/resource.h>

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

static bool try(struct checkup checkup, const char *success, const char *advice, struct sidl_buffer *says)
{
    const bool works = checkup_launch(&checkup, says);
    sidl_buffer_printf(says, "%s%s", works ? "" : "; ", works ? success : advice);
    return works;
}

static bool check_names(struct sidl_buffer *says)
{
    sidl_buffer_printf(says, "%s: ", bos_names_place());
    return try((struct checkup){.trial = "names"},
               "a name was published, found and withdrawn; both programs must use this place (PRMI_NAMES)",
               "set PRMI_NAMES to a folder that you can write, or to the URL of a running `prmi names`",
               says);
}

static bool check_interfaces(struct sidl_buffer *says)
{
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0) {
        sidl_buffer_printf(says, "they cannot be listed: %m");
        return false;
    }
    char address[NI_MAXHOST];
    /* An address with a scope holds only on its own link, and is of no use in a URL. */
    for (const struct ifaddrs *each = all; each; each = each->ifa_next)
        if (each->ifa_addr &&
            getnameinfo(each->ifa_addr, sizeof(struct sockaddr_in6), address, sizeof address, NULL, 0,
                        NI_NUMERICHOST) == 0 &&
            !strchr(address, '%'))
            sidl_buffer_printf(says, "%s %s; ", each->ifa_name, address);
    freeifaddrs(all);
    const bool has_any = says->size > 0;
    sidl_buffer_printf(says, "%s",
                       has_any ? "PRMI_LISTEN may name one, or be all" : "none has an address; bring up lo");
    return has_any;
}

static bool check_limits(struct sidl_buffer *says)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    const bool is_enough = files.rlim_max >= FEW_DESCRIPTORS;
    sidl_buffer_printf(says, "up to %llu descriptors, and each link takes one%s",
                       (unsigned long long)files.rlim_max,
                       is_enough ? "" : "; raise `ulimit -Hn` to 1024 or more");
    return is_enough;
}

static const char CALLED[] = "one process called another, and the sum is right";

static bool try_pair(const char *transport, const char *encrypt, const char *advice, struct sidl_buffer *says)
{
    return try((struct checkup){"pair", NULL, transport, encrypt}, CALLED, advice, says);
}

static bool check_shm(struct sidl_buffer *says)
{
    return try_pair("PRMI_TRANSPORT=shm", NULL,
                    "it needs Unix sockets and memfd_create; PRMI_TRANSPORT=tcp does without", says);
}

static bool check_tcp(struct sidl_buffer *says)
{
    return try_pair("PRMI_TRANSPORT=tcp", "PRMI_ENCRYPT=never",
                    "look at PRMI_LISTEN, at the firewall, and whether lo is up", says);
}

static bool check_tls(struct sidl_buffer *says)
{
    return try_pair("PRMI_TRANSPORT=tcp", "PRMI_ENCRYPT=always",
                    "links between hosts need tcp, and an OpenSSL that allows TLS 1.3 with a pre-shared key",
                    says);
}

static bool check_ucx(struct sidl_buffer *says)
{
    if (try_pair("PRMI_TRANSPORT=ucx", "PRMI_ENCRYPT=auto", "the other transports do without it", says))
        return true;
    /* It is optional, both in the build and on the machine. */
    const char *reason = sidl_buffer_text(says);
    const bool is_built = !strstr(reason, "built without");
    if (sidl_settings()->transport == SIDL_TRANSPORT_UCX || (is_built && !strstr(reason, "cannot load UCX")))
        return false;
    sidl_buffer_clear(says);
    sidl_buffer_printf(says, "UCX is not %s; only PRMI_TRANSPORT=ucx needs it",
                       is_built ? "installed" : "built in");
    return true;
}

static bool check_launcher(struct sidl_buffer *says)
{
    return try((struct checkup){.trial = "cohort", .ranks = "2"},
               "`prmi run` started two ranks, which form one cohort",
               "`prmi run --dry-run -n 2 true` shows the command, and PRMI_LAUNCHER and "
               "PRMI_LAUNCHER_OPTIONS change it. An allocation needs two CPUs",
               says);
}

static bool check_mpi_carrier(struct sidl_buffer *says)
{
    return try((struct checkup){"halves", "2", "PRMI_TRANSPORT=mpi", "PRMI_ENCRYPT=auto"}, CALLED,
               "see whether MPI's own programs can send long messages here", says);
}

static bool check_call(struct sidl_buffer *says)
{
    /* An allocation may have no room for four. */
    const bool is_small = getenv("SLURM_JOB_ID");
    return try((struct checkup){.trial = "halves", .ranks = is_small ? "2" : "4"},
               is_small ? CALLED : "two ranks called two others, and the sum is right",
               "this call is made with your PRMI_ settings, so look at those", says);
}

int tool_doctor(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*run)(struct sidl_buffer *says);
        bool is_needed; /* by all that follow */
    } checks[] = {{"settings", check_settings, true},
                  {"mpi", check_mpi, false},
                  {"interfaces", check_interfaces, false},
                  {"limits", check_limits, false},
                  {"listening", check_listening, true},
                  {"names", check_names, false},
                  {"shm", check_shm, false},
                  {"tcp", check_tcp, false},
                  {"tls", check_tls, false},
                  {"ucx", check_ucx, false},
                  {"launcher", check_launcher, true},
                  {"mpi-link", check_mpi_carrier, false},
                  {"call", check_call, false}};
    if (argc == 3 && strcmp(argv[1], CHECKUP_OPTION) == 0)
        return checkup_run(argv[2]);
    bool json = false;
    int status = tool_parse(argc, argv, &json, 0);
    if (status)
        return status;
    json_t *rows = json ? json_array() : NULL;
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < sizeof checks / sizeof *checks; i++) {
        struct sidl_buffer says = {0};
        const bool is_ok = checks[i].run(&says);
        status = is_ok ? status : TOOL_FAILED;
        goes_on = is_ok || !checks[i].is_needed;
        if (!goes_on)
            sidl_buffer_printf(&says, " (the remaining checks need this)");
        if (json)
            json_array_append_new(rows, json_pack("{ss sb so}", "check", checks[i].name, "ok", is_ok, "says",
                                                  tool_json_text(sidl_buffer_text(&says))));
        else
            printf("%-4s %-10s %s\n", is_ok ? "ok" : "FAIL", checks[i].name, sidl_buffer_text(&says));
        fflush(stdout);
        sidl_buffer_free(&says);
    }
    return json && tool_print_json(rows) ? TOOL_FAILED : status;
}
