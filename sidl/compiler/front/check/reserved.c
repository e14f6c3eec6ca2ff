/* The lists have a space on each side of every word. */
#include "sidl/compiler/front/check/reserved.h"

#include <string.h>

static const char c_keywords[] = " auto break case char const continue default do double else enum extern "
                                 "float for goto if inline int long"
                                 " register restrict return self short signed sizeof static struct switch "
                                 "typedef union unsigned void volatile"
                                 " while ";

static const char foreign_keywords[] =
    " and_eq asm assert bitand bitor boolean catch compl const_cast def del delete dynamic_cast elif except "
    "exec"
    " explicit export finally friend getURL global instanceof islocal isremote lambda mutable namespace "
    "native new"
    " none not_eq operator or_eq pass print private protected public raise reinterpret_cast static_cast "
    "strictfp"
    " super synchronized template this throw transient try typeid typename using virtual wchar_t xor_eq ";

static bool is_among(const char *words, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = strstr(words, name); at; at = strstr(at + 1, name))
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

bool is_reserved_name(const char *name)
{
    return is_among(c_keywords, name);
}

bool is_foreign_keyword(const char *name)
{
    return is_among(foreign_keywords, name);
}
