/* A made-up job whose samples go through the real series and rules, for the tests of the live view. */
#ifndef SJTOP_TESTS_LIVE_STAGE_H
#define SJTOP_TESTS_LIVE_STAGE_H

#include "judge/findings/live_rules.h"
#include "model/live_snapshot.h"
#include "util/intern.h"
#include "util/units.h"

#include <stdio.h>

#define STAGE_START 1700000000

struct stage {
    struct config config;
    struct job *job;
    struct live_series series;
    struct live_judge judge;
    struct findings findings;
    int cores, gpus;
    double now;
};

/* Nodes cn0001 and on, each with 64 GiB, for a day. */
static inline void stage_init(struct stage *stage, int nodes, int cores, int gpus)
{
    char names[32];
    *stage = (struct stage){.job = job_new("42"), .cores = cores, .gpus = gpus, .now = STAGE_START};
    config_init(&stage->config);
    snprintf(names, sizeof names, "cn[0001-%04d]", nodes);
    intern_set(&stage->job->nodes, names);
    stage->job->state = STATE_RUNNING;
    stage->job->start = STAGE_START;
    stage->job->limit_s = DAY;
    stage->job->node_count = nodes;
    stage->job->cpus = nodes * cores;
    stage->job->gpus = nodes * gpus;
    stage->job->mem_alloc_bytes = 64 * GIB * nodes;
    live_start_series(&stage->series, stage->job, &stage->config);
}

static inline void stage_free(struct stage *stage)
{
    findings_free(&stage->findings);
    live_judge_free(&stage->judge);
    live_series_free(&stage->series);
    job_free(stage->job);
    config_free(&stage->config);
}

/* Puts the first COUNT cores at PCT, each with a rank, and the others at 0. */
static inline void sample_work(struct sample *sample, int count, int pct)
{
    for (size_t i = 0; i < sample->cores.len; i++)
        sample->cores.at[i].user = (uint8_t)((int)i < count ? pct : 0);
    sample->cpus_busy = count * pct / 100.0;
    sample->running = llround(sample->cpus_busy);
    sample->ranks = (struct rank_summary){count, 0, 0, 0, pct, pct, pct, GIB, GIB};
}

/* A node at full work, with no I/O. The caller frees it. */
static inline void stage_sample(const struct stage *stage, size_t node, struct sample *sample)
{
    sample_init(sample, stage->series.nodes.at[node].name);
    sample->at = (int64_t)stage->now;
    sample->span_ms = 2000;
    sample->cpus = sample->process_count = sample->thread_count = stage->cores;
    sample->pinned = 1;
    sample->mem_used_bytes = 20 * GIB;
    sample->mem_cache_bytes = 40 * GIB;
    sample->mem_limit_bytes = 64 * GIB;
    sample->oom_kills = sample->blocked = sample->io_read_bps = sample->io_write_bps = 0;
    sample->disk_read_bps = sample->disk_write_bps = 0;
    for (int i = 0; i < stage->cores; i++)
        VEC_PUSH(&sample->cores, ((struct core_use){.id = (uint16_t)i, .physical = (uint16_t)i}));
    for (int i = 0; i < stage->gpus; i++) {
        struct gpu_use *gpu = sample_add_gpu(sample);
        gpu->id = i;
        gpu->busy_pct = 90;
    }
    sample_work(sample, stage->cores, 100);
}

/* Changes SAMPLE into what that node does T seconds into the job. Setting its span to 0 silences the node. */
typedef void stage_script(struct stage *stage, int t, size_t node, struct sample *sample);

#define SCRIPT(name) \
    static void name(__attribute__((unused)) struct stage *stage, __attribute__((unused)) int t, \
                     __attribute__((unused)) size_t node, __attribute__((unused)) struct sample *sample)

/* Two seconds pass. SCRIPT may be NULL. */
static inline void stage_step(struct stage *stage, stage_script *script)
{
    stage->now += 2;
    for (size_t node = 0; node < stage->series.nodes.len; node++) {
        struct sample sample;
        stage_sample(stage, node, &sample);
        if (script)
            script(stage, (int)(stage->now - STAGE_START), node, &sample);
        if (sample.span_ms)
            live_series_add(&stage->series, &sample, stage->now);
        sample_free(&sample);
    }
    live_series_tick(&stage->series, stage->now);
    live_judge(&stage->judge, &stage->series, stage->job, &stage->config, stage->now, &stage->findings);
}

static inline struct live_snapshot stage_live(const struct stage *stage)
{
    return (struct live_snapshot){stage->job, &stage->series, &stage->findings, FROM_PROBE, NULL, stage->now,
                                  NAN,        UNKNOWN};
}

#endif
