#include "judge/findings/context.h"

#include "judge/groups/job_name.h"
#include "judge/limits/allocation.h"
#include "model/hostlist.h"
#include "model/site.h"
#include "util/str.h"
#include "util/units.h"

#include <strings.h>

#include <ctype.h>

/* How the names of notebooks, remote desktops and workflow drivers begin. */
static const char *const idle_names[] = {
    "interactive",   "sinteractive", "salloc",    "jupyter",     "spawner-jupyter",
    "notebook",      "rstudio",      "vscode",    "code-server", "ondemand",
    "sys/dashboard", "ood-",         "ood ",      "ood_",        "idev",
    "nextflow",      "nf-workflow",  "snakemake", "cromwell",    "toil-leader",
};

/* These tell wherever in a name they stand, as in my_jupyter or RunRStudio2. */
static const char *const idle_words[] = {"jupyter",     "jupyterlab", "jupyterhub", "rstudio", "vscode",
                                         "interactive", "nextflow",   "snakemake",  "cromwell"};

static bool has_idle_word(const char *name)
{
    for (const char *at = name; *at; at++) {
        bool starts_word = at == name || !isalpha((unsigned char)at[-1]) ||
                           (islower((unsigned char)at[-1]) && isupper((unsigned char)*at));
        for (size_t i = 0; starts_word && i < COUNT_OF(idle_words); i++)
            if ((*at | ' ') == *idle_words[i] && strncasecmp(at, idle_words[i], strlen(idle_words[i])) == 0 &&
                !islower((unsigned char)at[strlen(idle_words[i])]))
                return !(at - name >= 4 && strncasecmp(at - 4, "non", 3) == 0);
    }
    return false;
}

static bool is_shell(const char *name)
{
    return name && strlen(name) <= 4 && str_listed("bash sh zsh tcsh csh ksh fish", name);
}

static bool is_idle_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(idle_names); i++)
        if ((*name | ' ') == *idle_names[i] && (name[1] | ' ') == idle_names[i][1] &&
            strncasecmp(name, idle_names[i], strlen(idle_names[i])) == 0)
            return true;
    return has_idle_word(name);
}

static bool idles_on_purpose(const struct job *job)
{
    const char *name = job->name ? job->name : "";
    if (job->idles_on_purpose || (is_idle_name(name) && !job_name_engine(name)))
        return true;
    bool batch = job->detail && str_eq(job->detail->batch_flag, "1");
    bool shell = is_shell(name);
    VEC_EACH (step, &job->steps) {
        if (*step->id == 'i' || (step->name && *step->name == 'j' &&
                                 str_listed("jupyter-lab jupyter-noteboo jupyter-notebook", step->name)))
            return true;
        batch |= *step->id == 'b';
        shell |= !batch && is_shell(step->name) && step->elapsed_s > job->elapsed_s / 2;
    }
    return !batch && shell;
}

static bool has_default_memory(const struct job *job, const struct site *site,
                               const struct partition *partition)
{
    struct mem_rule rule = site_default_mem(site, partition);
    double given = (double)job->mem_alloc_bytes;
    return !site_tracks_memory(site, partition) ||
           (rule.per_cpu_bytes > 0 && given == (double)rule.per_cpu_bytes * job->cpus);
}

enum memory_enforced memory_enforced_at(const struct site *site)
{
    if (!site_knows(site, SITE_CONFIG))
        return ENFORCED_UNKNOWN;
    if (!site_setting_has(site, "JobAcctGatherParams", "OverMemoryKill"))
        return ENFORCED_NOTHING;
    return site_setting_has(site, "JobAcctGatherParams", "UsePss") ? ENFORCED_USED : ENFORCED_RESIDENT;
}

const char *node_kind(const struct site *site, const char *nodes)
{
    struct strings names = {0};
    if (nodes && site_knows(site, SITE_NODES))
        hostlist_expand(nodes, &names);
    const struct node *node = names.len ? site_node(site, names.at[0]) : NULL;
    strings_free(&names);
    return node ? node->features : NULL;
}

static void take_site(const struct job *job, const struct site *site, struct context *out)
{
    const struct partition *partition = job->partition ? site_partition(site, job->partition) : NULL;
    out->cache_counts = site_setting_has(site, "JobAcctGatherType", "cgroup") && site_version(site) >= 2311 &&
                        !site_setting_has(site, "JobAcctGatherParams", "no_file_cache");
    out->shared_pages_count = job->observed && memory_enforced_at(site) == ENFORCED_RESIDENT;
    out->shared_pages_inflate = job->observed && memory_enforced_at(site) == ENFORCED_NOTHING &&
                                !site_setting_has(site, "JobAcctGatherParams", "UsePss");
    const char *usual_kind = node_kind(site, job->usual_nodes);
    if (usual_kind && !str_eq(usual_kind, node_kind(site, job->nodes)))
        out->unusual_kind = node_kind(site, job->nodes);
    if (!partition)
        return;
    out->whole_nodes |= site_whole_nodes(site, partition);
    out->mem_came_with_cpus |= has_default_memory(job, site, partition);
    const struct node *node = job->nodes ? site_node(site, job->nodes) : NULL;
    if (!node && partition->members.len)
        node = partition->members.at[0];
    if (node && node->threads_per_core > 0)
        out->threads_per_core = (int)node_threads(node);
}

/* Whether the site adds that many CPUs for the job's memory or GPUs. */
static bool site_adds_cpus(const struct job *job, const struct site *site)
{
    const struct partition *partition = job->partition ? site_partition(site, job->partition) : NULL;
    int64_t nodes = MAX_OF(job->node_count, 1);
    struct resource_request request = {
        .nodes = nodes,
        .max_nodes = nodes,
        .top_nodes = nodes,
        .tasks = MAX_OF(job->req_cpus, nodes),
        .gpus = MAX_OF(job->gpus, 0),
        .node_gpus = MAX_OF(job->gpus, 0) / nodes,
        .mem = {UNKNOWN, job->mem_alloc_bytes > 0 ? job->mem_alloc_bytes / nodes : UNKNOWN}};
    if (!partition || (!request.gpus && site_max_mem(site, partition).per_cpu_bytes <= 0) ||
        (!request.gpus && parse_size(job->req_mem, MIB) < job->mem_alloc_bytes))
        return false;
    struct allocation allocation = allocation_for(site, partition, &request);
    return allocation.known && allocation.most.cpus >= job->cpus;
}

void context_of(const struct job *job, const struct site *site, struct context *out)
{
    *out = (struct context){.idles_on_purpose = idles_on_purpose(job),
                            .ends_by_cancel = job_ends_by_cancel(job),
                            .whole_nodes = job->exclusive,
                            .asked_cpus = job->cpus};
    out->mem_came_with_cpus = job->req_mem && job->req_mem[0] == '0' && job->req_mem[1] != '.';
    out->site_loading = site && site->awaited;
    if (site && site->known)
        take_site(job, site, out);
    /* Slurm rounds a request up to whole cores; more than that came with whole nodes. */
    if (job->req_cpus > 0 && job->req_cpus < job->cpus && !out->whole_nodes) {
        int threads = out->threads_per_core ? out->threads_per_core : 2;
        out->whole_nodes = job->cpus > threads * (int64_t)job->req_cpus && !site_adds_cpus(job, site);
        out->threads_per_core = out->whole_nodes ? out->threads_per_core : threads;
        out->asked_cpus = out->whole_nodes ? job->cpus : job->req_cpus;
    }
    out->threads_per_core = MAX_OF(out->threads_per_core, 1);
    out->mem_came_with_cpus |= out->whole_nodes;
}
