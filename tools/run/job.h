/* One program while it runs: its launcher, its output, and what is known of its failure. */
#ifndef TOOLS_RUN_JOB_H
#define TOOLS_RUN_JOB_H

#include <sys/types.h>

#include "tools/run/launcher.h"
#include "tools/run/lines.h"
#include "tools/run/output.h"

struct failure {
    const char *text; /* NULL if there is none */
    int status;
    double time;
    bool follows_loss; /* the program had just printed a PeerLostException */
};

struct job {
    const char *name, *prefix;
    const struct launcher *launcher;
    struct output *output;

    double started_at; /* or 0 */
    bool was_told_to_end;
    pid_t process;    /* the launcher, while it runs */
    const char *step; /* Slurm's JOB.STEP, once that has begun */
    struct stream {
        struct lines lines;
        struct job *job;
        int from, to; /* `from` is -1 unless it is open */
    } streams[2];
    double lost_peer_at;
    struct failure failure;
};

void job_prepare(struct job *job, const char *name, const struct launcher *launcher, struct output *output);
/* `input` is a descriptor, or -1. */
void job_start(struct job *job, struct words command, int input);
/* Passes on some output. False if there was none. */
bool job_read(struct stream *stream);
/* Passes on all output that there is, and closes the streams. */
void job_close(struct job *job);
/* `waited` is what `wait` told of the launcher. */
void job_note_end(struct job *job, int waited);
/* Has SIGTERM sent to the ranks. */
void job_ask_to_end(struct job *job);
/* Sends SIGTERM to the launcher. */
void job_give_up(struct job *job);

/* Whether `one` is the likelier cause of `other`, which may be none. */
bool failure_precedes(const struct failure *one, const struct failure *other);

#endif
