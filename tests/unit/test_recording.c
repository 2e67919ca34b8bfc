/* The stored format, its size, and the directory that holds it. */
#include "recording.h"

#include "util/loop.h"
#include "util/str.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

static void overwrite(const char *path, const void *bytes, size_t len)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, len, file), len);
    fclose(file);
}

static int64_t covered_s(void)
{
    struct recording_summary *summary = recording_load(&config, job);
    int64_t covered = summary ? summary->covered_ms / 1000 : 0;
    recording_summary_free(summary);
    return covered;
}

static void assert_noted(const char *words)
{
    struct recording_summary *summary = recording_load(&config, job);
    assert_int_equal(summary->notes.len, 1);
    assert_non_null(strstr(summary->notes.at[0], words));
    recording_summary_free(summary);
}

/* Never write this sample anew: every later sjtop must read these very bytes. */
TEST(the_sample_of_version_1_opens)
{
    struct strings paths = {0};
    strings_addf(&paths, "%s/tests/data/recordings/version-1.sjr", getenv("SJTOP_SRCDIR"));
    struct recording_summary *summary = recording_summary_read(&paths);
    assert_string_equal(summary->notes.at[0], "A note.");
    assert_int_equal(summary->first_ms, (int64_t)START * 1000 + 500);
    assert_int_equal(summary->covered_ms, 6 * HOUR * 1000);
    assert_int_equal(summary->nodes.len, 2);
    const struct recorded_node *node = &summary->nodes.at[0];
    assert_string_equal(node->name, "cn1");
    assert_true(node->pinned);
    assert_int_equal(node->cores.len, 4);
    assert_near(node->cores.at[0].whole.mean, 100, 0);
    assert_near(node->cores.at[1].whole.mean, 40, 0.01);
    assert_near(node->cores.at[1].whole.deviation, 40, 0.01);
    assert_near(node->cores.at[1].recent.mean, 0, 0);
    assert_near(node->cores.at[0].mem_bytes, 512 * MIB, 0);
    assert_string_equal(node->gpus.at[0].name, "A100");
    assert_near(node->gpus.at[0].mem_peak_bytes, 20 * GIB, 0);
    assert_near(summary->gpu_pct, 60, 0.01);
    assert_near(summary->cpu_pct, 35, 0.01);
    assert_near(summary->mem_peak_bytes, 6 * GIB, 0);
    assert_near(summary->mem_limit_bytes, 16 * GIB, 0);
    assert_near(recorded_program(summary, SERIES_CACHE), 4 * GIB, 1);
    assert_near(summary->read_bytes, MIB * 2 * 6 * HOUR, 1);
    assert_near(summary->write_bytes, MIB * 4 * 6 * HOUR, 1);
    recording_summary_free(summary);
    strings_free(&paths);
}

TEST(the_checksum_is_the_usual_crc_32)
{
    assert_int_equal(recording_checksum("123456789", 9), 0xCBF43926);
}

TEST(a_file_cut_anywhere_is_read_up_to_its_last_whole_record)
{
    char *path = record((struct plan){all_busy, .nodes = 1, .cores = 2, .until = 10});
    struct buf bytes = {0};
    assert_int_equal(buf_read_file(&bytes, path, MIB), 0);
    int64_t before = 0;
    for (size_t len = 0; len <= bytes.len; len++) {
        overwrite(path, bytes.data, len);
        assert_in_range(covered_s(), before, before + 1);
        before = covered_s();
        assert_true(before < 10 || len == bytes.len);
    }
    assert_int_equal(before, 10);

    bytes.data[bytes.len / 2] ^= 1;
    overwrite(path, bytes.data, bytes.len);
    assert_in_range(covered_s(), 1, 5);
    assert_noted("damaged");
    buf_free(&bytes);
    free(path);
}

static void put_record(struct buf *out, const char *bytes, size_t len)
{
    uint32_t sum = recording_checksum(bytes, len);
    buf_add(out, bytes, len);
    for (int shift = 0; shift < 32; shift += 8)
        buf_putc(out, (char)(sum >> shift));
}

TEST(records_and_fields_of_the_future_are_skipped)
{
    char *path = record((struct plan){all_busy, .nodes = 1, .cores = 2, .until = 1});
    struct buf bytes = {0};
    buf_puts(&bytes, "sjtop recording 1\n");
    const char strange[] = {'X', 2, 9, 9};
    const char layout[] = {'L', 12, 1, 1, 1, 99, 1, 7, 2, 1, 'n', 3, 1, 3};
    /* Two seconds from the epoch, a figure that has no name yet, and a CPU figure with a third number. */
    const char slice[] = {'S', 20, 1, 1, 1, 2, 3, 1, '\xD1', 15, 90, 2, 5, 5, 32, 4, '\xE9', 7, 1, 42, 0, 0};
    put_record(&bytes, strange, sizeof strange);
    put_record(&bytes, layout, sizeof layout);
    put_record(&bytes, slice, sizeof slice);
    overwrite(path, bytes.data, bytes.len);
    struct recording_summary *summary = recording_load(&config, job);
    assert_int_equal(summary->notes.len, 0);
    assert_int_equal(summary->covered_ms, 2000);
    assert_near(summary->cpu_pct, 50, 0);
    assert_true(isnan(summary->mem_peak_bytes) && isnan(summary->gpu_pct) && isnan(summary->read_bytes));
    recording_summary_free(summary);
    buf_free(&bytes);
    free(path);
}

static void make_old(const char *path, int64_t age_s)
{
    struct timespec times[] = {{.tv_sec = clock_now() - age_s}, {.tv_sec = clock_now() - age_s}};
    assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

TEST(a_newer_version_is_refused_and_never_pruned)
{
    static const char newer[] = "sjtop recording 2\nwho knows";
    char *path = record((struct plan){all_busy, .nodes = 1, .cores = 2, .until = 10});
    overwrite(path, newer, strlen(newer));
    make_old(path, 9 * DAY);
    assert_noted("has format 2");
    config.history_max_age = DAY;
    assert_int_equal(store_prune(&config, clock_now()).files, 0);
    assert_int_equal(store_measure(&config).bytes, strlen(newer));
    free(path);
}

TEST(pruning_takes_the_oldest_and_only_past_a_limit)
{
    char *paths[3];
    const int64_t ages[] = {900 * DAY, 2 * DAY, 0};
    for (int i = 0; i < 3; i++) {
        paths[i] = record((struct plan){all_busy, .nodes = 1, .cores = 2, .until = 10});
        make_old(paths[i], ages[i]);
    }
    assert_int_equal(store_prune(&config, clock_now()).files, 0);
    config.history_max_size = store_measure(&config).bytes - 1;
    store_prune_if_due(&config, clock_now());
    assert_true(access(paths[0], F_OK) != 0 && access(paths[1], F_OK) == 0);
    config.history_max_age = DAY;
    store_prune_if_due(&config, clock_now());
    assert_int_equal(store_measure(&config).files, 2);
    assert_int_equal(store_prune(&config, clock_now()).files, 1);
    config.history_max_size = 1;
    assert_int_equal(store_prune(&config, clock_now()).files, 0); /* the last may be in use */
    for (int i = 0; i < 3; i++)
        free(paths[i]);
}

static void at_its_worst(struct sample *sample, int64_t at)
{
    sample->mem_used_bytes = (int64_t)(64.0 * MIB * pow(65536, (double)at / (2 * DAY)));
    sample->mem_cache_bytes = 2000 * GIB;
    sample->io_read_bps = sample->io_write_bps = sample->disk_read_bps = sample->disk_write_bps = 10 * GIB;
    sample->running = sample->blocked = 256;
    VEC_EACH (core, &sample->cores)
        core->user = (uint8_t)((at * 7 + core->id) % 101);
    VEC_EACH (gpu, &sample->gpus) {
        gpu->busy_pct = 100;
        gpu->mem_used_bytes = 80 * GIB;
    }
    for (size_t i = 0; at % 60 == 0 && i < sample->cores.len; i++) {
        struct process *process = sample_add_process(sample);
        process->core = (int64_t)i;
        process->mem_bytes = 8 * GIB;
    }
}

TEST(two_days_of_a_node_with_256_cores_and_8_gpus_take_under_5_mb)
{
    free(record((struct plan){at_its_worst, .nodes = 1, .cores = 256, .gpus = 8, .until = 2 * DAY}));
    print_message("%lld bytes\n", (long long)store_measure(&config).bytes);
    assert_in_range(store_measure(&config).bytes, 3000000, 5000000);
    assert_in_range(covered_s(), 2 * DAY, 2 * DAY + 5);
}

TEST(what_a_full_disk_refused_is_written_when_there_is_room)
{
    struct buf note = {0};
    struct store_file file;
    struct rlimit before;
    recording_put_note(&note, "It came late.");
    store_file_init(&file, &config, &(struct run_key){job->cluster, job->id, START}, STORE_ASKED);
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){30, before.rlim_max});
    int error = store_file_append(&file, note.data, note.len);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_not_equal(error, 0);
    assert_int_equal(store_file_append(&file, "", 0), 0);
    assert_noted("It came late.");
    store_file_close(&file);
    buf_free(&note);
}

TEST(a_recording_belongs_to_one_run_on_one_cluster)
{
    free(record((struct plan){all_busy, .nodes = 1, .cores = 2, .until = 10}));
    assert_int_equal(covered_s(), 10);
    job->start = START + 200; /* requeued */
    job->end = UNKNOWN;
    assert_int_equal(covered_s(), 0);
    job->start = START - 900; /* an earlier run */
    job->end = START - 100;
    assert_int_equal(covered_s(), 0);
    job->end = START + 10; /* the script reached its `sjtop record` late */
    assert_int_equal(covered_s(), 10);
    intern_set(&job->cluster, "../other");
    assert_int_equal(covered_s(), 0);
    char *path = record((struct plan){all_busy, .nodes = 1, .cores = 2, .until = 1});
    assert_null(strstr(path, ".."));
    free(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sample_of_version_1_opens),
        cmocka_unit_test(the_checksum_is_the_usual_crc_32),
        WITH_STORE(a_file_cut_anywhere_is_read_up_to_its_last_whole_record),
        WITH_STORE(records_and_fields_of_the_future_are_skipped),
        WITH_STORE(a_newer_version_is_refused_and_never_pruned),
        WITH_STORE(pruning_takes_the_oldest_and_only_past_a_limit),
        WITH_STORE(two_days_of_a_node_with_256_cores_and_8_gpus_take_under_5_mb),
        WITH_STORE(what_a_full_disk_refused_is_written_when_there_is_room),
        WITH_STORE(a_recording_belongs_to_one_run_on_one_cluster),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
