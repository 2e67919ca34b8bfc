#include "wire/sample.h"

#include "util/map.h"
#include "util/str.h"
#include "util/units.h"

enum { CORES_A_LINE = 48, CORE_DIGITS = 14, MAX_LINE = 8192, MAX_NODES = 65536 };

#define NODE_FIELD(type, member, key, ...) FIELD(key, type, sample, member),
#define GPU_FIELD(type, member, key, ...) FIELD(key, type, gpu_use, member),
#define PROCESS_FIELD(type, member, key, ...) FIELD(key, type, process, member),

static const struct field figure_fields[] = {
    FIELD("at", COUNT, sample, at),
    FIELD("span", COUNT, sample, span_ms),
    FIELD("step", COUNT, sample, step),
    FIELD("cpus", COUNT, sample, cpus),
    FIELD("pinned", COUNT, sample, pinned),
    FIELD("busy", NUMBER, sample, cpus_busy),
    FIELD("age", COUNT, sample, busiest_age_s),
    FIELD("lifelong", NUMBER, sample, lifelong_cpus),
    NODE_METRICS(NODE_FIELD) /* then the ranks */
    FIELD("ranks", COUNT, sample, ranks.count),
    FIELD("idlest", COUNT, sample, ranks.idlest),
    FIELD("busiest", COUNT, sample, ranks.busiest),
    FIELD("largest", COUNT, sample, ranks.largest),
    FIELD("rmin", NUMBER, sample, ranks.idlest_pct),
    FIELD("rmax", NUMBER, sample, ranks.busiest_pct),
    FIELD("rmean", NUMBER, sample, ranks.mean_pct),
    FIELD("rmemmax", COUNT, sample, ranks.largest_bytes),
    FIELD("rmem", COUNT, sample, ranks.mean_bytes),
    {0},
};

static const struct field gpu_fields[] = {
    FIELD("id", COUNT, gpu_use, id),
    FIELD("name", CHARS, gpu_use, name),
    GPU_METRICS(GPU_FIELD) /* then the end */
    {0},
};

static const struct field process_fields[] = {
    PROCESS_METRICS(PROCESS_FIELD) /* then its text */
    FIELD("state", CHARS, process, state),
    FIELD("step", CHARS, process, step),
    FIELD("cmd", STRING, process, command),
    {0},
};

static const struct field order_fields[] = {
    FIELD("interval", COUNT, probe_order, interval_ms),
    FIELD("processes", CHARS, probe_order, processes_of),
    FIELD("threads", COUNT, probe_order, threads),
    FIELD("stacks", COUNT, probe_order, stacks),
    FIELD("attach", COUNT, probe_order, attach_ms),
    FIELD("limit", COUNT, probe_order, mem_limit_bytes),

    {0},
};

static void write_count(struct buf *out, const char *node, char kind, size_t count)
{
    size_t start = line_begin(out, node, kind);
    buf_printf(out, " %zu", count);
    line_end(out, start);
}

void sample_write(struct buf *out, const struct sample *sample)
{
    size_t lines = 1 + sample->gpus.len + sample->processes.len;
    write_count(out, sample->node, 'V', SAMPLE_VERSION);
    line_write(out, sample->node, 'S', figure_fields, sample);
    for (size_t first = 0; first < sample->cores.len; first += CORES_A_LINE, lines++) {
        size_t start = line_begin(out, sample->node, 'C');
        buf_putc(out, ' ');
        for (size_t i = first; i < MIN_OF(first + CORES_A_LINE, sample->cores.len); i++) {
            const struct core_use *core = &sample->cores.at[i];
            buf_printf(out, "%04x%04x%02x%02x%02x", core->id, core->physical, core->user, core->system,
                       core->iowait);
        }
        line_end(out, start);
    }
    VEC_EACH (gpu, &sample->gpus)
        line_write(out, sample->node, 'G', gpu_fields, gpu);
    VEC_EACH (process, &sample->processes)
        line_write(out, sample->node, 'P', process_fields, process);
    write_count(out, sample->node, 'E', lines);
}

/* A sample whose last line has not come yet. */
struct partial {
    struct sample sample;
    int64_t lines;
};

struct sample_reader {
    sample_sink *on_sample;
    sample_other_line *on_other;
    void *context;
    struct buf line;
    size_t longest_line;
    struct map partials;
    bool met_other_version;
};

struct sample_reader *sample_reader_new(sample_sink *on_sample, sample_other_line *on_other, void *context)
{
    struct sample_reader *reader = xmalloc(sizeof *reader);
    *reader = (struct sample_reader){
        .on_sample = on_sample, .on_other = on_other, .context = context, .longest_line = MAX_LINE};
    return reader;
}

void sample_reader_allow_long_lines(struct sample_reader *reader, size_t longest)
{
    reader->longest_line = longest;
}

static void free_partial(struct partial *partial)
{
    sample_free(&partial->sample);
    free(partial);
}

static void forget(struct sample_reader *reader, struct partial *partial)
{
    map_remove(&reader->partials, partial->sample.node);
    free_partial(partial);
}

static void begin(struct sample_reader *reader, const struct checked_line *line)
{
    if (parse_count(line->words) != SAMPLE_VERSION) {
        reader->met_other_version = true;
    } else if (*line->name && strlen(line->name) < SAMPLE_NAME_SIZE && reader->partials.len < MAX_NODES) {
        struct partial *partial = xcalloc(1, sizeof *partial);
        sample_init(&partial->sample, line->name);
        map_put(&reader->partials, partial->sample.node, partial);
    }
}

static bool read_cores(struct sample *sample, const char *digits)
{
    size_t len = strspn(digits, "0123456789abcdef");
    if (digits[len] || len % CORE_DIGITS || sample->cores.len + len / CORE_DIGITS > SAMPLE_MAX_CORES)
        return false;
    for (; *digits; digits += CORE_DIGITS) {
        uint64_t bits = 0;
        for (int i = 0; i < CORE_DIGITS; i++)
            bits = bits << 4 | (uint64_t)(digits[i] <= '9' ? digits[i] - '0' : digits[i] - 'a' + 10);
        struct core_use core = {(uint16_t)(bits >> 40), (uint16_t)(bits >> 24), (uint8_t)(bits >> 16),
                                (uint8_t)(bits >> 8), (uint8_t)bits};
        if (core_busy(&core) + core.iowait > 100)
            return false;
        VEC_PUSH(&sample->cores, core);
    }
    return true;
}

static bool read_part(struct sample *sample, const struct checked_line *line)
{
    if (line->kind == 'C')
        return read_cores(sample, line->words);
    if (line->kind == 'S') {
        line_read(line, figure_fields, sample);
    } else if (line->kind == 'G' && sample->gpus.len < SAMPLE_MAX_GPUS) {
        line_read(line, gpu_fields, sample_add_gpu(sample));
    } else if (line->kind == 'P' && sample->processes.len < SAMPLE_MAX_PROCESSES) {
        struct process *process = sample_add_process(sample);
        process->command = xstrdup("");
        line_read(line, process_fields, process);
    }
    return true;
}

static bool is_plausible(const struct sample *sample)
{
    return sample->at >= 0 && sample->span_ms > 0 && sample->cpus > 0 && sample->cpus <= SAMPLE_MAX_CORES &&
           sample->cores.len && sample->cpus_busy >= 0;
}

static void read_line(struct sample_reader *reader, char *text)
{
    struct checked_line line;
    bool checked = line_parse(text, &line);
    if (!checked || line.kind < 'A' || line.kind > 'Z') {
        if (reader->on_other)
            reader->on_other(reader->context, text, checked ? &line : NULL);
        return;
    }
    struct partial *partial = map_get(&reader->partials, line.name);
    if (line.kind == 'V') {
        if (partial)
            forget(reader, partial);
        begin(reader, &line);
    } else if (partial && line.kind == 'E') {
        if (parse_count(line.words) == partial->lines && is_plausible(&partial->sample))
            reader->on_sample(reader->context, &partial->sample);
        forget(reader, partial);
    } else if (partial) {
        partial->lines += read_part(&partial->sample, &line);
    }
}

void sample_reader_feed(struct sample_reader *reader, const char *bytes, size_t len)
{
    while (len) {
        const char *end = memchr(bytes, '\n', len);
        size_t taken = end ? (size_t)(end - bytes) : len;
        buf_add(&reader->line, bytes, taken);
        /* The end is kept, since noise without a newline may have come before a good line. */
        if (reader->line.len > reader->longest_line)
            buf_drop(&reader->line, reader->line.len - reader->longest_line);
        if (!end)
            return;
        char *nul = memrchr(reader->line.data, '\0', reader->line.len);
        read_line(reader, nul ? nul + 1 : reader->line.data);
        buf_truncate(&reader->line, 0);
        bytes += taken + 1;
        len -= taken + 1;
    }
}

bool sample_reader_met_other_version(const struct sample_reader *reader)
{
    return reader->met_other_version;
}

void sample_reader_free(struct sample_reader *reader)
{
    if (!reader)
        return;
    for (size_t i = 0; i < reader->partials.cap; i++)
        if (reader->partials.slots[i].key)
            free_partial(reader->partials.slots[i].value);
    map_free(&reader->partials);
    buf_free(&reader->line);
    free(reader);
}

void order_write(struct buf *out, const struct probe_order *order)
{
    line_write(out, "-", 'o', order_fields, order);
}

bool order_read(char *text, struct probe_order *order)
{
    struct checked_line line;
    if (!line_parse(text, &line) || line.kind != 'o')
        return false;
    *order = (struct probe_order){.interval_ms = order->interval_ms};
    line_read(&line, order_fields, order);
    return true;
}
