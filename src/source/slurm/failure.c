#include "source/slurm/failure.h"

#include "util/i18n.h"
#include "util/str.h"
#include "util/text.h"

static const char no_slurm[] =
    N_("Slurm is not set up on this machine; run sjtop on a login node, or load Slurm's module first.");
static const char no_controller[] =
    N_("The Slurm controller does not answer; try again shortly, and tell your administrators if it lasts.");
static const char no_database[] =
    N_("Slurm's accounting database does not answer; try again shortly, or ask your "
       "administrators whether this machine may reach it.");
static const char no_munge[] =
    N_("Slurm cannot authenticate you, probably because munge is down on this machine; "
       "tell your administrators.");
static const char unknown_cluster[] =
    N_("Slurm cannot find or reach that cluster; sacctmgr list cluster names them.");
static const char too_wide[] =
    N_("This site limits how much of its accounting can be read at once; ask for a shorter time.");
static const char bad_library[] =
    N_("sjtop-slurm does not match the installed Slurm; rebuild sjtop, or use --source cli.");

/* The first match wins, so causes come before their consequences. */
static const struct symptom {
    const char *words;
    enum query_status status;
    const char *message;
} symptoms[] = {
    {"accounting storage is disabled", QUERY_NO_ACCOUNTING,
     N_("Accounting is switched off on this cluster, so Slurm keeps no record of finished jobs; watch a job "
        "with "
        "sjtop while it runs instead.")},
    {"error while loading shared libraries: libslurm.", QUERY_FAILED, bad_library},
    {"Incompatible Slurm plugin", QUERY_FAILED, bad_library},
    {"Could not establish a configuration source", QUERY_NO_SLURM, no_slurm},
    {"Unable to process configuration file", QUERY_NO_SLURM, no_slurm},
    {"Munge encode failed", QUERY_UNREACHABLE, no_munge},
    {"authentication error", QUERY_UNREACHABLE, no_munge},
    {"Too wide of a date range", QUERY_TOO_WIDE, too_wide},
    {"Query result exceeds size limit", QUERY_TOO_WIDE, too_wide},
    {"Problem talking to the database", QUERY_UNREACHABLE, no_database},
    {"persistent connection", QUERY_UNREACHABLE, no_database},
    {"Unable to contact slurm controller", QUERY_UNREACHABLE, no_controller},
    {"Socket timed out", QUERY_UNREACHABLE, no_controller},
    {"Zero Bytes were transmitted", QUERY_UNREACHABLE, no_controller},
    {"Invalid job id", QUERY_NO_JOB, N_("Slurm does not know that job; check the id with sjtop list.")},
    {"No cluster '", QUERY_FAILED, unknown_cluster},
    {"Could not get cluster information", QUERY_FAILED, unknown_cluster},
    {"Invalid user", QUERY_FAILED, N_("Slurm does not know that user; check the name.")},
    {"Access/permission denied", QUERY_DENIED, N_("This cluster keeps that private from your account.")},
};

static const struct symptom *symptom_in(const char *errors)
{
    for (size_t i = 0; i < COUNT_OF(symptoms); i++)
        if (strcasestr(errors, symptoms[i].words))
            return &symptoms[i];
    return NULL;
}

char *failure_last_words(const char *errors)
{
    char *copy = xstrdup(errors);
    char *line = str_trim(copy);
    char *newline = strrchr(line, '\n');
    line = newline ? newline + 1 : line;
    char *tag = strstr(line, ": error: ");
    char *words = text_clean(tag ? tag + strlen(": error: ") : line);
    free(copy);
    return words;
}

bool failure_blames_bridge(const struct child_result *exit)
{
    const struct symptom *symptom = symptom_in(exit->errors);
    if (exit->status == 0 || exit->timed_out)
        return false;
    return !symptom || symptom->message == bad_library || symptom->message == no_slurm;
}

enum query_status failure_explain(const char *program, const struct child_result *exit, char **message)
{
    const struct symptom *symptom = symptom_in(exit->errors);
    /* Some releases of squeue and sacct report an unknown user or a lost database and still exit with 0. */
    if (exit->status == 0 &&
        (!symptom || (symptom->status != QUERY_FAILED && symptom->status != QUERY_TOO_WIDE &&
                      symptom->message != no_database)))
        return QUERY_OK;
    if (symptom) {
        *message = xstrdup(_(symptom->message));
        return symptom->status;
    }
    if (exit->timed_out) {
        *message = xstrdup(str_starts(program, "sacct") ? _(no_database) : _(no_controller));
        return QUERY_UNREACHABLE;
    }
    if (exit->status == CHILD_NOT_FOUND) {
        *message = xasprintf(
            _("Slurm's %s was not found; run sjtop on a login node, or load Slurm's module first."), program);
        return QUERY_NO_SLURM;
    }
    char *words = failure_last_words(exit->errors);
    *message = *words ? xasprintf(_("%s failed: %s"), program, words)
                      : xasprintf(_("%s failed without saying why; run sjtop doctor."), program);
    free(words);
    return QUERY_FAILED;
}
