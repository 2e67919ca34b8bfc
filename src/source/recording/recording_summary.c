#include "source/recording/recording_summary.h"

#include "source/recording/fold.h"
#include "source/recording/store.h"
#include "util/i18n.h"
#include "util/str.h"

#include <errno.h>

/* Very wide jobs get fewer columns, which keeps their heat map to about this many cells. */
enum { MOST_HEAT_CELLS = 2000000, FEWEST_COLUMNS = 24, MOST_NOTES = 8 };

/* What a first pass finds out, so that the second knows its columns and where the last hours begin. */
struct survey {
    struct story *story;
    int64_t nodes_seen;       /* in the current file */
    size_t cores, most_cores; /* in it, and in any one */
};

static void add_note(void *context, const char *text)
{
    struct strings *notes = &((struct survey *)context)->story->notes;
    VEC_EACH (note, notes)
        if (str_eq(*note, text))
            return;
    if (notes->len < MOST_NOTES)
        strings_add(notes, text);
}

static void survey_slice(void *context, const struct layout *layout, const struct slice *slice)
{
    struct survey *survey = context;
    survey->story->first_ms = MIN_OF(survey->story->first_ms, slice->start_ms);
    survey->story->last_ms = MAX_OF(survey->story->last_ms, slice->start_ms + slice->span_ms);
    if (layout->node >= survey->nodes_seen) {
        survey->cores += layout->cores.len * (size_t)(layout->node + 1 - survey->nodes_seen);
        survey->nodes_seen = layout->node + 1;
        survey->most_cores = MAX_OF(survey->most_cores, survey->cores);
    }
}

/* NULL, or a sentence on what is wrong with the file, to be freed. */
static char *visit(const char *path, const struct recording_visitor *visitor)
{
    FILE *file = store_open(path);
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

struct story *story_read(const struct strings *paths)
{
    if (!paths->len)
        return NULL;
    struct story *story = xcalloc(1, sizeof *story);
    struct survey survey = {.story = story};
    story->first_ms = INT64_MAX;
    VEC_EACH (path, paths) {
        survey.nodes_seen = 0;
        survey.cores = 0;
        char *trouble = visit(*path, &(struct recording_visitor){survey_slice, add_note, &survey});
        if (trouble)
            add_note(&survey, trouble);
        free(trouble);
    }
    story->first_ms = MIN_OF(story->first_ms, story->last_ms);
    size_t seconds = (size_t)MIN_OF((story->last_ms - story->first_ms + 500) / 1000, STORY_MOST_COLUMNS);
    size_t affordable = MAX_OF(MOST_HEAT_CELLS / (survey.most_cores + 1), FEWEST_COLUMNS);
    story->columns = story->last_ms ? MIN_OF(MAX_OF(seconds, 1), affordable) : 0;

    struct fold *fold = fold_new(story);
    for (size_t i = 0; story->columns && i < paths->len; i++)
        free(visit(paths->at[i], &(struct recording_visitor){.on_slice = fold_slice, .context = fold}));
    fold_finish(fold);
    if (!story->nodes.len) /* pruned between the passes */
        story->columns = 0;
    if (story->columns || story->notes.len)
        return story;
    story_free(story);
    return NULL;
}

void story_free(struct story *story)
{
    if (!story)
        return;
    VEC_EACH (node, &story->nodes) {
        VEC_FREE(&node->cores);
        VEC_FREE(&node->gpus);
        VEC_FREE(&node->heat);
    }
    VEC_FREE(&story->nodes);
    strings_free(&story->notes);
    free(story);
}

double story_top(const struct story *story, enum series series)
{
    double top = NAN;
    for (size_t column = 0; column < story->columns; column++)
        top = fmax(top, story->series[series][column]);
    return top;
}

double story_last(const struct story *story, enum series series)
{
    for (size_t column = story->columns; column--;)
        if (!isnan(story->series[series][column]))
            return story->series[series][column];
    return NAN;
}
