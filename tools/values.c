/* Scalars and strings, to and from text. A complex number is "re,im". */
#include "tools/values.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "sidlType.h"
#include "tools/tool.h"

bool value_is_plain(unsigned kind)
{
    return kind == SIDL_KIND_ENUM || (kind <= SIDL_KIND_STRING && kind != SIDL_KIND_OPAQUE);
}

static bool is_single(unsigned kind)
{
    return kind == SIDL_KIND_FLOAT || kind == SIDL_KIND_FCOMPLEX;
}

static int count_parts(unsigned kind)
{
    return kind == SIDL_KIND_FCOMPLEX || kind == SIDL_KIND_DCOMPLEX ? 2 : 1;
}

static bool parse_reals(unsigned kind, const char *text, void *to)
{
    for (int i = 0; i < count_parts(kind); i++) {
        char *end;
        errno = 0;
        const double value = is_single(kind) ? (((float *)to)[i] = strtof(text, &end))
                                             : (((double *)to)[i] = strtod(text, &end));
        if (end == text || *end != (i + 1 < count_parts(kind) ? ',' : '\0') || (errno && isinf(value)))
            return false;
        text = end + 1;
    }
    return true;
}

static bool parse_integer(unsigned kind, const char *text, void *to)
{
    char *end;
    errno = 0;
    const int64_t value = strtoll(text, &end, 10);
    if (kind == SIDL_KIND_LONG)
        *(int64_t *)to = value;
    else
        *(int32_t *)to = (int32_t)value;
    return end != text && !*end && !errno && (kind == SIDL_KIND_LONG || value == (int32_t)value);
}

bool value_parse(const struct sidl_param *param, const char *text, void *to)
{
    switch (param->kind) {
    case SIDL_KIND_BOOL:
        *(sidl_bool *)to = strcmp(text, "true") == 0;
        return *(sidl_bool *)to || strcmp(text, "false") == 0;
    case SIDL_KIND_CHAR:
        *(char *)to = *text;
        return strlen(text) == 1;
    case SIDL_KIND_STRING:
        return (*(char **)to = strdup(text)) != NULL;
    case SIDL_KIND_ENUM:
        for (uint32_t i = 0; i < param->type->enumerator_count; i++) {
            *(int32_t *)to = param->type->enumerators[i].value;
            if (strcmp(text, param->type->enumerators[i].name) == 0)
                return true;
        }
        return false;
    case SIDL_KIND_INT:
    case SIDL_KIND_LONG:
        return parse_integer(param->kind, text, to);
    default:
        return parse_reals(param->kind, text, to);
    }
}

static double real_at(unsigned kind, const void *value, int part)
{
    return is_single(kind) ? ((const float *)value)[part] : ((const double *)value)[part];
}

/* JSON has no infinities and no NaN. */
static json_t *real_json(double value)
{
    return isfinite(value) ? json_real(value)
                           : json_string(isnan(value) ? "nan"
                                         : value < 0  ? "-inf"
                                                      : "inf");
}

json_t *value_json(const struct sidl_param *param, const void *value)
{
    switch (param->kind) {
    case SIDL_KIND_BOOL:
        return json_boolean(*(const sidl_bool *)value);
    case SIDL_KIND_CHAR:
        return tool_json_text((char[]){*(const char *)value, '\0'});
    case SIDL_KIND_STRING:
        return tool_json_text(*(char *const *)value);
    case SIDL_KIND_ENUM:
        for (uint32_t i = 0; i < param->type->enumerator_count; i++)
            if (param->type->enumerators[i].value == *(const int32_t *)value)
                return tool_json_text(param->type->enumerators[i].name);
        return json_integer(*(const int32_t *)value);
    case SIDL_KIND_INT:
        return json_integer(*(const int32_t *)value);
    case SIDL_KIND_LONG:
        return json_integer(*(const int64_t *)value);
    case SIDL_KIND_FLOAT:
    case SIDL_KIND_DOUBLE:
        return real_json(real_at(param->kind, value, 0));
    default:
        return json_pack("[oo]", real_json(real_at(param->kind, value, 0)),
                         real_json(real_at(param->kind, value, 1)));
    }
}

/* With few digits if those read back as the same number. */
static void print_real(double value, bool single)
{
    char text[32];
    snprintf(text, sizeof text, "%.*g", single ? 6 : 15, value);
    if ((single ? strtof(text, NULL) : strtod(text, NULL)) != value)
        snprintf(text, sizeof text, "%.*g", single ? 9 : 17, value);
    fputs(text, stdout);
}

void value_print(const struct sidl_param *param, const void *value)
{
    if (param->kind >= SIDL_KIND_DCOMPLEX && param->kind <= SIDL_KIND_FLOAT) {
        for (int part = 0; part < count_parts(param->kind); part++) {
            fputs(part ? "," : "", stdout);
            print_real(real_at(param->kind, value, part), is_single(param->kind));
        }
    } else if (param->kind == SIDL_KIND_STRING && *(char *const *)value) {
        fputs(*(char *const *)value, stdout);
    } else {
        json_t *json = value_json(param, value);
        if (json_is_string(json))
            fputs(json_string_value(json), stdout);
        else
            json_dumpf(json, stdout, JSON_ENCODE_ANY);
        json_decref(json);
    }
}
