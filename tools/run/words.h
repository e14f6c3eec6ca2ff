/* Texts and lists of them, which last until the process ends. The command gives up if memory runs out. */
#ifndef TOOLS_RUN_WORDS_H
#define TOOLS_RUN_WORDS_H

#include <stdbool.h>
#include <stddef.h>

/* All zeros is an empty list. Any other has NULL behind its last word, as execv wants. */
struct words {
    char **at;
    size_t count;
};

/* Zeroed memory. */
void *run_allocate(size_t size) __attribute__((returns_nonnull));
char *run_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
bool run_begins(const char *text, const char *prefix);

/* The list refers to the word, and does not copy it. */
void words_add(struct words *words, const char *word);
void words_join(struct words *words, struct words more);
/* The parts of the text that are not empty. NULL has none. */
struct words words_split(const char *text, const char *separators);
bool words_have(struct words words, const char *word);
/* Whether `part` occurs within any word. */
bool words_mention(struct words words, const char *part);
const char *words_with_commas(struct words words);
/* The words as a shell would need them. */
const char *words_quoted(struct words words);

#endif
