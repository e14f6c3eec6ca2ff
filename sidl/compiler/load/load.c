/* sidl_load: runs sidlc's front end, and then makes descriptors where sidlc would write files. */
#include "sidl/compiler/front/inputs.h"
#include "sidl/compiler/load/loading.h"

#include <locale.h>
#include <pthread.h>

static struct {
    pthread_mutex_t lock;
    struct arena arena;
    const struct load *latest;
} loaded = {.lock = PTHREAD_MUTEX_INITIALIZER};

static string_list list_of(const char *const *strings, size_t count)
{
    return (string_list){(const char **)strings, count};
}

static void raise_errors(struct loading *loading)
{
    struct text text = {0};
    diagnostics_spell(&loading->diagnostics, &text);
    const int without_line_end = (int)text.length - 1;
    sidl_raise(loading->ex, "sidl.io.IOException", "%.*s", without_line_end, text.data);
    text_free(&text);
}

static void read_sources(void *context)
{
    struct loading *loading = context;
    const struct sidl_sources *sources = loading->sources;
    const struct input_request request = {.given = list_of(sources->paths, sources->path_count),
                                          .text = sources->text,
                                          .repositories =
                                              list_of(sources->repositories, sources->repository_count)};
    struct inputs inputs = {0};
    struct analysis analysis = {
        .arena = &loading->scratch, .diagnostics = &loading->diagnostics, .model = &loading->model};
    inputs_read(&inputs, &request, &loading->diagnostics);
    if (!inputs.is_incomplete)
        analyse(&analysis, inputs.units, NULL, 0);
    loading->types = analysis.reached;
    loading->entries =
        arena_alloc(&loading->scratch, loading->model.symbols.count * sizeof *loading->entries);
    if (!loading->diagnostics.errors)
        lay_out_structs(loading);
    if (loading->diagnostics.errors)
        raise_errors(loading);
}

/* The program's locale must not change what counts as a letter or a number. False if memory ran out. */
static bool read_in_c_locale(struct loading *loading)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    const locale_t before = uselocale(plain);
    const bool had_memory = try_with_memory(read_sources, loading);
    uselocale(before);
    freelocale(plain);
    return had_memory;
}

static void make_descriptors(void *context)
{
    struct loading *loading = context;
    reuse_compiled_types(loading);
    reuse_loaded_types(loading, loaded.latest);
    build_types(loading);
    /* Other threads see a type once it is defined, so that comes after all that allocates. */
    const struct load *load = list_declarations(loading, loaded.latest);
    if (!define_types(loading))
        return;
    if (load->earlier == loaded.latest)
        loaded.latest = load;
    loading->result = &load->declarations;
}

static bool has_null(const char *const *strings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!strings || !strings[i])
            return true;
    return false;
}

const struct sidl_declarations *sidl_load(const struct sidl_sources *sources, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!sources || has_null(sources->paths, sources->path_count) ||
        has_null(sources->repositories, sources->repository_count)) {
        sidl_raise(ex, "sidl.PreViolation", "sidl_load: 'sources', or a path or repository in it, is NULL.");
        return NULL;
    }
    struct loading loading = {.sources = sources, .kept = &loaded.arena, .ex = ex};
    loading.diagnostics = (struct diagnostics){.arena = &loading.scratch, .quiet = true};
    bool had_memory = read_in_c_locale(&loading);
    if (had_memory && !*ex) {
        pthread_mutex_lock(&loaded.lock);
        had_memory = try_with_memory(make_descriptors, &loading);
        pthread_mutex_unlock(&loaded.lock);
    }
    arena_free(&loading.scratch);
    if (!had_memory)
        sidl_raise_memory(ex, "loading SIDL");
    return loading.result;
}
