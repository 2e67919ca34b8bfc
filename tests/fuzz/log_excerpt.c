/* A log, from raw bytes to its cause and its progress. What follows a form feed is the tail of a huge one. */
#include "judge/failure/failure.h"
#include "judge/progress/progress.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const enum job_state states[] = {STATE_UNKNOWN, STATE_RUNNING, STATE_FAILED, STATE_TIMEOUT};
    struct job job = {.state = states[size % 4], .start = 1000, .elapsed_s = 100, .limit_s = 200};
    const uint8_t *gap = size ? memchr(data, '\f', size) : NULL;
    size_t head = gap ? (size_t)(gap - data) : size;
    struct log_excerpt excerpt = {0};
    struct config config;
    config_init(&config);
    excerpt_file_set(&excerpt.out, "log", (const char *)data, head);
    buf_add(&excerpt.out.tail, data + head, size - head);
    excerpt.out.size = (int64_t)size;
    excerpt.out.mtime = 1100;
    struct cause *cause = failure_cause(&job, NULL, "#!/bin/sh\nsrun ./a.out\n", &excerpt, &config);
    struct job_progress progress = progress_of(&job, &excerpt, 1100, NULL, &config, NULL);
    if ((cause && (!cause->brief || !cause->remedy)) || progress.pct < 0 || progress.pct > 100)
        __builtin_trap();
    cause_free(cause);
    log_excerpt_free(&excerpt);
    config_free(&config);
    return 0;
}
