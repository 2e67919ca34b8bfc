#include "source/slurm/action.h"

#include "source/slurm/failure.h"
#include "util/buf.h"
#include "util/str.h"

struct query *action_start(struct slurm *slurm, const struct action_request *request, query_done *on_done,
                           void *context)
{
    static const char *const verbs[] = {
        [CHANGE_HOLD] = "uhold", [CHANGE_RELEASE] = "release", [CHANGE_REQUEUE] = "requeue"};
    static const char *const reaches[] = {[REACH_SCRIPT] = "--batch", [REACH_ALL] = "--full"};
    struct query_spec spec = {.on_done = on_done, .context = context};
    const char *verb = verbs[request->change];
    strings_add(&spec.command, verb ? "scontrol" : "scancel");
    slurm_add_cluster(slurm, &spec.command);
    /* Without --verbose, scancel says nothing about a job that has ended already. */
    strings_add(&spec.command, verb ? verb : "--verbose");
    if (request->change == CHANGE_SIGNAL) {
        strings_addf(&spec.command, "--signal=%s", request->signal);
        strings_add_all(&spec.command, reaches[request->reach], NULL);
    }
    VEC_EACH (id, &request->ids)
        strings_add(&spec.command, *id);
    return query_start(slurm, &spec);
}

struct query *action_run(struct slurm *slurm, const struct strings *argv, query_done *on_done, void *context)
{
    struct query_spec spec = {.on_done = on_done, .context = context};
    strings_add(&spec.command, argv->at[0]);
    slurm_add_cluster(slurm, &spec.command);
    for (size_t i = 1; i < argv->len; i++)
        strings_add(&spec.command, argv->at[i]);
    return query_start(slurm, &spec);
}

char *action_refusal(const struct query_result *result)
{
    enum { MAX_LINES = 3 };
    struct strings lines = {0};
    struct buf words = {0};
    strings_split(&lines, result->errors, "\n");
    int kept = 0;
    VEC_EACH (line, &lines) {
        bool is_chatter = str_starts(*line, "scancel: ") && !strstr(*line, "error: ");
        if (is_chatter || kept++ >= MAX_LINES)
            continue;
        char *refusal = failure_last_words(*line);
        buf_join(&words, "; ", refusal);
        free(refusal);
    }
    strings_free(&lines);
    if (kept > MAX_LINES)
        buf_puts(&words, "; ...");
    if (!words.len && result->message)
        buf_puts(&words, result->message);
    return words.len ? buf_take(&words) : NULL;
}

void action_terminal_command(const struct slurm *slurm, const struct job *job, const char *node,
                             const struct strings *program, struct strings *argv)
{
    strings_add_all(argv, "srun", "--overlap", "--pty", "--nodes=1", "--ntasks=1", "--mem=0",
                    "--cpu-bind=none", "--mpi=none", "--immediate=10", "--job-name=" PROBE_STEP_NAME, NULL);
    slurm_add_cluster(slurm, argv);
    strings_addf(argv, "--jobid=%u", job->key.kind == ID_HET ? job->key.base : job->raw_id);
    if (job->key.kind == ID_HET)
        strings_addf(argv, "--het-group=%u", job->key.index);
    strings_addf(argv, "--nodelist=%s", node);
    if (job->detail && job->detail->work_dir)
        strings_addf(argv, "--chdir=%s", job->detail->work_dir);
    VEC_EACH (word, program)
        strings_add(argv, *word);
}
