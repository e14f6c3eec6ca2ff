/* What is known of a published name or of a collection's member, and its text in files and messages. */
#ifndef BOS_NAMES_ENTRY_H
#define BOS_NAMES_ENTRY_H

#include "sidl/runtime/base/buffer.h"

enum { BOS_NAME_SIZE = 201 };

/* In the order in which a client prefers them. */
enum bos_life {
    BOS_ALIVE,
    BOS_SILENT, /* it gives no answer: it may be stopped, busy or cut off */
    BOS_HIDDEN, /* it listens only on another host's loopback interface, and so cannot be asked */
    BOS_DEAD
};

/* The process that holds an entry. Those of its numbers that the system does not tell are 0. */
struct bos_holder {
    char *url; /* at which it answers whether it still does */
    uint64_t pid, birth;
    uint64_t processes, network; /* the places in which that number and loopback addresses hold */
    uint64_t boot, machine;
};

struct bos_name {
    char *name, *type;
    bool is_member;
    uint64_t token; /* no other entry has it */
    uint64_t since; /* nanoseconds of the calendar */
    struct bos_holder holder;
    int32_t ranks;
    char **urls, **hosts; /* one for each rank */
    enum bos_life life;   /* not in the text */
};

struct bos_names {
    struct bos_name *items;
    size_t count;
};

/* Appends the entry's text. False if a field is empty or holds a control character. */
bool bos_name_format(const struct bos_name *entry, struct sidl_buffer *to);
/* Gives NULL, or what is wrong with the bytes; the entry is then zero. */
const char *bos_name_parse(const void *bytes, size_t size, struct bos_name *entry);
/* Whether the text, as it stands, can be a name. */
bool bos_is_name(const char *text);

/* Moves the entry to the list's end. If memory ran out it is freed, and the result is false. */
bool bos_names_add(struct bos_names *names, struct bos_name *entry);
/* These free what the entry or the list holds, and leave it zero. */
SIDL_SHARED void bos_name_free(struct bos_name *entry);
SIDL_SHARED void bos_names_free(struct bos_names *names);

#endif
