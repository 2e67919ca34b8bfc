#include "cli/command.h"
#include "model/hostlist.h"
#include "show/export/json.h"
#include "show/export/link.h"
#include "util/i18n.h"
#include "util/intern.h"
#include "util/loop.h"
#include "util/map.h"
#include "util/units.h"

/* An array or a heterogeneous job gets one link, over all the time and the nodes of its parts that have run.
 */
static struct job *merge(const struct jobs *jobs)
{
    struct job *whole = job_copy(jobs->at[0]);
    struct strings all = {0};
    struct strings distinct = {0};
    struct map seen = {0};
    bool first = true;
    VEC_EACH (each, jobs) {
        const struct job *job = *each;
        if (job_phase(job) == PHASE_WAITING || !job->nodes || job->start <= 0)
            continue;
        whole->state = first ? job->state : whole->state; /* running ones come first */
        whole->start = first ? job->start : MIN_OF(whole->start, job->start);
        whole->end = MAX_OF(whole->end, job->end);
        hostlist_expand(job->nodes, &all);
        first = false;
    }
    VEC_EACH (name, &all) {
        if (!map_get(&seen, *name))
            strings_add(&distinct, *name);
        map_put(&seen, *name, *name);
    }
    struct buf nodes = {0};
    hostlist_fold(&distinct, &nodes);
    intern_set(&whole->nodes, nodes.data);
    if (jobs->len > 1) {
        intern_set(&whole->id, format_count(whole->key.base).text);
        whole->raw_id = whole->key.base;
    }
    buf_free(&nodes);
    map_free(&seen);
    strings_free(&distinct);
    strings_free(&all);
    return whole;
}

static int run(struct invocation *call)
{
    struct jobs jobs = {0};
    int status = cli_find_jobs(call, call->arguments.at[0], &jobs);
    if (status != EXIT_DONE)
        return status;
    struct job *job = merge(&jobs);
    char *why = NULL;
    char *url = link_fill(call->config.grafana_url, job, clock_now(), cli_option(call, "follow"), &why);
    if (!url) {
        status = cli_fail("%s", why);
    } else if (call->json) {
        struct json json = json_begin(stdout);
        json_string(&json, "id", job->id);
        json_string(&json, "url", url);
        json_end_object(&json);
    } else {
        puts(url);
    }
    free(url);
    free(why);
    job_free(job);
    jobs_free(&jobs);
    return status;
}

static const struct option_spec options[] = {
    {"follow", 'f', NULL, N_("for a running job, a link whose graphs keep up with the present")},
    {0},
};

const struct command command_link = {.name = "link",
                                     .usage = N_("JOB"),
                                     .summary = N_("the job's address on the site's Grafana"),
                                     .options = options,
                                     .min_arguments = 1,
                                     .max_arguments = 1,
                                     .run = run};
