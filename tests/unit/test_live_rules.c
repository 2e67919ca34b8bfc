/* Replays two hours of healthy jobs, which must raise nothing, and of their faulty twins. */
#include "testing.h"

#include "live_stage.h"

enum { CORES = 8, FAULT_AT = 1800, LENGTH = 7200 };

SCRIPT(serial)
{
    sample_work(sample, node == 0, 100);
}

SCRIPT(start_up)
{
    if (t < 240)
        serial(stage, t, node, sample);
    sample->mem_used_bytes = MIN_OF(t, 280) * GIB / 5;
}

SCRIPT(copying)
{
    sample_work(sample, node == 0, 25);
    sample->blocked = node == 0;
    sample->io_read_bps = node == 0 ? 300 * MIB : 0;
}

SCRIPT(staging)
{
    if (t < 720 || t > LENGTH - 600)
        copying(stage, t, node, sample);
}

SCRIPT(checkpoints)
{
    if (t % 1200 > 900)
        copying(stage, t, node, sample);
}

SCRIPT(serial_phases)
{
    if (t % 600 > 450)
        serial(stage, t, node, sample);
}

SCRIPT(turns_serial)
{
    if (t > FAULT_AT)
        serial(stage, t, node, sample);
}

SCRIPT(half_idle_and_noisy)
{
    sample_work(sample, CORES / 2, 100);
    for (int i = CORES / 2; i < CORES; i++)
        sample->cores.at[i].user = (uint8_t)(t / 60 % 2 && t > 600 ? 7 : 2);
}

SCRIPT(bound_to_one_core)
{
    sample_work(sample, 1, 100);
    sample->cpus_waiting = sample->cpus_waiting_bound = CORES - 1;
}

SCRIPT(crowded)
{
    sample_work(sample, CORES, 50);
    sample->cpus_waiting = CORES / 2.0;
    sample->cpus_waiting_bound = 0;
}

/* THREADS that each get only PCT of a core. */
static void short_group(struct sample *sample, int threads, int pct)
{
    sample_work(sample, threads, pct);
    sample->cpus_waiting = threads - sample->cpus_busy;
    sample->cpus_waiting_bound = 0;
}

SCRIPT(one_node_crowded_out)
{
    if (node)
        short_group(sample, CORES, 2);
}

SCRIPT(serial_and_crowded)
{
    short_group(sample, node == 0, 3);
}

SCRIPT(gpu_at_its_power_cap)
{
    sample->gpus.at[0].throttle = THROTTLE_POWER_CAP;
}

SCRIPT(gpu_hot)
{
    sample->gpus.at[1].throttle = THROTTLE_HEAT;
}

SCRIPT(gpu_breaks)
{
    sample->gpus.at[1].errors = sample->gpus.at[1].new_errors = t > FAULT_AT;
}

SCRIPT(one_spare_core)
{
    sample_work(sample, CORES - 1, 100);
}

SCRIPT(one_thread_a_core)
{
    sample_work(sample, CORES / 2, 100);
    for (int i = 0; i < CORES; i++)
        sample->cores.at[i] = (struct core_use){(uint16_t)i, (uint16_t)(i / 2), i % 2 ? 0 : 100, 0, 0};
}

SCRIPT(silent_node)
{
    if (node && t > 600)
        sample->span_ms = 0;
}

SCRIPT(sawtooth)
{
    sample->mem_used_bytes = 10 * GIB + t % 120 * GIB / 3;
}

SCRIPT(slow_sawtooth)
{
    sample->mem_used_bytes = 10 * GIB + t % 600 * GIB / 16;
}

SCRIPT(levelling_off)
{
    sample->mem_used_bytes = (int64_t)(50 * (1 - exp(-t / 400.0)) * GIB);
}

SCRIPT(leaking_sawtooth)
{
    sample->mem_used_bytes = 10 * GIB + t % 20 * GIB / 16 + (node ? t * GIB / 150 : 0);
}

SCRIPT(nearly_full)
{
    sample->mem_used_bytes = (t % 20 ? 59 : 56) * GIB;
}

SCRIPT(killed)
{
    sample->oom_kills = node && t > FAULT_AT;
}

SCRIPT(bursts_of_threads)
{
    sample->running = t % 300 < 40 ? 64 : CORES;
}

SCRIPT(too_many_threads)
{
    sample->running = 64;
}

SCRIPT(uneven)
{
    sample_work(sample, CORES, 40);
    sample->ranks.busiest = 11;
    sample->ranks.busiest_pct = node ? 100 : 40;
}

SCRIPT(slow_storage)
{
    sample_work(sample, CORES, 15);
    sample->blocked = 6;
    sample->io_read_bps = 5 * MIB;
}

SCRIPT(naps)
{
    sample_work(sample, CORES, t % 900 < 600 ? 0 : 100);
}

SCRIPT(stalls)
{
    sample_work(sample, CORES, t > FAULT_AT ? 0 : 100);
}

SCRIPT(downloads)
{
    sample_work(sample, CORES, 0);
    sample->io_write_bps = 100 * KIB;
}

SCRIPT(banner_then_silent_work)
{
    if (t < 60)
        live_series_note_output(&stage->series, stage->now);
    sample->io_read_bps = t < 500 ? 50 * MIB : 0;
}

SCRIPT(rare_output)
{
    if (t % 1200 == 0)
        live_series_note_output(&stage->series, stage->now);
}

SCRIPT(deadlock)
{
    if (t % 30 == 0 && t <= FAULT_AT)
        live_series_note_output(&stage->series, stage->now);
    if (t > FAULT_AT && node) {
        sample->ranks.idlest = 13;
        sample->ranks.idlest_pct = 0;
    }
}

SCRIPT(log_stops_but_files_grow)
{
    deadlock(stage, t, node, sample);
    sample->io_write_bps = t % 300 == 0 ? 20 * MIB : 0;
}

SCRIPT(gpu_pauses)
{
    sample->gpus.at[0].busy_pct = sample->gpus.at[1].busy_pct = t < 200 || t % 600 < 120 ? 0 : 95;
}

SCRIPT(gpu_unknown)
{
    sample_work(sample, CORES, 0);
    sample->gpus.at[0].busy_pct = sample->gpus.at[1].busy_pct = NAN;
}

SCRIPT(gpu_unused)
{
    sample->gpus.at[1].busy_pct = 0;
}

SCRIPT(gpu_starved)
{
    sample->gpus.at[0].busy_pct = sample->gpus.at[1].busy_pct = t % 8 ? 0 : 60;
}

struct trace {
    stage_script *script;
    int gpus;
    const char *codes; /* all that are ever raised, in that order */
    int earliest, latest;
    const char *words; /* of the first, when it is raised */
};

static void replay(void **state)
{
    const struct trace *trace = *state;
    struct stage stage;
    struct buf raised = {0};
    size_t count = 0;
    stage_init(&stage, 2, CORES, trace->gpus);
    for (int t = 2; t <= LENGTH; t += 2) {
        stage_step(&stage, trace->script);
        assert_true(stage.findings.len >= count); /* nothing flickers */
        if (stage.findings.len && !count) {
            bool worded = false;
            VEC_EACH (finding, &stage.findings)
                worded |= trace->codes && strstr(finding->message, trace->words);
            if (!worded)
                fail_msg("after %d s: %s", t, stage.findings.at[0].message);
            assert_in_range(t, trace->earliest, trace->latest);
        }
        VEC_EACH (finding, &stage.findings)
            if (!strstr(buf_str(&raised), finding->code))
                buf_join(&raised, " ", finding->code);
        count = stage.findings.len;
    }
    assert_own_string(buf_take(&raised), trace->codes ? trace->codes : "");
    stage_free(&stage);
}

SCRIPT(serial_for_hours)
{
    serial(stage, t, node, sample);
    sample->busiest_age_s = node ? UNKNOWN : t;
    sample->lifelong_cpus = sample->cpus_busy;
}

SCRIPT(serial_just_now)
{
    serial_for_hours(stage, t, node, sample);
    sample->lifelong_cpus = 0.9 * CORES;
}

static size_t findings_at_first_look(stage_script *script)
{
    struct stage stage;
    stage_init(&stage, 2, CORES, 0);
    stage.now += LENGTH;
    stage_step(&stage, script);
    size_t count = stage.findings.len;
    stage_free(&stage);
    return count;
}

TEST(a_first_look_is_believed_only_if_the_past_agrees)
{
    assert_int_equal(findings_at_first_look(serial_for_hours), 2);
    assert_int_equal(findings_at_first_look(serial_just_now), 0);
}

TEST(a_deadlock_that_began_before_watching_is_a_hint)
{
    struct stage stage;
    stage_init(&stage, 2, CORES, 0);
    live_series_note_output(&stage.series, STAGE_START + FAULT_AT);
    stage.now += LENGTH;
    for (int i = 0; i < 100; i++)
        stage_step(&stage, deadlock);
    assert_int_equal(findings_worst(&stage.findings), SEVERITY_INFO);
    assert_non_null(strstr(findings_get(&stage.findings, "maybe-hung")->message, "output was 1h33m ago"));
    stage_free(&stage);
}

static size_t findings_left(int seconds)
{
    struct stage stage;
    stage_init(&stage, 2, CORES, 0);
    for (int t = 0; t < seconds; t += 2)
        stage_step(&stage, turns_serial);
    assert_non_null(findings_get(&stage.findings, "cores-idle"));
    live_conclude(&stage.judge, true, &stage.findings);
    size_t count = stage.findings.len;
    stage_free(&stage);
    return count;
}

TEST(only_what_held_for_most_of_the_run_outlasts_it)
{
    assert_int_equal(findings_left(FAULT_AT + 600), 0);
    assert_int_equal(findings_left(LENGTH), 2);
}

TEST(a_finding_clears_when_the_work_returns)
{
    struct stage stage;
    stage_init(&stage, 2, CORES, 0);
    for (int i = 0; i < 200; i++)
        stage_step(&stage, serial);
    assert_int_equal(stage.findings.len, 2);
    for (int i = 0; i < 5; i++)
        stage_step(&stage, NULL);
    assert_int_equal(stage.findings.len, 0);
    stage_free(&stage);
}

#define TRACE(script, ...) \
    { \
#script, replay, NULL, NULL, &(struct trace) \
        { \
            script, __VA_ARGS__ \
        } \
    }
#define SILENT(script, gpus) TRACE(script, gpus, NULL, 0, 0, NULL)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SILENT(start_up, 0),
        TRACE(serial, 0, "nodes-idle cores-idle", 300, 302,
              "15 of 16 cores are idle (cn0001: 1-7; cn0002: 0-7)"),
        SILENT(staging, 0),
        TRACE(copying, 0, "nodes-idle cores-idle io-wait", 900, 904, "15 of 16"),
        SILENT(checkpoints, 0),
        TRACE(slow_storage, 0, "io-wait", 900, 904, "waits for storage 83% of the time"),
        SILENT(serial_phases, 0),
        TRACE(turns_serial, 0, "cores-idle nodes-idle", FAULT_AT + 180, FAULT_AT + 300, "One thread"),
        SILENT(one_spare_core, 0),
        SILENT(one_thread_a_core, 0),
        TRACE(half_idle_and_noisy, 0, "cores-idle", 300, 302, "ask for 8 CPUs"),
        SILENT(silent_node, 0),
        SILENT(sawtooth, 0),
        SILENT(slow_sawtooth, 0),
        SILENT(levelling_off, 0),
        TRACE(leaking_sawtooth, 0, "mem-near-limit", 800, 1000, "reaches the limit in about 1"),
        TRACE(nearly_full, 0, "mem-near-limit", 2, 2, "uses 59 GiB of its 64 GiB"),
        TRACE(killed, 0, "oom", FAULT_AT, FAULT_AT + 2, "cn0002"),
        SILENT(bursts_of_threads, 0),
        TRACE(too_many_threads, 0, "cpu-oversubscribed", 300, 302, "64 threads compete for 8 CPUs"),
        TRACE(uneven, 0, "imbalance", 300, 302,
              "Rank 11 on cn0002 uses 100% of a CPU, and the mean rank 40%"),
        SILENT(naps, 0),
        SILENT(downloads, 0),
        TRACE(stalls, 0, "stalled", FAULT_AT + 900, FAULT_AT + 1100, "no CPU, GPU or I/O"),
        SILENT(banner_then_silent_work, 0),
        SILENT(rare_output, 0),
        SILENT(log_stops_but_files_grow, 0),
        TRACE(deadlock, 0, "maybe-hung", FAULT_AT + 900, FAULT_AT + 902, "15m ago. Rank 13 on cn0002"),
        TRACE(bound_to_one_core, 0, "cpu-starved", 300, 302, "bound to the same cores"),
        TRACE(crowded, 0, "cpu-starved", 300, 302, "Other work runs on its cores"),
        TRACE(one_node_crowded_out, 0, "cpu-starved", 300, 302, "On cn0002 the job lost 98%"),
        TRACE(serial_and_crowded, 0, "cpu-starved nodes-idle cores-idle", 300, 302,
              "15 of 16 cores are idle (cn0001: 1-7; cn0002: 0-7)"),
        SILENT(gpu_at_its_power_cap, 2),
        TRACE(gpu_hot, 2, "gpu-throttled", 300, 302, "too hot"),
        TRACE(gpu_breaks, 2, "gpu-fault", FAULT_AT, FAULT_AT + 2, "while the job ran"),
        SILENT(gpu_pauses, 2),
        SILENT(gpu_unknown, 2),
        TRACE(gpu_unused, 2, "gpu-idle", 300, 302, "2 of 4 GPUs are idle (cn0001: 1; cn0002: 1)"),
        TRACE(gpu_starved, 2, "gpu-low", 900, 930, "ask for more CPUs"),
        cmocka_unit_test(a_first_look_is_believed_only_if_the_past_agrees),
        cmocka_unit_test(a_deadlock_that_began_before_watching_is_a_hint),
        cmocka_unit_test(only_what_held_for_most_of_the_run_outlasts_it),
        cmocka_unit_test(a_finding_clears_when_the_work_returns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
