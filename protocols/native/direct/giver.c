/* Offers a body, and chooses the way for each of its chunks. */
#include "protocols/native/direct/giver.h"

/* Hurrying waits for the taker as long as a twentieth of a copy would take. */
static const double PATIENCE_SECONDS_PER_BYTE = 5e-12;

static struct link *link_of(const struct giver *giver)
{
    return giver->party.neighbour->mappings.link;
}

static void end_offer(struct sidl_lease *lease)
{
    struct giver *giver = SIDL_OWNER_OF(lease, struct giver, party.lease);
    if (!link_of(giver)->is_inherited)
        board_change(party_board(&giver->party), giver->party.serial, CLAIM_RECALLED, 0);
    party_leave(&giver->party);
}

static size_t chunk_bytes_for(size_t size)
{
    const size_t least = padded(size / UINT16_MAX + 1);
    return least > sidl_settings()->chunk_bytes ? least : sidl_settings()->chunk_bytes;
}

static bool offer(struct giver *giver, const struct sidl_source *body, size_t offset)
{
    struct party *party = &giver->party;
    party->direct = body->direct;
    party->direct->lease = &party->lease;
    party->size = body->size;
    party->chunk_bytes = chunk_bytes_for(body->size);
    party->serial++;
    giver->is_answered = false;
    giver->takers_reach = REACH_NONE;
    const struct claims claims = {party->serial, (uint16_t)(offset / party->chunk_bytes),
                                  (uint16_t)((body->size - 1) / party->chunk_bytes + 1), 0};
    /* An answer from a whole lap of serials ago must not pass for this one's. */
    atomic_store(&party_board(party)->answer, ((struct answer){.serial = (uint16_t)(party->serial - 1)}));
    atomic_exchange(&party_board(party)->claims, claims);
    if (party_show(party))
        return true;
    end_offer(&party->lease);
    return false;
}

static void hear_answer(struct giver *giver)
{
    struct party *party = &giver->party;
    if (giver->is_answered)
        return;
    const struct answer answer = atomic_load(&party_board(party)->answer);
    if (answer.serial != party->serial)
        return;
    giver->is_answered = true;
    giver->takers_reach = answer.reach;
    party_meet(party, answer.allows_kernel);
    if (!party->is_peer_shareable || party->direct->is_unattended)
        party_wish(party);
}

/* A taker that has the body mapped copies it as quickly as it would unpack it from the ring. */
static bool leaves_it_to_taker(const struct giver *giver, struct claims claims)
{
    return giver->takers_reach == REACH_BY_MAPPING && !(claims.flags & (CLAIM_TIRED | CLAIM_REFUSED)) &&
           (giver->party.reach == REACH_NONE || giver->party.direct->is_unattended);
}

/* The first of the chunks that the taker has read. */
static size_t first_read(struct claims claims)
{
    return (size_t)claims.back + !!(claims.flags & CLAIM_READING);
}

bool giver_waits(const struct giver *giver)
{
    if (!giver->party.direct)
        return false;
    const struct claims claims = atomic_load(&party_board(&giver->party)->claims);
    return leaves_it_to_taker(giver, claims) && claims.front < first_read(claims);
}

/* Tells the taker what has been copied, before anything else of the body. */
static bool catch_up(struct outbox *outbox, const struct sidl_direct *direct, size_t offset)
{
    if (direct->passed > offset)
        outbox_steer(outbox, FRAME_PASS, direct->passed - offset);
    return direct->passed > offset;
}

static void send_chunk(struct outbox *outbox, const struct sidl_source *body, size_t offset)
{
    const size_t chunk_bytes = chunk_bytes_for(body->size);
    if (!catch_up(outbox, body->direct, offset))
        outbox_steer(outbox, FRAME_SLICE, smaller(chunk_bytes - offset % chunk_bytes, body->size - offset));
}

/* A chunk that is claimed and does not count is sent through the ring. */
static bool write_chunk(struct party *party, size_t chunk)
{
    const bool is_copied = party_copy(party, chunk);
    const struct claims claims = board_change(party_board(party), party->serial, 0, CLAIM_WRITING);
    return is_copied && !(claims.flags & CLAIM_REFUSED);
}

static enum giver_turn go_on(struct giver *giver, const struct sidl_source *body, size_t offset)
{
    struct party *party = &giver->party;
    struct sidl_direct *direct = party->direct;
    struct outbox *outbox = &link_of(giver)->outbox;
    const size_t next = direct->passed > offset ? direct->passed : offset;
    const size_t chunk = next / party->chunk_bytes;
    struct claims claims = atomic_load(&party_board(party)->claims);
    struct claims after;
    bool writes;
    do {
        direct->taken = party->size - party_offset(party, first_read(claims));
        if (next + direct->taken >= party->size) {
            direct->passed = party->size;
            catch_up(outbox, direct, offset);
            return GIVER_STEERED;
        }
        const bool is_unclaimed = claims.front == chunk;
        if (is_unclaimed && leaves_it_to_taker(giver, claims))
            return GIVER_WAITS;
        writes = is_unclaimed && chunk < claims.back && party->reach != REACH_NONE &&
                 !(claims.flags & CLAIM_REFUSED);
        after = claims;
        after.front = (uint16_t)(chunk + 1);
        after.flags |= writes ? CLAIM_WRITING : 0;
    } while (!atomic_compare_exchange_weak(&party_board(party)->claims, &claims, after));
    if (writes && write_chunk(party, chunk)) {
        direct->passed = party_offset(party, chunk + 1);
        return GIVER_WROTE;
    }
    send_chunk(outbox, body, offset);
    return GIVER_STEERED;
}

/* Neither end will copy any more of it. */
static bool is_in_vain(const struct giver *giver)
{
    const struct claims claims = atomic_load(&party_board(&giver->party)->claims);
    const bool writes =
        (!giver->is_answered || giver->party.reach != REACH_NONE) && !(claims.flags & CLAIM_REFUSED);
    return !writes && (claims.flags & (CLAIM_TIRED | CLAIM_REFUSED)) &&
           party_offset(&giver->party, first_read(claims)) == giver->party.size;
}

enum giver_turn giver_take_turn(struct giver *giver, struct sidl_source *body, size_t offset)
{
    struct sidl_direct *direct = body->direct;
    struct outbox *outbox = &link_of(giver)->outbox;
    if (giver->party.direct == direct) {
        hear_answer(giver);
        if (!is_in_vain(giver))
            return go_on(giver, body, offset);
        end_offer(&giver->party.lease);
        direct->is_declined = true;
    }
    if (catch_up(outbox, direct, offset))
        return GIVER_STEERED;
    if (!giver->party.direct && !direct->is_declined)
        direct->is_declined = !offer(giver, body, offset);
    if (giver->party.direct == direct)
        outbox_steer(outbox, FRAME_OFFER, giver->party.serial);
    else
        send_chunk(outbox, body, offset);
    return GIVER_STEERED;
}

static void hurry(struct sidl_lease *lease)
{
    struct giver *giver = SIDL_OWNER_OF(lease, struct giver, party.lease);
    struct link *link = link_of(giver);
    const struct sidl_direct *direct = giver->party.direct;
    const double deadline = sidl_now() + (double)giver->party.size * PATIENCE_SECONDS_PER_BYTE;
    for (bool moves = true;
         giver->party.direct == direct && !link->has_ended && (moves || sidl_now() < deadline);) {
        hear_answer(giver);
        if (is_in_vain(giver) || (giver->is_answered && giver->party.reach == REACH_NONE))
            break;
        const uint64_t before = direct->passed + link->outbox.position;
        if (giver->is_answered)
            link->carrier->flush(link);
        moves = direct->passed + link->outbox.position != before;
    }
    link_moved(link);
}

void giver_start(struct giver *giver, struct neighbour *neighbour)
{
    *giver = (struct giver){.party = {{end_offer, hurry}, neighbour, .role = ROLE_GIVER}};
}
