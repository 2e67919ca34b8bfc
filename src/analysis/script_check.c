#include "analysis/script_check.h"

#include "analysis/check_host.h"
#include "judge/usage/balance.h"
#include "judge/usage/script_cost.h"
#include "source/slurm/runs.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/paths.h"
#include "util/str.h"

enum { PARSE_TIMEOUT_MS = 10000 };

/* bash writes "bash: line 4: syntax error near ...", after any warnings. */
static void take_complaint(void *context, const struct child_result *result)
{
    struct script_check *check = context;
    struct strings lines = {0};
    if (result->status > 0 && result->status < CHILD_CANNOT_RUN)
        strings_split(&lines, str_or(result->errors, ""), "\n");
    VEC_EACH (line, &lines) {
        char *rest = strstr(*line, ": line ");
        long number = rest ? strtol(rest + strlen(": line "), &rest, 10) : 0;
        if (!check->complaint && number > 0 && str_starts(rest, ": ") && !str_starts(rest, ": warning")) {
            check->complaint = xstrdup(rest + 2);
            check->complaint_line = (int)number;
        }
    }
    strings_free(&lines);
    check->bash = NULL;
}

/* With -n, a shopt in the script takes no effect. The bare environment keeps BASH_ENV from being run. */
static void ask_bash(struct script_check *check)
{
    struct strings argv = {0};
    struct strings envp = {0};
    char *bash = path_find_program("bash");
    if (!bash)
        return;
    strings_add_all(&argv, bash, "--norc", "-n", "-O", "extglob", NULL);
    strings_add(&envp, "LC_ALL=C");
    check->bash = child_start(&(struct child_spec){.argv = argv.at,
                                                   .envp = envp.at,
                                                   .deadline_ms = PARSE_TIMEOUT_MS,
                                                   .with_input = true,
                                                   .keeps_output = true,
                                                   .on_exit = take_complaint,
                                                   .context = check});
    child_write(check->bash, check->text, strlen(check->text));
    child_close_input(check->bash);
    strings_free(&envp);
    strings_free(&argv);
    free(bash);
}

/* Each answer says what else is worth asking. Returns whether all are in. */
static bool ask_site(struct script_check *check)
{
    const struct site *site = check->source->site;
    bool accounted = site_setting_has(site, "AccountingStorageType", "slurmdbd");
    bool reached = site_knows(site, SITE_PARTITIONS);
    unsigned needed = reached ? SITE_FOR_FINDINGS : SITE_BIT(SITE_PARTITIONS);
    needed |= accounted ? SITE_BIT(SITE_LIMITS) : 0;
    check->facts.for_command = true;
    /* Without the rules of the QOSes, what they could lift is only a warning. */
    site_watch_start(&check->facts, check->source, needed | (accounted ? SITE_BIT(SITE_QOS_RULES) : 0),
                     check->user);
    if (reached)
        site_watch_queue(&check->facts, check->source,
                         1U << QUEUE_INFO_GROUPS | (accounted ? 1U << QUEUE_INFO_GRANTS : 0), NULL);
    return site_watch_is_done(&check->facts);
}

static void take_job(void *context, struct job *job)
{
    jobs_add(&((struct script_check *)context)->queue, job);
}

static void queue_done(void *context, const struct query_result *result)
{
    struct script_check *check = context;
    check->query = NULL;
    check->has_queue = result->status == QUERY_OK;
}

/* Only where there is a budget that its jobs could spend. */
static void ask_queue(struct script_check *check)
{
    struct balances balances = {0};
    balances_of_user(&balances, check->source->site, &check->facts.queue_info, check->user, NULL);
    struct job_filter whose = {.user = check->source->config->site_all_users ? NULL : check->user};
    if (balances.len)
        check->query = runs_load(check->source->slurm, RUNS_QUEUED, &whose, take_job, queue_done, check);
    balances_free(&balances);
}

static void judge(struct script_check *check)
{
    const struct site *site = check->source->site;
    struct check_setup setup = {.site = site,
                                .queue_info = &check->facts.queue_info,
                                .user = check->user,
                                .job = check->job,
                                .complaint = check->complaint,
                                .complaint_line = check->complaint_line};
    if (!check->job) {
        setup.lacks = check_host_lacks;
        setup.read_file = check_host_read;
        setup.on_cluster =
            site_knows(site, SITE_PARTITIONS) && str_eq(check->user, check->source->slurm->user);
    }
    check_script(check->text, check->len, &setup, &check->findings, &check->request);
    check->request.exclusive |= site_whole_nodes(site, site_partition(site, check->request.partitions));
    struct directives directives;
    directives_read(&directives, check->text, site_version(site));
    check->cost = script_cost(
        &directives,
        &(struct cost_setup){site, setup.queue_info, check->has_queue ? &check->queue : NULL, check->user},
        check->job ? NULL : &check->findings);
    directives_free(&directives);
    findings_drop(&check->findings, check->source->config->findings_ignore);
    const struct feed *rules = &check->facts.parts[SITE_QOS_RULES].feed;
    const char *error = site_watch_error(&check->facts);
    check->unchecked = check->offline ? _("--offline was given.") : error == rules->error ? NULL : error;
}

bool script_check_update(struct script_check *check)
{
    bool asks = !check->offline && !check->job;
    if (check->stage == CHECK_NEW) {
        ask_bash(check);
        check->stage++;
    }
    if (check->stage == CHECK_SITE && (!asks || ask_site(check))) {
        if (asks)
            ask_queue(check);
        check->stage++;
    }
    if (check->stage == CHECK_QUEUE && !check->query && !check->bash) {
        judge(check);
        check->stage++;
    }
    return check->stage == CHECK_DONE;
}

void script_check_clear(struct script_check *check)
{
    child_abandon(check->bash);
    query_cancel(check->query);
    site_watch_stop(&check->facts);
    findings_free(&check->findings);
    jobs_free(&check->queue);
    free(check->complaint);
    *check = (struct script_check){0};
}
