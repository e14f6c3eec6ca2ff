/* Messages, options, JSON and the finding of servers, for all sub-commands. */
#include "tools/tool.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bos/client/inspect.h"
#include "sidl_Exception.h"
#include "sidl_dynamic.h"

const char *tool_name = "";

static void say(const char *format, va_list values)
{
    char text[2048];
    vsnprintf(text, sizeof text, format, values);
    fprintf(stderr, "prmi%s%s: %s\n", *tool_name ? " " : "", tool_name, text);
}

int tool_fail(int status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say(format, values);
    va_end(values);
    return status;
}

int tool_usage(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say(format, values);
    va_end(values);
    fprintf(stderr, "Try 'prmi %s%s--help'.\n", tool_name, *tool_name ? " " : "");
    return TOOL_USAGE;
}

int tool_report(sidl_BaseInterface thrown, int status)
{
    sidl_BaseInterface ignored;
    char *note = sidl_BaseException_getNote((sidl_BaseException)thrown, &ignored);
    if (SIDL_CATCH(thrown, "sidl.rmi.NetworkException"))
        status = TOOL_UNREACHABLE;
    tool_fail(status, "%s: %s", sidl_object_type(thrown)->name, note ? note : "(no note)");
    free(note);
    sidl_release(thrown);
    return status;
}

int tool_print_json(json_t *value)
{
    const bool is_written = json_dumpf(value, stdout, JSON_INDENT(2)) == 0 && puts("") >= 0;
    json_decref(value);
    return is_written ? TOOL_OK : tool_fail(TOOL_FAILED, "cannot write the output: %m");
}

json_t *tool_json_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    char *plain = value ? NULL : strdup(text);
    if (!plain)
        return value;
    for (char *at = plain; *at; at++)
        *at = *at & 0x80 ? '?' : *at;
    value = json_string(plain);
    free(plain);
    return value;
}

int tool_tell_urls(const char *urls, const char *path)
{
    struct sidl_buffer temporary = {0};
    if (path)
        sidl_buffer_printf(&temporary, "%s.%ld.tmp", path, (long)getpid());
    FILE *to = path ? fopen(sidl_buffer_text(&temporary), "wxe") : stdout;
    if (to)
        fprintf(to, "%s\n", urls);
    int status = TOOL_OK;
    if (!to || (path ? fclose(to) != 0 || rename(sidl_buffer_text(&temporary), path) != 0 : fflush(to) != 0))
        status = tool_fail(TOOL_FAILED, "cannot write the URLs to %s: %m", path ? path : "the output");
    if (status && to && path)
        unlink(sidl_buffer_text(&temporary));
    sidl_buffer_free(&temporary);
    return status;
}

int tool_bad_option(char **argv)
{
    return tool_usage("the option '%s' is unknown, or lacks its value", argv[optind - 1]);
}

int tool_parse(int argc, char **argv, bool *json, int count)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'}, {0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option != 'j' || !json)
            return tool_bad_option(argv);
        *json = true;
    }
    if (argc - optind != count)
        return tool_usage("it takes %d argument%s, not %d", count, count == 1 ? "" : "s", argc - optind);
    return TOOL_OK;
}

int tool_find(const char *text, struct bos_name *entry)
{
    sidl_BaseInterface ex = NULL;
    char name[BOS_NAME_SIZE];
    const struct bos_query query = {bos_names_place(), name, .seconds = TOOL_ANSWER_SECONDS};
    *entry = (struct bos_name){0};
    if (bos_name_take(text, name, &ex) && bos_name_find(&query, entry, &ex))
        bos_name_check_reach(entry, &ex);
    if (ex)
        return tool_report(ex, TOOL_FAILED);
    if (!entry->name)
        return tool_fail(TOOL_NO_NAME, "nothing is published as '%s' in %s", name, query.place);
    if (entry->life == BOS_DEAD)
        return tool_fail(TOOL_UNREACHABLE, "the server of '%s' (process %" PRIu64 " on %s) has ended", name,
                         entry->holder.pid, entry->hosts[0]);
    return TOOL_OK;
}

int tool_connect(const char *name, sidl_BaseInterface *proxy, const struct sidl_type **type)
{
    sidl_BaseInterface ex = NULL;
    struct bos_name entry;
    const int status = tool_find(name, &entry);
    *proxy = status ? NULL : bos_inspect_connect(&entry, &ex);
    bos_name_free(&entry);
    if (*proxy)
        *type = sidl_object_class(*proxy, &ex);
    return ex ? tool_report(ex, TOOL_UNREACHABLE) : status;
}
