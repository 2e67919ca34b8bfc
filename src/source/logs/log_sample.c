#include "source/logs/log_sample.h"

#include "util/units.h"

#include <fcntl.h>
#include <unistd.h>

#define PART (4 * KIB)
#define MAX_EPOCH_BYTES (4 * MIB)

struct sampler {
    int fd;
    int64_t start; /* of the run's bytes, from which offsets count */
    char *bytes;
    log_part_sink *sink;
    void *context;
};

static void read_part(const struct sampler *sampler, int64_t offset, int64_t len)
{
    ssize_t got = pread(sampler->fd, sampler->bytes, (size_t)len, sampler->start + offset);
    if (got > 0)
        sampler->sink(sampler->context, sampler->bytes, (size_t)got, offset);
}

/* Where the newline is before the last "Epoch" between FROM and END, or UNKNOWN. Keras says it only once, and
 * then redraws its bar for up to megabytes. */
static int64_t last_heading(const struct sampler *sampler, int64_t from, int64_t end, int64_t room)
{
    static const char word[] = "\nEpoch ";
    int64_t found = UNKNOWN;
    for (int64_t to = end; found < 0 && to > MAX_OF(from, end - MAX_EPOCH_BYTES);
         to -= room - (int64_t)sizeof word) {
        int64_t offset = MAX_OF(to - room, from);
        ssize_t got = pread(sampler->fd, sampler->bytes, (size_t)(to - offset), sampler->start + offset);
        const char *stop = sampler->bytes + MAX_OF(got, 0);
        for (const char *at = sampler->bytes; (at = memmem(at, (size_t)(stop - at), word, sizeof word - 1));
             at++)
            found = offset + (at - sampler->bytes);
    }
    return found;
}

static void read_spread(const struct sampler *sampler, int64_t from, int64_t size, int64_t most)
{
    int64_t edge = most / 16;
    int64_t parts = most / 4 / PART;
    int64_t tail = size - edge;
    read_part(sampler, from, edge);
    from += edge;
    int64_t heading = last_heading(sampler, from, tail, edge);
    int64_t end = heading < 0 ? tail : heading;
    for (int64_t i = 1; i < parts && end - from > parts * PART; i++)
        read_part(sampler, from + (end - from) / parts * i, PART);
    if (heading >= 0)
        read_part(sampler, heading, MIN_OF(PART, tail - heading));
    read_part(sampler, tail, edge);
}

void log_sample(const struct excerpt_file *file, bool on_disk, int64_t from, int64_t most,
                log_part_sink *sink, void *context)
{
    int64_t tail = file->size - (int64_t)file->tail.len;
    int fd = on_disk && file->tail.len && from < tail
                 ? open(file->path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)
                 : -1;
    if (fd < 0) {
        if (from < (int64_t)file->head.len)
            sink(context, file->head.data + from, file->head.len - (size_t)from, from);
        from = MAX_OF(from, tail);
        if (from < file->size)
            sink(context, file->tail.data + (from - tail), (size_t)(file->size - from), from);
        return;
    }
    struct sampler sampler = {fd, file->start, xmalloc((size_t)most), sink, context};
    if (file->size - from <= most)
        read_part(&sampler, from, file->size - from);
    else
        read_spread(&sampler, from, file->size, most);
    free(sampler.bytes);
    close(fd);
}
