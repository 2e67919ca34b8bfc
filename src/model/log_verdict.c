#include "model/log_verdict.h"

#include <stdlib.h>

struct log_verdict *log_verdict_share(struct log_verdict *log)
{
    if (log)
        log->sharers++;
    return log;
}

void log_verdict_free(struct log_verdict *log)
{
    if (!log || log->sharers--)
        return;
    cause_free(log->cause);
    free(log->no_cause);
    free(log->setup_error);
    free(log->notebook);
    free(log->progress);
    metrics_free(log->metrics);
    free(log);
}
