#include "judge/resubmit/original.h"

#include "judge/resubmit/option_words.h"
#include "judge/resubmit/script_arguments.h"
#include "judge/resubmit/script_place.h"
#include "util/i18n.h"
#include "util/str.h"

enum { MAX_LINE = 65535 }; /* accounting's column holds no more */

void doubt_raise(char **first, char *doubt)
{
    if (*first)
        free(doubt);
    else
        *first = doubt;
}

static char *find_refusal(const struct job *job)
{
    const char *text = job->detail ? job->detail->submit_line : NULL;
    if (!text || !job->detail->work_dir)
        return xstrdup(_("Slurm has not kept the command that submitted this job; that takes accounting, and "
                         "release 21.08 or later."));
    char *program = xstrndup(text, strcspn(text, " "));
    bool batch = str_eq(str_base_name(program), "sbatch");
    free(program);
    if (!batch)
        return xasprintf(_("Only a job that sbatch submitted can be submitted again. This one came from: %s"),
                         text);
    return strlen(text) >= MAX_LINE ? xstrdup(_("Its command was too long for Slurm to keep whole.")) : NULL;
}

static char *say_gone(const char *script, const char *directory)
{
    return script ? xasprintf(_("Its script %s is gone from %s."), script, directory)
                  : xstrdup(_("Its script came on standard input, so there is no file to submit again."));
}

static char *explain_no_reading(const struct job_record *record)
{
    const struct job_detail *detail = record->job->detail;
    struct submit_line line;
    submit_line_read(&line, detail->submit_line);
    char *refusal =
        line.certain && !line.wrapped
            ? say_gone(line.script, detail->work_dir)
            : xasprintf(_("Slurm keeps a command without its quotes, and this one cannot be rebuilt for "
                          "certain. Submit it yourself, from %s: %s"),
                        detail->work_dir, detail->submit_line);
    submit_line_free(&line);
    return refusal;
}

void original_recover(const struct job_record *record, const struct disk *disk, struct original *out)
{
    *out = (struct original){.refusal = find_refusal(record->job)};
    struct strings pieces = {0};
    if (!out->refusal && !option_words_recover(record, disk, out, &pieces))
        out->refusal = explain_no_reading(record);
    if (!out->refusal && !script_arguments_group(&pieces, str_or(record->script, out->script),
                                                 record->job->detail->work_dir, disk, &out->words))
        doubt_raise(&out->doubt,
                    xstrdup(_("Slurm keeps a command without its quotes, so the words at its end may have "
                              "been grouped otherwise.")));
    strings_free(&pieces);
}

void original_of_words(const struct strings *words, const char *directory, const struct disk *disk,
                       struct original *out)
{
    *out = (struct original){.directory = xstrdup(directory)};
    struct submit_line line;
    submit_line_of_words(&line, words);
    VEC_EACH (word, words)
        strings_add(&out->words, *word);
    if (line.script)
        out->script = script_read_as_sbatch(&line, directory, disk, &out->script_path);
    if (!words->len || !str_eq(str_base_name(words->at[0]), "sbatch"))
        out->refusal = xstrdup(_("The command must start with sbatch."));
    else if (!line.wrapped && !out->script)
        out->refusal = say_gone(line.script, directory);
    submit_line_free(&line);
}

void original_free(struct original *original)
{
    free(original->refusal);
    free(original->doubt);
    free(original->directory);
    free(original->script_path);
    free(original->script);
    strings_free(&original->words);
    *original = (struct original){0};
}
