/* What a job made of its CPUs and nodes. */
#include "judge/findings/rules.h"

#include "judge/wording.h"
#include "model/jobstats.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

static bool can_judge(const struct job_facts *facts)
{
    return facts->figures.cpu_doubt == DOUBT_NONE && facts_ran_long(facts);
}

static double cores_used(const struct job_facts *facts)
{
    return efficiency_cores(facts->job, &facts->figures);
}

static double asked_pct(const struct job_facts *facts)
{
    return percent_of(cores_used(facts), facts->context.asked_cpus);
}

/* One busy thread on each two-thread core, which many programs do best with. */
static bool fills_cores(const struct job_facts *facts)
{
    double pct = facts->figures.cpu_pct * facts->context.threads_per_core;
    return facts->context.threads_per_core > 1 && pct >= facts->config->findings_cpu_low && pct <= 102;
}

enum severity judge_cpu_low(const struct job_facts *facts)
{
    double pct = asked_pct(facts);
    if (!can_judge(facts) || !(pct < facts->config->findings_cpu_low) || fills_cores(facts))
        return SEVERITY_NONE;
    return pct < facts->config->findings_cpu_low_critical ? SEVERITY_CRITICAL : SEVERITY_WARNING;
}

static void say_fewer_cpus(const struct job_facts *facts, struct finding *finding, const char *otherwise)
{
    if (facts->context.whole_nodes)
        finding_say(finding, _("It has whole nodes, so pack more work into it, or use a shared partition."));
    else
        finding_say(finding, "%s", otherwise);
}

void explain_cpu_low(const struct job_facts *facts, struct finding *finding)
{
    const struct job *job = facts->job;
    struct label pct = format_pct(facts->figures.cpu_pct);
    finding_say(finding, _("It left much of its CPU time unused."));
    finding_set_brief(finding, _("CPUs underused"));
    if (facts->context.idles_on_purpose)
        finding_say(finding, _("That is usual for a session or a workflow's driver; keep such jobs small."));
    else if (job->gpus > 0)
        finding_say(finding, _("That is usual where GPUs do the work."));
    else if (cores_used(facts) < 0.5 || facts->context.asked_cpus == 1)
        finding_say(finding, _("Watch a run live to see what it waits for."));
    else if (!facts->verdicts[RULE_cpu_serial] && !facts->verdicts[RULE_nodes_idle] &&
             !facts->verdicts[RULE_cores_idle])
        say_fewer_cpus(facts, finding,
                       _("Ask for fewer CPUs, or check that the program is told how many it has."));
    if (job->cpus == 1)
        finding_say(finding, _("Its CPU was busy %s of the time."), pct.text);
    else if (cores_used(facts) < 0.05)
        finding_say(finding, _("Its %d CPUs were busy %s of the time."), job->cpus, pct.text);
    else
        finding_say(finding, _("On average %.1f of its %d CPUs were busy (%s)."), cores_used(facts),
                    job->cpus, pct.text);
}

enum severity judge_cpu_serial(const struct job_facts *facts)
{
    double cores = cores_used(facts);
    /* The sampler's count survives a kill, and exactly one busy CPU is no accident of lost time. */
    bool confirmed = facts->figures.cpu_doubt == DOUBT_KILLED && facts->figures.cpu_polled && cores > 0.9;
    if (!(can_judge(facts) || (confirmed && facts_ran_long(facts))) || facts->context.asked_cpus < 2 ||
        fills_cores(facts) || !(cores >= 0.5 && cores <= 1.1) || facts->figures.peak_cores > 1.25)
        return SEVERITY_NONE;
    const struct step *step = facts->figures.main_step;
    if (step && step->tasks > 1 ? step->max_cpu_s < 0.75 * step_cpu_s(step) : facts->job->starts_ranks)
        return SEVERITY_NONE; /* many tasks that each do a little */
    double pct = asked_pct(facts);
    if (pct >= facts->config->findings_cpu_low)
        return SEVERITY_NONE;
    return pct < facts->config->findings_cpu_low_critical ? SEVERITY_CRITICAL : SEVERITY_WARNING;
}

void explain_cpu_serial(const struct job_facts *facts, struct finding *finding)
{
    int idle = facts->job->cpus - 1;
    finding_say(finding, _("It runs as a serial program does."));
    say_fewer_cpus(facts, finding, _("Ask for one CPU, or start it in parallel, with srun or threads."));
    finding_say(finding, _("It kept about one of its %d CPUs busy."), facts->job->cpus);
    finding_set_brief(finding, ngettext("%d core idle", "%d cores idle", (unsigned long)idle), idle);
}

/* A step of one task a node, whose quietest task did nothing while its busiest worked. */
static const struct step *step_with_idle_node(const struct job_facts *facts)
{
    const struct step *step = facts->figures.main_step;
    if (!step || step->node_count < 2 || step->tasks != step->node_count || step->elapsed_s <= 0 ||
        step_cpu_s(step) < 0.9 * facts->figures.cpu_s)
        return NULL;
    double quietest = percent_of(step->min_cpu_s, (double)step->elapsed_s);
    bool others_work = step_cpu_s(step) > 0.25 * (double)step->elapsed_s;
    return others_work && quietest < facts->config->findings_nodes_idle ? step : NULL;
}

/* The nodes on which no step can have worked. */
static int32_t untouched_nodes(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    int64_t touched = 1; /* the batch script's */
    const struct step *batch = steps_find(&job->steps, "batch");
    /* A sample alone, which gives no count of nodes, lacks the steps that have ended. */
    if (job->node_count < 2 || !batch || !(job->accounted || batch->node_count > 0))
        return 0;
    VEC_EACH (step, &job->steps) {
        bool idle = step_cpu_s(step) < facts->config->findings_nodes_idle / 100 * (double)job->elapsed_s &&
                    (step_is_frame(step) || step->elapsed_s <= job->elapsed_s / 20);
        if (!idle && !str_eq(step->id, "batch") && !step_is_probe(step))
            touched += step->node_count > 0 ? step->node_count : job->node_count;
    }
    return (int32_t)MAX_OF(job->node_count - touched, 0);
}

/* How a running job's work is spread, where the nodes gave their own figures. */
struct spread {
    int32_t idle;
    const char *quietest, *busiest;
    double skew; /* the busiest node's work over the mean */
};

/* The CPU time of all steps, or NAN if one of them runs on nodes that have not told. */
static double cpu_s_if_told_by_node(const struct job *job)
{
    double sum = 0;
    VEC_EACH (step, &job->steps) {
        if (step_is_probe(step))
            continue;
        if (state_phase(step->state) != PHASE_ENDED && !step_is_frame(step) &&
            (!step->by_node.len || step->lacks_tasks || isnan(step_cpu_s(step))))
            return NAN;
        sum += fmax(step_cpu_s(step), 0);
    }
    return sum;
}

static struct spread spread_of(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    struct spread spread = {.idle = job->node_count};
    struct step_nodes nodes = {0};
    if (job->node_count > 1 && job->state == STATE_RUNNING)
        steps_by_node(&job->steps, &nodes);
    double cpu_s = 0;
    double cores = 0;
    double most = 0;
    VEC_EACH (node, &nodes) {
        cpu_s += node->cpu_s;
        cores += node->cores_so_far;
        if (100 * fmax(node->cores_so_far, node->cores_now) < facts->config->findings_nodes_idle)
            spread.quietest = node->name;
        else
            spread.idle--;
        if (node->cores_so_far > most) {
            most = node->cores_so_far;
            spread.busiest = node->name;
        }
    }
    VEC_FREE(&nodes);
    /* Steps that have ended may have worked anywhere. */
    if (most < 0.25 || spread.idle < 0 || !(cpu_s >= 0.9 * cpu_s_if_told_by_node(job)))
        return (struct spread){.skew = NAN};
    /* A node that does more than an even share of the CPUs could was probably given more of them. */
    spread.skew = most * job->node_count <= 1.05 * job->cpus ? most * job->node_count / cores : NAN;
    return spread;
}

/* The nodes that Jobstats saw no work on, on CPUs or GPUs. NAME gets the first. */
static int idle_by_jobstats(const struct job_facts *facts, struct label *name)
{
    struct jobstats stats = jobstats_of(facts->job);
    int idle = 0;
    VEC_EACH (node, &stats) {
        bool works =
            percent_of(node->cpu_s, (double)facts->job->elapsed_s) >= facts->config->findings_nodes_idle;
        VEC_EACH (gpu, &node->gpus)
            works |= !(gpu->pct < facts->config->findings_gpu_idle);
        if (!works && !idle++)
            str_copy(name->text, sizeof name->text, node->name);
    }
    jobstats_free(&stats);
    return idle;
}

enum severity judge_nodes_idle(const struct job_facts *facts)
{
    if (facts->job->node_count < 2 || !can_judge(facts) || cores_used(facts) < 0.25)
        return SEVERITY_NONE;
    if (facts->figures.from_jobstats & JOBSTATS_CPU)
        return idle_by_jobstats(facts, &(struct label){0}) ? SEVERITY_CRITICAL : SEVERITY_NONE;
    struct spread spread = spread_of(facts);
    bool idle =
        untouched_nodes(facts) || (spread.busiest ? spread.idle > 0 : step_with_idle_node(facts) != NULL);
    return idle ? SEVERITY_CRITICAL : SEVERITY_NONE;
}

void explain_nodes_idle(const struct job_facts *facts, struct finding *finding)
{
    struct spread spread = spread_of(facts);
    int idle = untouched_nodes(facts);
    if (facts->figures.from_jobstats & JOBSTATS_CPU) {
        struct label name = {0};
        idle = idle_by_jobstats(facts, &name);
        finding_say(finding, _("Jobstats saw no work on %d of its %d nodes, such as %s."), idle,
                    facts->job->node_count, name.text);
        finding_say(finding, _("Check that the program can use several nodes, or ask for fewer."));
    } else if (!idle && spread.idle) {
        idle = spread.idle;
        finding_say(finding, _("Slurm saw no work on %d of its %d nodes."), idle, facts->job->node_count);
        finding_say(finding, _("Check that the program can use several nodes, or ask for fewer."));
        if (spread.quietest)
            finding_say(finding, _("Node %s did next to nothing while %s worked."), spread.quietest,
                        spread.busiest);
    } else if (idle) {
        finding_say(finding, _("Slurm saw no work on %d of its %d nodes."), idle, facts->job->node_count);
        finding_say(finding, _("Start the program with srun, or ask for one node. A batch script runs on the "
                               "first node only, and work through ssh is not counted."));
    } else {
        idle = 1;
        finding_say(finding,
                    _("The task on node %s did next to nothing while others worked. Check that the program "
                      "can use several nodes, or ask for fewer."),
                    str_or(step_with_idle_node(facts)->min_cpu_node, "?"));
    }
    finding_set_brief(finding, ngettext("%d node idle", "%d nodes idle", (unsigned long)idle), idle);
}

/* The CPUs that no step was given, where the steps did the work and ran one after another. */
static int32_t unstepped_cpus(const struct job_facts *facts)
{
    const struct job *job = facts->job;
    if (facts->figures.from_jobstats & JOBSTATS_CPU) /* it also sees work outside the steps, as through ssh */
        return 0;
    int32_t widest = 0;
    int64_t lasted = 0;
    VEC_EACH (step, &job->steps) {
        if (step_is_probe(step))
            continue;
        if (step_is_frame(step) ? !(step_cpu_s(step) < 0.05 * (double)job->elapsed_s)
                                : step->cpus <= 0 || step->elapsed_s < 0)
            return 0;
        if (!step_is_frame(step)) {
            widest = MAX_OF(widest, step->cpus);
            lasted += MIN_OF(step->elapsed_s, INT32_MAX);
        }
    }
    bool confined = widest > 0 && lasted <= job->elapsed_s && cores_used(facts) <= 1.05 * widest;
    return confined ? MAX_OF(facts->context.asked_cpus - widest, 0) : 0;
}

enum severity judge_cores_idle(const struct job_facts *facts)
{
    bool explained = facts->verdicts[RULE_cpu_serial] || facts->verdicts[RULE_nodes_idle];
    return !explained && cores_used(facts) > 0.5 && judge_cpu_low(facts) && unstepped_cpus(facts)
               ? judge_cpu_low(facts)
               : SEVERITY_NONE;
}

void explain_cores_idle(const struct job_facts *facts, struct finding *finding)
{
    int idle = unstepped_cpus(facts);
    finding_say(finding, _("No step was given %d of its %d CPUs."), idle, facts->job->cpus);
    say_fewer_cpus(facts, finding, _("Pass --ntasks or --cpus-per-task on to srun, or ask for fewer CPUs."));
    finding_set_brief(finding, ngettext("%d core idle", "%d cores idle", (unsigned long)idle), idle);
}

enum severity judge_cpu_oversubscribed(const struct job_facts *facts)
{
    bool over = facts->figures.cpu_doubt == DOUBT_TOO_HIGH && facts->figures.cpu_pct > 150;
    return over && facts_ran_long(facts) ? SEVERITY_WARNING : SEVERITY_NONE;
}

void explain_cpu_oversubscribed(const struct job_facts *facts, struct finding *finding)
{
    finding_say(finding,
                _("It seems to have kept %.1f CPUs busy with %d allocated, at other jobs' cost. Set its "
                  "thread count to $SLURM_CPUS_PER_TASK, or ask for more CPUs."),
                cores_used(facts), facts->job->cpus);
    finding_set_brief(finding, _("too many threads"));
}

static double cpu_skew(const struct job_facts *facts)
{
    const struct step *step = facts->figures.main_step;
    if (!step || step->tasks < 2 || !can_judge(facts) || step->max_cpu_s < 0.25 * (double)step->elapsed_s)
        return NAN;
    return step->max_cpu_s * step->tasks / step_cpu_s(step);
}

static double mem_skew(const struct job_facts *facts)
{
    const struct step *step = facts->figures.main_step;
    if (!step || step->tasks < 2 || step->sampled || step->max_rss_bytes < GIB)
        return NAN;
    double mean =
        step->mem_total_bytes > 0 ? (double)step->mem_total_bytes / step->tasks : (double)step->ave_rss_bytes;
    return mean > 0 ? (double)step->max_rss_bytes / mean : NAN;
}

enum severity judge_imbalance(const struct job_facts *facts)
{
    double limit = facts->config->findings_imbalance;
    if (!facts_ran_long(facts) || facts->verdicts[RULE_cpu_serial] || facts->verdicts[RULE_nodes_idle])
        return SEVERITY_NONE;
    if (cpu_skew(facts) >= limit || (can_judge(facts) && spread_of(facts).skew >= limit))
        return SEVERITY_WARNING;
    return mem_skew(facts) >= limit ? SEVERITY_INFO : SEVERITY_NONE;
}

void explain_imbalance(const struct job_facts *facts, struct finding *finding)
{
    const struct step *step = facts->figures.main_step;
    struct spread spread = spread_of(facts);
    if (spread.skew >= facts->config->findings_imbalance &&
        !(cpu_skew(facts) >= facts->config->findings_imbalance))
        finding_say(finding,
                    _("Node %s did %.1f times the mean work of the job's %d nodes. Spread the work more "
                      "evenly, or use fewer nodes."),
                    spread.busiest, spread.skew, facts->job->node_count);
    else if (cpu_skew(facts) >= facts->config->findings_imbalance)
        finding_say(finding,
                    _("The busiest of the %d tasks of step %s did %.1f times their mean work. Spread the "
                      "work more evenly, or use fewer tasks."),
                    step->tasks, step->id, cpu_skew(facts));
    else
        finding_say(finding,
                    _("The largest of the %d tasks of step %s held %s, %.1f times their mean. Size memory "
                      "for the node that has it."),
                    step->tasks, step->id, format_size(step->max_rss_bytes).text, mem_skew(facts));
    finding_set_brief(finding, _("uneven tasks"));
}

enum severity judge_hyperthreads(const struct job_facts *facts)
{
    return fills_cores(facts) && facts->figures.cpu_pct < facts->config->findings_cpu_low ? SEVERITY_INFO
                                                                                          : SEVERITY_NONE;
}

void explain_hyperthreads(const struct job_facts *facts, struct finding *finding)
{
    int threads = facts->context.threads_per_core;
    finding_say(finding,
                _("Its cores were well used. A core counts as %d CPUs here, so one thread on each reads as "
                  "%d%%. Asking for fewer would not help."),
                threads, 100 / threads);
    finding_set_brief(finding, _("one thread a core"));
}
