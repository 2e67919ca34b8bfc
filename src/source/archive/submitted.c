#include "source/archive/submitted.h"

#include "script/directives.h"
#include "script/sbatch_variables.h"
#include "util/intern.h"
#include "util/str.h"

/* A site's filter may print lines of its own. With --parsable, the last line is the number. */
char *sbatch_output_id(const char *output, char **cluster)
{
    static const char words[] = "Submitted batch job ";
    const char *at = strstr(output, words);
    for (const char *line = output; !strstr(output, words) && *line;
         line += strcspn(line, "\n"), line += *line != '\0')
        at = line;
    at = at && str_starts(at, words) ? at + strlen(words) : str_or(at, "");
    size_t digits = strspn(at, "0123456789");
    const char *name = at + digits;
    name = *name == ';' ? name + 1 : str_starts(name, " on cluster ") ? name + strlen(" on cluster ") : NULL;
    *cluster = digits && name ? xstrndup(name, strcspn(name, "\n")) : NULL;
    return digits ? xstrndup(at, digits) : NULL;
}

static void take_options(const char *script, struct archived *facts)
{
    struct strings words = {0};
    struct submit_line line;
    struct directives directives;
    struct directives all = {0};
    sbatch_words_with_variables(&facts->words, &facts->variables, &words);
    submit_line_of_words(&line, &words);
    directives_read(&directives, str_or(script, ""), UNKNOWN);
    directives_lay_over(&all, &directives);
    directives_lay_over(&all, &line.options);
    facts->dependency = intern(directives_value(&all, "dependency"));
    if (script || line.wrapped) {
        facts->std_out = intern(directives_value(&all, "output"));
        facts->std_err = intern(directives_value(&all, "error"));
    }
    if (line.wrapped) {
        char *text = submit_line_wrap_script(&line);
        intern_set(&facts->script, text);
        free(text);
    }
    VEC_FREE(&all);
    directives_free(&directives);
    submit_line_free(&line);
    strings_free(&words);
}

void archive_submitted(struct archive *archive, const struct submitted *job)
{
    struct archived facts = {.script_path = intern(job->script_path),
                             .script = intern(job->script),
                             .directory = intern(job->directory),
                             .retry_of = intern(job->retry_of)};
    VEC_EACH (word, job->words)
        strings_add(&facts.words, *word);
    for (char *const *variable = job->environment; *variable; variable++)
        if (str_starts(*variable, "SBATCH_"))
            strings_add(&facts.variables, *variable);
    take_options(job->script, &facts);
    archive_add(archive,
                &(struct archive_key){
                    .cluster = job->cluster, .id = job->id, .submit = job->began, .until = clock_now()},
                &facts);
}
