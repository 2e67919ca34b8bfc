#include "show/export/job_seff.h"

#include "judge/findings/efficiency.h"
#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

#include <inttypes.h>

static struct label seff_size(double bytes)
{
    const char *prefix = bytes > 0 ? "KMGTPE" : "M";
    double value = fmax(bytes, 0) / KIB;
    for (; value >= KIB && prefix[1]; prefix++)
        value /= KIB;
    struct label label;
    snprintf(label.text, sizeof label.text, "%.2f %cB", value, *prefix);
    return label;
}

static void put_clean(FILE *out, const char *before, const char *text)
{
    char *clean = text_clean(str_or(text, ""));
    fprintf(out, "%s%s", before, clean);
    free(clean);
}

/* seff adds no steps, leaves none out, and shows what was not measured as zero. */
static void put_usage(FILE *out, const struct job *job, int32_t cpus, int32_t nodes)
{
    double cpu_s = 0;
    const struct step *largest = NULL;
    VEC_EACH (step, &job->steps) {
        cpu_s += fmax(step->total_cpu_s, 0);
        if (!largest || step_mem_bytes(step) > step_mem_bytes(largest))
            largest = step;
    }
    cpu_s = round(fmin(job->total_cpu_s > 0 ? job->total_cpu_s : cpu_s, 1e18));
    double elapsed_s = (double)MAX_OF(job->elapsed_s, 0);
    double core_s = fmin(elapsed_s * cpus, 1e18);
    double used = largest ? fmax((double)step_mem_bytes(largest), 0) : 0;
    double given = (double)MAX_OF(job->mem_alloc_bytes, 0);
    bool per_cpu = str_ends(job->req_mem, "c");
    fprintf(out, "CPU Utilized: %s\n", format_clock((int64_t)cpu_s).text);
    fprintf(out, "CPU Efficiency: %.2f%% of %s core-walltime\n", core_s > 0 ? 100 * cpu_s / core_s : 0,
            format_clock((int64_t)core_s).text);
    fprintf(out, "Job Wall-clock time: %s\n", format_clock((int64_t)elapsed_s).text);
    fprintf(out, "Memory Utilized: %s\n", seff_size(used).text);
    fprintf(out, "Memory Efficiency: %.2f%% of %s (%s/%s)\n", given > 0 ? 100 * used / given : 0,
            seff_size(given).text, seff_size(given / (per_cpu ? cpus : nodes)).text,
            per_cpu ? "core" : "node");
    if (largest && largest->ave_rss_bytes > 0 && largest->max_rss_bytes > largest->ave_rss_bytes)
        fprintf(out,
                "The task which had the largest memory consumption differs by %.2f%% from the average task "
                "max memory consumption\n",
                100 * (double)largest->max_rss_bytes / (double)largest->ave_rss_bytes);
}

void job_seff(FILE *out, const struct job *job)
{
    int32_t cpus = MAX_OF(job->cpus, 1);
    int32_t nodes = MAX_OF(job->node_count, 1);
    fprintf(out, "Job ID: %s\n", job->raw_id ? format_count(job->raw_id).text : job->id);
    if (job->key.kind == ID_TASK || job->key.kind == ID_RANGE)
        fprintf(out, "Array Job ID: %s\n", job->id);
    put_clean(out, "Cluster: ", job->cluster);
    put_clean(out, "\nUser/Group: ", job->user);
    put_clean(out, "/", job->group);
    fprintf(out, "\nState: %s", state_name(job->state));
    if (job->state != STATE_PENDING && job->state != STATE_RUNNING)
        fprintf(out, " (exit code %d)", MAX_OF(job->exit_code, 0));
    if (cpus == 1)
        fputs("\nCores: 1\n", out);
    else
        fprintf(out, "\nNodes: %" PRId32 "\nCores per node: %" PRId32 "\n", nodes, cpus / nodes);
    if (job->state == STATE_PENDING)
        fputs("Efficiency not available for jobs in the PENDING state.\n", out);
    else
        put_usage(out, job, cpus, nodes);
    if (job->state == STATE_RUNNING)
        fputs("WARNING: Efficiency statistics can only be obtained after the job has ended as seff tool is "
              "based on the accounting database data.\n",
              out);
}
