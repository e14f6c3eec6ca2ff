/* Usage: load CASE [FILE]... Runs one case of sidl_load in the current folder, and prints only if it fails.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sidl_BaseException.h"
#include "sidl_Scope.h"
#include "tests/sidl/compiler/load/cases.h"

const struct sidl_declarations *load(struct sidl_sources sources)
{
    sidl_BaseInterface ex, failure;
    const struct sidl_declarations *declarations = sidl_load(&sources, &ex);
    if (ex)
        puts(sidl_BaseException_getNote((sidl_BaseException)ex, &failure));
    REQUIRE(declarations && !ex);
    return declarations;
}

const struct sidl_declaration *find(const struct sidl_declarations *declarations, const char *name)
{
    for (size_t i = 0; i < declarations->count; i++)
        if (strcmp(declarations->items[i].name, name) == 0)
            return &declarations->items[i];
    return NULL;
}

static const struct sidl_declarations *load_text(const char *text)
{
    return load((struct sidl_sources){.text = text});
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static bool is_text(const char *text, const char *expected)
{
    return text && strcmp(text, expected) == 0;
}

static void declarations(void)
{
    /* It has a warning, since it has no version. */
    const struct sidl_declarations *all = load_text(
        "\xef\xbb\xbf/** Outer.\r\n * More. */ package a { package b {\r\n"
        "  /** Base. */ abstract class C implements I { void f(); /** Own. */ abstract void g(); void h(); "
        "}\r\n"
        "  interface I { /** Inherited. */ void f(); }\r\n"
        "  enum E { x, /** Why. */ y } struct S { /** Field \xe4. */ int n; } } package empty {} }");
    const char *const names[] = {"a", "a.b", "a.b.C", "a.b.I", "a.b.E", "a.b.S", "a.empty"};
    REQUIRE(all->count == sizeof names / sizeof *names);
    for (size_t i = 0; i < all->count; i++)
        REQUIRE(is_text(all->items[i].name, names[i]) && all->items[i].is_abstract == (i == 2));
    REQUIRE(!all->items[0].type && is_text(all->items[0].doc, "Outer.\nMore.") && !all->items[1].doc);
    const struct sidl_declaration *class = find(all, "a.b.C");
    REQUIRE(class->type == sidl_type_by_name("a.b.C") && is_text(class->doc, "Base."));
    REQUIRE(is_text(class->member_docs[0], "Inherited.") && is_text(class->member_docs[1], "Own.") &&
            !class->member_docs[2]);
    REQUIRE(!find(all, "a.b.E")->member_docs[0] && is_text(find(all, "a.b.E")->member_docs[1], "Why."));
    REQUIRE(is_text(find(all, "a.b.S")->member_docs[0], "Field \xc3\xa4."));
    REQUIRE(load_text("")->count == 0);
}

static void builtins(void)
{
    const struct sidl_declarations *all = load((struct sidl_sources){0});
    REQUIRE(is_text(all->items[0].name, "sidl") && find(all, "sidl.prmi") && find(all, "sidlx"));
    for (size_t i = 0; i < all->count; i++) {
        const struct sidl_type *type = all->items[i].type;
        REQUIRE(!type || type->category > SIDL_CATEGORY_INTERFACE || type == sidl_type_by_name(type->name));
    }
    REQUIRE(find(all, "sidl.BaseException")->type == &sidl_BaseException__type);
    REQUIRE(find(all, "sidl.BaseException")->doc);
    REQUIRE(find(all, "sidl.Scope")->type == &sidl_Scope__type);
    REQUIRE(load((struct sidl_sources){0}) == all);
}

/* A and B use each other, B uses S, and Far is on its own. */
static const struct sidl_declarations *load_circle(const char *before, const char *member, const char *field)
{
    char text[512];
    snprintf(text, sizeof text,
             "package p version 1 { %s class A { B b(); } class B { A a(in S s); %s } struct S { %s } class "
             "Far {} }",
             before, member, field);
    return load_text(text);
}

static bool share(const struct sidl_declarations *one, const struct sidl_declarations *other,
                  const char *name)
{
    return find(one, name)->type == find(other, name)->type;
}

static void reuse(void)
{
    const struct sidl_declarations *first = load_circle("", "", "int n;");
    REQUIRE(load_circle("// a remark\n", "", "int  n;") == first);
    const struct sidl_declarations *other = load_circle("/** News. */", "", "int n;");
    REQUIRE(other != first && share(other, first, "p.A") && is_text(find(other, "p.A")->doc, "News."));
    other = load_circle("", "", "long n;");
    REQUIRE(!share(other, first, "p.A") && !share(other, first, "p.B") && share(other, first, "p.Far"));
    other = load_circle("enum More { m }", "", "int n;");
    REQUIRE(share(other, first, "p.A") && share(other, first, "p.S"));

    /* Peers would not tell these apart. */
    const char *const members[] = {"collective void f(in parallel[block] array<int,1> x);",
                                   "collective void f(in parallel[block] array<int,1> y);",
                                   "collective void f(in parallel[cyclic] array<int,1> y);",
                                   "void f(in rarray<int,1> y(2));", "void f(in rarray<int,1> y(3));"};
    for (size_t i = 0; i < sizeof members / sizeof *members; i++) {
        const struct sidl_declarations *next = load_circle("", members[i], "int n;");
        REQUIRE(!share(next, other, "p.A") && share(next, first, "p.S"));
        other = next;
    }
    REQUIRE(load_circle("", "", "int n;") == first);
}

static void repositories(void)
{
    REQUIRE(mkdir("shelf", 0777) == 0);
    write_file("shelf/lib.sidl", "package lib version 1 { package inner { class Used {} } class Unused {} }");
    write_file("shelf/broken.sidl", "package {");
    write_file("lib", "package app version 1 { class Main extends lib.inner.Used {} }");
    const struct sidl_declarations *all =
        load((struct sidl_sources){.paths = (const char *[]){"lib", "./lib"},
                                   .path_count = 2,
                                   .text = "package more { class M extends app.Main {} }",
                                   .repositories = (const char *[]){"shelf"},
                                   .repository_count = 1});
    REQUIRE(all->count == 7 && find(all, "lib") && find(all, "lib.inner") && !find(all, "lib.Unused"));
    const struct sidl_declarations *alone =
        load((struct sidl_sources){.paths = (const char *[]){"shelf/lib.sidl"}, .path_count = 1});
    REQUIRE(share(all, alone, "lib.inner.Used") && find(alone, "lib.Unused"));
}

static void require_failure(struct sidl_sources sources, const char *class_name, const char *expected)
{
    sidl_BaseInterface ex, failure;
    REQUIRE(!sidl_load(&sources, &ex) && ex && sidl_type_is(sidl_object_type(ex), class_name));
    char *note = sidl_BaseException_getNote((sidl_BaseException)ex, &failure);
    if (!is_text(note, expected))
        printf("the note is: %s\n", note);
    REQUIRE(is_text(note, expected));
    free(note);
    sidl_release(ex);
}

static void require_error(const char *text, const char *expected)
{
    require_failure((struct sidl_sources){.text = text}, "sidl.io.IOException", expected);
}

static void errors(void)
{
    require_error("package p version 1 {\r\nclass C { X f(); }\r\nclass D { Y f(); } }",
                  "<text>:2:11: error: unknown type 'X'\nclass C { X f(); }\n          ^\n"
                  "<text>:3:11: error: unknown type 'Y'\nclass D { Y f(); } }\n          ^");
    REQUIRE(!sidl_type_by_name("p.C"));
    require_error("\xff\xfep", "sidlc: error: <text> is in UTF-16: save it as UTF-8");
    require_error("package p {\nstruct S {\nrarray<long,2> a(65536, 8192); } }",
                  "<text>:2:8: error: the struct 'p.S' does not fit in 4 GiB\nstruct S {\n       ^");
    const size_t length = (16 << 20) + 1;
    char *blanks = calloc(length + 1, 1);
    REQUIRE(blanks);
    require_error(memset(blanks, ' ', length), "sidlc: error: <text> is larger than the limit of 16 MiB");
    free(blanks);
    require_failure((struct sidl_sources){.paths = (const char *[]){"sidl.BaseClass"}, .path_count = 1},
                    "sidl.io.IOException",
                    "sidlc: error: cannot read sidl.BaseClass: No such file or directory");
    require_failure((struct sidl_sources){.path_count = 1}, "sidl.PreViolation",
                    "sidl_load: 'sources', or a path or repository in it, is NULL.");
}

enum { THREADS = 4, ROUNDS = 5 };

static void *load_rounds(void *results)
{
    const char *const fields[ROUNDS] = {"int a;", "int b;", "int c;", "int d;", "int e;"};
    for (int round = 0; round < ROUNDS; round++)
        ((const struct sidl_declarations **)results)[round] = load_circle("", "", fields[round]);
    return NULL;
}

static void threads(void)
{
    pthread_t ids[THREADS];
    const struct sidl_declarations *results[THREADS][ROUNDS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&ids[i], NULL, load_rounds, (void *)results[i]) == 0);
    for (int i = 0; i < THREADS; i++) {
        REQUIRE(pthread_join(ids[i], NULL) == 0);
        for (int round = 0; round < ROUNDS; round++)
            REQUIRE(results[i][round] == results[0][round] && find(results[i][round], "p.A")->type->link);
    }
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*plain)(void);
        void (*with_files)(struct sidl_sources files);
    } cases[] = {{"declarations", declarations, NULL},
                 {"builtins", builtins, NULL},
                 {"reuse", reuse, NULL},
                 {"repositories", repositories, NULL},
                 {"errors", errors, NULL},
                 {"threads", threads, NULL},
                 {"equals_stubs", NULL, equals_stubs},
                 {"memory_stays_flat", NULL, memory_stays_flat},
                 {"memory_runs_out", NULL, memory_runs_out}};
    for (size_t i = 0; count > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(cases[i].name, arguments[1]) != 0)
            continue;
        if (cases[i].plain)
            cases[i].plain();
        else
            cases[i].with_files((struct sidl_sources){.paths = (const char *const *)arguments + 2,
                                                      .path_count = (size_t)count - 2});
        return 0;
    }
    return 2;
}
