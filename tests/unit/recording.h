/* Makes recordings of invented jobs, in a directory that lasts for one test. */
#ifndef SJTOP_TESTS_RECORDING_H
#define SJTOP_TESTS_RECORDING_H

#include "testing.h"

#include "source/recording/load.h"
#include "source/recording/slicer.h"
#include "source/recording/store.h"
#include "util/intern.h"

#include <ftw.h>
#include <unistd.h>

enum { START = 1750044868 };

static struct config config;
static struct job *job;

/* Changes SAMPLE, which is of an idle node, into what it did AT seconds into the job. */
typedef void behaviour(struct sample *sample, int64_t at);

struct plan {
    behaviour *behave;
    int nodes, cores, gpus;
    int64_t from, until, every; /* seconds into the job; without every, at the recorder's own pace */
};

static inline int set_up(void **state)
{
    (void)state;
    config_init(&config);
    free(config.history_dir);
    config.history_dir = xstrdup("/tmp/sjtop-test-XXXXXX");
    job = job_new("48211");
    intern_set(&job->cluster, "lab");
    intern_set(&job->name, "relax");
    job->state = STATE_COMPLETED;
    job->start = START;
    return !mkdtemp(config.history_dir);
}

static inline int remove_one(const char *path, const struct stat *about, int type, struct FTW *walk)
{
    (void)about, (void)type, (void)walk;
    return remove(path);
}

static inline int tear_down(void **state)
{
    (void)state;
    int failed = nftw(config.history_dir, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    config_free(&config);
    job_free(job);
    return failed;
}

#define WITH_STORE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
#define assert_near(actual, expected, within) \
    do { \
        double got = (double)(actual); \
        if (!(fabs(got - (double)(expected)) <= (double)(within))) \
            fail_msg(#actual " is %f, not %f", got, (double)(expected)); \
    } while (0)

static inline void idle_sample(struct sample *sample, const struct plan *plan, int node)
{
    sample_init(sample, "");
    snprintf(sample->node, sizeof sample->node, "cn%d", node + 1);
    sample->cpus = plan->cores;
    sample->pinned = 1;
    sample->mem_used_bytes = GIB;
    sample->mem_limit_bytes = 8 * GIB;
    sample->io_read_bps = sample->io_write_bps = 0;
    for (int i = 0; i < plan->cores; i++)
        VEC_PUSH(&sample->cores, ((struct core_use){.id = (uint16_t)i, .physical = (uint16_t)i}));
    for (int i = 0; i < plan->gpus; i++) {
        struct gpu_use *gpu = sample_add_gpu(sample);
        *gpu = (struct gpu_use){.id = i, .name = "A100", .mem_total_bytes = 80 * GIB};
    }
}

/* Also makes the job as wide and as long as the plan. Returns the file's path, to be freed. */
static inline char *record(struct plan plan)
{
    struct slicer *slicer = slicer_new();
    struct buf bytes = {0};
    for (int64_t at = plan.from; at < plan.until;) {
        int64_t span = plan.every ? plan.every : slicer_sample_interval_ms((at - plan.from) * 1000) / 1000;
        for (int node = 0; node < plan.nodes; node++) {
            struct sample sample;
            idle_sample(&sample, &plan, node);
            sample.at = START + at + span;
            sample.span_ms = span * 1000;
            plan.behave(&sample, at);
            sample.cpus_busy = 0;
            VEC_EACH (core, &sample.cores)
                sample.cpus_busy += core_busy(core) / 100.0;
            slicer_add(slicer, &sample, &bytes);
            sample_free(&sample);
        }
        at += span;
    }
    slicer_flush(slicer, &bytes);
    slicer_free(slicer);
    struct store_file file;
    store_file_init(&file, &config, &(struct run_key){job->cluster, job->id, START}, STORE_ASKED);
    assert_int_equal(store_file_append(&file, bytes.data, bytes.len), 0);
    char *path = xstrdup(file.path);
    store_file_close(&file);
    buf_free(&bytes);
    job->node_count = MAX_OF(job->node_count, plan.nodes);
    job->cpus = job->node_count * plan.cores;
    job->gpus = job->node_count * plan.gpus;
    job->mem_alloc_bytes = 8 * GIB * job->node_count;
    job->elapsed_s = MAX_OF(job->elapsed_s, plan.until);
    job->end = START + job->elapsed_s;
    return path;
}

static inline void all_busy(struct sample *sample, int64_t at)
{
    (void)at;
    VEC_EACH (core, &sample->cores)
        core->user = 100;
}

#endif
