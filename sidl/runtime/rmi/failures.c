/* Keeps, prints and words the failures of calls that nobody waits for. */
#include "sidl/runtime/rmi/failures.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl_BaseException.h"

static atomic_uint_fast64_t uncollected;
static struct sidl_failures bequeathed;

static struct sidl_failure_line *lines_of(const struct sidl_failures *failures)
{
    return (struct sidl_failure_line *)(void *)failures->lines.data;
}

static size_t count_lines(const struct sidl_failures *failures)
{
    return failures->lines.size / sizeof(struct sidl_failure_line);
}

/* A dropped ticket may tell of its failure late. True if the line is the earliest. */
static bool insert_line(struct sidl_failures *failures, const struct sidl_failure_line *line)
{
    size_t place = count_lines(failures);
    while (line->number > 0 && place > 0 && lines_of(failures)[place - 1].number > line->number)
        place--;
    if (count_lines(failures) < SIDL_FAILURES_NAMED)
        sidl_buffer_extend(&failures->lines, sizeof *line);
    if (place < count_lines(failures)) {
        struct sidl_failure_line *at = lines_of(failures) + place;
        memmove(at + 1, at, (count_lines(failures) - place - 1) * sizeof *at);
        *at = *line;
    }
    return place == 0;
}

static struct sidl_failure_line line_of(const struct sidl_failure *failure)
{
    struct sidl_failure_line line = {.number = failure->number};
    char number[32] = "";
    if (failure->number > 0)
        snprintf(number, sizeof number, " (call %" PRIu64 ")", failure->number);
    const char *server = failure->server;
    snprintf(line.text, sizeof line.text, "%s.%s%s%s%s%s failed: %s", failure->type, failure->method, number,
             server ? " on '" : "", server ? server : "", server ? "'" : "", failure->why);
    for (char *at = line.text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    return line;
}

void sidl_failures_add(struct sidl_failures *failures, const struct sidl_failure *failure, bool prints)
{
    const struct sidl_failure_line line = line_of(failure);
    if (prints && failures->count == 0)
        fprintf(stderr, "prmi: %s: %s\n", program_invocation_short_name, line.text);
    failures->count++;
    uncollected++;
    if (!insert_line(failures, &line))
        return;
    sidl_buffer_free(&failures->report);
    sidl_put(&failures->report, failure->report.at, failure->report.left);
    snprintf(failures->method, sizeof failures->method, "%s", failure->method);
}

struct sidl_failures sidl_failures_collect(struct sidl_failures *failures)
{
    const struct sidl_failures collected = *failures;
    uncollected -= failures->count;
    *failures = (struct sidl_failures){0};
    return collected;
}

static void free_failures(struct sidl_failures *failures)
{
    sidl_buffer_free(&failures->lines);
    sidl_buffer_free(&failures->report);
    *failures = (struct sidl_failures){0};
}

/* One failure's own exception keeps its note, and gets the call in its trace. */
void sidl_failures_tell(struct sidl_failures *collected, sidl_BaseInterface thrown, bool is_first)
{
    sidl_BaseException exception = (sidl_BaseException)thrown;
    sidl_BaseInterface ex = NULL;
    if (thrown && is_first && collected->count == 1 && count_lines(collected) == 1) {
        sidl_BaseException_addLine(exception, lines_of(collected)->text, &ex);
    } else if (thrown && collected->count > 0) {
        struct sidl_buffer text = {0};
        char *note = sidl_BaseException_getNote(exception, &ex);
        sidl_buffer_printf(&text, "%s\n%" PRIu64 " call%s that nobody waited for failed:", note ? note : "",
                           collected->count, collected->count == 1 ? "" : "s");
        for (size_t i = 0; i < count_lines(collected); i++)
            sidl_buffer_printf(&text, "\n  %s", lines_of(collected)[i].text);
        if (collected->count > count_lines(collected))
            sidl_buffer_printf(&text, "\n  and %" PRIu64 " more", collected->count - count_lines(collected));
        if (!ex && !text.failed)
            sidl_BaseException_setNote(exception, sidl_buffer_text(&text), &ex);
        sidl_buffer_free(&text);
        free(note);
    }
    sidl_release(ex);
    free_failures(collected);
}

void sidl_failures_bequeath(struct sidl_failures *failures)
{
    for (size_t i = 0; i < count_lines(failures); i++) {
        lines_of(failures)[i].number = 0;
        insert_line(&bequeathed, &lines_of(failures)[i]);
    }
    bequeathed.count += failures->count;
    free_failures(failures);
}

void sidl_failures_raise_bequeathed(sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    struct sidl_failures collected = sidl_failures_collect(&bequeathed);
    sidl_loop_unlock();
    if (collected.count > 0)
        sidl_raise(ex, "sidl.PostViolation",
                   "calls have failed, and their proxies were released without a flush.");
    sidl_failures_tell(&collected, *ex, false);
}

uint64_t sidl_failures_uncollected(void)
{
    return uncollected;
}

static void append(sidl_BaseException first, sidl_BaseException second, sidl_BaseInterface *ex)
{
    struct sidl_buffer text = {0};
    char *note = sidl_BaseException_getNote(first, ex);
    char *other = *ex ? NULL : sidl_BaseException_getNote(second, ex);
    char *trace = *ex ? NULL : sidl_BaseException_getTrace(second, ex);
    sidl_buffer_printf(&text, "%s\nAlso, %s: %s%s%s", note ? note : "", sidl_object_type(second)->name,
                       other ? other : "", trace && *trace ? "\n" : "", trace ? trace : "");
    if (!*ex && !text.failed)
        sidl_BaseException_setNote(first, sidl_buffer_text(&text), ex);
    sidl_buffer_free(&text);
    free(note);
    free(other);
    free(trace);
}

static bool has_note(sidl_BaseInterface thrown)
{
    return thrown && sidl_type_is(sidl_object_type(thrown), "sidl.BaseException");
}

void sidl_keep_failure(const struct sidl_type *type, const char *method, sidl_BaseInterface thrown)
{
    sidl_BaseInterface ignored = NULL;
    char *note = has_note(thrown) ? sidl_BaseException_getNote((sidl_BaseException)thrown, &ignored) : NULL;
    char why[SIDL_FAILURE_TEXT];
    snprintf(why, sizeof why, "%s: %s", sidl_object_type(thrown)->name, note ? note : "");
    sidl_loop_lock();
    sidl_failures_add(&bequeathed, &(struct sidl_failure){.type = type->name, .method = method, .why = why},
                      true);
    sidl_loop_unlock();
    free(note);
    sidl_release(ignored);
    sidl_release(thrown);
}

/* A client that is lost after passing an object is no failure of its server's. */
void sidl_release_and_wait(void *object)
{
    if (sidl_release_unless_last(object))
        return;
    const struct sidl_type *type = sidl_object_type(object);
    const struct sidl_remote *remote = sidl_proxy_remote(object);
    const bool is_clients = remote && remote->is_clients && remote->is_clients(sidl_proxy_state(object));
    sidl_BaseInterface thrown = NULL;
    sidl_BaseInterface_deleteRef(object, &thrown);
    if (thrown && is_clients && sidl_type_is(sidl_object_type(thrown), "sidl.rmi.NetworkException"))
        sidl_release(thrown);
    else if (thrown)
        sidl_keep_failure(type, "deleteRef", thrown);
}

void sidl_raise_also(sidl_BaseInterface *ex, sidl_BaseInterface thrown)
{
    if (!*ex) {
        *ex = thrown;
        return;
    }
    sidl_BaseInterface ignored = NULL;
    if (has_note(*ex) && has_note(thrown))
        append((sidl_BaseException)*ex, (sidl_BaseException)thrown, &ignored);
    sidl_release(ignored);
    sidl_release(thrown);
}
