#include "source/slurm/sluid.h"

#include "model/job_id.h"
#include "source/slurm/query.h"
#include "util/alloc.h"
#include "util/i18n.h"

struct answer {
    struct outcome outcome;
    char *id;
};

static void take_id(void *context, char *const *cells)
{
    struct answer *answer = context;
    struct job_id key;
    const char *rest = job_id_parse(cells[0], &key);
    if (rest && !*rest && !answer->id)
        answer->id = xstrdup(cells[0]);
}

static void ask(struct slurm *slurm, struct query_spec *spec, const char *sluid, struct answer *answer)
{
    strings_addf(&spec->command, "--jobs=%s", sluid);
    slurm_add_cluster(slurm, &spec->command);
    spec->on_row = take_id;
    spec->on_done = outcome_set;
    spec->context = answer;
    query_start(slurm, spec);
    outcome_wait(&answer->outcome);
}

char *sluid_find_job(struct slurm *slurm, const char *sluid, char **error)
{
    static const char *const columns[] = {"JobArrayID"};
    struct answer queued = {0};
    struct answer accounted = {0};
    struct query_spec spec = query_table(columns, 1);
    strings_add_all(&spec.command, "squeue", "--all", "--states=all", NULL);
    query_add_format(&spec);
    ask(slurm, &spec, sluid, &queued);
    if (!queued.id) {
        spec = query_table(columns, 1);
        strings_add_all(&spec.command, "sacct", "--allusers", "--allocations", "--duplicates", "--noheader",
                        "--parsable", "--format=JobID", NULL);
        strings_addf(&spec.command, "--delimiter=%s", spec.separator);
        spec.may_be_slow = true;
        ask(slurm, &spec, sluid, &accounted);
    }
    char *id = queued.id ? queued.id : accounted.id;
    const struct outcome *worst =
        queued.outcome.status == QUERY_UNREACHABLE ? &queued.outcome : &accounted.outcome;
    if (!id && (worst->status == QUERY_UNREACHABLE || worst->status == QUERY_NO_SLURM))
        *error = xstrdup(worst->message);
    else if (!id)
        *error = xasprintf(_("Slurm knows no job with the SLUID %s; before Slurm 26.05, give the job's id."),
                           sluid);
    free(queued.outcome.message);
    free(accounted.outcome.message);
    return id;
}
