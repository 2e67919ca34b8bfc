#include "advice/context.h"

#include "util/str.h"
#include "util/units.h"

#include <strings.h>

/* How the names of notebooks, remote desktops and workflow drivers begin. */
static const char *const idle_names[] = {
    "interactive", "sinteractive", "salloc",      "jupyter",   "spawner-jupyter", "notebook",
    "rstudio",     "vscode",       "code-server", "ondemand",  "sys/dashboard",   "ood-",
    "idev",        "nextflow",     "nf-workflow", "snakemake", "cromwell",        "toil-leader",
};

static bool idles_on_purpose(const struct job *job)
{
    const char *name = job->name ? job->name : "";
    for (size_t i = 0; i < COUNT_OF(idle_names); i++)
        if ((*name | ' ') == *idle_names[i] && strncasecmp(name, idle_names[i], strlen(idle_names[i])) == 0)
            return true;
    bool batch = job->detail && str_eq(job->detail->batch_flag, "1");
    VEC_EACH (step, &job->steps) {
        if (*step->id == 'i')
            return true;
        batch |= *step->id == 'b';
    }
    return !batch && str_listed("bash sh zsh tcsh csh ksh fish", str_or(name, "?"));
}

void context_of(const struct job *job, const struct site *site, struct context *out)
{
    (void)site;
    *out = (struct context){
        .idles_on_purpose = idles_on_purpose(job), .threads_per_core = 1, .asked_cpus = job->cpus};
    if (job->req_cpus > 0 && job->req_cpus < job->cpus) {
        /* Whole cores at most double a request; more than that came with whole nodes. */
        out->whole_nodes = job->cpus > 2 * (int64_t)job->req_cpus;
        if (!out->whole_nodes) {
            out->threads_per_core = 2;
            out->asked_cpus = job->req_cpus;
        }
    }
    out->mem_came_with_cpus = out->whole_nodes || (job->req_mem && parse_size(job->req_mem, 1) <= 0 &&
                                                   *job->req_mem == '0' && job->req_mem[1] != '.');
}
