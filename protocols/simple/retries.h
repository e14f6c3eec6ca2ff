/* Trying an accept or a connect again, as sidlx.rmi.Settings says and sidlx.rmi.Statistics counts. */
#ifndef PROTOCOLS_SIMPLE_RETRIES_H
#define PROTOCOLS_SIMPLE_RETRIES_H

#include <stdbool.h>
#include <stdint.h>

enum sidlx_action { SIDLX_ACCEPT, SIDLX_CONNECT };

/* The seconds to sleep before the next try, after `retries` earlier retries; negative if none is left. */
double sidlx_retry_delay(enum sidlx_action action, int32_t retries);
/* Records one request, when it is over. */
void sidlx_retry_count(enum sidlx_action action, int32_t retries, bool succeeded);

#endif
