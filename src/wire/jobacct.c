#include "wire/jobacct.h"

#include "util/units.h"

#include <string.h>

/* Slurm fixes the ids of the first kinds. A site's GPUs get theirs from its database. */
enum { ID_CPU = 1, ID_MEM = 2, ID_DISK = 6, ID_VMEM = 7 };
/* The record ends with these arrays, of one number for each kind. The others hold node and task numbers. */
enum { IN_MAX = 0, IN_MIN = 3, IN_TOTAL = 6, OUT_TOTAL = 13, ARRAY_COUNT = 14 };
enum { FIRST_WIDE_PROTOCOL = 37 }; /* 21.08, whose seconds take 64 bits */
static const uint64_t no_list = 0xfffffffe;

struct reader {
    const unsigned char *at;
    size_t left;
    bool failed;
};

struct record {
    uint64_t kinds;
    const unsigned char *ids, *arrays[ARRAY_COUNT];
    uint64_t gpu_util_id, gpu_mem_id;
};

static const unsigned char *take(struct reader *reader, uint64_t size)
{
    reader->failed |= size > reader->left;
    if (reader->failed)
        return NULL;
    reader->at += size;
    reader->left -= size;
    return reader->at - size;
}

static uint64_t big_endian(const unsigned char *bytes, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; bytes && i < size; i++)
        number = number << 8 | bytes[i];
    return number;
}

static uint64_t take_number(struct reader *reader, size_t size)
{
    return big_endian(take(reader, size), size);
}

static const char *take_text(struct reader *reader)
{
    uint64_t size = take_number(reader, 4);
    const unsigned char *text = take(reader, size);
    reader->failed |= text && size && text[size - 1];
    return size && !reader->failed ? (const char *)text : "";
}

static void take_names(struct reader *reader, struct record *record)
{
    uint64_t count = take_number(reader, 4);
    for (uint64_t i = 0; count != no_list && i < count && !reader->failed; i++) {
        take(reader, 8 + 8); /* seconds allocated, and a count */
        uint64_t id = take_number(reader, 4);
        const char *name = take_text(reader);
        bool is_gres = strcmp(take_text(reader), "gres") == 0;
        if (is_gres && strcmp(name, "gpuutil") == 0)
            record->gpu_util_id = id;
        if (is_gres && strcmp(name, "gpumem") == 0)
            record->gpu_mem_id = id;
    }
}

static int64_t figure(const struct record *record, size_t array, uint64_t id)
{
    for (size_t i = 0; id && i < record->kinds; i++) {
        if (big_endian(record->ids + 4 * i, 4) == id) {
            uint64_t value = big_endian(record->arrays[array] + 8 * i, 8);
            return value < (uint64_t)1 << 62 ? (int64_t)value : UNKNOWN;
        }
    }
    return UNKNOWN;
}

bool jobacct_decode(const unsigned char *bytes, size_t len, int protocol, struct jobacct *out)
{
    struct reader reader = {bytes, len, protocol < JOBACCT_OLDEST || protocol > JOBACCT_NEWEST};
    struct record record = {0};
    uint64_t present = take_number(&reader, 1);
    if (present) {
        uint64_t seconds_size = protocol >= FIRST_WIDE_PROTOCOL ? 8 : 4;
        take(&reader, 2 * (seconds_size + 4) + 4 + 8); /* ended tasks' times, frequency and energy */
        record.kinds = take_number(&reader, 4);
        record.ids = take(&reader, 4 * record.kinds);
        take_names(&reader, &record);
        for (size_t i = 0; i < ARRAY_COUNT; i++) {
            uint64_t count = take_number(&reader, 4);
            record.arrays[i] = take(&reader, 8 * count);
            reader.failed |= count != record.kinds;
        }
    }
    if (reader.failed || reader.left || present > 1)
        return false;
    *out = (struct jobacct){
        .cpu_ms = figure(&record, IN_TOTAL, ID_CPU),
        .least_task_cpu_ms = figure(&record, IN_MIN, ID_CPU),
        .most_task_cpu_ms = figure(&record, IN_MAX, ID_CPU),
        .mem_bytes = figure(&record, IN_TOTAL, ID_MEM),
        .task_peak_bytes = figure(&record, IN_MAX, ID_MEM),
        .task_peak_vm_bytes = figure(&record, IN_MAX, ID_VMEM),
        .read_bytes = figure(&record, IN_TOTAL, ID_DISK),
        .write_bytes = figure(&record, OUT_TOTAL, ID_DISK),
        .gpu_util = figure(&record, IN_TOTAL, record.gpu_util_id),
        .gpu_mem_bytes = figure(&record, IN_TOTAL, record.gpu_mem_id),
    };
    return true;
}
