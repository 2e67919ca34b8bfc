#include "source/recording/recording_writer.h"

#include "source/recording/slicer.h"
#include "source/recording/store.h"
#include "util/child.h"
#include "util/loop.h"

#include <signal.h>
#include <unistd.h>

struct recording_writer {
    const struct config *config;
    struct slicer *slicer;
    struct store_file file;
    struct child *writer;
    bool started;
};

static int write_input(void *context)
{
    struct recording_writer *writer = context;
    signal(SIGXFSZ, SIG_IGN);
    store_prune_if_due(writer->config, clock_now());
    char bytes[16384];
    for (ssize_t got = 0, room = 0; (got = read(STDIN_FILENO, bytes, sizeof bytes)) > 0; room -= got) {
        if (got > room) {
            store_make_room_for_watched(writer->config);
            room = STORE_WATCHED_ROOM_BYTES;
        }
        store_file_append(&writer->file, bytes, (size_t)got);
    }
    store_file_close(&writer->file);
    return 0;
}

static void writer_exited(void *context, const struct child_result *result)
{
    (void)result;
    ((struct recording_writer *)context)->writer = NULL;
}

static void hand_over(struct recording_writer *writer, struct buf *records)
{
    if (records->len && !writer->started) {
        writer->started = true;
        writer->writer = child_start(&(struct child_spec){.run = write_input,
                                                          .with_input = true,
                                                          .never_kill = true,
                                                          .on_exit = writer_exited,
                                                          .context = writer});
    }
    if (records->len && writer->writer)
        child_write(writer->writer, records->data, records->len);
    buf_free(records);
}

struct recording_writer *recording_writer_new(const struct config *config, const struct job *job)
{
    if (!config->site_record || !config->history_keep_watched || job->start <= 0)
        return NULL;
    struct recording_writer *writer = xmalloc(sizeof *writer);
    *writer = (struct recording_writer){.config = config, .slicer = slicer_new()};
    store_file_init(&writer->file, config, &(struct run_key){job->cluster, job->id, job->start},
                    STORE_WATCHED);
    return writer;
}

void recording_writer_add(struct recording_writer *writer, const struct sample *sample)
{
    if (!writer)
        return;
    struct buf records = {0};
    slicer_add(writer->slicer, sample, &records);
    hand_over(writer, &records);
}

void recording_writer_free(struct recording_writer *writer)
{
    if (!writer)
        return;
    struct buf records = {0};
    slicer_flush(writer->slicer, &records);
    hand_over(writer, &records);
    child_abandon(writer->writer);
    slicer_free(writer->slicer);
    store_file_close(&writer->file);
    free(writer);
}
