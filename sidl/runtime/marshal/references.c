/* References as strings, and arrays of them as arrays of strings. */
#include "sidl/runtime/marshal/codec_state.h"
#include "sidl/runtime/marshal/value.h"

void *marshal_import(const struct sidl_param *param, const char *text, const struct marshal_options *options,
                     sidl_BaseInterface *ex)
{
    if (!text || !*text)
        return NULL;
    /* A type that a peer described has no stubs, and does not last. */
    const struct sidl_type *type = param->type->link ? param->type : sidl_type_by_name(param->type->name);
    return options->rules->import_reference(options->rules->context, text,
                                            type ? type : &sidl_BaseInterface__type, options->count, ex);
}

/* An array with the same bounds, and its number of elements. NULL for NULL, and after an exception. */
static struct sidl__array *create_like(const struct sidl__array *model, int32_t type, int ordering,
                                       size_t *count, sidl_BaseInterface *ex)
{
    struct sidl__array *array =
        model && !*ex ? sidl_array_create(type, model->d_dimen, model->d_lower, model->d_upper, ordering)
                      : NULL;
    if (model && !array)
        sidl_raise_memory(ex, "an array of references");
    *count = array != NULL;
    for (int32_t dim = 0; array && dim < array->d_dimen; dim++)
        *count *= (size_t)sidl__array_length(array, dim);
    return array;
}

void marshal_pack_references(const struct sidl_param *param, void *array, sidl_io_Serializer to,
                             const struct marshal_options *options, sidl_BaseInterface *ex)
{
    size_t count;
    struct sidl__array *texts = create_like(array, sidl_string_array, sidl_row_major_order, &count, ex);
    struct codec_walk walk = count ? codec_walk_of(array, true) : (struct codec_walk){0};
    for (size_t i = 0; i < count && !*ex; i++) {
        void *object = *(void **)codec_walk_next(&walk);
        if (object)
            ((char **)sidl_array_first(texts))[i] =
                options->rules->export_reference(options->rules->context, object, options->count, ex);
    }
    if (!*ex)
        sidl_io_Serializer_packStringArray(to, options->key, (void *)texts, sidl_general_order, param->dimen,
                                           false, ex);
    sidl__array_deleteRef(texts);
}

void marshal_unpack_references(const struct sidl_param *param, void *place, sidl_io_Deserializer from,
                               const struct marshal_options *options, sidl_BaseInterface *ex)
{
    struct sidl_string__array *strings = NULL;
    sidl_io_Deserializer_unpackStringArray(from, options->key, &strings, sidl_general_order, param->dimen,
                                           false, ex);
    struct sidl__array *texts = sidl_array_cast(strings);
    size_t count;
    struct sidl__array *objects = create_like(texts, sidl_interface_array, param->ordering, &count, ex);
    if (count > 0) {
        struct codec_walk from_texts = codec_walk_of(texts, true), to_objects = codec_walk_of(objects, true);
        for (size_t i = 0; i < count && !*ex; i++)
            *(void **)codec_walk_next(&to_objects) =
                marshal_import(param, *(char **)codec_walk_next(&from_texts), options, ex);
    }
    sidl__array_deleteRef(texts);
    sidl__array_deleteRef(*ex ? objects : *(struct sidl__array **)place);
    if (!*ex)
        *(struct sidl__array **)place = objects;
}
