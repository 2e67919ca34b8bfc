#include "model/jobstats.h"

#include "util/str.h"
#include "util/units.h"

/* No true figure is as large, so sums of them cannot overflow. */
#define MAX_FIGURE ((int64_t)1 << 46)

static int64_t next_figure(const char **at)
{
    char *end = NULL;
    int64_t figure = **at == ',' ? strtoll(*at + 1, &end, 10) : UNKNOWN;
    *at = end ? end : *at;
    return figure < 0 || figure > MAX_FIGURE ? UNKNOWN : figure;
}

static double next_fraction(const char **at, double unit)
{
    int64_t figure = next_figure(at);
    return figure < 0 ? NAN : (double)figure / unit;
}

struct jobstats jobstats_of(const struct job *job)
{
    enum { MAX_NODES = 1 << 16 };
    struct jobstats stats = {0};
    bool applies = job_phase(job) == PHASE_ENDED && !job->resized && !job->ran_again;
    for (const char *at = applies ? job->jobstats : NULL; !str_empty(at) && stats.len < MAX_NODES;) {
        struct jobstats_node *node = VEC_ADD(&stats);
        size_t len = strcspn(at, ",;");
        memcpy(node->name, at, MIN_OF(len, sizeof node->name - 1));
        at += len;
        node->cpus = next_figure(&at);
        node->cpu_s = next_fraction(&at, 1000);
        node->mem_bytes = next_figure(&at);
        node->mem_limit_bytes = next_figure(&at);
        while (*at == ',') {
            struct jobstats_gpu *gpu = VEC_ADD(&node->gpus);
            gpu->id = next_figure(&at);
            gpu->pct = next_fraction(&at, 100);
            gpu->mem_bytes = next_figure(&at);
            gpu->mem_limit_bytes = next_figure(&at);
        }
        at = *at == ';' ? at + 1 : NULL;
    }
    return stats;
}

void jobstats_free(struct jobstats *stats)
{
    VEC_EACH (node, stats)
        VEC_FREE(&node->gpus);
    VEC_FREE(stats);
}
