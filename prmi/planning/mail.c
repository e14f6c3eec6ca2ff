/* Carries a planner's notes and answers, as the bodies of messages. */
#include <stdlib.h>

#include "prmi/planning/state.h"
#include "sidl/runtime/base/settings.h"

struct outgoing {
    struct sidl_source source;
    struct redist_note note;
};

static void pull(struct sidl_source *source, size_t offset, void *to, size_t size)
{
    const struct redist_note *note = &SIDL_OWNER_OF(source, struct outgoing, source)->note;
    for (size_t done = 0, some; done < size; done += some) {
        const void *from;
        some =
            (size_t)redist_min((int64_t)redist_note_peek(note, offset + done, &from), (int64_t)(size - done));
        memcpy((char *)to + done, from, some);
    }
}

static void end_outgoing(struct sidl_source *source)
{
    struct outgoing *outgoing = SIDL_OWNER_OF(source, struct outgoing, source);
    redist_note_empty(&outgoing->note);
    free(outgoing);
}

static void send_to(const struct prmi_planner *planner, const struct redist_note *to,
                    const struct prmi_planning_head *head, struct sidl_source *body)
{
    if (planner->start.owner)
        planner->start.owner->send(planner->start.context, to->callee, to->rank, head, body);
    else if (body)
        body->done(body);
}

static bool is_own(const struct prmi_planner *planner, const struct redist_note *note)
{
    const struct prmi_party *party = &planner->start.layout->party;
    return note->callee == party->callee && note->rank == party->rank;
}

/* Takes the bytes of a note or an answer that has come whole. */
static void file(struct prmi_planner *planner, const struct prmi_planning_head *head,
                 struct redist_note *note)
{
    struct prmi_work *work = &planner->works[head->argument];
    const bool is_note = head->header.mode == PRMI_WAVE_NOTE;
    struct redist_note *filed =
        redist_mail_add(is_note ? &work->notes[head->round % 2] : &work->answers, note->callee, note->rank);
    if (!filed) {
        prmi_planner_fail(planner, PRMI_FAULT_MEMORY, "out of memory for its plan.");
        return;
    }
    redist_note_move(note, filed);
    const struct prmi_planning_head receipt = prmi_planner_head(planner, PRMI_WAVE_RECEIPT);
    if (!is_note)
        planner->awaited_answers--;
    else if (!is_own(planner, note))
        send_to(planner, note, &receipt, NULL);
}

/* Takes what the note says, padded. NULL if that is nothing, or memory ran out. */
static struct sidl_source *make_body(struct redist_note *note, uint16_t *padding)
{
    static const unsigned char zeros[SIDL_CHUNK_UNIT];
    const uint16_t missing = (uint16_t)(-redist_note_size(note) % SIDL_CHUNK_UNIT);
    sidl_put(&note->bytes, zeros, missing);
    struct outgoing *outgoing = note->bytes.size > 0 && !note->bytes.failed ? malloc(sizeof *outgoing) : NULL;
    *padding = outgoing ? missing : 0;
    if (!outgoing)
        return NULL;
    outgoing->source =
        (struct sidl_source){redist_note_size(note), pull, NULL, end_outgoing, .is_rare = true};
    redist_note_move(note, &outgoing->note);
    return &outgoing->source;
}

/* What has no room goes empty, so that the wave still ends. */
static void send_note(struct prmi_planner *planner, struct prmi_planning_head *head, struct redist_note *note)
{
    planner->awaited_answers += head->header.mode == PRMI_WAVE_NOTE;
    if (is_own(planner, note)) {
        file(planner, head, note);
        return;
    }
    struct sidl_source *body = make_body(note, &head->padding);
    if (note->bytes.size > 0)
        prmi_planner_lack_room(planner, &planner->works[head->argument], redist_note_size(note));
    planner->awaited_receipts += head->header.mode == PRMI_WAVE_NOTE;
    send_to(planner, note, head, body);
}

void prmi_planner_send_mail(struct prmi_planner *planner, enum prmi_wave kind)
{
    struct prmi_planning_head head = prmi_planner_head(planner, kind);
    for (; head.argument < planner->count; head.argument++) {
        struct redist_mail *mail = &planner->works[head.argument].outgoing;
        for (size_t i = 0; i < mail->count; i++)
            send_note(planner, &head, &mail->notes[i]);
        redist_mail_clear(mail);
    }
}

struct incoming {
    struct sidl_sink sink;
    struct prmi_planner *planner;
    struct prmi_planning_head head;
    struct redist_note note;
};

static void push(struct sidl_sink *sink, size_t offset, const void *from, size_t size)
{
    memcpy(SIDL_OWNER_OF(sink, struct incoming, sink)->note.bytes.data + offset, from, size);
}

static size_t place(struct sidl_sink *sink, size_t offset, void **at)
{
    const struct sidl_buffer *bytes = &SIDL_OWNER_OF(sink, struct incoming, sink)->note.bytes;
    *at = bytes->data + offset;
    return bytes->size - offset;
}

/* `unkept` is the size of a body that had no room, or 0. An answer that nobody waits for could reach a job's
 * mail. */
static void arrive(struct prmi_planner *planner, const struct prmi_planning_head *head,
                   struct redist_note *note, size_t unkept)
{
    struct prmi_work *work = &planner->works[head->argument];
    const bool is_note = head->header.mode == PRMI_WAVE_NOTE;
    if (is_note ? !planner->start.layout->party.callee || (int64_t)head->round < planner->step
                : planner->awaited_answers == 0) {
        prmi_planner_fail(planner, PRMI_FAULT_PROTOCOL, "a message about its plan came out of turn.");
        return;
    }
    size_t *largest = is_note ? &work->unkept_notes[head->round % 2] : &work->unkept_answer;
    if (unkept > *largest)
        *largest = unkept;
    file(planner, head, note);
    prmi_planner_advance(planner);
}

static void end_incoming(struct sidl_sink *sink, bool whole)
{
    struct incoming *incoming = SIDL_OWNER_OF(sink, struct incoming, sink);
    incoming->note.bytes.size -= incoming->head.padding;
    if (whole && incoming->planner->start.owner)
        arrive(incoming->planner, &incoming->head, &incoming->note, 0);
    sidl_buffer_free(&incoming->note.bytes);
    prmi_planner_release(incoming->planner);
    free(incoming);
}

/* NULL if there is no room. */
static struct sidl_sink *expect(struct prmi_planner *planner, const struct prmi_planning_head *head,
                                struct redist_note note, size_t size)
{
    struct incoming *incoming = size <= sidl_settings()->max_array_bytes ? malloc(sizeof *incoming) : NULL;
    if (!incoming || !sidl_buffer_extend(&note.bytes, size)) {
        free(incoming);
        return NULL;
    }
    redist_prepare_pages(note.bytes.data, size);
    *incoming = (struct incoming){{push, place, .done = end_incoming}, planner, *head, note};
    planner->references++;
    return &incoming->sink;
}

struct sidl_sink *prmi_planner_take(struct prmi_planner *planner, bool from_callee, int32_t rank,
                                    const struct prmi_planning_head *head, size_t body_size)
{
    struct redist_note note = {rank, .callee = from_callee};
    if (head->header.version != planner->start.header.version)
        return NULL;
    if (head->header.mode == PRMI_WAVE_RECEIPT && planner->awaited_receipts > 0) {
        planner->awaited_receipts--;
        prmi_planner_advance(planner);
    } else if (head->header.mode > PRMI_WAVE_ANSWER || head->argument >= planner->count ||
               head->padding > body_size) {
        prmi_planner_fail(planner, PRMI_FAULT_PROTOCOL, "a message about its plan came damaged.");
    } else {
        struct sidl_sink *sink = body_size > 0 ? expect(planner, head, note, body_size) : NULL;
        if (sink)
            return sink;
        planner->references++;
        arrive(planner, head, &note, body_size);
        prmi_planner_release(planner);
    }
    return NULL;
}
