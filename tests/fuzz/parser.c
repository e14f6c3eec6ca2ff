/* SIDL text, through parsing, checking and generating. Nothing is written. */
#include "sidl/compiler/emit/c/emit.h"
#include "sidl/compiler/emit/python/emit.h"
#include "sidl/compiler/emit/sidl/emit.h"
#include "sidl/compiler/front/inputs.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct diagnostics diagnostics = {.arena = &arena};
    struct model model = {0};
    struct analysis analysis = {.arena = &arena, .diagnostics = &diagnostics, .model = &model};
    unit_list units = {0};
    LIST_ADD(&arena, units, parse_builtin_unit(&diagnostics));
    LIST_ADD(&arena, units,
             parse_unit(source_from_sidl(&arena, "fuzz.sidl", (const char *)data, size), UNIT_INPUT,
                        &diagnostics));
    analyse(&analysis, units, NULL, 0);
    FOR_EACH (symbol, model.symbols)
        symbol->is_selected = symbol->is_input;
    const struct target target = {.action = ACTION_SERVER};
    struct output output = {&arena, &model, &target, &diagnostics, .names_only = true};
    if (!diagnostics.errors) {
        emit_c(&output);
        emit_sidl(&output);
        emit_python(&output);
    }
    FILE *nowhere = fopen("/dev/null", "we");
    diagnostics_print(&diagnostics, nowhere);
    fclose(nowhere);
    arena_free(&arena);
    return 0;
}
