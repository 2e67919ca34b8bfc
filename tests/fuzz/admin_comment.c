/* The input as a comment, as the JSON that a comment unpacks to, and as the figures that a job file keeps. */
#include "source/slurm/admin_comment.h"
#include "judge/findings/efficiency.h"
#include "util/base64.h"
#include "util/intern.h"

#include <zlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void put_gzip(struct buf *out, const uint8_t *data, size_t size)
{
    z_stream stream = {.next_in = (Bytef *)data, .avail_in = (uInt)size};
    deflateInit2(&stream, 0, Z_DEFLATED, 16 + MAX_WBITS, 1, Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, size);
    char *bytes = xmalloc(stream.avail_out);
    stream.next_out = (Bytef *)bytes;
    deflate(&stream, Z_FINISH);
    base64_put(out, bytes, stream.total_out);
    deflateEnd(&stream);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct efficiency figures;
    struct buf comment = {0};
    char *text = xstrndup((const char *)data, size);
    struct job *job = job_new("1");
    job->state = STATE_COMPLETED;
    job->accounted = true;
    job->elapsed_s = job->cpus = 4;
    admin_comment_read(text, job);
    buf_puts(&comment, "JS1:");
    put_gzip(&comment, data, size);
    admin_comment_read(comment.data, job);
    if (!job->jobstats)
        intern_set(&job->jobstats, text);
    efficiency_of(job, &(struct context){0}, &figures);
    job_free(job);
    free(text);
    buf_free(&comment);
    return 0;
}
