/* Which link leads to which URL, so that a process opens all its channels to a peer on one link.
 *
 * A name is a URL up to its id. A link has the name that it was dialled by, and those at which its peer says
 * that it listens. Everything here needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_LINK_DIRECTORY_H
#define PROTOCOLS_NATIVE_LINK_DIRECTORY_H

#include "protocols/native/link/link.h"

/* The link on which to open a channel to that URL, or NULL if it takes a new one. */
struct link *directory_find(const char *url, bool is_aside);
/* Makes a link that is being dialled the one for that URL. False if memory ran out. */
bool directory_add(struct link *link, const char *url);
/* Whether that process has yet to answer a FRAME_IDLE, so that a new link could overtake what came before it.
 * A link that needs the peer's user thread does not count: a dial must not wait for that. */
bool directory_awaits_answer(uint64_t process);
/* For a dialled link that turns out to lead to `process`: if another link is in use for that, as under
 * another of its URLs, this one's channels and names move there, and the result is true. */
bool directory_merge(struct link *link, uint64_t process);
void directory_hear_name(struct link *link, const char *name);
void directory_forget(struct link *link);

/* Tells all peers, present and future, of a name of this process, which must last until directory_withdraw.
 */
enum { MOST_OWN_NAMES = 2 };
void directory_advertise(const char *name, bool is_loopback);
void directory_withdraw(void);
/* Queues those names on a new link. */
void directory_introduce(struct link *link);

#endif
