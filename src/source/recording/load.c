#include "source/recording/load.h"

#include "source/recording/store.h"
#include "util/child.h"

struct story_loader {
    const struct config *config; /* these two are for the child alone */
    const struct job *job;
    story_sink *on_story;
    void *context;
    struct child *child;
    struct buf received;
};

struct story *story_load(const struct config *config, const struct job *job)
{
    struct strings paths = {0};
    store_find(config, job, &paths);
    struct story *story = story_read(&paths);
    strings_free(&paths);
    return story;
}

/* The child is this very program, so a story crosses the pipe as it lies in memory, each list after its
 * owner. */
#define SEND(vec) ((vec)->len ? (void)fwrite((vec)->at, sizeof *(vec)->at, (vec)->len, stdout) : (void)0)
#define RECEIVE(vec, from) \
    ((vec)->cap = (vec)->len, (vec)->at = receive((from), (vec)->len, sizeof *(vec)->at))

static int send_story(void *context)
{
    const struct story_loader *loader = context;
    struct story *story = story_load(loader->config, loader->job);
    if (!story)
        return 1;
    fwrite(story, sizeof *story, 1, stdout);
    SEND(&story->nodes);
    VEC_EACH (node, &story->nodes) {
        SEND(&node->cores);
        SEND(&node->gpus);
        SEND(&node->heat);
    }
    VEC_EACH (note, &story->notes)
        fwrite(*note, strlen(*note) + 1, 1, stdout);
    story_free(story);
    return fflush(stdout) != 0 || ferror(stdout);
}

static void *receive(const char **from, size_t count, size_t size)
{
    void *items = count ? memcpy(xcalloc(count, size), *from, count * size) : NULL;
    *from += count * size;
    return items;
}

static struct story *receive_story(const char *from)
{
    struct story *story = receive(&from, 1, sizeof *story);
    RECEIVE(&story->nodes, &from);
    VEC_EACH (node, &story->nodes) {
        RECEIVE(&node->cores, &from);
        RECEIVE(&node->gpus, &from);
        RECEIVE(&node->heat, &from);
    }
    size_t notes = story->notes.len;
    for (story->notes = (struct strings){0}; story->notes.len < notes; from += strlen(from) + 1)
        strings_add(&story->notes, from);
    return story;
}

static void take_output(void *context, const char *bytes, size_t len)
{
    buf_add(&((struct story_loader *)context)->received, bytes, len);
}

static void exited(void *context, const struct child_result *result)
{
    struct story_loader *loader = context;
    struct story *story = result->status == 0 ? receive_story(loader->received.data) : NULL;
    struct story_loader done = *loader;
    loader->child = NULL;
    story_load_cancel(loader);
    done.on_story(done.context, story);
}

struct story_loader *story_load_start(const struct config *config, const struct job *job,
                                      story_sink *on_story, void *context)
{
    struct story_loader *loader = xmalloc(sizeof *loader);
    *loader = (struct story_loader){.config = config, .job = job, .on_story = on_story, .context = context};
    loader->child = child_start(&(struct child_spec){
        .run = send_story, .on_output = take_output, .on_exit = exited, .context = loader});
    return loader;
}

void story_load_cancel(struct story_loader *loader)
{
    if (!loader)
        return;
    child_abandon(loader->child);
    buf_free(&loader->received);
    free(loader);
}
