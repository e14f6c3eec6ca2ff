/* Cuts the text outside an Impl file's blocks into phrases.
 *
 * It need not know all of C, such as strings: what sidlc does not write only has to come out different. */
#include "sidl/compiler/splice/outside.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define SEAL "Checksum of the text outside the markers: "

struct reader {
    struct arena *arena;
    const struct source *source;
    struct outside outside;
    struct text code; /* the statement so far */
    const char *code_start;
    const char *function; /* whose body is open, or "" */
    size_t depth;         /* of the braces in that body */
    const char *awaited;  /* the next line of what wraps a block without a method, or NULL */
    const char *seal;
};

static bool is_word_byte(char byte)
{
    return (byte >= 'a' && byte <= 'z') || byte == '_' || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9');
}

static bool is_blank(const char *at, const char *end)
{
    return isspace((unsigned char)*at) || (*at == '\\' && at + 1 < end && at[1] == '\n');
}

/* Adds one word or sign, and returns what follows it. A null byte would hide the rest of the text. */
static const char *add_code(struct text *text, const char *at, const char *end)
{
    const char *last = text->length ? &text->data[text->length - 1] : "";
    const char *next = at + 1;
    if (*at == '"' && *last == '"') {
        text->data[--text->length] = '\0'; /* a formatter has split the string */
        return next;
    }
    if (is_word_byte(*at)) {
        while (next < end && is_word_byte(*next))
            next++;
        if (is_word_byte(*last) && at[-1] != '"')
            text_add_bytes(text, " ", 1);
    }
    text_add_bytes(text, *at ? at : "?", (size_t)(next - at));
    return next;
}

/* Whether the text is `head`, one name or number, and `tail`. */
static bool is_framed_name(const char *text, const char *head, const char *tail)
{
    if (strncmp(text, head, strlen(head)) != 0)
        return false;
    text += strlen(head);
    while (is_word_byte(*text) || *text == '.' || *text == '-' || *text == ':')
        text++;
    return strcmp(text, tail) == 0;
}

static bool is_scaffolding_comment(struct reader *reader, const char *text)
{
    if (is_framed_name(text, SEAL, "")) {
        reader->seal = text + strlen(SEAL);
        return true;
    }
    /* A formatter may have made two line comments of a marker. */
    static const char warning[] = "DO-NOT-DELETE ";
    if (strcmp(text, "DO-NOT-DELETE") == 0)
        return true;
    text += strncmp(text, warning, strlen(warning)) == 0 ? strlen(warning) : 0;
    return is_framed_name(text, "splicer.begin(", ")") || is_framed_name(text, "splicer.end(", ")");
}

/* Whether sidlc writes the phrase, and it says nothing about the SIDL. Users may delete such lines. */
static bool is_scaffolding(struct reader *reader, enum phrase_kind kind, const char *text)
{
    if (kind == PHRASE_COMMENT)
        return is_scaffolding_comment(reader, text);
    const char *awaited = reader->awaited;
    reader->awaited = NULL;
    if (kind == PHRASE_CODE)
        return strcmp(text,
                      "error:the next block matches nothing.move its code,then delete it and this line.") ==
               0;
    if (awaited && strcmp(text, awaited) == 0) {
        reader->awaited = strcmp(text, "#if 0") == 0 ? "#endif" : NULL;
        return true;
    }
    if (is_framed_name(text, "#error\"The block ", " matches nothing.Move its code,then delete it.\"")) {
        reader->awaited = "#if 0";
        return true;
    }
    return strcmp(text, "#undef __FUNC__") == 0 || is_framed_name(text, "#define __FUNC__\"impl_", "\"");
}

/* Empties the text. */
static void add_phrase(struct reader *reader, enum phrase_kind kind, struct text *text, const char *start,
                       const char *function)
{
    const char *copy = arena_copy(reader->arena, text->data, text->length);
    text->length = 0;
    if (!*copy || is_scaffolding(reader, kind, copy))
        return;
    struct phrase *phrase = arena_alloc(reader->arena, sizeof *phrase);
    *phrase = (struct phrase){.kind = kind,
                              .text = copy,
                              .function = function,
                              .place = {reader->source, (uint32_t)(start - reader->source->text), 1}};
    LIST_ADD(reader->arena, reader->outside.phrases, phrase);
    reader->outside.checksum += text_hash(text_hash(0, function, strlen(function)), copy, strlen(copy));
}

static void read_comment(struct reader *reader, const char *at, const char *end)
{
    struct text words = {0};
    const char *start = at;
    int line_ends = 0;
    while (at < end) {
        const char *word = at;
        while (at < end && *at && !isspace((unsigned char)*at))
            at++;
        size_t length = (size_t)(at - word);
        if (strspn(word, "*") < length) {
            if (line_ends > 1 || (length == strlen("@param") && memcmp(word, "@param", length) == 0))
                add_phrase(reader, PHRASE_COMMENT, &words, start, "");
            start = words.length ? start : word;
            text_add(&words, words.length ? " " : "");
            text_add_bytes(&words, word, length);
            line_ends = 0;
        }
        if (at < end)
            line_ends += *at++ == '\n';
    }
    add_phrase(reader, PHRASE_COMMENT, &words, start, "");
    text_free(&words);
}

static const char *read_directive(struct reader *reader, const char *start, const char *end)
{
    struct text text = {0};
    const char *at = start;
    while (at < end && (*at != '\n' || at[-1] == '\\'))
        at = is_blank(at, end) ? at + 1 : add_code(&text, at, end);
    add_phrase(reader, PHRASE_DIRECTIVE, &text, start, "");
    text_free(&text);
    return at;
}

/* The name of the impl_ function whose head this is, or "". */
static const char *declared_function(struct arena *arena, const char *code)
{
    size_t depth = 0;
    for (const char *at = code, *word = code; *at; at++) {
        if (*at == '(' && depth++ == 0 && word > code && strncmp(word, "impl_", strlen("impl_")) == 0)
            return arena_copy(arena, word, (size_t)(at - word));
        if (*at == ')' && depth)
            depth--;
        if (!is_word_byte(*at))
            word = at + 1;
    }
    return "";
}

static void end_statement(struct reader *reader)
{
    if (!reader->code.length)
        return;
    if (reader->outside.syntax != SYNTAX_C) {
        for (char *at = reader->code.data; reader->outside.syntax == SYNTAX_FORTRAN && *at; at++)
            *at = (char)tolower((unsigned char)*at);
        add_phrase(reader, PHRASE_CODE, &reader->code, reader->code_start, "");
        return;
    }
    char last = reader->code.data[reader->code.length - 1];
    const char *function =
        reader->depth ? reader->function : declared_function(reader->arena, reader->code.data);
    add_phrase(reader, PHRASE_CODE, &reader->code, reader->code_start, function);
    reader->function = function;
    if (*function && last == '{')
        reader->depth++;
    else if (reader->depth && last == '}')
        reader->depth--;
}

static void read_fortran(struct reader *reader, const char *at, const char *end)
{
    bool is_continued = false;
    while (at < end) {
        if (*at == '!') {
            const char *close = memchr(at, '\n', (size_t)(end - at));
            read_comment(reader, at + 1, close ? close : end);
            at = close ? close : end;
        } else if (*at == ';' || (*at == '\n' && !is_continued)) {
            end_statement(reader);
            at++;
        } else if (*at == '&' || isspace((unsigned char)*at)) {
            is_continued |= *at++ == '&';
        } else {
            is_continued = false;
            reader->code_start = reader->code.length ? reader->code_start : at;
            at = add_code(&reader->code, at, end);
        }
    }
    end_statement(reader);
}

static void read_c(struct reader *reader, const char *at, const char *end)
{
    while (at < end) {
        if (*at == '/' && at + 1 < end && (at[1] == '*' || at[1] == '/')) {
            const char *closing = at[1] == '*' ? "*/" : "\n";
            const char *close = memmem(at + 2, (size_t)(end - at - 2), closing, strlen(closing));
            read_comment(reader, at + 2, close ? close : end);
            at = close ? close + strlen(closing) : end;
        } else if (*at == '#') {
            at = read_directive(reader, at, end);
        } else if (is_blank(at, end)) {
            at++;
        } else {
            reader->code_start = reader->code.length ? reader->code_start : at;
            bool is_last = *at == ';' || *at == '{' || *at == '}';
            at = add_code(&reader->code, at, end);
            if (is_last)
                end_statement(reader);
        }
    }
    /* In C++ a block stands within the head of a class. */
    if (reader->outside.syntax == SYNTAX_C || end == reader->source->text + reader->source->length)
        end_statement(reader);
}

struct outside outside_read(struct arena *arena, const struct blocks *blocks, enum syntax syntax)
{
    struct reader reader = {.arena = arena, .source = blocks->source, .outside.syntax = syntax};
    void (*read_stretch)(struct reader *, const char *, const char *) =
        syntax == SYNTAX_FORTRAN ? read_fortran : read_c;
    const char *at = blocks->source->text;
    FOR_EACH (block, blocks->list) {
        read_stretch(&reader, at, block->text);
        at = block->text + block->length;
    }
    read_stretch(&reader, at, blocks->source->text + blocks->source->length);
    text_free(&reader.code);
    reader.outside.is_sealed = reader.seal != NULL;
    reader.outside.is_intact =
        reader.seal && strcmp(reader.seal, arena_format(arena, "%016" PRIx64, reader.outside.checksum)) == 0;
    return reader.outside;
}

const struct phrase *outside_find(struct arena *arena, const struct outside *outside, const char *code)
{
    const struct source source = {"", code, strlen(code)};
    const char *wanted =
        outside_read(arena, &(struct blocks){.source = &source}, outside->syntax).phrases.items[0]->text;
    size_t length = strlen(wanted);
    FOR_EACH (phrase, outside->phrases) {
        for (const char *at = phrase->text; phrase->kind == PHRASE_CODE && (at = strstr(at, wanted)); at++) {
            bool begins = at == phrase->text || !is_word_byte(at[-1]) || !is_word_byte(*wanted);
            if (begins && (!is_word_byte(at[length]) || !is_word_byte(wanted[length - 1])))
                return phrase;
        }
    }
    return NULL;
}

const char *outside_comment(struct arena *arena, enum syntax syntax, const char *words)
{
    if (syntax == SYNTAX_C)
        return arena_format(arena, "/* %s */", words);
    return arena_format(arena, "%s %s", syntax == SYNTAX_CXX ? "//" : "!", words);
}

void outside_add_seal(struct arena *arena, const struct outside *outside, struct text *text)
{
    text_format(
        text, "\n%s\n",
        outside_comment(arena, outside->syntax, arena_format(arena, SEAL "%016" PRIx64, outside->checksum)));
}
