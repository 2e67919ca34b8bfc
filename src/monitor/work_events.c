#include "monitor/work_events.h"

#include "judge/groups/job_name.h"
#include "judge/work/work.h"
#include "monitor/digest.h"
#include "util/buf.h"
#include "util/i18n.h"
#include "util/str.h"

enum {
    NEXT_LINK_S = 10,  /* a link that has just been submitted is known as one only by its files */
    NEXT_RULE_S = 120, /* a manager outside Slurm may yet submit more */
};

/* The monitor forgets ended jobs, and then numbers their work anew. So a job keeps its first piece. */
struct piece_job {
    struct label number;
    struct work_piece *piece;
    char *rule;       /* of a workflow's job that failed */
    struct event end; /* once it has come, and until the piece's is told */
    int64_t turn;     /* of its end, among the piece's */
    bool has_ended, ran, is_driver;
    enum job_state state;
    struct {
        bool is_taken_over, has_failed; /* of an array, some tasks may be each */
    } look;
};

struct work_piece {
    struct label id;
    char *name;
    enum work_kind kind;
    size_t jobs;
    int64_t ends;
    struct piece_look {
        bool is_seen, goes_on, awaits, is_blocked, is_held, has_driver;
    } look;
    uint32_t first; /* the job that began first since its last end, or 0 */
    int64_t first_start, told_at, changed_at;
    bool is_due;
    struct buf codes; /* of the warnings that were told */
};

static struct piece_job *job_of(const struct work_events *work, uint32_t base)
{
    return map_get(&work->by_job, format_count(base).text);
}

static struct work_piece *piece_for(struct work_events *work, const struct job *job,
                                    const struct piece_job *member)
{
    uint32_t id = job->work.kind ? job->work.id : job->key.base;
    const struct piece_job *leader = job_of(work, id);
    struct work_piece *piece = leader ? leader->piece : map_get(&work->by_work, format_count(id).text);
    if (piece || member)
        return piece ? piece : member->piece;
    piece = xmalloc(sizeof *piece);
    *piece = (struct work_piece){.id = format_count(id), .name = xstrdup(str_or(job->name, "-"))};
    VEC_PUSH(&work->pieces, piece);
    map_put(&work->by_work, piece->id.text, piece);
    return piece;
}

/* NULL for a job that stands alone. */
static struct piece_job *join(struct work_events *work, const struct job *job)
{
    char stem[STEM_SIZE];
    struct piece_job *member = work->jobs.len ? job_of(work, job->key.base) : NULL;
    if (!job->work.kind && (member || work->jobs_were_named || !job_name_stem(job->name, stem)))
        return member;
    struct work_piece *piece = piece_for(work, job, member);
    if (!member) {
        member = xmalloc(sizeof *member);
        *member = (struct piece_job){.number = format_count(job->key.base), .piece = piece};
        piece->jobs++;
        VEC_PUSH(&work->jobs, member);
        map_put(&work->by_job, member->number.text, member);
    }
    member->piece->jobs--; /* two pieces may have turned out to be one */
    piece->jobs++;
    piece->is_due |= member->end.id != NULL;
    piece->kind = MAX_OF(piece->kind, job->work.kind ? (enum work_kind)job->work.kind : WORK_WORKFLOW);
    member->piece = piece;
    return member;
}

static void see_job(struct piece_job *member, const struct job *job, const struct events *events)
{
    struct work_piece *piece = member->piece;
    struct piece_look *look = &piece->look;
    const char *reason = job_phase(job) == PHASE_WAITING ? str_or(job->reason, "") : "";
    bool is_blocked = str_eq(reason, "DependencyNeverSatisfied");
    bool awaits = str_eq(reason, "Dependency");
    bool is_held = str_starts(reason, "JobHeld");
    look->is_seen = true;
    look->is_blocked |= is_blocked;
    look->awaits |= awaits;
    look->is_held |= is_held;
    look->goes_on |=
        state_is_over(job->state) ? events_owe_end(events, job) : !is_blocked && !awaits && !is_held;
    look->has_driver |= job->work.is_driver;
    member->is_driver |= job->work.is_driver;
    member->ran |= job->nodes != NULL;
    member->state = job->key.kind == ID_PLAIN || !member->has_ended ? job->state : member->state;
    member->look.is_taken_over |= job->work.superseded_by != 0;
    member->look.has_failed |= !job->work.superseded_by && job_phase(job) == PHASE_ENDED &&
                               job->state != STATE_COMPLETED && job->state != STATE_CANCELLED;
    if (!member->rule && job_phase(job) == PHASE_ENDED &&
        (job->state != STATE_COMPLETED || job_hides_failure(job)))
        member->rule = work_rule_of(job);
    if (job->name && str_eq(member->number.text, piece->id.text) && !str_eq(piece->name, job->name)) {
        free(piece->name);
        piece->name = xstrdup(job->name);
    }
    if (job->nodes && job->start >= piece->told_at && !member->has_ended &&
        (!piece->first || job->start < piece->first_start)) {
        piece->first = job->key.base;
        piece->first_start = job->start;
    }
}

static void forget(struct work_events *work, bool all)
{
    size_t kept = 0;
    VEC_EACH (each, &work->jobs) {
        struct piece_job *member = *each;
        if (!all && (member->piece->look.is_seen || member->piece->is_due)) {
            work->jobs.at[kept++] = member;
            continue;
        }
        map_remove(&work->by_job, member->number.text);
        event_free(&member->end);
        free(member->rule);
        free(member);
    }
    work->jobs.len = kept;
    kept = 0;
    VEC_EACH (each, &work->pieces) {
        struct work_piece *piece = *each;
        if (!all && piece->jobs && (piece->look.is_seen || piece->is_due)) {
            work->pieces.at[kept++] = piece;
            continue;
        }
        map_remove(&work->by_work, piece->id.text);
        buf_free(&piece->codes);
        free(piece->name);
        free(piece);
    }
    work->pieces.len = kept;
}

void work_events_see(struct work_events *work, const struct jobs *jobs, const struct events *events)
{
    VEC_EACH (piece, &work->pieces)
        (*piece)->look = (struct piece_look){0};
    VEC_EACH (member, &work->jobs)
        (*member)->look.has_failed = false;
    VEC_EACH (job, jobs) {
        struct piece_job *member = join(work, *job);
        if (member)
            see_job(member, *job, events);
    }
    forget(work, false);
}

static bool is_failure(const struct piece_job *member)
{
    return (member->end.kind == EVENT_FAIL || member->end.failed_tasks > 0) &&
           (member->look.has_failed || !member->look.is_taken_over);
}

/* Whether an event other than an end is news of the work as a whole. */
static bool is_news(struct work_piece *piece, const struct piece_job *member, const struct event *event)
{
    if (event->kind == EVENT_BEGIN)
        return piece->kind == WORK_RETRY || !piece->first || piece->first == parse_count(member->number.text);
    if (event->kind == EVENT_WARNING) {
        bool is_new = !str_listed(buf_str(&piece->codes), event->code);
        if (is_new)
            buf_join(&piece->codes, " ", event->code);
        return is_new;
    }
    /* A link is meant to use its time, and a manager sees to its own jobs. */
    return piece->kind != WORK_CHAIN && (piece->kind != WORK_WORKFLOW || member->is_driver);
}

bool work_events_fold(struct work_events *work, struct event *event, int64_t now)
{
    struct job_id key;
    struct piece_job *member = job_id_parse(event->id, &key) ? job_of(work, key.base) : NULL;
    struct work_piece *piece = member ? member->piece : NULL;
    if (!piece || (piece->jobs == 1 && (work->jobs_were_named || piece->kind != WORK_WORKFLOW)))
        return false;
    event->work_kind = piece->jobs > 1 ? piece->kind : WORK_NONE;
    event->work_id = (uint32_t)parse_count(piece->id.text);
    bool ends = event->kind == EVENT_END || event->kind == EVENT_FAIL || event->kind == EVENT_DIGEST;
    if (event->kind == EVENT_REQUEUE) {
        event_free(&member->end);
        member->has_ended = member->look.is_taken_over = false;
    }
    if (!ends && is_news(piece, member, event))
        return false;
    member->has_ended |= ends;
    member->state = ends ? event->state : member->state;
    /* Clearing away the jobs that could never start adds nothing to an end that was told. */
    if (ends && !is_failure(member) && (member->ran || !piece->told_at)) {
        event_free(&member->end);
        member->end = *event;
        *event = (struct event){0};
        member->turn = ++piece->ends;
        piece->is_due = true;
        piece->changed_at = now;
    }
    event_free(event);
    return true;
}

/* The first failure speaks for it, or else the driver, or else the last job that ran. */
static struct piece_job *speaker_of(const struct work_events *work, const struct work_piece *piece)
{
    struct piece_job *best = NULL;
    int64_t best_claim = INT64_MIN;
    VEC_EACH (each, &work->jobs) {
        struct piece_job *member = *each;
        if (member->piece != piece || !member->end.id)
            continue;
        const int64_t tier = INT64_C(1) << 40;
        int64_t claim = is_failure(member) ? (member->is_driver ? 4 : 5) * tier - member->turn
                                           : (member->is_driver ? 2 : member->ran) * tier + member->turn;
        best = claim > best_claim ? member : best;
        best_claim = MAX_OF(claim, best_claim);
    }
    return best;
}

/* Words EVENT, which was one job's, for all of PIECE. FAILURE is NULL if it did not fail. */
static void reword(const struct work_events *work, const struct work_piece *piece,
                   const struct piece_job *failure, struct event *event)
{
    static const char *const kinds[] = {
        [WORK_CHAIN] = N_("Chain"), [WORK_PIPELINE] = N_("Pipeline"), [WORK_WORKFLOW] = N_("Workflow")};
    int64_t by_state[STATE_COUNT] = {0};
    VEC_EACH (member, &work->jobs)
        by_state[(*member)->state] +=
            (*member)->piece == piece && (piece->kind == WORK_CHAIN || !(*member)->look.is_taken_over);
    char *states = digest_list_states(by_state);
    char *details = xasprintf("%s\n%s", event->headline, event->details);
    free(event->headline);
    free(event->details);
    event->details = details;
    event->headline =
        failure ? xasprintf(_("%s %s (%s) has failed at job %s (%s)."), _(kinds[piece->kind]), piece->id.text,
                            piece->name, event->id, str_or(failure->rule, event->name))
                : xasprintf(_("%s %s (%s) has ended: %s."), _(kinds[piece->kind]), piece->id.text,
                            piece->name, states);
    free(states);
}

static bool has_ended_for_now(const struct work_events *work, const struct work_piece *piece, int64_t now)
{
    const struct piece_look *look = &piece->look;
    int64_t wait_s = work->jobs_were_named || look->is_blocked           ? 0
                     : piece->kind == WORK_CHAIN                         ? NEXT_LINK_S
                     : piece->kind == WORK_WORKFLOW && !look->has_driver ? NEXT_RULE_S
                                                                         : 0;
    return piece->is_due && !look->goes_on && (!look->awaits || look->is_blocked || look->is_held) &&
           now - piece->changed_at >= wait_s;
}

bool work_events_take(struct work_events *work, int64_t now, struct event *event)
{
    VEC_EACH (each, &work->pieces) {
        struct work_piece *piece = *each;
        if (!has_ended_for_now(work, piece, now))
            continue;
        struct piece_job *speaker = speaker_of(work, piece);
        bool failed = speaker && is_failure(speaker);
        piece->is_due = speaker && piece->look.is_held && !failed;
        if (!speaker || piece->is_due)
            continue;
        *event = speaker->end;
        speaker->end = (struct event){0};
        event->kind = event->kind == EVENT_FAIL && !failed ? EVENT_END : event->kind;
        event->work_kind = piece->jobs > 1 ? piece->kind : WORK_NONE;
        event->work_id = (uint32_t)parse_count(piece->id.text);
        if (event->work_kind > WORK_RETRY)
            reword(work, piece, failed ? speaker : NULL, event);
        VEC_EACH (member, &work->jobs)
            if ((*member)->piece == piece)
                event_free(&(*member)->end);
        piece->first = 0;
        piece->told_at = now;
        buf_truncate(&piece->codes, 0);
        return true;
    }
    return false;
}

bool work_events_are_over(const struct work_events *work)
{
    VEC_EACH (piece, &work->pieces)
        if ((*piece)->is_due)
            return false;
    return true;
}

void work_events_free(struct work_events *work)
{
    forget(work, true);
    VEC_FREE(&work->jobs);
    VEC_FREE(&work->pieces);
    map_free(&work->by_job);
    map_free(&work->by_work);
}
