/* What joins main.c, ranks.c and the languages' folders. All of it has C linkage. */
#ifndef TESTS_BINDINGS_SCENES_H
#define TESTS_BINDINGS_SCENES_H

#ifdef __cplusplus
extern "C" {
#endif

/* Plays the scenes, on objects of its own if `is_local`, and else on the server's. It ends the library. */
void scenes_client(int is_local);
/* Publishes "values", "theatre" and "grid", and serves until the client has released them. It ends the
 * library. */
void scenes_server(void);

/* This process's rank in its cohort, and the cohort's size. */
int scenes_rank(void);
int scenes_size(void);

#ifdef __cplusplus
}
#endif
#endif
