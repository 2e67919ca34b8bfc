#include "source/slurm/admin_comment.h"

#ifdef HAVE_JOBSTATS

#include "util/base64.h"
#include "util/intern.h"
#include "util/units.h"

#include <inttypes.h>
#include <jansson.h>
#include <zlib.h>

/* Slurm keeps 64 KiB of a comment, which is some thousand nodes and unpacks to under 1 MiB. */
#define MAX_UNPACKED_BYTES (4 * MIB)

static bool gunzip(const struct buf *packed, struct buf *out)
{
    z_stream stream = {.next_in = (Bytef *)packed->data, .avail_in = (uInt)packed->len};
    int status = inflateInit2(&stream, 16 + MAX_WBITS);
    while (status == Z_OK && out->len <= MAX_UNPACKED_BYTES) {
        Bytef bytes[4096];
        stream.next_out = bytes;
        stream.avail_out = sizeof bytes;
        status = inflate(&stream, Z_NO_FLUSH);
        buf_add(out, bytes, sizeof bytes - stream.avail_out);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

static void put_figure(struct buf *out, const json_t *value, double scale)
{
    double figure = json_is_number(value) ? json_number_value(value) * scale : UNKNOWN;
    buf_printf(out, ",%" PRId64, figure >= 0 && figure < 1e18 ? (int64_t)llround(figure) : UNKNOWN);
}

/* A GPU may be missing from any of the three tables. Returns how many there are. */
static int32_t put_gpus(struct buf *out, const json_t *node)
{
    static const char *const keys[] = {"gpu_utilization", "gpu_used_memory", "gpu_total_memory"};
    json_t *all = json_object();
    for (size_t i = COUNT_OF(keys); i-- > 0;)
        json_object_update(all, json_object_get(node, keys[i]));
    for (void *each = json_object_iter(all); each; each = json_object_iter_next(all, each)) {
        const char *id = json_object_iter_key(each);
        buf_printf(out, ",%" PRId64, parse_count(id));
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            put_figure(out, json_object_get(json_object_get(node, keys[i]), id), i ? 1 : 100);
    }
    int32_t count = (int32_t)json_object_size(all);
    json_decref(all);
    return count;
}

static void take_nodes(json_t *nodes, struct job *job)
{
    struct buf text = {0};
    int32_t gpus = 0;
    for (void *each = json_object_iter(nodes); each; each = json_object_iter_next(nodes, each)) {
        const char *name = json_object_iter_key(each);
        const json_t *node = json_object_iter_value(each);
        buf_printf(&text, "%s%.*s", text.len ? ";" : "", (int)strcspn(name, ",;"), name);
        put_figure(&text, json_object_get(node, "cpus"), 1);
        put_figure(&text, json_object_get(node, "total_time"), 1000);
        put_figure(&text, json_object_get(node, "used_memory"), 1);
        put_figure(&text, json_object_get(node, "total_memory"), 1);
        gpus += put_gpus(&text, node);
    }
    intern_set(&job->jobstats, text.data);
    if (gpus && job->gpus <= 0) /* accounting does not always count them */
        job->gpus = gpus;
    buf_free(&text);
}

void admin_comment_read(const char *comment, struct job *job)
{
    const char *start = comment ? strstr(comment, "JS1:") : NULL;
    if (!start)
        return;
    struct buf packed = {0};
    struct buf text = {0};
    base64_read(&packed, start + strlen("JS1:"));
    json_t *root =
        gunzip(&packed, &text) ? json_loadb(text.data, text.len, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    take_nodes(json_object_get(root, "nodes"), job);
    json_decref(root);
    buf_free(&text);
    buf_free(&packed);
}

#else

void admin_comment_read(const char *comment, struct job *job)
{
    (void)comment;
    (void)job;
}

#endif
