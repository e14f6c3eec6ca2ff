/* The text of a name file. */
#ifndef BOS_NAMES_FORMAT_H
#define BOS_NAMES_FORMAT_H

#include "bos/names/names.h"
#include "sidl/runtime/base/buffer.h"

enum { BOS_NAME_FILE_LIMIT = 64 * 1024 * 1024 };

/* Appends the entry's text. False if a field is empty or holds a control character. */
bool bos_name_format(const struct bos_name *entry, struct sidl_buffer *to);
/* Fills the entry, but for `alive`. Gives NULL, or what is wrong with the bytes; the entry is then zero. */
const char *bos_name_parse(const void *bytes, size_t size, struct bos_name *entry);
/* True if the text is not empty and has no control character. */
bool bos_name_is_field(const char *text);

#endif
