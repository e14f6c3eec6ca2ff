/* Writes what all parts of a stub have: references, docstrings and long lists. */
#include "sidl/compiler/emit/python/stub.h"

#include "sidl/compiler/emit/python/names.h"

#include <string.h>

enum { LINE_WIDTH = 110 };

/* No other private name of a stub ends in an underscore. */
const char *package_alias(struct stub *stub, const struct symbol *package)
{
    return arena_format(stub->arena, "_%s_", package->c_name);
}

const char *type_reference(struct stub *stub, const struct symbol *type)
{
    stub->imports[type->package->index] = true;
    return arena_format(stub->arena, "%s.%s", package_alias(stub, type->package),
                        python_name(stub->arena, type->short_name));
}

/* Adds the character at `at` of a docstring, and gives its length. */
static size_t add_escaped(struct text *text, const char *at)
{
    const unsigned char *byte = (const unsigned char *)at;
    const size_t control = control_length(at);
    /* mypy takes its options from any line that begins with this sign, even within a string. */
    const bool looks_like_comment = *at == '#' && text->data[text->length - 1] == '\n';
    if (control == 3)
        text_format(text, "\\u%04x", (byte[0] & 0xfU) << 12 | (byte[1] & 0x3fU) << 6 | (byte[2] & 0x3fU));
    else if (control || looks_like_comment)
        text_format(text, "\\x%02x", *byte);
    else if (*at == '\\' || (*at == '"' && (at[1] == '"' || !at[1])))
        text_format(text, "\\%c", *at);
    else
        text_add_bytes(text, at, 1);
    return control ? control : 1;
}

void put_docstring(struct stub *stub, const char *indent, const char *doc)
{
    if (!doc)
        return;
    text_format(&stub->text, "%s\"\"\"", indent);
    for (const char *at = doc; *at;) {
        if (*at != '\n') {
            at += add_escaped(&stub->text, at);
            continue;
        }
        at++;
        text_format(&stub->text, "\n%s", *at == '\n' ? "" : indent);
    }
    if (strchr(doc, '\n'))
        text_format(&stub->text, "\n%s", indent);
    text_add(&stub->text, "\"\"\"\n");
}

void put_items(struct stub *stub, const char *indent, const char *head, string_list items, const char *tail)
{
    size_t width = strlen(indent) + strlen(head) + strlen(tail);
    FOR_EACH (item, items)
        width += strlen(item) + strlen(", ");
    text_format(&stub->text, "%s%s", indent, head);
    for (size_t i = 0; i < items.count; i++) {
        if (width > LINE_WIDTH)
            text_format(&stub->text, "\n%s    %s,", indent, items.items[i]);
        else
            text_format(&stub->text, "%s%s", i ? ", " : "", items.items[i]);
    }
    if (width > LINE_WIDTH && items.count)
        text_format(&stub->text, "\n%s", indent);
    text_format(&stub->text, "%s\n", tail);
}
