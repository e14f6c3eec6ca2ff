/* Writes and reads the text of an entry: one "key value" on each line, in a fixed order. */
#include "bos/names/entry.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum { FORMAT_VERSION = 2, SHORTEST_RANK = sizeof "host h\nurl u\n" - 1 };

static bool is_field(const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || *at == 0x7f)
            return false;
    return *text != '\0';
}

bool bos_is_name(const char *text)
{
    return is_field(text) && text[0] != '.' && !strchr(text, '/') && strlen(text) < BOS_NAME_SIZE;
}

static bool put_field(struct sidl_buffer *to, const char *key, const char *value)
{
    if (!value || !is_field(value))
        return false;
    sidl_buffer_printf(to, "%s %s\n", key, value);
    return true;
}

static void put_number(struct sidl_buffer *to, const char *key, uint64_t value)
{
    sidl_buffer_printf(to, "%s %" PRIu64 "\n", key, value);
}

static bool put_holder(struct sidl_buffer *to, const struct bos_holder *holder)
{
    put_number(to, "pid", holder->pid);
    put_number(to, "birth", holder->birth);
    put_number(to, "processes", holder->processes);
    put_number(to, "network", holder->network);
    put_number(to, "boot", holder->boot);
    put_number(to, "machine", holder->machine);
    return put_field(to, "holder", holder->url);
}

bool bos_name_format(const struct bos_name *entry, struct sidl_buffer *to)
{
    put_number(to, "prmi-name", FORMAT_VERSION);
    bool good = entry->ranks > 0 && put_field(to, "name", entry->name) && put_field(to, "type", entry->type);
    put_number(to, "member", entry->is_member);
    put_number(to, "token", entry->token);
    put_number(to, "since", entry->since);
    good = good && put_holder(to, &entry->holder);
    put_number(to, "ranks", (uint64_t)entry->ranks);
    for (int32_t rank = 0; good && rank < entry->ranks; rank++)
        good = put_field(to, "host", entry->hosts[rank]) && put_field(to, "url", entry->urls[rank]);
    return good;
}

/* The next line's value as a new string. NULL, with the reader failed, unless the line has this key. */
static char *get_field(struct sidl_reader *from, const char *key)
{
    const char *line = (const char *)from->at;
    const char *end = from->failed || from->left == 0 ? NULL : memchr(line, '\n', from->left);
    const size_t length = end ? (size_t)(end - line) : 0;
    const size_t skipped = strlen(key) + 1;
    char *value = NULL;
    if (length > skipped && memcmp(line, key, skipped - 1) == 0 && line[skipped - 1] == ' ')
        value = strndup(line + skipped, length - skipped);
    if (!value || strlen(value) != length - skipped || !is_field(value)) {
        free(value);
        from->failed = true;
        return NULL;
    }
    sidl_take(from, length + 1);
    return value;
}

static uint64_t get_number(struct sidl_reader *from, const char *key, uint64_t most)
{
    char *text = get_field(from, key);
    if (!text)
        return 0;
    errno = 0;
    const uint64_t number = strtoull(text, NULL, 10);
    if (errno != 0 || text[strspn(text, "0123456789")] != '\0' || number > most)
        from->failed = true;
    free(text);
    return from->failed ? 0 : number;
}

static void get_holder(struct sidl_reader *from, struct bos_holder *holder)
{
    holder->pid = get_number(from, "pid", INT32_MAX);
    holder->birth = get_number(from, "birth", UINT64_MAX);
    holder->processes = get_number(from, "processes", UINT64_MAX);
    holder->network = get_number(from, "network", UINT64_MAX);
    holder->boot = get_number(from, "boot", UINT64_MAX);
    holder->machine = get_number(from, "machine", UINT64_MAX);
    holder->url = get_field(from, "holder");
}

static void get_ranks(struct sidl_reader *from, struct bos_name *entry)
{
    const size_t ranks = get_number(from, "ranks", from->left / SHORTEST_RANK);
    if (ranks > 0 && ranks <= INT32_MAX) {
        entry->urls = calloc(ranks, sizeof *entry->urls);
        entry->hosts = calloc(ranks, sizeof *entry->hosts);
    }
    if (!entry->urls || !entry->hosts) {
        from->failed = true;
        return;
    }
    entry->ranks = (int32_t)ranks;
    for (size_t rank = 0; rank < ranks; rank++) {
        entry->hosts[rank] = get_field(from, "host");
        entry->urls[rank] = get_field(from, "url");
    }
}

const char *bos_name_parse(const void *bytes, size_t size, struct bos_name *entry)
{
    struct sidl_reader from = sidl_reader_of(bytes, size);
    *entry = (struct bos_name){0};
    const uint64_t version = get_number(&from, "prmi-name", UINT64_MAX);
    if (from.failed)
        return "it does not begin as a name file does";
    if (version != FORMAT_VERSION)
        return "another version of prmi wrote it";
    entry->name = get_field(&from, "name");
    entry->type = get_field(&from, "type");
    entry->is_member = get_number(&from, "member", 1);
    entry->token = get_number(&from, "token", UINT64_MAX);
    entry->since = get_number(&from, "since", UINT64_MAX);
    get_holder(&from, &entry->holder);
    get_ranks(&from, entry);
    if (!from.failed && from.left == 0 && bos_is_name(entry->name))
        return NULL;
    bos_name_free(entry);
    return "a line is missing, cut short or out of place";
}

void bos_name_free(struct bos_name *entry)
{
    for (int32_t rank = 0; rank < entry->ranks; rank++) {
        free(entry->urls[rank]);
        free(entry->hosts[rank]);
    }
    free(entry->urls);
    free(entry->hosts);
    free(entry->name);
    free(entry->type);
    free(entry->holder.url);
    *entry = (struct bos_name){0};
}

bool bos_names_add(struct bos_names *names, struct bos_name *entry)
{
    struct bos_name *items = reallocarray(names->items, names->count + 1, sizeof *items);
    if (!items) {
        bos_name_free(entry);
        return false;
    }
    names->items = items;
    items[names->count++] = *entry;
    *entry = (struct bos_name){0};
    return true;
}

void bos_names_free(struct bos_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        bos_name_free(&names->items[i]);
    free(names->items);
    *names = (struct bos_names){0};
}
