/* A table from names to links. It only saves dials: a name that it lacks is dialled, and the handshake then
 * shows whether a link leads to that process already. */
#include "protocols/native/link/directory.h"

#include "protocols/native/link/channels.h"
#include "protocols/native/link/sockets.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

struct directory_entry {
    struct link *link;
    struct directory_entry *prev, *next; /* of that link */
    UT_hash_handle hh;
    char name[];
};

static struct {
    struct directory_entry *entries[2]; /* by is_aside */
    struct own_name {
        const char *name;
        bool is_loopback;
    } own[MOST_OWN_NAMES];
    size_t own_count;
} directory;

static unsigned name_length(const char *url)
{
    const char *host = strstr(url, "//");
    return (unsigned)(strchrnul(host ? host + 2 : url, '/') - url);
}

static struct directory_entry *find_entry(const char *url, bool is_aside)
{
    const unsigned length = name_length(url);
    struct directory_entry *entry;
    HASH_FIND(hh, directory.entries[is_aside], url, length, entry);
    return entry;
}

static void point(struct directory_entry *entry, struct link *link)
{
    if (entry->link)
        DL_DELETE(entry->link->names, entry);
    entry->link = link;
    DL_APPEND(link->names, entry);
}

static bool set_entry(const char *url, struct link *link)
{
    struct directory_entry *entry = find_entry(url, link->is_aside);
    if (!entry) {
        const unsigned length = name_length(url);
        entry = calloc(1, sizeof *entry + length);
        if (!entry)
            return false;
        memcpy(entry->name, url, length);
        HASH_ADD(hh, directory.entries[link->is_aside], name, length, entry);
        if (!entry->hh.tbl) {
            free(entry);
            return false;
        }
    }
    point(entry, link);
    return true;
}

/* The loop may not have seen yet that the peer has ended, and another may listen in its place by now. */
static bool takes_channels(const struct link *link)
{
    return !link->is_mute && !link->is_leaving && !socket_is_hung_up(link->socket.descriptor);
}

static struct link *chosen_for(uint64_t process, bool is_aside)
{
    struct link *link = links_first();
    while (link && !(link->process == process && link->is_aside == is_aside && link->is_chosen &&
                     takes_channels(link)))
        link = link->next;
    return link;
}

struct link *directory_find(const char *url, bool is_aside)
{
    struct directory_entry *entry = find_entry(url, is_aside);
    if (!entry || !takes_channels(entry->link))
        return NULL;
    struct link *other = entry->link->is_chosen ? NULL : chosen_for(entry->link->process, is_aside);
    if (other)
        point(entry, other);
    entry->link->is_chosen = true;
    return entry->link;
}

bool directory_add(struct link *link, const char *url)
{
    link->is_chosen = true;
    return set_entry(url, link);
}

bool directory_awaits_answer(uint64_t process)
{
    const struct link *link = links_first();
    while (link && !(link->process == process && link->is_leaving && !link->is_mute && !link->needs_caller))
        link = link->next;
    return link;
}

bool directory_merge(struct link *link, uint64_t process)
{
    struct link *other = chosen_for(process, link->is_aside);
    if (!other || !channels_move(other, link))
        return false;
    while (link->names)
        point(link->names, other);
    link_flush(other);
    return true;
}

/* Where two processes claim a name, the earlier has ended, and its link has yet to show that. */
void directory_hear_name(struct link *link, const char *name)
{
    const struct directory_entry *entry = find_entry(name, link->is_aside);
    if (!entry || !takes_channels(entry->link) ||
        (entry->link->process != 0 && entry->link->process != link->process))
        set_entry(name, link);
}

void directory_forget(struct link *link)
{
    while (link->names) {
        struct directory_entry *entry = link->names;
        DL_DELETE(link->names, entry);
        HASH_DEL(directory.entries[link->is_aside], entry);
        free(entry);
    }
}

/* A peer that hears no name opens no channel on the link. */
static void queue_name(struct link *link, const struct own_name *own)
{
    if (!link->is_aside)
        link_queue_frame(link, NULL, FRAME_NAME, own->is_loopback, own->name);
}

void directory_advertise(const char *name, bool is_loopback)
{
    struct own_name *own = &directory.own[directory.own_count++];
    *own = (struct own_name){name, is_loopback};
    for (struct link *link = links_first(); link; link = link->next) {
        queue_name(link, own);
        link_flush(link);
    }
}

void directory_withdraw(void)
{
    directory.own_count = 0;
}

void directory_introduce(struct link *link)
{
    for (size_t i = 0; i < directory.own_count; i++)
        queue_name(link, &directory.own[i]);
}
