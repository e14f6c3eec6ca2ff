/* prmi ls: lists the published names. */
#include <stdio.h>
#include <string.h>

#include "sidl/runtime/base/buffer.h"
#include "tools/tool.h"

static const char *const STATES[] = {
    [BOS_ALIVE] = "alive", [BOS_SILENT] = "silent", [BOS_HIDDEN] = "hidden", [BOS_DEAD] = "stale"};

struct listing {
    json_t *rows; /* NULL for a table */
    int count, status;
};

static bool is_new_host(const struct bos_name *entry, int32_t rank)
{
    for (int32_t earlier = rank - 1; earlier >= 0; earlier--)
        if (strcmp(entry->hosts[earlier], entry->hosts[rank]) == 0)
            return false;
    return true;
}

static void list(const struct bos_name *entry, struct listing *listing)
{
    json_t *hosts = json_array();
    struct sidl_buffer joined = {0};
    for (int32_t rank = 0; rank < entry->ranks; rank++) {
        if (is_new_host(entry, rank)) {
            json_array_append_new(hosts, tool_json_text(entry->hosts[rank]));
            sidl_buffer_printf(&joined, "%s%s", rank ? "," : "", entry->hosts[rank]);
        }
    }
    if (listing->rows) {
        json_array_append_new(listing->rows,
                              json_pack("{so so si sO sb ss}", "name", tool_json_text(entry->name), "type",
                                        tool_json_text(entry->type), "ranks", entry->ranks, "hosts", hosts,
                                        "alive", entry->life != BOS_DEAD, "state", STATES[entry->life]));
    } else {
        if (listing->count++ == 0)
            printf("%-19s %-23s %5s  %-19s %s\n", "NAME", "TYPE", "RANKS", "HOSTS", "STATE");
        printf("%-19s %-23s %5d  %-19s %s\n", entry->name, entry->type, entry->ranks,
               sidl_buffer_text(&joined), STATES[entry->life]);
    }
    json_decref(hosts);
    sidl_buffer_free(&joined);
}

int tool_ls(int argc, char **argv)
{
    bool json = false;
    if (tool_parse(argc, argv, &json, 0))
        return TOOL_USAGE;
    sidl_BaseInterface ex = NULL;
    struct listing listing = {.rows = json ? json_array() : NULL};
    struct bos_names names;
    bos_names_find(&(struct bos_query){bos_names_place(), .seconds = TOOL_ANSWER_SECONDS}, &names, &ex);
    for (size_t i = 0; i < names.count; i++)
        list(&names.items[i], &listing);
    bos_names_free(&names);
    if (ex)
        listing.status = tool_report(ex, TOOL_FAILED);
    if (json && tool_print_json(listing.rows))
        return TOOL_FAILED;
    if (!json && listing.count == 0 && !listing.status)
        fprintf(stderr, "Nothing is published in %s.\n", bos_names_place());
    return listing.status;
}
