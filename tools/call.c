/* prmi call: calls one method of a published object, with arguments from the command line. */
#include <getopt.h>
#include <prmi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sidl/compiler/base/words.h"
#include "sidl_String.h"
#include "sidl_dynamic.h"
#include "tools/npy.h"
#include "tools/tool.h"
#include "tools/values.h"

enum { MOST_OUTS = 64 };

struct request {
    bool json;
    double seconds;
    const char *outs[MOST_OUTS]; /* "ARG=FILE" */
    int out_count;
    char **words; /* the arguments */
    int word_count;
    const struct sidl_method *method;
    struct sidl_frame frame;
};

static bool is_array(const struct sidl_param *param)
{
    return param->kind == SIDL_KIND_ARRAY || param->kind == SIDL_KIND_RARRAY;
}

static bool is_given(const struct sidl_param *param)
{
    return (param->mode & SIDL_MODE_IN) && !(param->flags & SIDL_PARAM_EXTENT);
}

static bool is_returned(const struct sidl_param *param)
{
    return (param->mode & SIDL_MODE_OUT) && param->kind != SIDL_KIND_VOID;
}

static const char *name_of(const struct sidl_param *param)
{
    return strcmp(param->name, "_retval") == 0 ? "result" : param->name;
}

/* The FILE of an "ARG=FILE" that names this parameter. */
static const char *file_for(const char *out, const struct sidl_param *param)
{
    const size_t length = strlen(name_of(param));
    return is_array(param) && is_returned(param) && strncmp(out, name_of(param), length) == 0 &&
                   out[length] == '='
               ? out + length + 1
               : NULL;
}

static int check(const struct request *request)
{
    const struct sidl_method *method = request->method;
    int wanted = 0;
    if (method->flags & (SIDL_METHOD_STATIC | SIDL_METHOD_LOCAL))
        return tool_fail(TOOL_USAGE, "%s is static or local, so it cannot be called from outside",
                         method->name);
    for (const struct sidl_param *param = method->params; param <= method->params + method->count; param++) {
        wanted += is_given(param);
        if (is_array(param) ? param->dimen && !npy_holds(sidl_param_array_type(param))
                            : !value_is_plain(param->kind))
            return tool_fail(
                TOOL_USAGE,
                "%s: '%s' is not a scalar, a string or an array of numbers, so the call needs stubs",
                method->name, name_of(param));
    }
    if (wanted != request->word_count)
        return tool_fail(TOOL_USAGE, "%s takes %d argument%s, not %d: %s", method->name, wanted,
                         wanted == 1 ? "" : "s", request->word_count, method->signature);
    for (int i = 0; i < request->out_count; i++) {
        bool is_known = false;
        for (size_t p = 0; p <= method->count; p++)
            is_known |= file_for(request->outs[i], &method->params[p]) != NULL;
        if (!is_known)
            return tool_usage("--out %s: %s gives no array of that name", request->outs[i], method->name);
    }
    return TOOL_OK;
}

static int read_arguments(struct request *request, sidl_BaseInterface *ex)
{
    char **word = request->words;
    for (size_t i = 0; i < request->method->count && !*ex; i++) {
        const struct sidl_param *param = &request->method->params[i];
        if (!is_given(param))
            continue;
        const char *text = *word++;
        if (!is_array(param)) {
            if (!value_parse(param, text, request->frame.args[i]))
                return tool_fail(TOOL_USAGE, "'%s' is no %s, as '%s' must be", text,
                                 param->kind == SIDL_KIND_ENUM ? param->type->name : kind_word(param->kind),
                                 param->name);
            continue;
        }
        struct sidl__array *array = npy_read(text, sidl_param_array_type(param), param->dimen);
        if (!array)
            return TOOL_FAILED;
        if (param->kind == SIDL_KIND_RARRAY)
            sidl_frame_set_rarray(&request->frame, i, array, ex);
        else
            *(struct sidl__array **)request->frame.args[i] = array;
    }
    for (size_t i = 0; i < request->method->count && !*ex; i++) {
        const struct sidl_param *param = &request->method->params[i];
        for (int32_t dim = 0; param->kind == SIDL_KIND_RARRAY && dim < param->dimen; dim++)
            if (sidl_rarray_length(param, (size_t)dim, request->frame.args) !=
                sidl__array_length(request->frame.rarrays[i], dim))
                return tool_fail(TOOL_USAGE, "the length of '%s' in dimension %d does not fit its extent",
                                 param->name, dim);
    }
    return TOOL_OK;
}

/* Gives the file's name, or null for no array; NULL on failure. */
static json_t *save_array(const struct request *request, size_t index)
{
    const struct sidl_param *param = &request->method->params[index];
    struct sidl__array *array = param->kind == SIDL_KIND_RARRAY
                                    ? request->frame.rarrays[index]
                                    : *(struct sidl__array **)request->frame.args[index];
    if (!array)
        return json_null();
    if (!npy_holds(sidl__array_type(array))) {
        tool_fail(TOOL_FAILED, "'%s' is not an array of numbers", name_of(param));
        return NULL;
    }
    char *usual = sidl_String_concat4(request->method->name, "-", name_of(param), ".npy");
    sidl_String_replace(usual, '/', '_');
    const char *path = usual ? usual : "";
    for (int i = 0; i < request->out_count; i++)
        path = file_for(request->outs[i], param) ? file_for(request->outs[i], param) : path;
    json_t *name = npy_write(path, array) ? tool_json_text(path) : NULL;
    free(usual);
    return name;
}

/* A lone value stands without its name, for scripts. */
static int show_results(const struct request *request)
{
    const struct sidl_method *method = request->method;
    json_t *results = json_object();
    int status = TOOL_OK;
    int count = 0;
    for (size_t i = 0; i <= method->count; i++)
        count += is_returned(&method->params[i]);
    for (size_t i = 0; i <= method->count; i++) {
        const struct sidl_param *param = &method->params[i];
        if (!is_returned(param))
            continue;
        json_t *value = is_array(param) ? save_array(request, i) : value_json(param, request->frame.args[i]);
        if (json_object_set_new(results, name_of(param), value) != 0) {
            status = TOOL_FAILED;
        } else if (!request->json) {
            if (count > 1)
                printf("%s = ", name_of(param));
            if (is_array(param))
                fputs(json_is_null(value) ? "null" : json_string_value(value), stdout);
            else
                value_print(param, request->frame.args[i]);
            putchar('\n');
        }
    }
    if (request->json && tool_print_json(json_incref(results)))
        status = TOOL_FAILED;
    json_decref(results);
    return status;
}

static int call(sidl_BaseInterface proxy, struct request *request)
{
    sidl_BaseInterface ex = NULL;
    int status = check(request);
    if (status)
        return status;
    if (sidl_frame_open(&request->frame, request->method, &ex))
        status = read_arguments(request, &ex);
    prmi_set_timeout(proxy, request->seconds);
    if (!status && !ex)
        sidl_invoke(proxy, request->method, request->frame.args, &ex);
    if (!status && !ex)
        prmi_flush(proxy, &ex);
    if (!status)
        status = ex ? tool_report(ex, TOOL_THROWN) : show_results(request);
    sidl_frame_close(&request->frame);
    return status;
}

/* Options come first, so that an argument may begin with a minus. */
static int parse_options(int argc, char **argv, struct request *request)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"out", required_argument, NULL, 'o'},
                                            {"timeout", required_argument, NULL, 't'},
                                            {0}};
    for (int option; (option = getopt_long(argc, argv, "+o:", options, NULL)) != -1;) {
        if (option == 'j') {
            request->json = true;
        } else if (option == 'o') {
            if (request->out_count == MOST_OUTS)
                return tool_usage("--out can be given at most %d times", MOST_OUTS);
            request->outs[request->out_count++] = optarg;
        } else if (option != 't') {
            return tool_bad_option(argv);
        } else if (!value_parse(&(struct sidl_param){.kind = SIDL_KIND_DOUBLE}, optarg, &request->seconds) ||
                   !(request->seconds > 0)) {
            return tool_usage("--timeout takes a number of seconds, not '%s'", optarg);
        }
    }
    return argc - optind < 2 ? tool_usage("it needs a NAME and a METHOD") : TOOL_OK;
}

int tool_call(int argc, char **argv)
{
    struct request request = {0};
    sidl_BaseInterface proxy;
    const struct sidl_type *type;
    int status = parse_options(argc, argv, &request);
    if (status || (status = tool_connect(argv[optind], &proxy, &type)))
        return status;
    request.words = argv + optind + 2;
    request.word_count = argc - optind - 2;
    request.method = sidl_type_method(type, argv[optind + 1]);
    if (request.method)
        status = call(proxy, &request);
    else
        status = tool_fail(TOOL_USAGE, "%s has no method '%s'; `prmi describe` lists those that it has",
                           type->name, argv[optind + 1]);
    sidl_release(proxy);
    return status;
}
