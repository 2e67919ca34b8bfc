#include "source/recording/load.h"

#include "source/recording/store.h"
#include "util/child.h"

struct recording_loader {
    const struct config *config; /* these two are for the child alone */
    const struct job *job;
    recording_sink *on_summary;
    void *context;
    struct child *child;
    struct buf received;
};

struct recording_summary *recording_load(const struct config *config, const struct job *job)
{
    struct strings paths = {0};
    store_find(config, job, &paths);
    struct recording_summary *summary = recording_summary_read(&paths);
    strings_free(&paths);
    return summary;
}

/* The child is this very program, so a summary crosses the pipe as it lies in memory, each list after its
 * owner. */
#define SEND(vec) ((vec)->len ? (void)fwrite((vec)->at, sizeof *(vec)->at, (vec)->len, stdout) : (void)0)
#define RECEIVE(vec, from) \
    ((vec)->cap = (vec)->len, (vec)->at = receive((from), (vec)->len, sizeof *(vec)->at))

static int send_summary(void *context)
{
    const struct recording_loader *loader = context;
    struct recording_summary *summary = recording_load(loader->config, loader->job);
    if (!summary)
        return 1;
    fwrite(summary, sizeof *summary, 1, stdout);
    SEND(&summary->nodes);
    VEC_EACH (node, &summary->nodes) {
        SEND(&node->cores);
        SEND(&node->gpus);
        SEND(&node->heat);
    }
    VEC_EACH (note, &summary->notes)
        fwrite(*note, strlen(*note) + 1, 1, stdout);
    recording_summary_free(summary);
    return fflush(stdout) != 0 || ferror(stdout);
}

static void *receive(const char **from, size_t count, size_t size)
{
    void *items = count ? memcpy(xcalloc(count, size), *from, count * size) : NULL;
    *from += count * size;
    return items;
}

static struct recording_summary *receive_summary(const char *from)
{
    struct recording_summary *summary = receive(&from, 1, sizeof *summary);
    RECEIVE(&summary->nodes, &from);
    VEC_EACH (node, &summary->nodes) {
        RECEIVE(&node->cores, &from);
        RECEIVE(&node->gpus, &from);
        RECEIVE(&node->heat, &from);
    }
    size_t notes = summary->notes.len;
    for (summary->notes = (struct strings){0}; summary->notes.len < notes; from += strlen(from) + 1)
        strings_add(&summary->notes, from);
    return summary;
}

static void take_output(void *context, const char *bytes, size_t len)
{
    buf_add(&((struct recording_loader *)context)->received, bytes, len);
}

static void exited(void *context, const struct child_result *result)
{
    struct recording_loader *loader = context;
    struct recording_summary *summary = result->status == 0 ? receive_summary(loader->received.data) : NULL;
    struct recording_loader done = *loader;
    loader->child = NULL;
    recording_load_cancel(loader);
    done.on_summary(done.context, summary);
}

struct recording_loader *recording_load_start(const struct config *config, const struct job *job,
                                              recording_sink *on_summary, void *context)
{
    struct recording_loader *loader = xmalloc(sizeof *loader);
    *loader =
        (struct recording_loader){.config = config, .job = job, .on_summary = on_summary, .context = context};
    loader->child = child_start(&(struct child_spec){
        .run = send_summary, .on_output = take_output, .on_exit = exited, .context = loader});
    return loader;
}

void recording_load_cancel(struct recording_loader *loader)
{
    if (!loader)
        return;
    child_abandon(loader->child);
    buf_free(&loader->received);
    free(loader);
}
