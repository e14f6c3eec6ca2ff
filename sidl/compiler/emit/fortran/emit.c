/* Generates the Fortran binding. */
#include "sidl/compiler/emit/fortran/emit.h"

#include "sidl/compiler/emit/c/emit.h"
#include "sidl/compiler/emit/fortran/files.h"
#include "sidl/compiler/emit/makefiles.h"

static void finish_file(struct fortran *fortran, const struct symbol *symbol, const struct file_kind *kind,
                        bool writes)
{
    if (writes)
        output_write(fortran->writer.output, symbol, kind, &fortran->writer.text);
    text_free(&fortran->writer.text);
}

static void emit_class(struct fortran *fortran, const struct symbol *type, bool writes)
{
    struct splicer *splicer = writes ? splicer_open(fortran->writer.output, type, &fortran_impl_file) : NULL;
    fortran->writer.symbol = type;
    fortran->writer.name = type->c_name;
    put_impl(fortran, splicer);
    if (splicer)
        splicer_write(splicer, &fortran->writer.text);
    text_free(&fortran->writer.text);
    put_skeleton(fortran);
    finish_file(fortran, type, &fortran_skeleton_file, writes);
}

/* An Impl file comes after that of its parent class, whose module it may use. */
static void emit_files(struct output *output, bool writes)
{
    struct arena scratch = {0};
    struct fortran fortran = {.writer = {.output = output, .arena = &scratch}, .globals.ignores_case = true};
    fortran.writer.positions =
        arena_alloc(output->arena, output->model->symbols.count * sizeof(struct table));
    const module_list modules = modules_of(&fortran);
    FOR_EACH (symbol, output->model->symbols)
        if (is_in_module(symbol) ||
            (symbol->kind == SYMBOL_PACKAGE && (symbol->is_selected || symbol->is_reached)))
            claim_globals(&fortran, symbol);
    FOR_EACH (module, modules) {
        put_module(&fortran, module);
        finish_file(&fortran, module->package, &fortran_module_file, writes);
        arena_free(&scratch);
    }
    FOR_EACH (module, modules) {
        FOR_EACH (type, module->types)
            if (output->target->action == ACTION_SERVER && type->kind == SYMBOL_CLASS && type->is_selected)
                emit_class(&fortran, type, writes);
        arena_free(&scratch);
    }
}

void emit_fortran(struct output *output)
{
    const struct target *target = output->target;
    if (target->makefile || (target->hooks && target->action == ACTION_SERVER))
        report_error(output->diagnostics, NOWHERE, "%s is not for Fortran",
                     target->makefile ? "--makefile" : "--generate-hooks");
    /* What Fortran cannot say is found by a run that writes nothing. */
    emit_files(output, false);
    if (output->diagnostics->errors)
        return;
    emit_c_below(output, put_bridge);
    emit_files(output, true);
    if (!output->diagnostics->errors)
        write_makefiles(output);
}
