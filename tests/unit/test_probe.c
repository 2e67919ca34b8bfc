/* The probe on trees of /proc and /sys: those that tests/vm/capture took in the virtual machine, and others
 * made up for what they lack. */
#include "testing.h"

#include "probe/sampler.h"
#include "util/paths.h"
#include "util/str.h"
#include "util/units.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

/* Writes the files of one reading, and returns the text after it. */
static char *plant(const char *root, char *text)
{
    FILE *file = NULL;
    for (char *line; (line = strsep(&text, "\n")) && !str_eq(line, "-- later");) {
        if (str_starts(line, "== ")) {
            char *path = xasprintf("%s/%s", root, line + strlen("== "));
            char *slash = strrchr(path, '/');
            *slash = '\0';
            assert_int_equal(path_make_dirs(path), 0);
            *slash = '/';
            if (file)
                fclose(file);
            assert_non_null(file = fopen(path, "w"));
            free(path);
        } else if (file) {
            for (const char *byte = line; *byte; byte++)
                fputc(*byte == '~' ? '\0' : *byte, file);
            if (!str_ends(line, "~"))
                fputc('\n', file);
        }
    }
    if (file)
        fclose(file);
    return text;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

static void sample_tree(const char *name, int64_t span_ms, struct sample *sample)
{
    char root[] = "/tmp/sjtop-tree-XXXXXX";
    char job[16];
    char node[16];
    char cpus[16];
    struct buf tree = {0};
    char *path = xasprintf("%s/tests/data/trees/%s.txt", getenv("SJTOP_SRCDIR"), name);
    assert_int_equal(buf_read_file(&tree, path, (size_t)MIB), 0);
    assert_int_equal(sscanf(buf_str(&tree), "-- job %15s %15s %15s", job, node, cpus), 3);
    setenv("SLURM_JOB_ID", job, 1);
    setenv("SLURMD_NODENAME", node, 1);
    setenv("SLURM_CPUS_ON_NODE", cpus, 1);
    assert_non_null(mkdtemp(root));
    char *later = plant(root, tree.data);
    struct sampler *sampler = sampler_new(root, 1000);
    plant(root, later);
    sampler_take(sampler, &(struct probe_order){.processes_of = ORDER_EVERY_NODE}, 1000 + span_ms, sample);
    sampler_free(sampler);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    buf_free(&tree);
    free(path);
}

TEST(without_cgroups_only_the_jobs_own_work_counts)
{
    struct sample sample;
    sample_tree("made-up", 1000, &sample);
    assert_false(sample.pinned);
    assert_int_equal(sample.processes.len, 2);
    assert_string_equal(sample.processes.at[0].command, "sh job");
    assert_string_equal(sample.processes.at[0].step, "batch");
    assert_string_equal(sample.processes.at[1].step, "2");
    assert_int_equal(sample.processes.at[1].rank, 5);
    /* The child ended after 60 more ticks and 500 more bytes, which only its parent's totals show. */
    assert_int_equal(llround(100 * sample.cpus_busy), 90);
    assert_int_equal(sample.io_read_bps, 500);
    assert_int_equal(sample.cores.len, 4);
    assert_int_equal(sample.cores.at[0].user, 60);
    assert_memory_equal(&sample.cores.at[1].user, ((uint8_t[]){10, 20, 70}), 3);
    assert_int_equal(sample.blocked, 1);
    assert_int_equal(sample.mem_used_bytes, 200 * sysconf(_SC_PAGESIZE));
    assert_int_equal(sample.mem_cache_bytes, UNKNOWN);
    assert_int_equal(sample.netfs_read_bps, 3020);
    assert_int_equal(sample.netfs_write_bps, 501);
    sample_free(&sample);
}

TEST(an_amd_gpu_is_read_from_sysfs)
{
    struct sample sample;
    setenv("SLURM_STEP_GPUS", "1,2", 1);
    sample_tree("made-up", 1000, &sample);
    unsetenv("SLURM_STEP_GPUS");
    const struct gpu_use *gpu = sample.gpus.at;
    assert_int_equal(sample.gpus.len, 2);
    assert_string_equal(gpu->name, "Instinct MI210");
    assert_true(gpu->busy_pct == 73 && gpu->power_w == 181 && gpu->power_limit_w == 300 &&
                gpu->temperature_c == 64);
    assert_true(gpu->mem_used_bytes == GIB && gpu->mem_total_bytes == 64 * GIB);
    assert_true(isnan(gpu[1].busy_pct) && gpu[1].mem_used_bytes == UNKNOWN);
    sample_free(&sample);

    setenv("SLURM_STEP_GPUS", "1", 1);
    setenv("SLURM_SHARDS_ON_NODE", "1", 1);
    sample_tree("made-up", 1000, &sample);
    unsetenv("SLURM_STEP_GPUS");
    unsetenv("SLURM_SHARDS_ON_NODE");
    assert_true(isnan(sample.gpus.at[0].busy_pct) && sample.gpus.at[0].mem_used_bytes == UNKNOWN);
    sample_free(&sample);
}

/* Its step holds 100 MiB and spins on core 1 beside another job, after the script has written 60 MiB. */
static void expect_confined_job(const struct sample *sample, int busy_pct)
{
    assert_true(sample->pinned);
    assert_int_equal(sample->cores.len, 4);
    VEC_EACH (core, &sample->cores) {
        assert_int_equal(core->physical, core->id / 2 * 2);
        assert_int_equal(core_busy(core), core->id == 1 ? busy_pct : 0);
    }
    assert_int_equal(sample->process_count, 2);
    assert_string_equal(sample->processes.at[0].step, "batch");
    assert_string_equal(sample->processes.at[1].step, "0");
    assert_int_equal(sample->processes.at[1].rank, 0);
    assert_int_equal(sample->processes.at[1].threads, 3);
    assert_in_range(sample->mem_used_bytes, 100 * MIB, 115 * MIB);
    assert_in_range(sample->mem_cache_bytes, 59 * MIB, 70 * MIB); /* the kernel counts in batches */
    assert_int_equal(sample->mem_limit_bytes, 400 * MIB);
    assert_int_equal(sample->oom_kills, 0);
}

TEST(cgroup_v2_on_a_kernel_that_lost_clock_ticks)
{
    struct sample sample;
    sample_tree("cgroup-v2", 2650, &sample);
    expect_confined_job(&sample, 87);
    sample_free(&sample);
}

TEST(cgroup_v1)
{
    struct sample sample;
    sample_tree("cgroup-v1", 1880, &sample);
    expect_confined_job(&sample, 95);
    sample_free(&sample);
}

TEST(a_faint_neighbour_and_a_stale_count_of_cache_change_nothing)
{
    struct sample sample;
    sample_tree("faint-neighbour", 1000, &sample);
    assert_true(sample.pinned);
    assert_int_equal(core_busy(sample.cores.at), 0);
    assert_int_equal(sample.mem_used_bytes, 6000);
    sample_free(&sample);
}

int main(void)
{
    unsetenv("SLURM_JOB_GPUS");
    unsetenv("SLURM_STEP_GPUS");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_cgroups_only_the_jobs_own_work_counts),
        cmocka_unit_test(cgroup_v2_on_a_kernel_that_lost_clock_ticks),
        cmocka_unit_test(cgroup_v1),
        cmocka_unit_test(a_faint_neighbour_and_a_stale_count_of_cache_change_nothing),
        cmocka_unit_test(an_amd_gpu_is_read_from_sysfs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
