/* sidlc: reads, checks, and generates each target. */
#include "sidl/compiler/base/files.h"
#include "sidl/compiler/emit/backup.h"
#include "sidl/compiler/emit/makefiles.h"
#include "sidl/compiler/front/inputs.h"
#include "sidl/compiler/options.h"

#include <regex.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

static void exclude(const struct model *model, const char *pattern, struct diagnostics *diagnostics)
{
    regex_t expression;
    int error = regcomp(&expression, pattern, REG_EXTENDED);
    if (error) {
        char reason[128];
        regerror(error, &expression, reason, sizeof reason);
        report_error(diagnostics, NOWHERE, "--exclude=%s: %s", pattern, reason);
        return;
    }
    FOR_EACH (symbol, model->symbols) {
        if (regexec(&expression, symbol->name, 0, NULL, 0) == 0)
            symbol->is_selected = false;
    }
    regfree(&expression);
}

static void select_symbols(const struct model *model, const struct target *target,
                           struct diagnostics *diagnostics)
{
    FOR_EACH (symbol, model->symbols) {
        bool is_referenced = target->include_referenced && symbol->is_reached && !symbol->is_builtin;
        symbol->is_selected = target->builtin || symbol->is_input || is_referenced;
    }
    FOR_EACH (pattern, target->excludes)
        exclude(model, pattern, diagnostics);
}

static void generate(const struct model *model, const struct target *target, const struct options *options,
                     struct diagnostics *diagnostics)
{
    struct output output = {.arena = diagnostics->arena,
                            .model = model,
                            .target = target,
                            .diagnostics = diagnostics,
                            .names_only = options->list_outputs};
    select_symbols(model, target, diagnostics);
    if (diagnostics->errors || target->action == ACTION_CHECK)
        return;
    target->language->emit(&output);
    if (options->list_outputs)
        FOR_EACH (file, output.files)
            puts(file->path);
}

static void write_depfile(const char *path, string_list inputs, struct diagnostics *diagnostics)
{
    struct text text = {0};
    const char *dot = strrchr(path, '.');
    size_t length = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
    text_add_make_word(&text, arena_copy(diagnostics->arena, path, length));
    text_add(&text, ":");
    const char *const signs[] = {arena_copy(diagnostics->arena, text.data, text.length), NULL};
    FOR_EACH (input, inputs) {
        char *real = realpath(input, NULL);
        text_add(&text, " ");
        text_add_make_word(&text, real ? real : input);
        free(real);
    }
    text_add(&text, "\n");
    if (!file_holds(path, text.data, text.length) && backup_unless_signed(diagnostics, path, signs))
        output_replace(diagnostics, path, &text, false);
    text_free(&text);
}

static void compile(const struct options *options, struct diagnostics *diagnostics)
{
    struct inputs inputs = {0};
    struct model model = {0};
    struct analysis analysis = {.arena = diagnostics->arena, .diagnostics = diagnostics, .model = &model};
    const struct input_request request = {.given = options->inputs,
                                          .repositories = options->repositories,
                                          .takes_names = true,
                                          .is_builtin = options->builtin};
    inputs_read(&inputs, &request, diagnostics);
    if (!inputs.is_incomplete)
        analyse(&analysis, inputs.units, inputs.names.items, inputs.names.count);
    if (analysis.first_contract && !options->targets.items[0]->suppress_contracts)
        report_warning(diagnostics, analysis.first_contract->expression->place,
                       "contracts are checked here, but not enforced when the program runs");
    FOR_EACH (target, options->targets)
        if (!diagnostics->errors)
            generate(&model, target, options, diagnostics);
    if (options->depfile && !diagnostics->errors)
        write_depfile(options->depfile, inputs.paths, diagnostics);
}

int main(int count, char **arguments)
{
    struct arena arena = {0};
    struct options options = {0};
    enum options_result result = options_parse(&options, &arena, count, arguments);
    struct diagnostics diagnostics = {.arena = &arena, .quiet = options.quiet};
    signal(SIGXFSZ, SIG_IGN); /* so that a file size limit is an error like a full disk */
    if (result == OPTIONS_RUN)
        compile(&options, &diagnostics);
    diagnostics_print(&diagnostics, stderr);
    arena_free(&arena);
    return result == OPTIONS_WRONG ? EXIT_USAGE : diagnostics.errors ? EXIT_FAILURE : EXIT_SUCCESS;
}
