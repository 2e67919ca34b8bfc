#include "analysis/job_log.h"

#include "analysis/job_metrics.h"
#include "analysis/verdict.h"
#include "judge/failure/failure.h"
#include "judge/failure/notebook.h"
#include "judge/progress/progress.h"
#include "model/hostlist.h"
#include "script/directives.h"
#include "script/secrets/secrets.h"
#include "source/archive/progress_note.h"
#include "source/logs/log_read.h"
#include "util/i18n.h"
#include "util/loop.h"
#include "util/str.h"
#include "util/units.h"
#include "wire/cause_pack.h"
#include "wire/metrics_pack.h"
#include "wire/pack.h"

#include <unistd.h>

static struct secrets *secrets_of(const struct job *job, const struct log_excerpt *excerpt)
{
    struct secrets *secrets = secrets_new();
    const struct buf *const parts[] = {&excerpt->out.head, &excerpt->out.tail, &excerpt->err.head,
                                       &excerpt->err.tail};
    secrets_learn_job(secrets, job);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        secrets_learn_bytes(secrets, parts[i]);
    return secrets;
}

static size_t mask_cause(struct secrets *secrets, struct cause *cause)
{
    size_t count = 0;
    VEC_EACH (line, &cause->evidence)
        count += secrets_mask(secrets, line->text);
#define X(member) count += secrets_mask(secrets, cause->member);
    CAUSE_STRINGS(X)
#undef X
    return count;
}

static struct cause *cause_in_masked_text(struct secrets *secrets, const struct job *job,
                                          const struct efficiency *figures, struct log_excerpt excerpt,
                                          const struct config *config)
{
    struct buf *const parts[] = {&excerpt.out.head, &excerpt.out.tail, &excerpt.err.head, &excerpt.err.tail};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct buf copy = {0};
        buf_add(&copy, parts[i]->data, parts[i]->len);
        secrets_mask_bytes(secrets, &copy);
        *parts[i] = copy;
    }
    char *script = job->script ? secrets_masked(secrets, job->script) : NULL;
    struct cause *cause = failure_cause(job, figures, script, &excerpt, config);
    free(script);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buf_free(parts[i]);
    return cause;
}

/* Takes SETUP, which may be NULL. */
static char *setup_words(struct cause *setup)
{
    char *words =
        setup ? xasprintf(
                    _("Its set-up failed (%s), but it went on. %s It may use other software than you meant."),
                    setup->brief, setup->remedy)
              : NULL;
    cause_free(setup);
    return words;
}

/* A cause quotes the log cut short and with its numbers changed, which can leave part of a secret that is no
 * longer recognised. So where it has one, its words are taken from the masked log. */
static struct cause *cause_without_secrets(const struct job *job, const struct efficiency *figures,
                                           const struct log_excerpt *excerpt, const struct config *config,
                                           char **setup_error)
{
    struct cause *setup;
    struct cause *cause = failure_cause_and_setup(job, figures, job->script, excerpt, config, &setup);
    *setup_error = setup_words(setup);
    if (!cause)
        return NULL;
    struct secrets *secrets = secrets_of(job, excerpt);
    struct cause *masked =
        mask_cause(secrets, cause) ? cause_in_masked_text(secrets, job, figures, *excerpt, config) : NULL;
    if (masked && masked->code == cause->code) {
        mask_cause(secrets, masked);
        cause_free(cause);
        cause = masked;
    } else {
        cause_free(masked);
    }
    secrets_free(secrets);
    return cause;
}

/* The command of --wrap stands in for a script that nobody has kept. It is not quoted where its last words
 * may be options of sbatch. */
static struct cause *find_cause(const struct job *job, const struct efficiency *figures,
                                const struct log_excerpt *excerpt, const struct config *config,
                                char **setup_error)
{
    struct submit_line line;
    submit_line_read(&line, job->detail && !job->script ? job->detail->submit_line : NULL);
    char *wrapped = submit_line_wrap_script(&line);
    struct job as_run = *job;
    as_run.script = wrapped ? wrapped : job->script;
    struct cause *cause = cause_without_secrets(&as_run, figures, excerpt, config, setup_error);
    if (cause && wrapped && !line.certain) {
        free(cause->script_text);
        cause->script_text = NULL;
    }
    free(wrapped);
    submit_line_free(&line);
    return cause;
}

/* Slurm's own last line moves the time of the file that stderr goes to, so only a separate stdout tells. */
static bool was_written_to_the_end(const struct job *job, const struct log_excerpt *excerpt)
{
    return excerpt->err.status != EXCERPT_UNNAMED && excerpt->out.size > 0 &&
           excerpt->out.mtime >= job->end - job->elapsed_s / 10 - 1;
}

static void keep_progress(const struct job *job, struct log_progress *progress, struct archive_files *archive)
{
    if (archive)
        progress_note_keep(archive, job, progress);
    if (*progress->latest.line) {
        struct secrets *secrets = secrets_new();
        secrets_learn_job(secrets, job);
        secrets_mask(secrets, progress->latest.line);
        secrets_free(secrets);
    }
}

/* A job whose count rises has not crashed, so its log is searched again only once it has grown by half. */
static bool goes_on(const struct job *job, const struct log_excerpt *excerpt, const struct config *config,
                    struct log_verdict *log)
{
    const struct log_verdict *old = job->log;
    if (job_phase(job) != PHASE_RUNNING || !old || !old->progress || old->cause || old->setup_error ||
        old->notebook || 2 * log->judged_size > 3 * old->judged_size)
        return false;
    struct log_progress progress = *old->progress;
    if (!progress_goes_on(job, excerpt, log->read_at, config, &progress))
        return false;
    log->progress = memcpy(xmalloc(sizeof progress), &progress, sizeof progress);
    log->judged_size = old->judged_size;
    return true;
}

static struct log_progress *follow_progress(const struct job *job, const struct log_excerpt *excerpt,
                                            const struct log_verdict *log, const struct config *config,
                                            struct archive_files *archive)
{
    struct log_progress *progress = xcalloc(1, sizeof *progress);
    if (job->log && job->log->progress)
        progress->history = job->log->progress->history;
    const char *headings[LOG_STREAMS] = {0};
    for (size_t i = 0; log->metrics && i < LOG_STREAMS; i++)
        headings[i] = log->metrics->streams[i].heading;
    /* Another command may have seen enough for a verdict meanwhile. */
    struct progress_history kept = {0};
    if (archive && log->metrics && (!progress->history.count || job->log->progress->latest.is_in_doubt))
        progress_note_read(archive, job, &kept);
    if (kept.count && (!progress->history.count || kept.will_time_out))
        progress->history = kept;
    progress->latest = progress_of(job, excerpt, log->read_at, headings, config, &progress->history);
    keep_progress(job, progress, archive);
    return progress;
}

static struct log_verdict *judge(const struct source *source, const struct job *job,
                                 const struct log_excerpt *excerpt, struct archive_files *archive)
{
    struct job unread = *job;
    struct job_facts facts;
    unread.log = NULL;
    verdict_facts(source, &unread, &facts);
    struct log_verdict *log = xmalloc(sizeof *log);
    *log = (struct log_verdict){.read_at = clock_now(), .written_at = log_excerpt_mtime(excerpt)};
    log->is_empty = !excerpt->out.head.len && !excerpt->err.head.len;
    log->judged_size = excerpt->out.size + excerpt->err.size;
    log->metrics = job_metrics(job, excerpt);
    if (goes_on(job, excerpt, source->config, log)) {
        keep_progress(job, log->progress, archive);
        return log;
    }
    log->cause = find_cause(job, &facts.figures, excerpt, source->config, &log->setup_error);
    if (!log->cause && facts.ending == ENDING_FAILED)
        log->no_cause = failure_no_cause(job, excerpt);
    if (job_phase(job) == PHASE_RUNNING || facts_hit_time_limit(&facts))
        log->progress = follow_progress(job, excerpt, log, source->config,
                                        job_phase(job) == PHASE_RUNNING ? archive : NULL);
    if (job_phase(job) == PHASE_RUNNING)
        log->notebook = notebook_address(excerpt);
    else
        log->kept_growing =
            was_written_to_the_end(job, excerpt) || (log->progress && log->progress->latest.advanced);
    return log;
}

struct log_verdict *job_log_judge(const struct source *source, const struct job *job,
                                  const struct log_excerpt *excerpt)
{
    return judge(source, job, excerpt, NULL);
}

struct log_verdict *job_log_read(const struct source *source, const struct job *job,
                                 struct archive_files *archive)
{
    struct log_excerpt excerpt = {0};
    bool went_well = job_phase(job) == PHASE_RUNNING || job->state == STATE_COMPLETED;
    if (job->detail)
        log_read_job(job, went_well ? LOG_DEPTH_ENDS : LOG_DEPTH_FULL, &excerpt);
    struct log_verdict *log = judge(source, job, &excerpt, archive);
    log_excerpt_free(&excerpt);
    return log;
}

struct log_verdict *job_log_unread(const struct source *source, const struct job *job,
                                   enum excerpt_status why)
{
    return job_log_judge(source, job, &(struct log_excerpt){.out = {.status = why, .mtime = UNKNOWN}});
}

struct log_verdict *job_log_named(const struct log_excerpt *excerpt, const char *script,
                                  const struct config *config)
{
    struct log_verdict *log = xcalloc(1, sizeof *log);
    struct cause *setup;
    log->cause = failure_cause_and_setup(NULL, NULL, script, excerpt, config, &setup);
    log->setup_error = setup_words(setup);
    log->no_cause = log->cause ? NULL : failure_no_cause(NULL, excerpt);
    log->read_at = clock_now();
    log->metrics = job_metrics(NULL, excerpt);
    log->progress = follow_progress(&(struct job){.state = STATE_RUNNING}, excerpt, log, config, NULL);
    return log;
}

void verdict_of_log(const struct log_verdict *log, const struct config *config, struct findings *out)
{
    struct job_facts facts = {.job = &(struct job){.log = (struct log_verdict *)log}, .config = config};
    if (judge_setup_failed(&facts) &&
        !str_listed(config->findings_ignore, finding_kinds[RULE_setup_failed].code))
        explain_setup_failed(&facts, findings_raise(out, RULE_setup_failed));
    enum severity severity = judge_diverged(&facts);
    if (!severity || str_listed(config->findings_ignore, finding_kinds[RULE_diverged].code))
        return;
    struct finding *finding = findings_raise(out, RULE_diverged);
    explain_diverged(&facts, finding);
    finding->severity = severity;
}

void pack_log_verdict(const struct log_verdict *log)
{
    PACK(&(bool){log != NULL});
    if (!log)
        return;
    PACK(log);
    pack_cause(log->cause);
    pack_text(log->no_cause);
    pack_text(log->setup_error);
    pack_text(log->notebook);
    if (log->progress)
        PACK(log->progress);
    pack_metrics(log->metrics);
}

struct log_verdict *unpack_log_verdict(const char **from)
{
    bool present;
    UNPACK(from, &present);
    struct log_verdict *log = unpack_items(from, present, sizeof *log);
    if (!log)
        return NULL;
    log->cause = unpack_cause(from);
    log->no_cause = unpack_text(from);
    log->setup_error = unpack_text(from);
    log->notebook = unpack_text(from);
    log->progress = unpack_items(from, log->progress != NULL, sizeof *log->progress);
    log->metrics = unpack_metrics(from);
    return log;
}

/* The address that the user's ssh came to is one that their computer can reach. */
static char *login_of(const struct job *job)
{
    struct strings connection = {0};
    char host[256] = "";
    strings_split(&connection, str_or(getenv("SSH_CONNECTION"), ""), " ");
    gethostname(host, sizeof host - 1);
    char *login = xasprintf("%s@%s", str_or(job->user, ""),
                            strchr(host, '.') || connection.len != 4 ? host : connection.at[2]);
    strings_free(&connection);
    return login;
}

void notebook_commands(const struct job *job, struct strings *out)
{
    if (job->state != STATE_RUNNING || !job->log || !job->log->notebook || !job->nodes)
        return;
    struct strings nodes = {0};
    char *login = login_of(job);
    hostlist_expand(job->nodes, &nodes);
    if (nodes.len)
        notebook_tunnel(job->log->notebook, login, nodes.at[0], out);
    strings_free(&nodes);
    free(login);
}
