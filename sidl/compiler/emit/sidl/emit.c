/* Writes the model as SIDL again, a file for each outermost package. */
#include "sidl/compiler/emit/sidl/emit.h"

#include "sidl/compiler/front/check/analysis.h"

#include <inttypes.h>
#include <string.h>

static const struct file_kind sidl_file = {.ending = ".sidl", .group = GROUP_TEXT};

struct printer {
    struct output *output;
    struct text text;
    const struct symbol *scope;
    int indent;
};

#define print(printer, ...) text_format(&(printer)->text, __VA_ARGS__)

/* A whole name, with a dot before it where a nearer type would hide it. */
static const char *name_of(struct printer *printer, const struct symbol *symbol)
{
    struct output *output = printer->output;
    bool is_hidden = look_up(output->model, output->arena, printer->scope, symbol->name) != symbol;
    return is_hidden ? arena_format(output->arena, ".%s", symbol->name) : symbol->name;
}

static void print_doc(struct printer *printer, const char *doc)
{
    if (!doc)
        return;
    const char *margin = arena_format(printer->output->arena, "%*s * ", printer->indent, "");
    print(printer, "/**\n%s", margin);
    text_add_commented(&printer->text, doc, margin);
    print(printer, "\n%*s */\n%*s", printer->indent, "", printer->indent, "");
}

static void begin_member(struct printer *printer, const char *doc, attribute_list attributes)
{
    print(printer, "\n%*s", printer->indent, "");
    print_doc(printer, doc);
    FOR_EACH (attribute, attributes) {
        print(printer, "%%attrib{%s%s", attribute->key, attribute->value ? "=" : "");
        if (attribute->value)
            text_add_quoted(&printer->text, attribute->value);
        print(printer, "} ");
    }
}

static void print_type(struct printer *printer, const struct param *param)
{
    if (param->flags & SIDL_PARAM_PARALLEL)
        print(printer, "parallel%s", param->layout ? "[" : " ");
    for (int dim = 0; dim < param->layout_count; dim++) {
        int64_t deal = param->layout[dim];
        print(printer, "%s", deal_word(deal));
        if (deal > 0)
            print(printer, "(%" PRId64 ")", deal);
        if (param->likes[dim])
            print(printer, " %s", param->likes[dim]);
        print(printer, "%s", dim + 1 < param->layout_count ? ", " : "] ");
    }
    if (reduction_of(param))
        print(printer, "reduce[%s] ", reduction_of(param));
    struct type type = param->type;
    type.name = type.symbol ? name_of(printer, type.symbol) : NULL;
    type.symbol = NULL;
    print(printer, "%s ", type_spelling(printer->output->arena, &type));
}

static void print_typed(struct printer *printer, const struct param *param)
{
    print_type(printer, param);
    print(printer, "%s", param->name);
    for (int dim = 0; param->type.extents && dim < param->type.dimen; dim++)
        print(printer, "%s%s%s", dim ? ", " : "(", param->type.extents[dim].text,
              dim + 1 < param->type.dimen ? "" : ")");
}

static void print_references(struct printer *printer, const char *keyword, reference_list references)
{
    for (size_t i = 0; i < references.count; i++)
        print(printer, "%s %s", i ? "," : keyword, name_of(printer, references.items[i]->symbol));
}

static void print_checks(struct printer *printer, check_list checks)
{
    static const char *const keywords[] = {"invariant", "require", "ensure"};
    FOR_EACH (check, checks)
        print(printer, "\n%*s  %s %s%s%s;", printer->indent, "", keywords[check->kind],
              check->label ? check->label : "", check->label ? ": " : "",
              expression_spelling(printer->output->arena, check->expression));
}

static void print_method(struct printer *printer, const struct method *method)
{
    begin_member(printer, method->doc, method->attributes);
    print(printer, "%s%s", method->is_final ? "final " : "",
          method->is_abstract && method->owner->kind == SYMBOL_CLASS ? "abstract " : "");
    print(printer, "%s%s", modifier_words(method->flags).text,
          method->result.flags & SIDL_PARAM_COPY ? "copy " : "");
    print_type(printer, &method->result);
    print(printer, *method->suffix ? "%s[%s](" : "%s%s(", method->short_name, method->suffix);
    printer->indent += 4;
    for (size_t i = 0; i < method->params.count; i++) {
        const struct param *param = method->params.items[i];
        print(printer, "%s", i ? "," : "");
        begin_member(printer, param->doc, param->attributes);
        print(printer, "%s%s ", param->flags & SIDL_PARAM_COPY ? "copy " : "", mode_word(param->mode));
        print_typed(printer, param);
    }
    printer->indent -= 4;
    print(printer, ")");
    print_references(printer, " throws", method->throws);
    if (method->from.symbol)
        print(printer, *method->from_suffix ? " from %s.%s[%s]" : " from %s.%s%s",
              name_of(printer, method->from.symbol), method->from_short_name, method->from_suffix);
    print(printer, ";");
    print_checks(printer, method->checks);
}

static bool has_selected(const struct symbol *symbol)
{
    FOR_EACH (member, symbol->members)
        if (has_selected(member))
            return true;
    return symbol->is_selected;
}

static void print_symbol(struct printer *printer, const struct symbol *symbol)
{
    printer->scope = symbol;
    begin_member(printer, symbol->doc, symbol->attributes);
    print(printer, "%s%s%s %s", symbol->is_final ? "final " : "", symbol->is_abstract ? "abstract " : "",
          symbol_kind_word(symbol->kind), symbol->short_name);
    if (symbol->kind == SYMBOL_PACKAGE && (symbol->has_own_version || strcmp(symbol->version, "0") != 0))
        print(printer, " version %s", symbol->version);
    print_references(printer, " extends", symbol->extends);
    print_references(printer, " implements", symbol->implements);
    print_references(printer, " implements-all", symbol->implements_all);
    print(printer, " {");
    print_checks(printer, symbol->invariants);
    printer->indent += 2;
    FOR_EACH (enumerator, symbol->enumerators) {
        begin_member(printer, enumerator->doc, (attribute_list){0});
        print(printer, "%s = %d,", enumerator->name, enumerator->value);
    }
    FOR_EACH (field, symbol->fields) {
        begin_member(printer, field->doc, field->attributes);
        print_typed(printer, field);
        print(printer, ";");
    }
    FOR_EACH (method, symbol->methods)
        if (!method->is_implied)
            print_method(printer, method);
    FOR_EACH (member, symbol->members)
        if (has_selected(member))
            print_symbol(printer, member);
    printer->indent -= 2;
    print(printer, "\n%*s}", printer->indent, "");
}

void emit_sidl(struct output *output)
{
    FOR_EACH (symbol, output->model->symbols) {
        if (symbol->package || !has_selected(symbol))
            continue;
        struct printer printer = {.output = output};
        print(&printer, "// Generated by sidlc.");
        print_symbol(&printer, symbol);
        print(&printer, "\n");
        output_write(output, symbol, &sidl_file, &printer.text);
    }
}
