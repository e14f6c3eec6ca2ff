/* Scalars and strings, to and from text. */
#ifndef TOOLS_VALUES_H
#define TOOLS_VALUES_H

#include <jansson.h>
#include <stdbool.h>

#include "sidl_descriptor.h"

/* Whether the command line can give a value of that kind, and the output show one. */
bool value_is_plain(unsigned kind);
/* False if the text is no such value. A string is copied. */
bool value_parse(const struct sidl_param *param, const char *text, void *to);
void value_print(const struct sidl_param *param, const void *value);
json_t *value_json(const struct sidl_param *param, const void *value);

#endif
