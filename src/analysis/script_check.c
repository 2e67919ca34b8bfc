#include "analysis/script_check.h"

#include "analysis/check_host.h"
#include "analysis/storage_check.h"
#include "judge/usage/balance.h"
#include "judge/usage/script_cost.h"
#include "source/script_file.h"
#include "source/slurm/runs.h"
#include "source/storage/storage_watch.h"
#include "util/child.h"
#include "util/i18n.h"
#include "util/paths.h"
#include "util/str.h"
#include "wire/pack.h"

#include <unistd.h>

enum { CHILD_TIMEOUT_MS = 10000 };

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
    check->child = NULL;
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
    check->child = child_start(&(struct child_spec){.argv = argv.at,
                                                    .envp = envp.at,
                                                    .deadline_ms = CHILD_TIMEOUT_MS,
                                                    .with_input = true,
                                                    .keeps_output = true,
                                                    .on_exit = take_complaint,
                                                    .context = check});
    child_write(check->child, check->text, strlen(check->text));
    child_close_input(check->child);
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
                                .edited = check->edited.data != NULL,
                                .complaint = check->complaint,
                                .complaint_line = check->complaint_line};
    struct directives directives;
    directives_read(&directives, check->text, site_version(site));
    /* A job's directory has the script's --chdir in it already. */
    if (!check->job || (setup.edited && !directives_find(&directives, "chdir") &&
                        chdir(str_or(check->job->work_dir, "")) == 0)) {
        setup.lacks = check_host_lacks;
        setup.read_file = check_host_read;
        setup.on_cluster =
            site_knows(site, SITE_PARTITIONS) && str_eq(check->user, check->source->slurm->user);
    }
    check_script(check->text, check->len, &setup, &check->findings, &check->request);
    check->request.exclusive |= site_whole_nodes(site, site_partition(site, check->request.partitions));
    check->allocation =
        script_allocation(&directives, &(struct cost_setup){site, setup.queue_info, NULL, check->user});
    check->request = allocation_request(&check->request, &check->allocation.likely);
    check->cost = script_cost(
        &directives,
        &(struct cost_setup){site, setup.queue_info, check->has_queue ? &check->queue : NULL, check->user},
        check->job ? NULL : &check->findings);
    directives_free(&directives);
    if (setup.on_cluster && !check->job)
        storage_check_script(check->source, check->text, &check->findings);
    findings_drop(&check->findings, check->source->config->findings_ignore);
    const struct feed *rules = &check->facts.parts[SITE_QOS_RULES].feed;
    const char *error = site_watch_error(&check->facts);
    check->unchecked = check->offline ? _("--offline was given.") : error == rules->error ? NULL : error;
}

static int read_edited(void *context)
{
    struct script_check *check = context;
    int error = buf_read_file(&check->edited, check->job->script_path, MAX_SCRIPT);
    pack_items(buf_str(&check->edited), check->edited.len + 1, 1);
    return error != 0;
}

static int judge_edited(void *context)
{
    struct script_check *check = context;
    judge(check);
    PACK(&check->findings);
    PACK_VEC(&check->findings);
    VEC_EACH (finding, &check->findings)
        pack_text(finding->message);
    return 0;
}

static void take_edited(void *context, const struct child_result *result)
{
    struct script_check *check = context;
    const char *from = result->output;
    check->child = NULL;
    check->failed = result->status != 0;
    if (check->failed) {
        check->stage = CHECK_DONE;
    } else if (check->stage == CHECK_TEXT) {
        buf_add(&check->edited, from, result->output_len);
        check->text = check->edited.data;
        check->len = result->output_len - 1;
    } else {
        UNPACK(&from, &check->findings);
        UNPACK_VEC(&from, &check->findings);
        VEC_EACH (finding, &check->findings) {
            finding->brief = NULL;
            finding->message = unpack_text(&from);
        }
    }
}

/* The dashboard must outlast a filesystem that hangs. */
static void in_child(struct script_check *check, int (*run)(void *context))
{
    check->child = child_start(&(struct child_spec){.run = run,
                                                    .deadline_ms = CHILD_TIMEOUT_MS,
                                                    .keeps_output = true,
                                                    .on_exit = take_edited,
                                                    .context = check});
}

/* Returns whether the stage is over. */
static bool advance(struct script_check *check)
{
    bool asks = !check->offline && !check->job;
    if (check->stage == CHECK_NEW && !check->text) {
        check->facts.once = true;
        site_watch_start(&check->facts, check->source, SITE_FOR_FINDINGS, check->user);
        in_child(check, read_edited);
    } else if (check->stage == CHECK_SITE) {
        if (!(asks ? ask_site(check) : site_watch_is_done(&check->facts)))
            return false;
        if (asks) {
            ask_queue(check);
            storage_check_script(check->source, check->text, NULL);
        }
    } else if (check->child || check->query || (asks && !storage_watch_is_done(check->source->storage))) {
        return false;
    } else if (check->stage == CHECK_TEXT) {
        ask_bash(check);
    } else if (check->stage == CHECK_QUEUE && check->edited.data) {
        in_child(check, judge_edited);
    } else if (check->stage == CHECK_QUEUE) {
        judge(check);
    }
    return true;
}

bool script_check_update(struct script_check *check)
{
    while (check->stage != CHECK_DONE && advance(check))
        check->stage++;
    return check->stage == CHECK_DONE;
}

void script_check_clear(struct script_check *check)
{
    child_abandon(check->child);
    query_cancel(check->query);
    site_watch_stop(&check->facts);
    findings_free(&check->findings);
    jobs_free(&check->queue);
    buf_free(&check->edited);
    free(check->complaint);
    *check = (struct script_check){0};
}
