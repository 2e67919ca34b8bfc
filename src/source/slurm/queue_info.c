#include "source/slurm/queue_info.h"

#include "model/tres.h"
#include "source/slurm/earlier_runs.h"
#include "source/slurm/queue.h"
#include "source/slurm/runs.h"
#include "util/buf.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>

static double number_in(const char *text)
{
    char *end = NULL;
    double number = strtod(str_or(text, ""), &end);
    return str_empty(text) || end == text || !isfinite(number) ? NAN : number;
}

/* Cuts LINE at each '|' into COUNT trimmed cells. False if it has fewer. No name in these tables holds one.
 */
static bool cut(char *line, char **cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!line)
            return false;
        cells[i] = str_trim(strsep(&line, "|"));
    }
    return true;
}

static void read_grant(struct queue_info_request *request, char *line)
{
    char *cells[4];
    if (cut(line, cells, COUNT_OF(cells)))
        VEC_PUSH(&request->fresh.grants, ((struct grant){xstrdup(cells[0]), xstrdup(cells[1]),
                                                         xstrdup(cells[2]), xstrdup(cells[3])}));
}

static void read_factors(struct queue_info_request *request, char *line)
{
    char *cells[3 + FACTOR_COUNT];
    if (!cut(line, cells, COUNT_OF(cells)) || parse_count(cells[0]) != request->raw_id)
        return;
    struct factors *factors = VEC_ADD(&request->fresh.factors);
    factors->partition = xstrdup(cells[1]);
    factors->total = number_in(cells[2]);
    for (size_t i = 0; i < FACTOR_COUNT; i++)
        factors->points[i] = number_in(cells[3 + i]);
    const char *each = cells[3 + FACTOR_TRES];
    factors->points[FACTOR_TRES] = 0;
    for (struct tres_item item; tres_next(&each, &item);)
        factors->points[FACTOR_TRES] += number_in(item.value);
}

static void read_share(struct queue_info_request *request, char *line)
{
    char *cells[5];
    if (!cut(line, cells, COUNT_OF(cells)) || !str_eq(cells[1], request->user))
        return;
    VEC_EACH (share, &request->fresh.shares)
        if (str_eq(share->account, cells[0]))
            return;
    VEC_PUSH(&request->fresh.shares, ((struct share){xstrdup(cells[0]), number_in(cells[2]), NAN, NAN}));
}

static void read_account_share(struct queue_info_request *request, char *line)
{
    char *cells[5];
    if (cut(line, cells, COUNT_OF(cells)) && !*cells[1])
        VEC_EACH (share, &request->fresh.shares)
            if (str_eq(share->account, cells[0])) {
                share->account_share = number_in(cells[3]);
                share->account_usage = number_in(cells[4]);
            }
}

static void read_excluded(struct queue_info_request *request, char *line)
{
    char *cells[2];
    if (cut(line, cells, COUNT_OF(cells)) && parse_count(cells[0]) == request->raw_id && *cells[1] &&
        !request->fresh.excluded_nodes)
        request->fresh.excluded_nodes = xstrdup(cells[1]);
}

static void read_lines(struct queue_info_request *request, const char *text,
                       void (*read)(struct queue_info_request *, char *))
{
    struct strings lines = {0};
    strings_split(&lines, text, "\n");
    VEC_EACH (line, &lines)
        read(request, *line);
    strings_free(&lines);
}

static void adopt(struct queue_info_request *request, const char *text)
{
    struct queue_info *into = request->queue_info;
    struct queue_info *fresh = &request->fresh;
    queue_info_forget(into, request->part);
    into->known |= 1U << request->part;
    switch (request->part) {
    case QUEUE_INFO_GROUPS:
        into->groups = xstrndup(text, strcspn(text, "\n"));
        break;
    case QUEUE_INFO_GRANTS:
        read_lines(request, text, read_grant);
        into->grants = fresh->grants;
        break;
    case QUEUE_INFO_FACTORS:
        read_lines(request, text, read_factors);
        into->factors = fresh->factors;
        break;
    case QUEUE_INFO_SHARES:
        read_lines(request, text, read_share);
        read_lines(request, text, read_account_share);
        into->shares = fresh->shares;
        break;
    case QUEUE_INFO_EXCLUDED:
        read_lines(request, text, read_excluded);
        into->excluded_nodes = fresh->excluded_nodes;
        break;
    case QUEUE_INFO_QUEUE:
        into->queue = fresh->queue;
        break;
    default:
        *(request->part == QUEUE_INFO_EARLIER ? &into->earlier : &into->awaited) = fresh->queue;
    }
    *fresh = (struct queue_info){0};
}

static void take_job(void *context, struct job *job)
{
    struct queue_info_request *request = context;
    steps_free(&job->steps);
    jobs_add(&request->fresh.queue, job);
}

static void take_end(void *context, const struct query_result *result)
{
    struct queue_info_request *request = context;
    if (result->status == QUERY_OK)
        adopt(request, result->output);
    request->on_done(request->context, result);
}

static void write_command(const struct slurm *slurm, enum queue_info_part part, const char *user,
                          const struct job *job, struct strings *argv)
{
    if (part == QUEUE_INFO_GROUPS) {
        strings_add_all(argv, "id", "-Gn", "--", user, NULL);
    } else if (part == QUEUE_INFO_GRANTS) {
        strings_add_all(argv, "sacctmgr", "--noheader", "--parsable2", "show", "associations",
                        "format=Account,Partition,QOS,DefaultQOS", NULL);
        strings_addf(argv, "users=%s", user);
        const char *cluster = site_setting(&slurm->site, "ClusterName");
        if (cluster)
            strings_addf(argv, "clusters=%s", cluster);
    } else if (part == QUEUE_INFO_EXCLUDED) {
        /* Before Slurm 24.05 the --Format that the job's other details come through has no such column. */
        strings_add_all(argv, "squeue", "--all", "--noheader", "--format=%A|%x", NULL);
        strings_addf(argv, "--jobs=%u", job ? job->raw_id : 0);
        slurm_add_cluster_or_local(slurm, argv);
    } else if (part == QUEUE_INFO_FACTORS) {
#define X(name, key, letter) "|%" letter
        strings_add_all(argv, "sprio", "--noheader", "--format=%i|%r|%Y" PRIORITY_FACTORS(X), NULL);
#undef X
        strings_addf(argv, "--jobs=%u", job ? job->raw_id : 0);
        slurm_add_cluster_or_local(slurm, argv);
    } else {
        strings_add_all(argv, "sshare", "--noheader", "--parsable2",
                        "--format=Account,User,FairShare,NormShares,EffectvUsage", NULL);
        strings_addf(argv, "--users=%s", user);
        slurm_add_cluster(slurm, argv);
    }
}

/* The job numbers in "afterok:12(failed),afterany:15_*(unfulfilled)". */
static char *awaited_ids(const char *dependency)
{
    struct buf ids = {0};
    for (const char *at = str_or(dependency, ""); ids.len < 2000 && (at = strchr(at, ':'));) {
        at++;
        if (isdigit((unsigned char)*at))
            buf_printf(&ids, "%s%ld", ids.len ? "," : "", strtol(at, NULL, 10));
    }
    return buf_take(&ids);
}

static struct query *ask_for_jobs(struct slurm *slurm, struct queue_info_request *request,
                                  const struct job *job)
{
    if (request->part == QUEUE_INFO_EARLIER)
        return job->name ? earlier_runs_ask(slurm, job, take_job, take_end, request) : NULL;
    char *ids = awaited_ids(job->dependency);
    struct query *query =
        *ids ? runs_load(slurm, RUNS_ACCOUNTED, &(struct job_filter){.ids = ids}, take_job, take_end, request)
             : NULL;
    free(ids);
    return query;
}

struct query *queue_info_ask(struct slurm *slurm, struct queue_info_request *request, const char *user,
                             const struct job *job)
{
    enum queue_info_part part = request->part;
    queue_info_free(&request->fresh);
    str_copy(request->user, sizeof request->user, user);
    str_copy(request->queue_info->other_cluster, sizeof request->queue_info->other_cluster,
             str_or(slurm->cluster, str_or(slurm->name, "")));
    request->raw_id = job ? job->raw_id : 0;
    if (part == QUEUE_INFO_QUEUE)
        return runs_load(slurm, RUNS_QUEUED, &(struct job_filter){0}, take_job, take_end, request);
    if (part == QUEUE_INFO_EARLIER || part == QUEUE_INFO_AWAITED)
        return job ? ask_for_jobs(slurm, request, job) : NULL;
    struct query_spec spec = {.on_done = take_end, .context = request};
    write_command(slurm, part, user, job, &spec.command);
    return query_start(slurm, &spec);
}

int queue_info_cost(const struct slurm *slurm, enum queue_info_part part)
{
    if (part == QUEUE_INFO_QUEUE)
        return queue_cost(slurm);
    return part == QUEUE_INFO_FACTORS || part == QUEUE_INFO_EXCLUDED ? 2 : part == QUEUE_INFO_SHARES;
}
