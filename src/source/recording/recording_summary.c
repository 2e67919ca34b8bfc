#include "source/recording/recording_summary.h"

#include "source/recording/fold.h"
#include "source/recording/store.h"
#include "util/i18n.h"
#include "util/str.h"

#include <errno.h>

/* Very wide jobs get fewer columns, which keeps their heat map to about this many cells. */
enum { MAX_HEAT_CELLS = 2000000, FEWEST_COLUMNS = 24, MAX_NOTES = 8 };

/* What a first pass finds out, so that the second knows its columns and where the last hours begin. */
struct job_set {
    struct recording_summary *summary;
    int64_t nodes_seen;       /* in the current file */
    size_t cores, most_cores; /* in it, and in any one */
};

static void add_note(void *context, const char *text)
{
    struct strings *notes = &((struct job_set *)context)->summary->notes;
    VEC_EACH (note, notes)
        if (str_eq(*note, text))
            return;
    if (notes->len < MAX_NOTES)
        strings_add(notes, text);
}

static void job_set_slice(void *context, const struct layout *layout, const struct slice *slice)
{
    struct job_set *set = context;
    set->summary->first_ms = MIN_OF(set->summary->first_ms, slice->start_ms);
    set->summary->last_ms = MAX_OF(set->summary->last_ms, slice->start_ms + slice->span_ms);
    if (layout->node >= set->nodes_seen) {
        set->cores += layout->cores.len * (size_t)(layout->node + 1 - set->nodes_seen);
        set->nodes_seen = layout->node + 1;
        set->most_cores = MAX_OF(set->most_cores, set->cores);
    }
}

/* NULL, or a sentence on what is wrong with the file, to be freed. */
static char *visit(const char *path, const struct buf *contents, const struct recording_visitor *visitor)
{
    FILE *file = contents ? fmemopen(contents->data, contents->len, "r") : store_open(path);
    if (!file)
        return xasprintf(_("The recording %s cannot be read: %s."), path, strerror(errno));
    char *trouble = NULL;
    int64_t version = recording_version(file);
    if (version > RECORDING_VERSION)
        trouble =
            xasprintf(_("The recording %s has format %lld, and this sjtop reads only up to %d. It was left "
                        "as it is; use a newer sjtop."),
                      path, (long long)version, RECORDING_VERSION);
    else if (version == UNKNOWN && feof(file))
        trouble = xasprintf(_("The recording %s is empty; the disk or your quota may have been full."), path);
    else if (version == UNKNOWN)
        trouble = xasprintf(_("%s is not a recording."), path);
    else if (recording_read(file, visitor) == RECORDING_DAMAGED)
        trouble = xasprintf(_("The recording %s is damaged; what comes before the damage is used."), path);
    fclose(file);
    return trouble;
}

struct recording_summary *recording_summary_read(const struct strings *paths)
{
    return recording_summary_of(paths, NULL);
}

struct recording_summary *recording_summary_of(const struct strings *paths, const struct buf *contents)
{
    if (!paths->len)
        return NULL;
    struct recording_summary *summary = xcalloc(1, sizeof *summary);
    struct job_set set = {.summary = summary};
    summary->first_ms = INT64_MAX;
    VEC_EACH (path, paths) {
        set.nodes_seen = 0;
        set.cores = 0;
        char *trouble = visit(*path, contents ? &contents[path - paths->at] : NULL,
                              &(struct recording_visitor){job_set_slice, add_note, &set});
        if (trouble)
            add_note(&set, trouble);
        free(trouble);
    }
    summary->first_ms = MIN_OF(summary->first_ms, summary->last_ms);
    size_t seconds = (size_t)MIN_OF((summary->last_ms - summary->first_ms + 500) / 1000, SUMMARY_MAX_COLUMNS);
    size_t affordable = MAX_OF(MAX_HEAT_CELLS / (set.most_cores + 1), FEWEST_COLUMNS);
    summary->columns = summary->last_ms ? MIN_OF(MAX_OF(seconds, 1), affordable) : 0;

    struct fold *fold = fold_new(summary);
    for (size_t i = 0; summary->columns && i < paths->len; i++)
        free(visit(paths->at[i], contents ? &contents[i] : NULL,
                   &(struct recording_visitor){.on_slice = fold_slice, .context = fold}));
    fold_finish(fold);
    if (!summary->nodes.len) /* pruned between the passes */
        summary->columns = 0;
    if (summary->columns || summary->notes.len)
        return summary;
    recording_summary_free(summary);
    return NULL;
}

void recording_summary_free(struct recording_summary *summary)
{
    if (!summary)
        return;
    VEC_EACH (node, &summary->nodes) {
        VEC_FREE(&node->cores);
        VEC_FREE(&node->gpus);
        VEC_FREE(&node->heat);
    }
    VEC_FREE(&summary->nodes);
    strings_free(&summary->notes);
    free(summary);
}

double recorded_program(const struct recording_summary *summary, enum series series)
{
    double top = NAN;
    for (size_t column = 0; column < summary->columns; column++)
        top = fmax(top, summary->series[series][column]);
    return top;
}

double recording_summary_last(const struct recording_summary *summary, enum series series)
{
    for (size_t column = summary->columns; column--;)
        if (!isnan(summary->series[series][column]))
            return summary->series[series][column];
    return NAN;
}
