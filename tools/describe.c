/* `prmi describe`: prints a running object's methods as SIDL. */
#include <getopt.h>
#include <stdio.h>

#include "sidl/compiler/base/words.h"
#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/marshal/description.h"
#include "sidl/runtime/object/object.h"
#include "sidl_dynamic.h"
#include "tools/tool.h"

static void put_type(struct sidl_buffer *to, const struct sidl_method *method, const struct sidl_param *param)
{
    if (param->reduce)
        sidl_buffer_printf(to, "reduce[%s] ", reduce_word(param->reduce));
    if (param->flags & SIDL_PARAM_FIRST)
        sidl_buffer_printf(to, "reduce[first] ");
    if (param->flags & SIDL_PARAM_PARALLEL) {
        sidl_put_param_layout(to, method, param);
        sidl_buffer_printf(to, " ");
    }
    sidl_put_param_type(to, param);
}

static void put_extent(struct sidl_buffer *to, const struct sidl_method *method,
                       const struct sidl_extent *extent)
{
    if (extent->variable < 0) {
        sidl_buffer_printf(to, "%d", extent->offset / extent->divisor);
        return;
    }
    sidl_buffer_printf(to, "%s", extent->divisor != 1 ? "(" : "");
    if (extent->scale != 1)
        sidl_buffer_printf(to, "%d*", extent->scale);
    sidl_buffer_printf(to, "%s", method->params[extent->variable].name);
    if (extent->offset)
        sidl_buffer_printf(to, " %c %d", extent->offset < 0 ? '-' : '+', abs(extent->offset));
    if (extent->divisor != 1)
        sidl_buffer_printf(to, ")/%d", extent->divisor);
}

static void put_method(struct sidl_buffer *to, const struct sidl_method *method)
{
    sidl_buffer_printf(to, "%s%s", modifier_words(method->flags).text,
                       method->params[method->count].flags & SIDL_PARAM_COPY ? "copy " : "");
    put_type(to, method, &method->params[method->count]);
    sidl_buffer_printf(to, " %s(", method->name);
    for (size_t i = 0; i < method->count; i++) {
        const struct sidl_param *param = &method->params[i];
        sidl_buffer_printf(to, "%s%s%s ", i ? ", " : "", param->flags & SIDL_PARAM_COPY ? "copy " : "",
                           mode_word(param->mode));
        put_type(to, method, param);
        sidl_buffer_printf(to, " %s", param->name);
        for (int dim = 0; param->kind == SIDL_KIND_RARRAY && dim < param->dimen; dim++) {
            sidl_buffer_printf(to, dim ? ", " : "(");
            put_extent(to, method, &param->extents[dim]);
            sidl_buffer_printf(to, "%s", dim == param->dimen - 1 ? ")" : "");
        }
    }
    sidl_buffer_printf(to, ");");
}

/* Those of every object are left out. */
static json_t *list_methods(const struct sidl_type *type)
{
    json_t *methods = json_array();
    const struct sidl_type *each;
    for (size_t t = 0; (each = sidl_type_lineage(type, t)); t++) {
        for (const struct sidl_method *method = each->methods; method < each->methods + each->method_count;
             method++) {
            if (sidl_type_method(type, method->name) != method ||
                sidl_type_method(&sidl_BaseInterface__type, method->name))
                continue;
            struct sidl_buffer text = {0};
            put_method(&text, method);
            json_array_append_new(methods, json_pack("{so so}", "name", tool_json_text(method->name), "sidl",
                                                     tool_json_text(sidl_buffer_text(&text))));
            sidl_buffer_free(&text);
        }
    }
    return methods;
}

int tool_describe(int argc, char **argv)
{
    bool json = false;
    sidl_BaseInterface proxy;
    const struct sidl_type *type;
    int status = tool_parse(argc, argv, &json, 1);
    if (status || (status = tool_connect(argv[optind], &proxy, &type)))
        return status;
    json_t *methods = list_methods(type);
    if (json) {
        status = tool_print_json(json_pack("{so so sO}", "type", tool_json_text(type->name), "version",
                                           tool_json_text(type->version), "methods", methods));
    } else {
        const char *dot = strrchr(type->name, '.');
        printf("package %.*s version %s {\n  class %s {\n", dot ? (int)(dot - type->name) : 0, type->name,
               type->version, dot ? dot + 1 : type->name);
        for (size_t i = 0; i < json_array_size(methods); i++)
            printf("    %s\n", json_string_value(json_object_get(json_array_get(methods, i), "sidl")));
        puts("  }\n}");
    }
    json_decref(methods);
    sidl_release(proxy);
    return status;
}
