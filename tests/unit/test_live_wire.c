#include "testing.h"

#include "live_stage.h"
#include "wire/sample.h"
#include "wire/snapshot.h"

/* The longest lines that a probe can write. */
static void write_node(struct buf *out, size_t node)
{
    struct stage stage;
    struct sample sample;
    stage_init(&stage, 2, 256, 2);
    stage_sample(&stage, node, &sample);
    memset(sample.node + strlen(sample.node), 'x', sizeof sample.node - strlen(sample.node) - 1);
    struct process *process = sample_add_process(&sample);
    process->pid = process->parent = process->rank = 4194304;
    process->mem_bytes = process->gpu_mem_bytes = 4000 * GIB;
    process->cpu_pct = process->cpu_s = 25600.5;
    process->command = xcalloc(SAMPLE_COMMAND_SIZE, 1);
    memset(process->command, '\n', SAMPLE_COMMAND_SIZE - 1);
    sample_write(out, &sample);
    sample_free(&sample);
    stage_free(&stage);
}

static void write_again(void *out, const struct sample *sample)
{
    sample_write(out, sample);
}

/* The samples in TEXT, written out again. */
static char *understood(const char *text, size_t len, size_t chunk)
{
    struct buf out = {0};
    struct sample_reader *reader = sample_reader_new(write_again, NULL, &out);
    for (size_t at = 0; at < len; at += chunk)
        sample_reader_feed(reader, text + at, MIN_OF(chunk, len - at));
    sample_reader_free(reader);
    return buf_take(&out);
}

TEST(samples_survive_interleaving_noise_and_any_chunks)
{
    struct buf nodes[2] = {{0}, {0}};
    struct buf stream = {0};
    write_node(&nodes[0], 0);
    write_node(&nodes[1], 1);
    const char *rest[] = {nodes[0].data, nodes[1].data};
    while (*rest[1]) {
        for (int i = 0; i < 2; i++) {
            size_t len = strcspn(rest[i], "\n") + 1;
            assert_in_range(len, 1, 1023);
            buf_add(&stream, "Welcome\n@sjtop \n\0@sjtop cn0001 S at=1 ", 38);
            buf_add(&stream, rest[i], len);
            rest[i] += len;
        }
    }
    buf_puts(&nodes[0], nodes[1].data);
    for (size_t chunk = 1; chunk < 100000; chunk *= 7)
        assert_own_string(understood(stream.data, stream.len, chunk), nodes[0].data);
    buf_free(&nodes[0]);
    buf_free(&nodes[1]);
    buf_free(&stream);
}

TEST(a_cut_sample_is_dropped_and_the_next_is_read)
{
    struct buf whole = {0};
    write_node(&whole, 0);
    for (size_t cut = 0; cut + 1 < whole.len; cut += 11) {
        struct buf stream = {0};
        buf_add(&stream, whole.data, cut);
        buf_puts(&stream, whole.data);
        assert_own_string(understood(stream.data, stream.len, stream.len), whole.data);
        buf_free(&stream);
    }
    strstr(whole.data, "cpus=256")[5] = '3';
    assert_own_string(understood(whole.data, whole.len, whole.len), "");
    buf_free(&whole);
}

TEST(another_version_is_noticed)
{
    struct buf line = {0};
    struct sample_reader *reader = sample_reader_new(NULL, NULL, NULL);
    size_t start = line_begin(&line, "n1", 'V');
    buf_puts(&line, " 2");
    line_end(&line, start);
    sample_reader_feed(reader, line.data, line.len);
    assert_true(sample_reader_met_other_version(reader));
    sample_reader_free(reader);
    buf_free(&line);
}

TEST(each_metric_keeps_its_word_on_the_wire)
{
    struct sample sample;
    struct buf out = {0};
    int value = 0;
    sample_init(&sample, "n1");
#define X(type, member, ...) sample.member = ++value;
    NODE_METRICS(X)
#undef X
    sample_write(&out, &sample);
    assert_non_null(strstr(out.data, " procs=1 threads=2 run=3 blocked=4 load=5000 mem=6 cache=7 limit=8 "
                                     "peak=9 oom=10 dr=11 dw=12 ir=13 iw=14 nr=15 nw=16 "));
    buf_free(&out);
}

static void read_sample_file(struct buf *file)
{
    char *path = xasprintf("%s/tests/data/snapshot-1.txt", getenv("SJTOP_SRCDIR"));
    assert_int_equal(buf_read_file(file, path, (size_t)MIB), 0);
    free(path);
}

TEST(a_version_1_snapshot_opens_however_it_was_saved)
{
    struct buf file = {0};
    struct buf mailed = {0};
    read_sample_file(&file);
    buf_puts(&mailed, "\xEF\xBB\xBF\r\n");
    for (size_t i = 0; i + 1 < file.len; i++)
        buf_add(&mailed, file.data[i] == '\n' ? " \r\n" : &file.data[i], file.data[i] == '\n' ? 3 : 1);
    const struct buf *const forms[] = {&file, &mailed};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct snapshot snapshot;
        assert_null(snapshot_read(&snapshot, forms[i]));
        assert_string_equal(snapshot.job->name, "relax");
        assert_non_null(findings_get(&snapshot.findings, "cores-idle"));
        assert_int_equal(series_totals(&snapshot.series, snapshot.live.now).cpus, 8);
        assert_int_equal(core_busy(snapshot.series.nodes.at[0].last.cores.at), 98);
        assert_int_equal(snapshot.series.nodes.at[0].mem_limit_bytes, 2000 * MIB);
        snapshot_free(&snapshot);
    }
    buf_free(&file);
    buf_free(&mailed);
}

static void work_unevenly(struct stage *stage, int t, size_t node, struct sample *sample)
{
    (void)stage;
    sample_work(sample, 1 + (int)node, 90 + t % 7);
}

TEST(a_snapshot_rounds_nothing)
{
    struct stage stage;
    stage_init(&stage, 2, 3, 0);
    stage.now += 1.0 / 3;
    for (int i = 0; i < 7; i++)
        stage_step(&stage, work_unevenly);
    live_series_note_output(&stage.series, stage.now - 0.9);
    struct live_snapshot live = stage_live(&stage);
    struct buf file = {0};
    struct snapshot snapshot;
    snapshot_write(&file, &live);
    assert_null(snapshot_read(&snapshot, &file));

    const struct live_series *read = &snapshot.series;
    assert_true(snapshot.live.now == live.now && read->output.last_at == stage.series.output.last_at);
    assert_int_equal(read->points.len, 7);
    for (size_t i = 0; i < read->points.len; i++)
        assert_true(read->points.at[i].at == stage.series.points.at[i].at &&
                    read->points.at[i].cpu_pct == stage.series.points.at[i].cpu_pct);
    const struct node_series *node = stage.series.nodes.at;
    assert_true(read->nodes.at->recent.cpus_busy == node->recent.cpus_busy);
    assert_true(read->nodes.at->cores.at->variance == node->cores.at->variance);
    snapshot_free(&snapshot);
    buf_free(&file);
    stage_free(&stage);
}

TEST(a_newer_or_damaged_snapshot_is_refused)
{
    struct buf file = {0};
    struct snapshot snapshot;
    read_sample_file(&file);
    strstr(file.data, "cpus=4")[5] = '5';
    assert_non_null(strstr(snapshot_read(&snapshot, &file), "damaged"));
    snapshot_free(&snapshot);
    file.data[strlen(SNAPSHOT_HEADING)] = '2';
    assert_non_null(strstr(snapshot_read(&snapshot, &file), "newer"));
    snapshot_free(&snapshot);
    buf_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_survive_interleaving_noise_and_any_chunks),
        cmocka_unit_test(a_cut_sample_is_dropped_and_the_next_is_read),
        cmocka_unit_test(another_version_is_noticed),
        cmocka_unit_test(a_version_1_snapshot_opens_however_it_was_saved),
        cmocka_unit_test(a_snapshot_rounds_nothing),
        cmocka_unit_test(a_newer_or_damaged_snapshot_is_refused),
        cmocka_unit_test(each_metric_keeps_its_word_on_the_wire),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
