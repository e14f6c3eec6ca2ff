/* Walks a method's parameters: which of them a request and a reply carry, and in what order. */
#include <stdlib.h>
#include <string.h>

#include "sidl/runtime/marshal/value.h"
#include "sidl/runtime/object/text.h"

__attribute__((noinline)) static bool is_parallel_extent(const struct sidl_method *method, size_t index)
{
    for (size_t i = 0; i < method->count; i++) {
        const struct sidl_param *param = &method->params[i];
        if (param->kind == SIDL_KIND_RARRAY && (param->flags & SIDL_PARAM_PARALLEL))
            for (int dim = 0; dim < param->dimen; dim++)
                if (param->extents[dim].variable == (int32_t)index)
                    return true;
    }
    return false;
}

inline bool sidl_is_in_request(const struct sidl_method *method, size_t index, const struct sidl_rules *rules)
{
    const struct sidl_param *param = &method->params[index];
    if (param->flags & SIDL_PARAM_EXTENT)
        return rules->is_collective && !is_parallel_extent(method, index);
    return (param->mode & SIDL_MODE_IN) && !(rules->is_collective && (param->flags & SIDL_PARAM_PARALLEL));
}

bool sidl_is_in_reply(const struct sidl_param *param, const struct sidl_rules *rules)
{
    return (param->mode & SIDL_MODE_OUT) && param->kind != SIDL_KIND_VOID &&
           !(rules->is_collective && ((param->flags & SIDL_PARAM_PARALLEL) || param->reduce));
}

static struct marshal_options options_of(const struct sidl_param *param, const struct sidl_rules *rules)
{
    return (struct marshal_options){.rules = rules,
                                    .key = param->name,
                                    .count = param->mode == SIDL_MODE_IN ? SIDL_COUNT_KEPT : SIDL_COUNT_GIVEN,
                                    .copy = param->flags & SIDL_PARAM_COPY};
}

/* A reply has the result first. */
static size_t reply_index(const struct sidl_method *method, size_t position)
{
    return position == 0 ? method->count : position - 1;
}

void sidl_pack_argument(const struct sidl_method *method, size_t index, void *const args[],
                        sidl_io_Serializer to, const struct sidl_rules *rules, sidl_BaseInterface *ex)
{
    if (!sidl_is_in_request(method, index, rules))
        return;
    const struct sidl_param *param = &method->params[index];
    const struct marshal_options options = options_of(param, rules);
    if (param->kind != SIDL_KIND_RARRAY) {
        marshal_pack(param, args[index], to, &options, ex);
        return;
    }
    struct sidl__array *view = sidl_rarray_view(param, *(void **)args[index], args, ex);
    if (view)
        marshal_pack(param, (void *)&view, to, &options, ex);
    sidl__array_deleteRef(view);
}

void sidl_pack_request(const struct sidl_method *method, void *const args[], sidl_io_Serializer to,
                       const struct sidl_rules *rules, sidl_BaseInterface *ex)
{
    for (size_t i = 0; i < method->count && !*ex; i++)
        sidl_pack_argument(method, i, args, to, rules, ex);
}

void sidl_unpack_request(struct sidl_frame *frame, sidl_io_Deserializer from, const struct sidl_rules *rules,
                         sidl_BaseInterface *ex)
{
    const struct sidl_method *method = frame->method;
    for (size_t i = 0; i < method->count && !*ex; i++) {
        if (!sidl_is_in_request(method, i, rules))
            continue;
        const struct sidl_param *param = &method->params[i];
        struct marshal_options options = options_of(param, rules);
        options.blocks = &frame->blocks;
        struct sidl__array *array = NULL;
        marshal_unpack(param, param->kind == SIDL_KIND_RARRAY ? (void *)&array : frame->args[i], from,
                       &options, ex);
        if (param->kind == SIDL_KIND_RARRAY && !*ex)
            sidl_frame_set_rarray(frame, i, array, ex);
    }
}

void sidl_pack_reply(struct sidl_frame *frame, sidl_io_Serializer to, const struct sidl_rules *rules,
                     sidl_BaseInterface *ex)
{
    for (size_t position = 0; position <= frame->method->count && !*ex; position++) {
        const size_t i = reply_index(frame->method, position);
        const struct sidl_param *param = &frame->method->params[i];
        if (!sidl_is_in_reply(param, rules))
            continue;
        struct marshal_options options = options_of(param, rules);
        options.reuse = param->mode == SIDL_MODE_INOUT;
        marshal_pack(param, param->kind == SIDL_KIND_RARRAY ? (void *)&frame->rarrays[i] : frame->args[i], to,
                     &options, ex);
    }
}

void sidl_pack_without_copies(struct sidl_frame *frame, size_t index, sidl_io_Serializer to,
                              const struct sidl_rules *rules, sidl_BaseInterface *ex)
{
    const struct sidl_param *param = &frame->method->params[index];
    struct marshal_options options = options_of(param, rules);
    options.copy = false;
    marshal_pack(param, param->kind == SIDL_KIND_RARRAY ? (void *)&frame->rarrays[index] : frame->args[index],
                 to, &options, ex);
}

static void unpack_inout_struct(const struct sidl_param *param, void *value, sidl_io_Deserializer from,
                                struct marshal_options *options, sidl_BaseInterface *ex)
{
    struct sidl_block *blocks = NULL;
    void *fresh = sidl_allocate(param->type->size + 1, "a struct", ex);
    if (!fresh)
        return;
    options->blocks = &blocks;
    marshal_unpack(param, fresh, from, options, ex);
    options->blocks = NULL;
    const struct sidl_param *grown = *ex ? NULL : sidl_struct_replace(param->type, value, fresh);
    if (grown)
        sidl_raise(ex, "sidl.rmi.ProtocolException",
                   "the rarray '%s' in a %s has grown beyond its caller's memory.", grown->name,
                   param->type->name);
    sidl_discard(SIDL_KIND_STRUCT, param->type, fresh);
    marshal_free_blocks(blocks);
    free(fresh);
}

static void unpack_result(const struct sidl_param *param, void *value, void *const args[],
                          sidl_io_Deserializer from, const struct sidl_rules *rules, sidl_BaseInterface *ex)
{
    struct marshal_options options = options_of(param, rules);
    if (param->kind == SIDL_KIND_STRUCT && param->mode == SIDL_MODE_INOUT) {
        unpack_inout_struct(param, value, from, &options, ex);
    } else if (param->kind == SIDL_KIND_RARRAY) {
        struct sidl__array *view = sidl_rarray_view(param, *(void **)value, args, ex);
        if (view)
            marshal_unpack(param, (void *)&view, from, &options, ex);
        sidl__array_deleteRef(view);
    } else {
        marshal_unpack(param, value, from, &options, ex);
    }
}

void sidl_unpack_reply(const struct sidl_method *method, void *const args[], sidl_io_Deserializer from,
                       const struct sidl_rules *rules, sidl_BaseInterface *ex)
{
    size_t done = 0;
    for (; done <= method->count && !*ex; done++) {
        const size_t i = reply_index(method, done);
        const struct sidl_param *param = &method->params[i];
        if (!sidl_is_in_reply(param, rules))
            continue;
        if (param->mode == SIDL_MODE_OUT)
            memset(args[i], 0, sidl_value_size(param, false));
        unpack_result(param, args[i], args, from, rules, ex);
    }
    if (*ex)
        sidl_discard_reply(method, args, done, rules);
}

void sidl_discard_reply(const struct sidl_method *method, void *const args[], size_t count,
                        const struct sidl_rules *rules)
{
    while (count-- > 0) {
        const size_t i = reply_index(method, count);
        const struct sidl_param *param = &method->params[i];
        if (param->mode == SIDL_MODE_OUT && sidl_is_in_reply(param, rules))
            sidl_discard(param->kind, param->type, args[i]);
    }
}
