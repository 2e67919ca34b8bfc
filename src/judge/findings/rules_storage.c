#include "judge/findings/rules_storage.h"

#include "judge/wording.h"
#include "util/i18n.h"
#include "util/str.h"

static bool is_about_files(const struct quota *quota)
{
    return quota_files_level(quota) > quota_bytes_level(quota);
}

static enum severity severity_of(struct storage_row row)
{
    static const enum severity severities[] = {SEVERITY_NONE, SEVERITY_WARNING, SEVERITY_CRITICAL};
    return row.quota ? severities[quota_level(row.quota)] : SEVERITY_NONE;
}

/* The caller frees it. */
static char *describe(struct storage_row row)
{
    static const char *const sentences[QUOTA_SCOPE_COUNT] = {
        [QUOTA_USER] = N_("Your quota in %s is used up: %s."),
        [QUOTA_GROUP] = N_("Your group's quota in %s is used up: %s."),
        [QUOTA_PROJECT] = N_("The project's quota in %s is used up: %s."),
        [QUOTA_FILESYSTEM] = N_("The filesystem of %s is full: %s."),
    };
    const struct quota *quota = row.quota;
    char *figures = is_about_files(quota)
                        ? xasprintf(_("%s of %s files"), format_count(quota->files.used).text,
                                    format_count(quota_limit(&quota->files)).text)
                        : xasprintf(_("%s of %s"), format_size(quota->bytes.used).text,
                                    format_size(quota_limit(&quota->bytes)).text);
    char *sentence = xasprintf(_(sentences[quota->scope]), row.directory->path, figures);
    free(figures);
    return sentence;
}

static void explain(struct storage_row row, struct finding *finding)
{
    char *sentence = describe(row);
    bool is_full = quota_level(row.quota) == QUOTA_FULL;
    finding_say(finding, "%s %s", sentence,
                is_full ? _("Delete files there, or write elsewhere.")
                        : _("Delete files there before the grace period ends."));
    finding_set_brief(finding, "%s",
                      !is_full                               ? _("over disk quota")
                      : row.quota->scope == QUOTA_FILESYSTEM ? _("disk full")
                      : is_about_files(row.quota)            ? _("file quota is full")
                                                             : _("disk quota is full"));
    free(sentence);
}

struct finding *storage_raise(struct findings *findings, struct storage_row row)
{
    if (!severity_of(row))
        return NULL;
    struct finding *finding = findings_raise(findings, RULE_storage_full);
    finding->severity = severity_of(row);
    explain(row, finding);
    return finding;
}

static struct storage_row worst_of(const struct job_facts *facts)
{
    const struct storage *storage = facts->storage;
    if (!storage_is_short(storage))
        return (struct storage_row){0};
    int64_t now = 0;
    struct strings paths = {0};
    VEC_EACH (directory, &storage->directories)
        now = MAX_OF(now, directory->read_at);
    storage_paths_of_job(storage, facts->job, now, &paths);
    struct storage_row worst = storage_worst(storage, &paths);
    strings_free(&paths);
    return worst;
}

enum severity judge_storage_full(const struct job_facts *facts)
{
    enum severity severity = severity_of(worst_of(facts));
    const struct cause *cause = facts_logged_cause(facts);
    if (!severity || job_phase(facts->job) != PHASE_ENDED)
        return severity;
    /* The cause says it, and a grace that still runs has stopped no job. */
    return (cause && cause->code == CAUSE_DISK_FULL) || severity < SEVERITY_CRITICAL ? SEVERITY_NONE
                                                                                     : severity;
}

void explain_storage_full(const struct job_facts *facts, struct finding *finding)
{
    struct storage_row worst = worst_of(facts);
    if (worst.quota)
        explain(worst, finding);
}

void storage_name_limit(const struct job_facts *facts, struct cause *cause)
{
    struct storage_row worst = worst_of(facts);
    if (severity_of(worst) < SEVERITY_CRITICAL)
        return;
    char *sentence = describe(worst);
    char *message = xasprintf("%s %s", cause->message, sentence);
    free(cause->message);
    cause->message = message;
    free(cause->summary);
    cause->summary = sentence;
}
