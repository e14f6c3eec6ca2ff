/* Writes and reads the text of a name file: one "key value" on each line, in a fixed order. */
#include "bos/names/format.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum { FORMAT_VERSION = 1, SHORTEST_RANK = sizeof "host h\nurl u\n" - 1 };

bool bos_name_is_field(const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || *at == 0x7f)
            return false;
    return *text != '\0';
}

static bool put_field(struct sidl_buffer *to, const char *key, const char *value)
{
    if (!value || !bos_name_is_field(value))
        return false;
    sidl_buffer_printf(to, "%s %s\n", key, value);
    return true;
}

bool bos_name_format(const struct bos_name *entry, struct sidl_buffer *to)
{
    sidl_buffer_printf(to, "prmi-name %d\n", FORMAT_VERSION);
    bool good = entry->ranks > 0 && put_field(to, "name", entry->name) && put_field(to, "type", entry->type);
    sidl_buffer_printf(to, "pid %ld\nnetwork %" PRIu64 "\nranks %" PRId32 "\n", entry->pid, entry->network,
                       entry->ranks);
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
    if (!value || strlen(value) != length - skipped || !bos_name_is_field(value)) {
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
    entry->pid = (long)get_number(&from, "pid", INT32_MAX);
    entry->network = get_number(&from, "network", UINT64_MAX);
    get_ranks(&from, entry);
    if (!from.failed && from.left == 0)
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
    *entry = (struct bos_name){0};
}
