#include "judge/resubmit/option_words.h"

#include "judge/resubmit/script_arguments.h"
#include "judge/resubmit/script_place.h"
#include "model/log_name.h"
#include "util/i18n.h"
#include "util/str.h"

enum { MAX_VALUE_PIECES = 200, MAX_NAME_PIECES = 8, MAX_OPTION_PIECES = 4000 };

/* What is known of the text between two spaces. */
struct piece {
    signed char reads[2]; /* whether the line can be read from here, without and after --wrap: 1, -1, or 0 */
    size_t least_end;     /* of the option that starts here, once the record has denied a shorter one */
};

struct reader {
    const struct job_record *record;
    const struct disk *disk;
    struct strings texts;
    struct piece *pieces; /* beside texts, and one for the end */
};

/* The option that starts at some piece. */
struct span {
    const struct sbatch_option *option; /* NULL if it is unknown, as a plugin's is */
    size_t value_offset;                /* in the last piece before END */
    size_t end, last_end;               /* the least and the most that it can reach */
    bool wraps;
};

static bool is_option(const char *text)
{
    return text[0] == '-' && !str_listed("- --", text);
}

static bool takes_free_text(const struct directive *given)
{
    if (!given->option)
        return strchr(given->word, '=') != NULL;
    if (str_eq(given->option->name, "export"))
        return strchr(given->value, '=') != NULL;
    return str_listed("job-name comment output error input chdir wrap export-file nodefile bb bbf extra "
                      "container",
                      given->option->name);
}

/* False if sbatch would have refused it. */
static bool read_span(const struct reader *reader, size_t at, struct span *span)
{
    struct strings argv = {0};
    struct submit_line line;
    strings_add_all(&argv, "sbatch", reader->texts.at[at], reader->texts.at[at + 1], NULL);
    submit_line_of_words(&line, &argv);
    const struct directive *given = line.options.at;
    while (given + 1 < line.options.at + line.options.len && given[1].start == 1)
        given++;
    *span = (struct span){.option = given->option, .end = at + given->end - 1};
    bool valid = given->option ? !given->fault : str_starts(given->word, "--");
    if (valid && given->option && given->option->kind == VALUE_COUNT)
        valid = !sbatch_value_fault(given->option, given->value);
    span->last_end = span->end;
    if (valid && takes_free_text(given)) {
        span->wraps = given->option && str_eq(given->option->name, "wrap");
        span->value_offset = strlen(reader->texts.at[span->end - 1]) - strlen(given->value);
        span->last_end = MIN_OF(reader->texts.len, span->wraps ? SIZE_MAX : span->end + MAX_VALUE_PIECES);
    } else if (valid && !given->option && at + 1 < reader->texts.len &&
               !is_option(reader->texts.at[at + 1])) {
        span->last_end++; /* the next word may be its value */
    }
    submit_line_free(&line);
    strings_free(&argv);
    return valid;
}

/* The end of a script's name that starts at AT and ends after AFTER, or 0. */
static size_t find_script(const struct reader *reader, size_t at, size_t after)
{
    const struct strings *texts = &reader->texts;
    for (size_t end = after + 1; end <= MIN_OF(texts->len, at + MAX_NAME_PIECES) && *texts->at[at]; end++) {
        char *name = pieces_join(texts, at, end);
        char *rest = pieces_join(texts, end, reader->record->remembered ? texts->len : end);
        bool found = script_may_be(reader->record, reader->disk, name, rest);
        free(name);
        free(rest);
        if (found)
            return end;
    }
    return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_OPTION_PIECES bounds it */
static bool reads_from(const struct reader *reader, size_t at, bool wrapped)
{
    signed char *known = &reader->pieces[at].reads[wrapped];
    if (*known || at == reader->texts.len || at > MAX_OPTION_PIECES)
        return *known ? *known > 0 : wrapped && at == reader->texts.len;
    const char *text = reader->texts.at[at];
    struct span span;
    bool reads = false;
    if (!is_option(text)) {
        size_t script = at + str_eq(text, "--");
        reads = !wrapped && find_script(reader, script, script);
    } else if (read_span(reader, at, &span)) {
        for (size_t end = span.end; end <= span.last_end && !reads; end++)
            reads = reads_from(reader, end, wrapped || span.wraps);
    }
    *known = reads ? 1 : -1;
    return reads;
}

static char *value_of(const struct reader *reader, const struct span *span, size_t end)
{
    char *text = pieces_join(&reader->texts, span->end - 1, end);
    char *value = xstrdup(text + span->value_offset);
    free(text);
    return value;
}

static bool log_exists(const struct reader *reader, const char *pattern)
{
    char *path = record_log_path(reader->record, pattern);
    bool exists = *pattern && reader->disk->exists(path);
    free(path);
    return exists;
}

static bool is_attested(const struct reader *reader, const struct span *span, size_t end, bool by_file)
{
    const char *name = span->option ? span->option->name : "";
    char *value = value_of(reader, span, end);
    bool attested = by_file ? str_listed("output error input", name) && log_exists(reader, value)
                            : !span->wraps && record_has_text(reader->record, name, value);
    free(value);
    return attested;
}

/* An option whose end neither the record nor a file gave, so that what follows it must be shown to be real.
 */
struct open_end {
    size_t at, end;
    size_t next_word;
    bool has_longer; /* the line can also be read with a longer value */
    bool spaced;
};

struct reading {
    struct original *out;
    VEC(struct open_end) open_ends;
    size_t rest; /* the first piece after the script */
};

static size_t choose_end(const struct reader *reader, const struct span *span, bool wrapped,
                         struct open_end *open)
{
    for (int by_file = 0; by_file < 2; by_file++) {
        size_t found = 0;
        size_t count = 0;
        for (size_t end = span->end; end <= span->last_end; end++) {
            if (is_attested(reader, span, end, by_file) && reads_from(reader, end, wrapped)) {
                found = end;
                count++;
            }
        }
        if (count == 1)
            return found;
    }
    for (size_t end = MAX_OF(span->end, reader->pieces[open->at].least_end);
         end <= span->last_end && !open->has_longer; end++) {
        if (!reads_from(reader, end, wrapped))
            continue;
        open->has_longer = open->end != 0;
        open->end = open->end ? open->end : end;
    }
    open->spaced = open->end > span->end;
    return open->end;
}

static void add_option(const struct reader *reader, size_t at, const struct span *span, size_t end,
                       struct strings *words)
{
    char *value = pieces_join(&reader->texts, span->end - 1, end);
    if (!span->option && !strchr(reader->texts.at[at], '=') && end > span->end)
        *strchr(value, ' ') = '=';
    if (span->end - at > 1)
        strings_add(words, reader->texts.at[at]);
    strings_add(words, value);
    free(value);
}

static void read_likeliest(const struct reader *reader, struct reading *reading)
{
    const struct strings *texts = &reader->texts;
    struct original *out = reading->out;
    bool wrapped = false;
    size_t at = 1;
    strings_add(&out->words, "sbatch");
    while (at < texts->len && is_option(texts->at[at])) {
        struct span span;
        struct open_end open = {.at = at};
        read_span(reader, at, &span);
        wrapped |= span.wraps;
        size_t end = span.last_end > span.end ? choose_end(reader, &span, wrapped, &open) : span.end;
        add_option(reader, at, &span, end, &out->words);
        open.next_word = out->words.len;
        if (open.end)
            VEC_PUSH(&reading->open_ends, open);
        at = end;
    }
    reading->rest = at;
    if (wrapped)
        return;
    if (str_eq(texts->at[at], "--"))
        strings_add(&out->words, texts->at[at++]);
    reading->rest = find_script(reader, at, at);
    char *name = pieces_join(texts, at, reading->rest);
    strings_add(&out->words, name);
    if (find_script(reader, at, reading->rest))
        doubt_raise(&out->doubt, xasprintf(_("Slurm keeps a command without its quotes, so the script's name "
                                             "may have gone on after %s."),
                                           name));
    free(name);
}

struct candidate {
    const struct reader *reader;
    struct submit_line line;
    struct directives script;
};

/* SAME where the record has what GIVEN asks for, and would not without it. */
static enum agreement weigh_option(const struct candidate *candidate, const struct directive *given)
{
    const struct job_record *record = candidate->reader->record;
    const char *name = given->fault ? "" : given->option->name;
    const struct record_field *field = record_field_of(name);
    if (str_eq(name, "wrap") && str_eq(record->job->name, "wrap"))
        return AGREEMENT_SAME;
    if (str_listed("output error", name) && log_name_uses(given->value, "jJA") &&
        log_exists(candidate->reader, given->value) && !directives_find(&candidate->script, name))
        return AGREEMENT_SAME;
    if (!field)
        return AGREEMENT_UNKNOWN;
    struct submit_line without = candidate->line;
    struct sbatch_request requests[2];
    without.options = (struct directives){0};
    VEC_EACH (other, &candidate->line.options)
        if (other != given)
            VEC_PUSH(&without.options, *other);
    sbatch_request_make(&requests[0], &candidate->line, &candidate->script);
    sbatch_request_make(&requests[1], &without, &candidate->script);
    enum agreement with = field->compare(record, &requests[0], field->options);
    bool matters = field->compare(record, &requests[1], field->options) == AGREEMENT_OTHER;
    VEC_FREE(&requests[0].options);
    VEC_FREE(&requests[1].options);
    VEC_FREE(&without.options);
    return with == AGREEMENT_SAME && !matters ? AGREEMENT_UNKNOWN : with;
}

/* Whether the controller's command or the job's name shows that the script is the right one. */
static bool script_is_attested(const struct candidate *candidate, const char *rest)
{
    const struct submit_line *line = &candidate->line;
    const struct job_record *record = candidate->reader->record;
    if (!line->script)
        return true;
    const char *name = str_base_name(line->script);
    return !strstr(rest, name) &&
           (record->remembered ||
            (!directives_find(&line->options, "job-name") &&
             str_eq(record->job->name, str_or(directives_value(&candidate->script, "job-name"), name))));
}

/* A value that has swallowed what looks like one of sbatch's options. */
static bool holds_option(const struct reader *reader, const struct open_end *open)
{
    struct span span;
    for (size_t at = open->at + 1; at < open->end; at++)
        if (str_starts(reader->texts.at[at], "--") && is_option(reader->texts.at[at]) &&
            read_span(reader, at, &span) && span.option && !span.wraps)
            return true;
    return false;
}

static enum agreement weigh_end(const struct candidate *candidate, const struct open_end *open,
                                const char *rest)
{
    const struct reader *reader = candidate->reader;
    bool sure = !open->spaced || (script_is_attested(candidate, rest) && !holds_option(reader, open));
    enum agreement next = AGREEMENT_SAME;
    if (open->has_longer) {
        bool is_script = !is_option(reader->texts.at[open->end]);
        next = is_script && script_is_attested(candidate, rest) ? AGREEMENT_SAME : AGREEMENT_UNKNOWN;
        VEC_EACH (given, &candidate->line.options)
            if (given->start == open->next_word && next == AGREEMENT_UNKNOWN)
                next = weigh_option(candidate, given);
    }
    /* A site's filter may be why the record denied a shorter value. */
    sure &= !reader->pieces[open->at].least_end;
    return next == AGREEMENT_SAME && !sure ? AGREEMENT_UNKNOWN : next;
}

/* False where the record denies an option, which the value before it is then to take in. */
static bool check_reading(const struct reader *reader, const struct reading *reading)
{
    struct original *out = reading->out;
    struct candidate candidate = {.reader = reader};
    char *rest = pieces_join(&reader->texts, reading->rest, reader->texts.len);
    submit_line_of_words(&candidate.line, &out->words);
    script_place(reader->record, reader->disk, &candidate.line, rest, out);
    directives_read(&candidate.script, str_or(reader->record->script, str_or(out->script, "")), UNKNOWN);
    bool stands = true;
    for (size_t i = 0; i < reading->open_ends.len && stands; i++) {
        const struct open_end *open = &reading->open_ends.at[i];
        enum agreement agreement = weigh_end(&candidate, open, rest);
        stands = agreement != AGREEMENT_OTHER;
        if (!stands)
            reader->pieces[open->at].least_end = open->end + 1;
        else if (agreement == AGREEMENT_UNKNOWN)
            doubt_raise(&out->doubt,
                        xasprintf(_("Slurm keeps a command without its quotes, and nothing shows where the "
                                    "value of %.*s ended."),
                                  (int)strcspn(reader->texts.at[open->at], "="), reader->texts.at[open->at]));
    }
    directives_free(&candidate.script);
    submit_line_free(&candidate.line);
    free(rest);
    return stands;
}

bool option_words_recover(const struct job_record *record, const struct disk *disk, struct original *out,
                          struct strings *rest)
{
    struct reader reader = {.record = record, .disk = disk};
    char *line = xstrdup(record->job->detail->submit_line);
    char *at = line;
    do
        strings_add(&reader.texts, strsep(&at, " "));
    while (at);
    reader.pieces = xcalloc(reader.texts.len + 1, sizeof *reader.pieces);
    bool found = reads_from(&reader, 1, false);
    for (bool stands = !found; !stands;) {
        struct reading reading = {.out = out};
        original_free(out);
        read_likeliest(&reader, &reading);
        stands = check_reading(&reader, &reading);
        for (size_t i = reading.rest; stands && i < reader.texts.len; i++)
            strings_add(rest, reader.texts.at[i]);
        VEC_FREE(&reading.open_ends);
    }
    strings_free(&reader.texts);
    free(reader.pieces);
    free(line);
    return found;
}
