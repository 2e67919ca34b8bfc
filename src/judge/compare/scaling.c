#include "judge/compare/scaling.h"

#include "util/units.h"

static int by_time(const void *a, const void *b)
{
    return COMPARE((*(struct job *const *)a)->elapsed_s, (*(struct job *const *)b)->elapsed_s);
}

double median_run_s(struct jobs *runs)
{
    VEC_SORT(runs, by_time);
    const struct job *lower = runs->at[(runs->len - 1) / 2];
    const struct job *upper = runs->at[runs->len / 2];
    return ((double)lower->elapsed_s + (double)upper->elapsed_s) / 2;
}

/* Slurm rounds a request up to whole cores, and gives whole nodes where the site says so. The program gets
 * what it asked for. */
static int32_t size_of(const struct job *job, bool by_gpus)
{
    return by_gpus                               ? job->gpus
           : job->req_cpus > 0 && job->tasks > 1 ? MIN_OF(job->req_cpus, job->cpus)
                                                 : job->cpus;
}

int32_t scaling_size_of(const struct scaling *scaling, const struct job *job)
{
    return scaling->sizes.len ? size_of(job, scaling->by_gpus) : UNKNOWN;
}

double scaling_speedup(const struct scaling *scaling, double seconds)
{
    return scaling->sizes.len && seconds > 0 ? scaling->sizes.at[0].median_s / seconds : NAN;
}

double scaling_efficiency_pct(const struct scaling *scaling, int32_t size, double seconds)
{
    return scaling->sizes.len ? 100 * scaling_speedup(scaling, seconds) * scaling->sizes.at[0].size / size
                              : NAN;
}

/* Adds the smallest size above the last one, and returns whether there was any. */
static bool add_next_size(const struct jobs *runs, struct scaling *out)
{
    int32_t last = out->sizes.len ? out->sizes.at[out->sizes.len - 1].size : 0;
    int32_t next = INT32_MAX;
    struct jobs alike = {0};
    VEC_EACH (job, runs) {
        int32_t size = (*job)->elapsed_s > 0 ? size_of(*job, out->by_gpus) : UNKNOWN;
        if (size <= last || size > next)
            continue;
        alike.len = size < next ? 0 : alike.len;
        next = size;
        jobs_add(&alike, *job);
    }
    if (!alike.len)
        return false;
    struct scaling_size *added = VEC_ADD(&out->sizes);
    *added = (struct scaling_size){.size = next, .runs = alike.len, .median_s = median_run_s(&alike)};
    added->job = alike.at[alike.len / 2];
    added->min_s = (double)alike.at[0]->elapsed_s;
    added->max_s = (double)alike.at[alike.len - 1]->elapsed_s;
    added->speedup = scaling_speedup(out, added->median_s);
    added->efficiency_pct = scaling_efficiency_pct(out, next, added->median_s);
    VEC_FREE(&alike);
    return true;
}

void scaling_of(const struct jobs *runs, struct scaling *out)
{
    const double gain_a_doubling = 1.5;
    *out = (struct scaling){0};
    VEC_EACH (job, runs)
        out->by_gpus |= (*job)->gpus > 0 && runs->at[0]->gpus > 0 && (*job)->gpus != runs->at[0]->gpus;
    while (add_next_size(runs, out))
        continue;
    if (out->sizes.len < 2)
        VEC_FREE(&out->sizes);
    for (; out->best + 1 < out->sizes.len; out->best++) {
        const struct scaling_size *step = &out->sizes.at[out->best];
        double needed = pow(gain_a_doubling, log2((double)step[1].size / step[0].size));
        if (step[0].median_s / step[1].median_s < needed - 1e-9)
            break;
    }
}
