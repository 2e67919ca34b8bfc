/* The decoder of a node's usage record. tests/cluster/test_node_usage.py holds it against sstat. */
#include "testing.h"
#include "util/buf.h"
#include "util/units.h"
#include "wire/jobacct.h"

#include <string.h>

static void put(struct buf *out, uint64_t number, int bytes)
{
    while (bytes--)
        buf_putc(out, (char)(number >> (8 * bytes)));
}

static void put_text(struct buf *out, const char *text)
{
    put(out, strlen(text) + 1, 4);
    buf_add(out, text, strlen(text) + 1);
}

/* CPU, memory and a GPU's use. The figure for kind K in array A is 100 * A + K, and memory's peak is unknown.
 */
static struct buf record_of(int protocol)
{
    static const uint32_t ids[] = {1, 2, 1003};
    struct buf out = {0};
    put(&out, 1, 1);
    for (int i = 0; i < 2; i++) {
        put(&out, 0, protocol == JOBACCT_OLDEST ? 4 : 8);
        put(&out, 0, 4);
    }
    put(&out, 0, 4);
    put(&out, 0, 8);
    put(&out, COUNT_OF(ids), 4);
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        put(&out, ids[i], 4);
    put(&out, 1, 4);
    put(&out, 0, 8);
    put(&out, 0, 8);
    put(&out, 1003, 4);
    put_text(&out, "gpuutil");
    put_text(&out, "gres");
    for (uint64_t array = 0; array < 14; array++) {
        put(&out, COUNT_OF(ids), 4);
        for (uint64_t kind = 0; kind < COUNT_OF(ids); kind++)
            put(&out, !array && kind == 1 ? UINT64_MAX : 100 * array + kind, 8);
    }
    return out;
}

static bool decodes(const struct buf *record, size_t len, int protocol, struct jobacct *out)
{
    unsigned char *exact = xmalloc(len + !len); /* so that a sanitizer sees a read past the end */
    memcpy(exact, record->data, len);
    bool good = jobacct_decode(exact, len, protocol, out);
    free(exact);
    return good;
}

TEST(every_known_release_decodes)
{
    for (int protocol = JOBACCT_OLDEST; protocol <= JOBACCT_NEWEST; protocol++) {
        struct buf record = record_of(protocol);
        struct jobacct usage;
        assert_true(decodes(&record, record.len, protocol, &usage));
        assert_int_equal(usage.cpu_ms, 600);
        assert_int_equal(usage.least_task_cpu_ms, 300);
        assert_int_equal(usage.mem_bytes, 601);
        assert_int_equal(usage.gpu_util, 602);
        assert_int_equal(usage.task_peak_bytes, UNKNOWN);
        assert_int_equal(usage.gpu_mem_bytes, UNKNOWN);
        buf_free(&record);
    }
}

TEST(anything_but_the_exact_layout_is_refused)
{
    struct buf record = record_of(JOBACCT_NEWEST);
    struct jobacct usage;
    assert_false(decodes(&record, record.len, JOBACCT_NEWEST + 1, &usage));
    assert_false(decodes(&record, record.len, JOBACCT_OLDEST, &usage));
    for (size_t len = 0; len < record.len; len++)
        assert_false(decodes(&record, len, JOBACCT_NEWEST, &usage));
    buf_putc(&record, 0);
    assert_false(decodes(&record, record.len, JOBACCT_NEWEST, &usage));
    buf_free(&record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_known_release_decodes),
        cmocka_unit_test(anything_but_the_exact_layout_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
