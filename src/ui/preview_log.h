/* The end of the selected job's log, read once the selection has come to rest. It lives in its view, zeroed
 * at first. */
#ifndef SJTOP_UI_PREVIEW_LOG_H
#define SJTOP_UI_PREVIEW_LOG_H

#include "monitor/monitor.h"
#include "source/logs/log_window.h"
#include "util/loop.h"

struct preview_log {
    struct log_window window;
    struct job *job; /* a copy of the one that it is of */
    struct timer rest;
    int64_t read_ms;
};

/* Call it before each draw. ENTRY is NULL when no log is wanted. */
void preview_log_update(struct preview_log *log, const struct entry *entry);
void preview_log_close(struct preview_log *log);

#endif
