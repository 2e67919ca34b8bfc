#include "source/recording/recording_writer.h"

#include "source/recording/slicer.h"
#include "source/recording/store.h"
#include "util/child.h"
#include "util/loop.h"

#include <signal.h>
#include <unistd.h>

struct keeper {
    const struct config *config;
    struct slicer *slicer;
    struct store_file file;
    struct child *writer;
    bool started;
};

static int write_input(void *context)
{
    struct keeper *keeper = context;
    signal(SIGXFSZ, SIG_IGN);
    store_prune_if_due(keeper->config, clock_now());
    char bytes[16384];
    for (ssize_t got = 0; (got = read(STDIN_FILENO, bytes, sizeof bytes)) > 0;)
        store_file_append(&keeper->file, bytes, (size_t)got);
    store_file_close(&keeper->file);
    return 0;
}

static void writer_exited(void *context, const struct child_result *result)
{
    (void)result;
    ((struct keeper *)context)->writer = NULL;
}

static void hand_over(struct keeper *keeper, struct buf *records)
{
    if (records->len && !keeper->started) {
        keeper->started = true;
        keeper->writer = child_start(&(struct child_spec){.run = write_input,
                                                          .with_input = true,
                                                          .never_kill = true,
                                                          .on_exit = writer_exited,
                                                          .context = keeper});
    }
    if (records->len && keeper->writer)
        child_write(keeper->writer, records->data, records->len);
    buf_free(records);
}

struct keeper *keeper_new(const struct config *config, const struct job *job)
{
    if (!config->site_record || !config->history_keep_watched || job->start <= 0)
        return NULL;
    struct keeper *keeper = xmalloc(sizeof *keeper);
    *keeper = (struct keeper){.config = config, .slicer = slicer_new()};
    store_file_init(&keeper->file, config, &(struct run_key){job->cluster, job->id, job->start});
    return keeper;
}

void keeper_add(struct keeper *keeper, const struct sample *sample)
{
    if (!keeper)
        return;
    struct buf records = {0};
    slicer_add(keeper->slicer, sample, &records);
    hand_over(keeper, &records);
}

void keeper_free(struct keeper *keeper)
{
    if (!keeper)
        return;
    struct buf records = {0};
    slicer_flush(keeper->slicer, &records);
    hand_over(keeper, &records);
    child_abandon(keeper->writer);
    slicer_free(keeper->slicer);
    store_file_close(&keeper->file);
    free(keeper);
}
