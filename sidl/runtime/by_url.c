/* Gives the marshaller the URLs of rmi/, where a value with references is serialized outside any call. */
#include "sidl/runtime/marshal/codec.h"
#include "sidl/runtime/marshal/value.h"
#include "sidl/runtime/rmi/references.h"
#include "sidl_glue.h"

SIDL_AT_LOAD static void register_url_copier(void)
{
    sidl_set_url_copier(sidl_copy_from_url);
}

void sidl_struct_serialize(const struct sidl_type *type, const void *value, sidl_io_Serializer to,
                           const char *name, int copy, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct sidl_rules rules = sidl_ordinary_rules(&(struct sidl_peer){0});
    marshal_pack(&(struct sidl_param){.kind = SIDL_KIND_STRUCT, .type = type}, value, to,
                 &(struct marshal_options){.rules = &rules, .key = name, .copy = copy}, ex);
}

void sidl_struct_deserialize(const struct sidl_type *type, void *value, sidl_io_Deserializer from,
                             const char *name, int copy, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct sidl_rules rules = sidl_ordinary_rules(&(struct sidl_peer){0});
    memset(value, 0, type->size);
    marshal_unpack(&(struct sidl_param){.kind = SIDL_KIND_STRUCT, .type = type}, value, from,
                   &(struct marshal_options){.rules = &rules, .key = name, .copy = copy}, ex);
    if (*ex)
        sidl_discard(SIDL_KIND_STRUCT, type, value);
}
