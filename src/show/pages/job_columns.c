#include "show/pages/job_columns.h"

#include "analysis/array_results.h"
#include "judge/waiting/reason.h"
#include "show/draw/plot.h"
#include "show/draw/widgets.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"
#include <stdlib.h>

#include <inttypes.h>

PRINTF_LIKE(2, 3) static void print(struct cell *cell, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(cell->scratch, sizeof cell->scratch, format, args);
    va_end(args);
    cell->text = cell->scratch;
}

static struct sort_key text_key(const char *text)
{
    return (struct sort_key){text ? 0 : NAN, text};
}

/* The largest first. */
static struct sort_key size_key(double size)
{
    return (struct sort_key){.number = size >= 0 ? -size : NAN};
}

#define FILL(name) \
    static void fill_##name(const struct job_row *row, __attribute__((unused)) int64_t now, struct cell *cell)
#define SORT_KEY(name, value) \
    static struct sort_key key_##name(const struct job_row *row) \
    { \
        __attribute__((unused)) const struct job *job = row->entry->job; \
        return value; \
    }
#define TEXT_COLUMN(member) \
    FILL(member) \
    { \
        cell->text = row->entry->job->member; \
    } \
    SORT_KEY(member, text_key(job->member))
#define COUNT_COLUMN(member) \
    FILL(member) \
    { \
        print(cell, "%s", format_count(row->entry->job->member).text); \
    } \
    SORT_KEY(member, size_key((double)job->member))

FILL(name)
{
    cell->text = row->fold && row->fold->title ? row->fold->title : row->entry->job->name;
    cell->keeps_end = true;
}
SORT_KEY(name, text_key(job->name))
TEXT_COLUMN(cluster)
TEXT_COLUMN(user)
TEXT_COLUMN(partition)
TEXT_COLUMN(account)
TEXT_COLUMN(qos)
COUNT_COLUMN(cpus)
COUNT_COLUMN(gpus)
COUNT_COLUMN(priority)

FILL(id)
{
    const struct job *job = row->entry->job;
    if (row->fold && row->fold->title)
        print(cell, "%" PRIu32 "%s", row->fold->id,
              job->work.kind == WORK_RETRY && job->key.kind != ID_PLAIN ? "_*" : "");
    else if (row->fold)
        print(cell, "%" PRIu32 "_*", job->key.base);
    else
        print(cell, "%s%s", row->nested ? " " : "", job->id);
}
SORT_KEY(id, size_key(job->key.base + job->key.index / 4294967296.0))

static void add_count(struct buf *words, int64_t count, const char *text)
{
    if (!count)
        return;
    buf_puts(words, words->len ? ", " : "");
    buf_printf(words, text, (long long)count);
}

void fold_describe(const struct fold *fold, struct buf *words)
{
    /* TRANSLATORS: numbers of jobs, as in "8 done, 7 failed". */
    add_count(words, fold->running, ngettext("%lld running", "%lld running", (unsigned long)fold->running));
    add_count(words, fold->waiting, ngettext("%lld waiting", "%lld waiting", (unsigned long)fold->waiting));
    add_count(words, fold->done, ngettext("%lld done", "%lld done", (unsigned long)fold->done));
    add_count(words, fold->failed, ngettext("%lld failed", "%lld failed", (unsigned long)fold->failed));
    add_count(words, fold->timed_out,
              ngettext("%lld timed out", "%lld timed out", (unsigned long)fold->timed_out));
    add_count(words, fold->cancelled,
              ngettext("%lld cancelled", "%lld cancelled", (unsigned long)fold->cancelled));
}

/* Whether it stands for jobs side by side, where a retry or a chain has one run that matters. */
static bool counts_jobs(const struct job_row *row)
{
    const struct job *job = row->entry->job;
    return row->fold && !(row->fold->title && job->work.kind < WORK_PIPELINE && job->key.kind == ID_PLAIN);
}

static int64_t ended_in(const struct fold *fold)
{
    return fold->done + fold->failed + fold->timed_out + fold->cancelled;
}

FILL(state)
{
    enum { MAX_NAME = 10 };
    enum job_state state = row->entry->job->state;
    cell->style =
        job_row_is_dismissed(row) || row->entry->job->work.superseded_by ? STYLE_DIM : state_style(state);
    cell->text = strlen(state_name(state)) <= MAX_NAME ? state_name(state) : state_short_name(state);
    if (state == STATE_OUT_OF_MEMORY)
        cell->text = "OUT_OF_MEM";
    if (!counts_jobs(row))
        return;
    struct buf words = {0};
    fold_describe(row->fold, &words);
    print(cell, "%s", buf_str(&words));
    cell->style = row->fold->running ? STYLE_GOOD : STYLE_PLAIN;
    cell->spreads = true;
    buf_free(&words);
}
SORT_KEY(state, ((struct sort_key){.number = job->state}))

FILL(time)
{
    const struct job *job = row->entry->job;
    if (counts_jobs(row) && !cell->has_state) {
        int64_t all = ended_in(row->fold) + row->fold->running + row->fold->waiting;
        if (row->section == SECTION_ENDED)
            print(cell, ngettext("%s job", "%s jobs", (unsigned long)all), format_count(all).text);
        else
            print(cell, _("%s of %s"), format_count(ended_in(row->fold)).text, format_count(all).text);
        return;
    }
    int64_t elapsed = job_phase(job) == PHASE_WAITING ? UNKNOWN : entry_elapsed(row->entry, now);
    if (elapsed > MINUTE) /* seconds would only cost columns, and a repaint */
        elapsed -= elapsed % MINUTE;
    print(cell, "%s/%s", format_span(elapsed).text,
          format_span(job->limit_s == UNLIMITED ? UNKNOWN : job->limit_s).text);
    if (job->state == STATE_RUNNING && percent_of((double)elapsed, (double)job->limit_s) >
                                           monitor_config(row->entry->monitor)->findings_time_near_limit)
        cell->style = STYLE_WARNING;
}
SORT_KEY(time, size_key(job_phase(job) == PHASE_WAITING ? NAN : (double)job->elapsed_s))

FILL(nodes)
{
    cell->text = row->entry->job->nodes;
}
SORT_KEY(nodes, text_key(job->nodes))

static double cpu_of(const struct job_row *row)
{
    return row->fold ? row->fold->verdict.cpu_pct : row->entry->cpu_pct;
}

static double mem_of(const struct job_row *row)
{
    return row->fold ? row->fold->verdict.mem_pct : row->entry->mem_pct;
}

FILL(cpu)
{
    cell->pct = cpu_of(row);
    cell->style = STYLE_CPU;
    print(cell, "%s", format_pct(cell->pct).text);
}
SORT_KEY(cpu, size_key(cpu_of(row)))

FILL(mem)
{
    cell->pct = mem_of(row);
    cell->style = STYLE_MEMORY;
    print(cell, "%s", format_pct(cell->pct).text);
}
SORT_KEY(mem, size_key(mem_of(row)))

/* A manager submits its jobs as they fall due, so only its own log knows how many there will be. */
static double workflow_progress(const struct fold *fold)
{
    VEC_EACH (entry, &fold->members)
        if ((*entry)->job->work.is_driver && job_progress((*entry)->job))
            return job_progress((*entry)->job)->pct;
    return NAN;
}

double job_row_progress(const struct job_row *row)
{
    const struct job *job = row->entry->job;
    if (row->section != SECTION_RUNNING && !row->nested)
        return NAN;
    if (row->fold && job->work.kind == WORK_WORKFLOW)
        return workflow_progress(row->fold);
    if (counts_jobs(row)) {
        double done = 100 * (double)ended_in(row->fold);
        VEC_EACH (entry, &row->fold->members)
            done += job_progress((*entry)->job) ? fmax(job_progress((*entry)->job)->pct, 0) : 0;
        return done > 0 ? done / (double)(ended_in(row->fold) + row->fold->running + row->fold->waiting)
                        : NAN;
    }
    if (row->fold && job->work.done_pct)
        return job->work.done_pct;
    return job_progress(job) ? job_progress(job)->pct : NAN;
}

FILL(work)
{
    cell->pct = floor(job_row_progress(row));
    cell->style = STYLE_INFO;
    print(cell, "%s", isnan(cell->pct) ? "" : format_pct(cell->pct).text);
}
SORT_KEY(work, size_key(job_row_progress(row)))

FILL(reserved)
{
    print(cell, "%s", format_size_short(row->entry->job->mem_alloc_bytes).text);
}
SORT_KEY(reserved, size_key((double)job->mem_alloc_bytes))

FILL(submitted)
{
    print(cell, "%s", format_time_soon(row->entry->job->submit, now).text);
}
SORT_KEY(submitted, size_key((double)job->submit))

FILL(age)
{
    int64_t at = row->entry->measured_at;
    cell->style = STYLE_DIM;
    print(cell, "%s", format_span(at > 0 ? MAX_OF(now - at, 0) : UNKNOWN).text);
}
SORT_KEY(age, size_key((double)row->entry->measured_at))

/* A job without figures must never read as a healthy one. */
static const char *note_without_finding(const struct entry *entry, bool has_state)
{
    const struct monitor *monitor = entry->monitor;
    const struct job *job = entry->job;
    bool measured = !isnan(entry->cpu_pct);
    if (entry->waits_for || (measured && entry_is_loading(entry)))
        return _("checking...");
    if (job_phase(job) == PHASE_RUNNING && !measured) {
        if (!monitor_can_sample(monitor, job))
            return job->state == STATE_RUNNING ? _("usage not visible") : "";
        return entry->tried_ms && !monitor_usage_feed(monitor)->query ? _("no usage figures")
                                                                      : _("not checked yet");
    }
    if (job->state == STATE_COMPLETED && !has_state)
        return _("done");
    if (job_phase(job) != PHASE_RUNNING && !job->accounted)
        return monitor_accounting_feed(monitor)->error ? _("no accounting") : _("awaiting figures");
    if (!measured)
        return job->nodes ? _("no usage figures") : _("never started");
    if ((double)job->elapsed_s < monitor_config(monitor)->findings_min_runtime)
        return job_phase(job) == PHASE_RUNNING ? _("too new to judge") : "";
    return _("ok");
}

static bool print_best(const struct fold *fold, struct cell *cell)
{
    struct jobs tasks = {0};
    struct array_results results;
    VEC_EACH (entry, &fold->members)
        if ((*entry)->job->log)
            jobs_add(&tasks, (*entry)->job);
    array_results_of(&tasks, NULL, &results);
    bool has_best = results.best;
    if (has_best)
        print(cell, _("best %s %s (task %u)"), results.name,
              format_metric(results.best->metric->last.value).text, results.best->job->key.index);
    array_results_free(&results);
    VEC_FREE(&tasks);
    return has_best;
}

/* What there is to say of a row that needs no look. Returns whether there was anything. */
static bool print_news(const struct job_row *row, int64_t now, struct cell *cell)
{
    const struct job *job = row->entry->job;
    int64_t end = row->fold ? now + row->fold->ends_in_s : job_expected_end(job);
    bool is_usual =
        job->state == STATE_RUNNING || job->state == STATE_PENDING || job_phase(job) == PHASE_ENDED;
    if (row->fold && print_best(row->fold, cell))
        return true;
    if (!cell->has_state && !counts_jobs(row) && (!is_usual || job->state == STATE_CANCELLED))
        print(cell, "%s", is_usual ? _("cancelled") : state_name(job->state));
    else if (!row->fold && job_expects_overrun(job))
        print(cell, "%s", _("may time out"));
    else if (end > now)
        print(cell, _("ends ~%s"), format_time_soon(end, now).text);
    else if (!row->fold && job->state == STATE_RUNNING && job->log && job->log->notebook)
        print(cell, "%s", _("notebook is ready"));
    return cell->text;
}

static void print_note(const struct job_row *row, int64_t now, struct cell *cell)
{
    const struct entry *entry = row->entry;
    enum severity severity = job_row_severity(row);
    if (severity < SEVERITY_WARNING && print_news(row, now, cell))
        return;
    if (job_row_note(row)) {
        cell->text = job_row_note(row);
        cell->style = severity > SEVERITY_INFO        ? severity_style(severity)
                      : row->fold && row->fold->title ? STYLE_PLAIN
                                                      : STYLE_DIM;
    } else if (job_phase(entry->job) == PHASE_WAITING) {
        print(cell, "%s", reason_brief(entry->job->reason).text);
        cell->style = entry->severity ? severity_style(entry->severity) : STYLE_PLAIN;
    } else if (counts_jobs(row) && !cell->has_state) {
        struct buf words = {0};
        fold_describe(row->section == SECTION_ENDED
                          ? row->fold
                          : &(struct fold){.running = row->fold->running, .waiting = row->fold->waiting},
                      &words);
        print(cell, "%s",
              row->section == SECTION_ENDED && row->fold->done == ended_in(row->fold) ? _("done")
                                                                                      : buf_str(&words));
        buf_free(&words);
    } else {
        cell->text = note_without_finding(entry, cell->has_state);
        cell->style = STYLE_DIM;
    }
}

FILL(note)
{
    print_note(row, now, cell);
    if (strlen(cell->text) > MAX_NOTE_WIDTH) {
        char *cut = text_cut(cell->text, i18n_limit(MAX_NOTE_WIDTH));
        print(cell, "%s", cut);
        free(cut);
    }
}
SORT_KEY(note, text_key(str_or(job_row_note(row), job->reason)))

#define USES(name) fill_##name, key_##name

const struct job_column job_columns[JOB_COLUMN_COUNT] = {
    {"id", N_("JOB"), N_("the job's id; 123_* is a whole array"), SHOWN_ALWAYS, 24, 24, 20, ALIGN_LEFT, false,
     USES(id)},
    {"cluster", N_("CLUSTER"), N_("the cluster"), SHOWN_WITH_CLUSTERS, 7, 14, 21, ALIGN_LEFT, false,
     USES(cluster)},
    {"name", N_("NAME"), N_("the job's name"), SHOWN_ALWAYS, 12, 32, 16, ALIGN_LEFT, false, USES(name)},
    {"user", N_("USER"), N_("whose job it is"), SHOWN_WITH_USERS, 7, 14, 14, ALIGN_LEFT, false, USES(user)},
    {"account", N_("ACCOUNT"), N_("the account that pays"), SHOWN_IF_ROOM, 7, 14, 2, ALIGN_LEFT, false,
     USES(account)},
    {"partition", N_("PARTITION"), N_("the partition"), SHOWN_IF_ROOM, 9, 14, 6, ALIGN_LEFT, false,
     USES(partition)},
    {"qos", N_("QOS"), N_("the quality of service"), SHOWN_NEVER, 6, 14, 8, ALIGN_LEFT, false, USES(qos)},
    {"state", N_("STATE"), N_("Slurm's state; for an array, its tasks in each"), SHOWN_WITHOUT_SECTIONS, 10,
     24, 19, ALIGN_LEFT, false, USES(state)},
    {"priority", N_("PRIORITY"), N_("Slurm's priority"), SHOWN_NEVER, 10, 10, 8, ALIGN_RIGHT, false,
     USES(priority)},
    {"submitted", N_("SUBMITTED"), N_("when it was submitted"), SHOWN_IF_ROOM, 16, 16, 3, ALIGN_RIGHT, false,
     USES(submitted)},
    {"time", N_("TIME"), N_("run time and time limit"), SHOWN_ALWAYS, 14, 16, 15, ALIGN_RIGHT, false,
     USES(time)},
    {"nodes", N_("NODES"), N_("where it runs"), SHOWN_ALWAYS, 8, 28, 9, ALIGN_LEFT, false, USES(nodes)},
    {"cpus", N_("CPUS"), N_("CPUs reserved"), SHOWN_ALWAYS, 6, 6, 11, ALIGN_RIGHT, false, USES(cpus)},
    {"gpus", N_("GPUS"), N_("GPUs reserved"), SHOWN_WITH_GPUS, 4, 5, 10, ALIGN_RIGHT, false, USES(gpus)},
    {"reserved", N_("MEMORY"), N_("memory reserved"), SHOWN_IF_ROOM, 7, 7, 5, ALIGN_RIGHT, false,
     USES(reserved)},
    {"cpu", N_("CPU"), N_("how much of its CPUs it has used"), SHOWN_ALWAYS, 4, 4, 13, ALIGN_RIGHT, true,
     USES(cpu)},
    {"mem", N_("MEM"), N_("how much of its memory it has used"), SHOWN_ALWAYS, 4, 4, 12, ALIGN_RIGHT, true,
     USES(mem)},
    {"work", N_("WORK"), N_("how much of its work is done"), SHOWN_WITH_PROGRESS, 4, 4, 12, ALIGN_RIGHT, true,
     USES(work)},
    {"age", N_("AGE"), N_("how old a running job's figures are"), SHOWN_NEVER, 6, 6, 7, ALIGN_RIGHT, false,
     USES(age)},
    {"note", N_("NOTE"), N_("the worst finding, or why it waits"), SHOWN_ALWAYS, 22, 40, 18, ALIGN_LEFT,
     false, USES(note)},
};

const struct job_column *job_column_named(const char *name)
{
    for (size_t i = 0; i < JOB_COLUMN_COUNT; i++)
        if (strcasecmp(job_columns[i].name, name) == 0)
            return &job_columns[i];
    return NULL;
}

char *job_column_unknown(const char *name)
{
    struct buf names = {0};
    for (size_t i = 0; i < JOB_COLUMN_COUNT; i++)
        buf_join(&names, ", ", job_columns[i].name);
    char *message = xasprintf(_("The job list has no column \"%s\"; under [ui], choose from: %s."), name,
                              buf_str(&names));
    buf_free(&names);
    return message;
}
