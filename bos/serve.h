/* The serve loops, as the rest of the library needs them. */
#ifndef BOS_SERVE_H
#define BOS_SERVE_H

/* Ends the background loop, if there is one, and waits for its thread. Collective; without the loop's lock.
 */
void bos_serve_finish(void);

#endif
