#include "source/recording/format.h"

#include "util/str.h"
#include "util/units.h"

enum { CHECKSUM_SIZE = 4, MAX_LENGTH = 3, MAX_NOTE = 1024 };

/* Far beyond any real figure, and small enough that sums over nodes cannot overflow. */
#define MAX_NUMBER ((uint64_t)1 << 52)

struct bytes {
    const uint8_t *at, *end;
};

struct reading {
    const struct recording_visitor *visitor;
    VEC(struct layout) layouts; /* by node number */
    struct slice slice;
};

/* 0 when it is missing or too long. */
static uint64_t take_varint(struct bytes *bytes)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 63 && bytes->at < bytes->end; shift += 7) {
        value |= (uint64_t)(*bytes->at & 0x7F) << shift;
        if (*bytes->at++ < 0x80)
            return value;
    }
    return 0;
}

static int64_t take_number(struct bytes *bytes)
{
    uint64_t value = take_varint(bytes);
    return value > MAX_NUMBER ? UNKNOWN : (int64_t)value - 1;
}

static struct measure take_measure(struct bytes *bytes)
{
    struct measure measure = {.mean = take_number(bytes)};
    measure.peak = take_number(bytes);
    measure.peak = MAX_OF(measure.peak, measure.mean);
    return measure;
}

static void take_text(const struct bytes *bytes, char *text, size_t size)
{
    size_t len = MIN_OF((size_t)(bytes->end - bytes->at), size - 1);
    memcpy(text, bytes->at, len);
    text[len] = '\0';
}

/* Its tag, or 0 after the last. */
static uint64_t take_field(struct bytes *fields, struct bytes *value)
{
    uint64_t tag = take_varint(fields);
    uint64_t len = take_varint(fields);
    if (len > (uint64_t)(fields->end - fields->at))
        return 0;
    *value = (struct bytes){fields->at, fields->at + len};
    fields->at += len;
    return tag;
}

static void take_layout_field(struct layout *layout, uint64_t tag, struct bytes *value)
{
    int64_t *const numbers[] = {[LAYOUT_NODE] = &layout->node,
                                [LAYOUT_CPUS] = &layout->cpus,
                                [LAYOUT_PINNED] = &layout->pinned,
                                [LAYOUT_MEM_LIMIT] = &layout->mem_limit_bytes};
    if (tag < COUNT_OF(numbers) && numbers[tag])
        *numbers[tag] = take_number(value);
    if (tag == LAYOUT_NAME)
        take_text(value, layout->name, sizeof layout->name);
    while (tag == LAYOUT_CORES && value->at < value->end && layout->cores.len < SAMPLE_MAX_CORES) {
        struct core_layout *core = VEC_ADD(&layout->cores);
        core->id = take_number(value);
        core->physical = take_number(value);
    }
    if (tag == LAYOUT_GPU && layout->gpus.len < SAMPLE_MAX_GPUS) {
        struct gpu_layout *gpu = VEC_ADD(&layout->gpus);
        gpu->id = take_number(value);
        gpu->mem_total_bytes = take_number(value);
        take_text(value, gpu->name, sizeof gpu->name);
    }
}

static void take_layout(struct reading *reading, struct bytes *fields)
{
    struct layout layout = {0};
    layout_clear(&layout);
    struct bytes value;
    for (uint64_t tag = 0; (tag = take_field(fields, &value));)
        take_layout_field(&layout, tag, &value);
    if (layout.node < 0 || (size_t)layout.node > reading->layouts.len) {
        layout_free(&layout);
    } else if ((size_t)layout.node == reading->layouts.len) {
        VEC_PUSH(&reading->layouts, layout);
    } else {
        layout_free(&reading->layouts.at[layout.node]);
        reading->layouts.at[layout.node] = layout;
    }
}

static void take_slice_field(struct slice *slice, uint64_t tag, struct bytes *value)
{
    if (tag == SLICE_NODE) {
        slice->node = take_number(value);
    } else if (tag == SLICE_TIME) {
        slice->start_ms = take_number(value);
        slice->span_ms = take_number(value);
    } else if (tag == SLICE_CORES) {
        slice->cores.len = (size_t)(value->end - value->at) / 2;
        VEC_RESERVE(&slice->cores, slice->cores.len + 1);
        for (size_t i = 0; i < slice->cores.len; i++)
            slice->cores.at[i] =
                (struct core_slice){MIN_OF(value->at[2 * i], 100), MIN_OF(value->at[2 * i + 1], 100)};
    } else if (tag == SLICE_GPU) {
        struct gpu_slice *gpu = VEC_ADD(&slice->gpus);
        gpu->busy_pct = take_measure(value);
        gpu->mem_mib = take_measure(value);
    } else if (tag == SLICE_CORE_MEM) {
        slice->core_mem_span_ms = take_number(value);
        while (value->at < value->end)
            VEC_PUSH(&slice->core_mem_mib, take_number(value));
    } else if (tag >= SLICE_FIRST_FIGURE && tag < SLICE_FIRST_FIGURE + FIGURE_COUNT) {
        slice->figures[tag - SLICE_FIRST_FIGURE] = take_measure(value);
    }
}

static void take_slice(struct reading *reading, struct bytes *fields)
{
    struct slice *slice = &reading->slice;
    slice_clear(slice);
    struct bytes value;
    for (uint64_t tag = 0; (tag = take_field(fields, &value));)
        take_slice_field(slice, tag, &value);
    if (slice->node < 0 || (size_t)slice->node >= reading->layouts.len || slice->start_ms < 0 ||
        slice->span_ms <= 0)
        return;
    const struct layout *layout = &reading->layouts.at[slice->node];
    if (slice->cores.len != layout->cores.len)
        slice->cores.len = 0;
    if (slice->core_mem_mib.len != layout->cores.len || slice->core_mem_span_ms <= 0)
        slice->core_mem_mib.len = 0;
    if (slice->gpus.len != layout->gpus.len)
        slice->gpus.len = 0;
    reading->visitor->on_slice(reading->visitor->context, layout, slice);
}

static void take_note(const struct reading *reading, struct bytes *fields)
{
    struct bytes value;
    for (uint64_t tag = 0; (tag = take_field(fields, &value));) {
        char text[MAX_NOTE];
        take_text(&value, text, sizeof text);
        if (tag == NOTE_TEXT && reading->visitor->on_note)
            reading->visitor->on_note(reading->visitor->context, text);
    }
}

int64_t recording_version(FILE *file)
{
    char line[sizeof RECORDING_MAGIC + 12];
    if (!fgets(line, sizeof line, file) || !str_starts(line, RECORDING_MAGIC) || !str_ends(line, "\n"))
        return UNKNOWN;
    int64_t version = parse_count(str_trim(line + strlen(RECORDING_MAGIC)));
    return version > 0 ? version : UNKNOWN;
}

/* RECORD has room for the longest. */
static bool read_record(FILE *file, uint8_t *record, struct bytes *fields)
{
    size_t head = fread(record, 1, 2, file);
    while (head >= 2 && head <= MAX_LENGTH && record[head - 1] >= 0x80 &&
           fread(record + head, 1, 1, file) == 1)
        head++;
    if (head < 2 || record[head - 1] >= 0x80)
        return false;
    uint64_t len = take_varint(&(struct bytes){record + 1, record + head});
    if (len > RECORDING_MAX_RECORD ||
        fread(record + head, 1, len + CHECKSUM_SIZE, file) != len + CHECKSUM_SIZE)
        return false;
    *fields = (struct bytes){record + head, record + head + len};
    uint32_t sum = 0;
    for (int i = 0; i < CHECKSUM_SIZE; i++)
        sum |= (uint32_t)fields->end[i] << (8 * i);
    return sum == recording_checksum(record, head + len);
}

enum recording_end recording_read(FILE *file, const struct recording_visitor *visitor)
{
    struct reading reading = {.visitor = visitor};
    uint8_t *record = xmalloc(1 + MAX_LENGTH + RECORDING_MAX_RECORD + CHECKSUM_SIZE);
    struct bytes fields;
    while (read_record(file, record, &fields)) {
        if (record[0] == RECORD_LAYOUT)
            take_layout(&reading, &fields);
        else if (record[0] == RECORD_SLICE)
            take_slice(&reading, &fields);
        else if (record[0] == RECORD_NOTE)
            take_note(&reading, &fields);
    }
    free(record);
    VEC_EACH (layout, &reading.layouts)
        layout_free(layout);
    VEC_FREE(&reading.layouts);
    slice_free(&reading.slice);
    return feof(file) ? RECORDING_WHOLE : RECORDING_DAMAGED;
}
