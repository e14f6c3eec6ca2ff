/* Texts and lists of them, on an obstack. */
#include "tools/run/words.h"

#include <obstack.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free
/* The obstack macros align an address by adding it to a null pointer. */
#define ALIGNS __attribute__((no_sanitize("pointer-overflow")))

static struct obstack *store(void)
{
    static struct obstack stack;
    if (!stack.chunk)
        obstack_init(&stack);
    return &stack;
}

ALIGNS static char *finish_text(void)
{
    obstack_1grow(store(), '\0');
    return obstack_finish(store());
}

ALIGNS void *run_allocate(size_t size)
{
    return memset(obstack_alloc(store(), (int)size), 0, size);
}

char *run_text(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    obstack_vprintf(store(), format, values);
    va_end(values);
    return finish_text();
}

bool run_begins(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

void words_add(struct words *words, const char *word)
{
    /* The room doubles whenever the count is a power of two. */
    if ((words->count & (words->count - 1)) == 0) {
        char **larger = run_allocate((2 * words->count + 2) * sizeof *larger);
        if (words->count)
            memcpy(larger, words->at, words->count * sizeof *larger);
        words->at = larger;
    }
    words->at[words->count++] = (char *)word;
}

void words_join(struct words *words, struct words more)
{
    for (size_t i = 0; i < more.count; i++)
        words_add(words, more.at[i]);
}

struct words words_split(const char *text, const char *separators)
{
    struct words words = {0};
    char *rest = run_text("%s", text ? text : "");
    for (const char *word; (word = strsep(&rest, separators));)
        if (*word)
            words_add(&words, word);
    return words;
}

bool words_have(struct words words, const char *word)
{
    for (size_t i = 0; i < words.count; i++)
        if (strcmp(words.at[i], word) == 0)
            return true;
    return false;
}

bool words_mention(struct words words, const char *part)
{
    for (size_t i = 0; i < words.count; i++)
        if (strstr(words.at[i], part))
            return true;
    return false;
}

const char *words_with_commas(struct words words)
{
    for (size_t i = 0; i < words.count; i++)
        obstack_printf(store(), "%s%s", i > 0 ? "," : "", words.at[i]);
    return finish_text();
}

static void grow_quoted(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=%@:,./";
    if (*word && !word[strspn(word, plain)]) {
        obstack_printf(store(), "%s", word);
        return;
    }
    obstack_1grow(store(), '\'');
    for (; *word; word++) {
        if (*word == '\'')
            obstack_printf(store(), "'\\'");
        obstack_1grow(store(), *word);
    }
    obstack_1grow(store(), '\'');
}

const char *words_quoted(struct words words)
{
    for (size_t i = 0; i < words.count; i++) {
        if (i > 0)
            obstack_1grow(store(), ' ');
        grow_quoted(words.at[i]);
    }
    return finish_text();
}
