#include "source/recording/load.h"

#include "model/saved_files.h"
#include "source/recording/store.h"
#include "util/child.h"
#include "wire/pack.h"

struct recording_loader {
    const struct config *config; /* these two are for the child alone */
    const struct job *job;
    recording_sink *on_summary;
    void *context;
    struct child *child;
};

struct recording_summary *recording_load(const struct config *config, const struct job *job)
{
    const struct saved_files *saved = job_saved_files(job);
    if (saved)
        return recording_summary_of(&saved->recording_names, saved->recordings.at);
    struct strings paths = {0};
    store_find(config, job, &paths);
    struct recording_summary *summary = recording_summary_read(&paths);
    strings_free(&paths);
    return summary;
}

static int send_summary(void *context)
{
    const struct recording_loader *loader = context;
    struct recording_summary *summary = recording_load(loader->config, loader->job);
    if (!summary)
        return 1;
    PACK(summary);
    PACK_VEC(&summary->nodes);
    VEC_EACH (node, &summary->nodes) {
        PACK_VEC(&node->cores);
        PACK_VEC(&node->gpus);
        PACK_VEC(&node->heat);
    }
    VEC_EACH (note, &summary->notes)
        fwrite(*note, strlen(*note) + 1, 1, stdout);
    recording_summary_free(summary);
    return 0;
}

static struct recording_summary *receive_summary(const char *from)
{
    struct recording_summary *summary = unpack_items(&from, 1, sizeof *summary);
    UNPACK_VEC(&from, &summary->nodes);
    VEC_EACH (node, &summary->nodes) {
        UNPACK_VEC(&from, &node->cores);
        UNPACK_VEC(&from, &node->gpus);
        UNPACK_VEC(&from, &node->heat);
    }
    size_t notes = summary->notes.len;
    for (summary->notes = (struct strings){0}; summary->notes.len < notes; from += strlen(from) + 1)
        strings_add(&summary->notes, from);
    return summary;
}

static void exited(void *context, const struct child_result *result)
{
    struct recording_loader *loader = context;
    struct recording_summary *summary = result->status == 0 ? receive_summary(result->output) : NULL;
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
        .run = send_summary, .keeps_output = true, .on_exit = exited, .context = loader});
    return loader;
}

void recording_load_cancel(struct recording_loader *loader)
{
    if (!loader)
        return;
    child_abandon(loader->child);
    free(loader);
}
