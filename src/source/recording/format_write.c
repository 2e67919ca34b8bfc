#include "source/recording/format.h"

#include "util/str.h"
#include "util/units.h"

uint32_t recording_checksum(const void *bytes, size_t len)
{
    static uint32_t table[256];
    for (uint32_t byte = 1; byte < 256 && !table[255]; byte++) {
        uint32_t rest = byte;
        for (int bit = 0; bit < 8; bit++)
            rest = (rest >> 1) ^ (rest & 1 ? 0xEDB88320 : 0);
        table[byte] = rest;
    }
    uint32_t sum = UINT32_MAX;
    for (size_t i = 0; i < len; i++)
        sum = table[(sum ^ ((const uint8_t *)bytes)[i]) & 0xFF] ^ (sum >> 8);
    return ~sum;
}

static void put_varint(struct buf *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buf_putc(out, (char)(value | 0x80));
    buf_putc(out, (char)value);
}

/* One more than the number, so that 0 is free to mean unknown. */
static void put_number(struct buf *out, int64_t number)
{
    put_varint(out, number < 0 ? 0 : (uint64_t)number + 1);
}

static void put_measure(struct buf *out, const struct measure *measure)
{
    put_number(out, measure->mean);
    put_number(out, measure->peak);
}

/* A record's fields so far, and the value of the next. */
struct draft {
    struct buf fields, value;
};

static void end_field(struct draft *draft, unsigned tag)
{
    put_varint(&draft->fields, tag);
    put_varint(&draft->fields, draft->value.len);
    buf_add(&draft->fields, buf_str(&draft->value), draft->value.len);
    buf_truncate(&draft->value, 0);
}

static void number_field(struct draft *draft, unsigned tag, int64_t number)
{
    put_number(&draft->value, number);
    end_field(draft, tag);
}

static void text_field(struct draft *draft, unsigned tag, const char *text)
{
    buf_puts(&draft->value, str_or(text, ""));
    end_field(draft, tag);
}

static void end_record(struct buf *out, enum record_type type, struct draft *draft)
{
    size_t start = out->len;
    buf_putc(out, (char)type);
    put_varint(out, draft->fields.len);
    buf_add(out, draft->fields.data, draft->fields.len);
    uint32_t sum = recording_checksum(out->data + start, out->len - start);
    for (int shift = 0; shift < 32; shift += 8)
        buf_putc(out, (char)(sum >> shift));
    buf_free(&draft->fields);
    buf_free(&draft->value);
}

void recording_put_head(struct buf *out, const struct run_key *run)
{
    struct draft draft = {0};
    buf_printf(out, RECORDING_MAGIC "%d\n", RECORDING_VERSION);
    text_field(&draft, RUN_CLUSTER, run->cluster);
    text_field(&draft, RUN_JOB, run->id);
    number_field(&draft, RUN_START, run->start);
    text_field(&draft, RUN_WRITER, PACKAGE_STRING);
    end_record(out, RECORD_RUN, &draft);
}

void recording_put_layout(struct buf *out, const struct layout *layout)
{
    struct draft draft = {0};
    number_field(&draft, LAYOUT_NODE, layout->node);
    text_field(&draft, LAYOUT_NAME, layout->name);
    number_field(&draft, LAYOUT_CPUS, layout->cpus);
    number_field(&draft, LAYOUT_PINNED, layout->pinned);
    number_field(&draft, LAYOUT_MEM_LIMIT, layout->mem_limit_bytes);
    VEC_EACH (core, &layout->cores) {
        put_number(&draft.value, core->id);
        put_number(&draft.value, core->physical);
    }
    end_field(&draft, LAYOUT_CORES);
    VEC_EACH (gpu, &layout->gpus) {
        put_number(&draft.value, gpu->id);
        put_number(&draft.value, gpu->mem_total_bytes);
        text_field(&draft, LAYOUT_GPU, gpu->name);
    }
    end_record(out, RECORD_LAYOUT, &draft);
}

void recording_put_slice(struct buf *out, const struct slice *slice)
{
    struct draft draft = {0};
    number_field(&draft, SLICE_NODE, slice->node);
    put_number(&draft.value, slice->start_ms);
    number_field(&draft, SLICE_TIME, slice->span_ms);
    VEC_EACH (core, &slice->cores) {
        buf_putc(&draft.value, (char)core->mean);
        buf_putc(&draft.value, (char)core->peak);
    }
    end_field(&draft, SLICE_CORES);
    VEC_EACH (gpu, &slice->gpus) {
        put_measure(&draft.value, &gpu->busy_pct);
        put_measure(&draft.value, &gpu->mem_mib);
        end_field(&draft, SLICE_GPU);
    }
    if (slice->core_mem_mib.len) {
        put_number(&draft.value, slice->core_mem_span_ms);
        VEC_EACH (mib, &slice->core_mem_mib)
            put_number(&draft.value, *mib);
        end_field(&draft, SLICE_CORE_MEM);
    }
    for (unsigned i = 0; i < FIGURE_COUNT; i++) {
        if (slice->figures[i].mean == UNKNOWN)
            continue;
        put_measure(&draft.value, &slice->figures[i]);
        end_field(&draft, SLICE_FIRST_FIGURE + i);
    }
    end_record(out, RECORD_SLICE, &draft);
}

void recording_put_note(struct buf *out, const char *text)
{
    struct draft draft = {0};
    text_field(&draft, NOTE_TEXT, text);
    end_record(out, RECORD_NOTE, &draft);
}
