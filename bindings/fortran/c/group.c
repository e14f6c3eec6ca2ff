/* Turns the markers of Fortran's prmi_group_call into C's. */
#include <prmi.h>
#include <stdlib.h>

#include "bindings/fortran/c/call.h"

struct prmi_fortran_group {
    sidl_prmi_Group group;
    const struct sidl_method *method;
    int32_t count; /* of the arguments */
    int64_t size;  /* of `calls` */
    struct prmi_fortran_call **calls;
    bool has_run;
    sidl_BaseInterface thrown;
    struct prmi_marker markers[];
};

static void mark(struct prmi_fortran_group *round, const struct prmi_fortran_marker given[],
                 sidl_BaseInterface *ex)
{
    for (int32_t i = 0; i < round->count; i++) {
        const struct sidl_param *param = &round->method->params[i];
        /* C deals a list of inout values only from prmi_each, so that it alone can make more calls than
         * members. */
        const int role = given[i].role == PRMI_ROLE_GATHER && param->mode == SIDL_MODE_INOUT ? PRMI_ROLE_EACH
                                                                                             : given[i].role;
        round->markers[i] = prmi_marker_for(param, role, given[i].operation, given[i].count);
        if (given[i].role == PRMI_ROLE_EACH && param->mode == SIDL_MODE_INOUT)
            sidl_raise(ex, USAGE_EXCEPTION, "%s: '%s' is inout, and prmi_each takes a copy. Use prmi_gather.",
                       round->method->name, param->name);
        if (role == PRMI_ROLE_EACH && given[i].count > round->size)
            round->size = given[i].count;
    }
}

static void open_calls(struct prmi_fortran_group *round, const struct sidl_type *type, sidl_BaseInterface *ex)
{
    round->calls = calloc((size_t)round->size, sizeof(struct prmi_fortran_call *));
    bool has_room = round->calls != NULL;
    for (int64_t i = 0; has_room && i < round->size; i++)
        has_room = (round->calls[i] = fortran_call_create(NULL, type, round->method)) != NULL;
    for (int32_t i = 0; has_room && i < round->count; i++)
        has_room = (round->markers[i].values = calloc((size_t)round->size, round->markers[i].size)) != NULL;
    if (!has_room)
        sidl_raise_memory(ex, "a group call");
}

struct prmi_fortran_group *prmi_fortran_group_begin(void *group, const char *method, int32_t count,
                                                    const struct prmi_fortran_marker markers[],
                                                    sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct prmi_fortran_group *round =
        calloc(1, sizeof *round + ((size_t)count + 1) * sizeof *round->markers);
    if (!round || !group) {
        sidl_raise(ex, group ? "sidl.MemAllocException" : USAGE_EXCEPTION, "prmi_group_call %s.",
                   group ? "is out of memory" : "was given a null group");
        free(round);
        return NULL;
    }
    round->group = group;
    round->count = count;
    round->size = sidl_prmi_Group_getSize(group, ex);
    const struct sidl_type *type = *ex ? NULL : prmi_group_class(group, method, ex);
    const struct sidl_method *found = round->method = type ? sidl_type_method(type, method) : NULL;
    if (found && count != found->count + (found->params[found->count].kind != SIDL_KIND_VOID))
        sidl_raise(ex, USAGE_EXCEPTION, "'%s' takes a marker for each parameter and its result, but got %d.",
                   found->signature, count);
    if (!*ex)
        mark(round, markers, ex);
    if (!*ex)
        open_calls(round, type, ex);
    if (!*ex)
        return round;
    sidl_release(prmi_fortran_group_end(round));
    return NULL;
}

int64_t prmi_fortran_group_size(const struct prmi_fortran_group *round)
{
    return round->size;
}

/* Every call is given the values that are the same for all, since its rarrays are checked against them. */
struct prmi_fortran_call *prmi_fortran_group_select(struct prmi_fortran_group *round, int64_t number,
                                                    int32_t index, bool is_put)
{
    const struct prmi_marker *marker = &round->markers[index - 1];
    const bool is_moved = round->method->params[index - 1].mode & (is_put ? SIDL_MODE_IN : SIDL_MODE_OUT);
    const bool is_same = marker->role == PRMI_ROLE_SAME;
    if (!is_moved || (is_same ? !is_put : number > marker->count) || (!is_put && !round->has_run))
        return NULL;
    struct prmi_fortran_call *call = round->calls[number - 1];
    call->keeps_objects = is_same;
    return call;
}

static void exchange(const struct prmi_fortran_group *round, bool is_back)
{
    for (int64_t i = 0; i < round->size; i++)
        prmi_markers_exchange(round->markers, i, round->calls[i]->args, is_back);
}

void prmi_fortran_group_invoke(struct prmi_fortran_group *round)
{
    for (int64_t i = 0; i < round->size; i++) {
        fortran_check_rarrays(round->calls[i]);
        if (round->calls[i]->thrown)
            return;
    }
    exchange(round, false);
    prmi_group_invoke(round->group, round->method->name, &round->thrown, round->markers);
    exchange(round, true);
    /* An exception without causes says that nobody was called. */
    round->has_run = !round->thrown || prmi_cause_count(round->thrown) > 0;
    for (int64_t i = 0; i < round->size; i++)
        round->calls[i]->has_results = round->has_run;
}

sidl_BaseInterface prmi_fortran_group_end(struct prmi_fortran_group *round)
{
    sidl_BaseInterface thrown = round->thrown;
    for (int64_t i = 0; round->calls && i < round->size && round->calls[i]; i++) {
        sidl_BaseInterface own = prmi_fortran_end(round->calls[i]);
        sidl_release(thrown ? own : NULL);
        thrown = thrown ? thrown : own;
    }
    for (int32_t i = 0; i < round->count; i++)
        free((void *)round->markers[i].values);
    free((void *)round->calls);
    free(round);
    return thrown;
}
