/* Reads the PRMI_* settings from the environment. */
#include "sidl/runtime/base/settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

static const size_t LARGEST_SIZE = SIZE_MAX / 4;
static const double LONGEST_SECONDS = 1e9;

static struct sidl_settings settings;
static char error[256];

static void refuse(const char *name, const char *value, const char *wanted)
{
    if (settings.error)
        return;
    snprintf(error, sizeof error, "%s is '%.64s', but must be %s", name, value, wanted);
    settings.error = error;
}

/* An empty setting counts as none. */
static const char *value_of(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* A copy, which the program's later changes to its environment leave alone. */
static const char *read_text(const char *name, const char *usual)
{
    const char *value = value_of(name);
    const char *copy = value ? strdup(value) : usual;
    return copy ? copy : value;
}

static double read_seconds(const char *name, double usual, double least, double most)
{
    const char *value = value_of(name);
    if (!value)
        return usual;
    /* The decimal point is a point whatever the program's locale. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    char *end = NULL;
    const double seconds = plain ? strtod_l(value, &end, plain) : strtod(value, &end);
    if (plain)
        freelocale(plain);
    if (!*end && seconds >= least && seconds <= most)
        return seconds;
    char wanted[96];
    snprintf(wanted, sizeof wanted, "a number of seconds from %g to %.0f", least, most);
    refuse(name, value, wanted);
    return usual;
}

bool sidl_parse_size(const char *text, size_t least, size_t most, size_t *size)
{
    static const char suffixes[] = "KMGT";
    char *end = NULL;
    const uintmax_t number = strtoumax(text, &end, 10);
    const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    const int shift = suffix ? 10 * (int)(suffix - suffixes + 1) : 0;
    *size = (size_t)number << shift;
    return isdigit((unsigned char)*text) && !end[suffix ? 1 : 0] && number <= most >> shift && *size >= least;
}

static size_t read_size(const char *name, size_t usual, size_t least, size_t most)
{
    const char *value = value_of(name);
    if (!value)
        return usual;
    size_t size;
    if (sidl_parse_size(value, least, most, &size))
        return size;
    char wanted[128];
    snprintf(wanted, sizeof wanted, "a whole number from %zu to %zu (K, M, G or T may follow it)", least,
             most);
    refuse(name, value, wanted);
    return usual;
}

/* Gives the index of its value among the names, of which the first is the default. */
static size_t read_choice(const char *name, const char *const names[])
{
    const char *value = value_of(name);
    if (!value)
        return 0;
    char wanted[96] = "";
    for (size_t i = 0; names[i]; i++) {
        if (strcmp(value, names[i]) == 0)
            return i;
        const char *joint = names[i + 1] ? ", " : " or ";
        const size_t length = strlen(wanted);
        snprintf(wanted + length, sizeof wanted - length, "%s%s", i > 0 ? joint : "", names[i]);
    }
    refuse(name, value, wanted);
    return 0;
}

static const char *const TRANSPORTS[] = {
    [SIDL_TRANSPORT_AUTO] = "auto", [SIDL_TRANSPORT_SHM] = "shm", [SIDL_TRANSPORT_TCP] = "tcp",
    [SIDL_TRANSPORT_MPI] = "mpi",   [SIDL_TRANSPORT_UCX] = "ucx", NULL};

const char *sidl_transport_name(enum sidl_transport transport)
{
    return TRANSPORTS[transport];
}

static const char *const ENCRYPTS[] = {
    [SIDL_ENCRYPT_AUTO] = "auto", [SIDL_ENCRYPT_ALWAYS] = "always", [SIDL_ENCRYPT_NEVER] = "never", NULL};

const char *sidl_encrypt_name(enum sidl_encrypt encrypt)
{
    return ENCRYPTS[encrypt];
}

static enum sidl_encrypt read_encrypt(enum sidl_transport transport)
{
    const enum sidl_encrypt encrypt = (enum sidl_encrypt)read_choice("PRMI_ENCRYPT", ENCRYPTS);
    if (encrypt != SIDL_ENCRYPT_ALWAYS || transport == SIDL_TRANSPORT_AUTO ||
        transport == SIDL_TRANSPORT_SHM || transport == SIDL_TRANSPORT_TCP)
        return encrypt;
    char wanted[96];
    snprintf(wanted, sizeof wanted, "auto or never, since PRMI_TRANSPORT is %s, which cannot be encrypted",
             TRANSPORTS[transport]);
    refuse("PRMI_ENCRYPT", ENCRYPTS[encrypt], wanted);
    return SIDL_ENCRYPT_AUTO;
}

static void read_settings(void)
{
    const int saved = errno;
    settings.transport = (enum sidl_transport)read_choice("PRMI_TRANSPORT", TRANSPORTS);
    settings.encrypt = read_encrypt(settings.transport);
    settings.names = read_text("PRMI_NAMES", ".prmi");
    settings.listen = read_text("PRMI_LISTEN", NULL);
    settings.key_file = read_text("PRMI_KEY_FILE", NULL);
    settings.trace = read_text("PRMI_TRACE", NULL);
    settings.connect_seconds = read_seconds("PRMI_CONNECT_SECONDS", 60, 0.001, LONGEST_SECONDS);
    settings.stall_seconds = read_seconds("PRMI_STALL_SECONDS", 30, 0.001, LONGEST_SECONDS);
    /* TCP counts its keep-alive times in whole seconds, up to 32767. */
    settings.vanish_seconds = read_seconds("PRMI_VANISH_SECONDS", 60, 2, 32767);
    settings.window_bytes = read_size("PRMI_WINDOW_BYTES", 64 * MIB, 1, LARGEST_SIZE);
    settings.window_calls = read_size("PRMI_WINDOW_CALLS", 1024, 1, MIB);
    settings.chunk_bytes = read_size("PRMI_CHUNK_BYTES", 256 * KIB, SIDL_CHUNK_UNIT, 16 * MIB);
    settings.chunk_bytes -= settings.chunk_bytes % SIDL_CHUNK_UNIT;
    settings.direct_bytes = read_size("PRMI_DIRECT_BYTES", 16 * MIB, 1, LARGEST_SIZE);
    settings.fan_out = read_size("PRMI_FAN_OUT", 32, 2, 32);
    settings.max_header_bytes = read_size("PRMI_MAX_HEADER_BYTES", 4 * GIB, 256, LARGEST_SIZE);
    settings.max_string_bytes = read_size("PRMI_MAX_STRING_BYTES", GIB, 1, LARGEST_SIZE);
    settings.max_array_bytes = read_size("PRMI_MAX_ARRAY_BYTES", 64 * GIB, 1, LARGEST_SIZE);
    settings.max_queued_bytes = read_size("PRMI_MAX_QUEUED_BYTES", 8 * GIB, 1, LARGEST_SIZE);
    settings.max_depth = read_size("PRMI_MAX_DEPTH", 64, 1, 4096);
    settings.max_connections = read_size("PRMI_MAX_CONNECTIONS", 16384, 1, GIB);
    errno = saved;
}

const struct sidl_settings *sidl_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}
