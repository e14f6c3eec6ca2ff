/* The PRMI_* settings of the environment, read once. */
#ifndef SIDL_RUNTIME_BASE_SETTINGS_H
#define SIDL_RUNTIME_BASE_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sidl/runtime/base/shared.h"

/* On a channel, a body's size and a chunk's offset, size and address are multiples of this. */
enum { SIDL_CHUNK_UNIT = 16 };

enum sidl_transport {
    SIDL_TRANSPORT_AUTO,
    SIDL_TRANSPORT_SHM,
    SIDL_TRANSPORT_TCP,
    SIDL_TRANSPORT_MPI,
    SIDL_TRANSPORT_UCX
};
enum sidl_encrypt { SIDL_ENCRYPT_AUTO, SIDL_ENCRYPT_ALWAYS, SIDL_ENCRYPT_NEVER };

struct sidl_settings {
    /* NULL, or a message that names the first setting with a bad value; that one then has its default.
     * Whatever starts the library, connects or listens raises it. */
    const char *error;
    enum sidl_transport transport; /* PRMI_TRANSPORT */
    enum sidl_encrypt encrypt;     /* PRMI_ENCRYPT */
    const char *names;             /* PRMI_NAMES */
    const char *listen;            /* PRMI_LISTEN, or NULL */
    const char *key_file;          /* PRMI_KEY_FILE, or NULL */
    const char *trace;             /* PRMI_TRACE, or NULL */
    double connect_seconds;        /* PRMI_CONNECT_SECONDS */
    double stall_seconds;          /* PRMI_STALL_SECONDS */
    double vanish_seconds;         /* PRMI_VANISH_SECONDS: until a silent host is lost */
    size_t window_bytes;           /* PRMI_WINDOW_BYTES */
    size_t window_calls;           /* PRMI_WINDOW_CALLS */
    size_t chunk_bytes;            /* PRMI_CHUNK_BYTES */
    size_t direct_bytes;     /* PRMI_DIRECT_BYTES: what a rank holds in a call that is copied directly */
    size_t fan_out;          /* PRMI_FAN_OUT */
    size_t max_header_bytes; /* PRMI_MAX_HEADER_BYTES: a message without its parallel arrays */
    size_t max_string_bytes; /* PRMI_MAX_STRING_BYTES */
    size_t max_array_bytes;  /* PRMI_MAX_ARRAY_BYTES: one array on one rank */
    size_t max_queued_bytes; /* PRMI_MAX_QUEUED_BYTES: held for one peer */
    size_t max_depth;        /* PRMI_MAX_DEPTH: nested values, and nested calls */
    size_t max_connections;  /* PRMI_MAX_CONNECTIONS */
};

/* Needs no lock. */
SIDL_SHARED const struct sidl_settings *sidl_settings(void);
/* Reads a whole number that K, M, G or T may follow. False unless it is one, and within the bounds. */
SIDL_SHARED bool sidl_parse_size(const char *text, size_t least, size_t most, size_t *size);
/* As PRMI_TRANSPORT and PRMI_ENCRYPT spell them. */
SIDL_SHARED const char *sidl_transport_name(enum sidl_transport transport);
SIDL_SHARED const char *sidl_encrypt_name(enum sidl_encrypt encrypt);

#endif
