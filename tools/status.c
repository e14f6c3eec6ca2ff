/* prmi status and prmi stop: the questions that a server answers whatever it is doing. */
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "bos/client/inspect.h"
#include "sidl_Exception.h"
#include "tools/tool.h"

int tool_status(int argc, char **argv)
{
    bool json = false;
    struct bos_name entry = {0};
    int result = tool_parse(argc, argv, &json, 1);
    if (result || (result = tool_find(argv[optind], &entry))) {
        bos_name_free(&entry);
        return result;
    }
    json_t *ranks = json_array();
    if (!json)
        printf("%s: %s on %d rank%s\n%4s %7s %7s %9s  %s\n", entry.name, entry.type, entry.ranks,
               entry.ranks == 1 ? "" : "s", "RANK", "CLIENTS", "QUEUED", "RAN", "DOING");
    for (int32_t rank = 0; rank < entry.ranks; rank++) {
        sidl_BaseInterface ex;
        struct prmi_status status;
        const bool answers = bos_inspect_status(entry.urls[rank], TOOL_ANSWER_SECONDS, &status, &ex);
        if (SIDL_CATCH(ex, "sidl.rmi.TimeOutException"))
            strcpy(status.activity, "does not answer: it may be stopped, as in a debugger");
        else if (ex)
            strcpy(status.activity, "cannot be reached");
        if (ex)
            result = tool_report(ex, TOOL_UNREACHABLE);
        if (json)
            json_array_append_new(ranks, json_pack("{si sb sI sI sI so so}", "rank", rank, "answers", answers,
                                                   "clients", (json_int_t)status.clients, "queued",
                                                   (json_int_t)status.queued, "ran", (json_int_t)status.ran,
                                                   "doing", tool_json_text(status.activity), "waiting",
                                                   tool_json_text(*status.waiting ? status.waiting : NULL)));
        else
            printf("%4d %7u %7" PRIu64 " %9" PRIu64 "  %s%s%s\n", rank, status.clients, status.queued,
                   status.ran, status.activity, *status.waiting ? "; " : "", status.waiting);
    }
    if (json && tool_print_json(json_pack("{so so sO}", "name", tool_json_text(entry.name), "type",
                                          tool_json_text(entry.type), "ranks", ranks)))
        result = TOOL_FAILED;
    json_decref(ranks);
    bos_name_free(&entry);
    return result;
}

int tool_stop(int argc, char **argv)
{
    sidl_BaseInterface ex = NULL;
    struct bos_name entry = {0};
    if (tool_parse(argc, argv, NULL, 1))
        return TOOL_USAGE;
    const bool is_url = strstr(argv[optind], "://");
    const int status = is_url ? TOOL_OK : tool_find(argv[optind], &entry);
    if (!status)
        bos_inspect_stop(is_url ? argv[optind] : entry.urls[0], TOOL_ANSWER_SECONDS, &ex);
    bos_name_free(&entry);
    return ex ? tool_report(ex, TOOL_UNREACHABLE) : status;
}
