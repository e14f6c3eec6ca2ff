/* Generates the C++ binding, symbol by symbol. */
#include "sidl/compiler/emit/cxx/emit.h"

#include "sidl/compiler/emit/c/emit.h"
#include "sidl/compiler/emit/cxx/files.h"
#include "sidl/compiler/emit/cxx/names.h"
#include "sidl/compiler/emit/makefiles.h"

static const char sample_rules[] =
    "OBJECTS = $(addsuffix .o,$(basename $(shell find . -name '*.c' -o -name '*.cxx')))\n"
    "CPPFLAGS += -fPIC $(addprefix -I,$(shell find . -type d)) $(shell pkg-config --cflags prmi)\n"
    "CXXFLAGS += -std=c++17\n"
    "LDLIBS += $(shell pkg-config --libs prmi)\n\n"
    "$(LIBRARY): $(OBJECTS)\n\t$(CXX) -shared $(LDFLAGS) -o $@ $^ $(LDLIBS)\n\n"
    "%.o: %.cxx\n\t$(CXX) $(CPPFLAGS) $(CXXFLAGS) -c -o $@ $<\n\n"
    "clean:\n\trm -f $(LIBRARY) $(OBJECTS)\n.PHONY: clean\n";

static bool can_be_generated(struct output *output)
{
    size_t errors = output->diagnostics->errors;
    if (output->target->action == ACTION_SERVER && (output->target->by_hand || output->target->builtin))
        report_error(output->diagnostics, NOWHERE, "--by-hand and --builtin are for servers in C");
    FOR_EACH (symbol, output->model->symbols)
        if (symbol->is_selected)
            cxx_check_names(output, symbol);
    return output->diagnostics->errors == errors;
}

static void emit_symbols(struct output *output)
{
    struct members *members = members_create(output);
    struct table *positions = arena_alloc(output->arena, output->model->symbols.count * sizeof *positions);
    FOR_EACH (symbol, output->model->symbols) {
        if (!symbol->is_selected)
            continue;
        struct arena scratch = {0};
        struct writer writer = {.output = output,
                                .arena = &scratch,
                                .symbol = symbol,
                                .name = symbol->c_name,
                                .positions = positions};
        cxx_emit_headers(&writer, members);
        if (symbol->kind == SYMBOL_CLASS && output->target->action == ACTION_SERVER) {
            cxx_emit_skeleton(&writer);
            cxx_emit_impl(&writer);
        }
        arena_free(&scratch);
    }
}

void emit_cxx(struct output *output)
{
    if (!can_be_generated(output))
        return;
    emit_c_below(output, cxx_put_bridge);
    emit_symbols(output);
    if (output->diagnostics->errors || output->target->builtin)
        return;
    write_makefiles(output);
    if (output->target->makefile)
        write_sample_makefile(output, sample_rules);
}
