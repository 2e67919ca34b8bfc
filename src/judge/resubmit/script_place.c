#include "judge/resubmit/script_place.h"

#include "util/i18n.h"
#include "util/path_text.h"
#include "util/str.h"

static size_t trimmed_len(const char *text)
{
    size_t len = strlen(text);
    while (len && text[len - 1] == ' ')
        len--;
    return len;
}

static const char *without_dot(const char *name)
{
    while (str_starts(name, "./"))
        name += 2;
    return name;
}

static bool knows_command(const struct job_record *record)
{
    return record->remembered || record->command;
}

/* The controller's name for the script, if that is NAME. Older releases put the arguments after it. */
static char *commanded_path(const struct job_record *record, const char *name, const char *rest)
{
    const char *command =
        record->remembered ? str_or(record->remembered->detail->command, "") : record->command;
    size_t len = trimmed_len(command);
    size_t rest_len = trimmed_len(rest);
    if (rest_len && len > rest_len && command[len - rest_len - 1] == ' ' &&
        strncmp(command + len - rest_len, rest, rest_len) == 0)
        len -= rest_len + 1;
    char *path = xstrndup(command, len);
    name = without_dot(name);
    if (str_eq(path, name) || (*name != '/' && str_ends(path, name) && path[len - strlen(name) - 1] == '/'))
        return path;
    free(path);
    return NULL;
}

/* Where sbatch may have run: the job's directory, and each above it. */
static void list_directories(const struct job_record *record, struct strings *directories)
{
    for (char *at = path_resolve("/", record->job->detail->work_dir); at;) {
        strings_add(directories, at);
        char *above = at[1] ? path_resolve(at, "..") : NULL;
        free(at);
        at = above;
    }
}

static char *read_in(const struct disk *disk, const char *directory, const char *name, char **path)
{
    *path = path_join(directory, without_dot(name));
    char *text = disk->read_script(*path);
    if (!text) {
        free(*path);
        *path = NULL;
    }
    return text;
}

bool script_may_be(const struct job_record *record, const struct disk *disk, const char *name,
                   const char *rest)
{
    char *commanded = knows_command(record) ? commanded_path(record, name, rest) : NULL;
    if (record->remembered && !commanded)
        return false;
    struct strings directories = {0};
    list_directories(record, &directories);
    bool found = false;
    for (size_t i = 0; i < directories.len && !found; i++) {
        char *path;
        char *text = read_in(disk, directories.at[i], str_or(commanded, name), &path);
        found = text != NULL;
        free(text);
        free(path);
    }
    strings_free(&directories);
    free(commanded);
    return found;
}

/* With --chdir on its command line, sbatch looks there first, unless the name starts with a dot. */
char *script_read_as_sbatch(const struct submit_line *line, const char *directory, const struct disk *disk,
                            char **path)
{
    const char *moved = directives_value(&line->options, "chdir");
    char *there = moved && *line->script != '.' ? path_join(directory, moved) : NULL;
    char *text = there ? read_in(disk, there, line->script, path) : NULL;
    free(there);
    return text ? text : read_in(disk, directory, line->script, path);
}

/* How well sbatch in some directory explains the job's. */
enum fit { FIT_NO_SCRIPT, FIT_NOT, FIT_ANYWHERE, FIT_HERE };

struct place {
    const char *directory;
    char *path, *script;
    enum fit fit;
};

static enum fit fit_of(const struct job_record *record, const struct submit_line *line,
                       const struct place *place)
{
    struct directives directives;
    directives_read(&directives, str_or(record->script, str_or(place->script, "")), UNKNOWN);
    const char *moved = str_or(directives_value(&line->options, "chdir"),
                               str_or(directives_value(&directives, "chdir"), "."));
    enum fit fit = *moved == '/' ? FIT_ANYWHERE : FIT_HERE;
    if (!path_same(place->directory, moved, record->job->detail->work_dir))
        fit = FIT_NOT;
    directives_free(&directives);
    return fit;
}

static struct place try_directory(const struct job_record *record, const struct disk *disk,
                                  const struct submit_line *line, const char *commanded,
                                  const char *directory)
{
    struct place place = {.directory = directory};
    if (commanded)
        place.script = read_in(disk, directory, commanded, &place.path);
    else if (line->script)
        place.script = script_read_as_sbatch(line, directory, disk, &place.path);
    if (place.script || !line->script)
        place.fit = fit_of(record, line, &place);
    /* The controller's path is sbatch's directory and the name. */
    if (place.fit == FIT_ANYWHERE && commanded && *commanded == '/' && *line->script != '/' &&
        !directives_find(&line->options, "chdir") && path_same(directory, line->script, commanded))
        place.fit = FIT_HERE;
    return place;
}

static bool needs_directory(const struct submit_line *line, const char *script)
{
    return strstr(str_or(script, str_or(line->wrapped, "")), "SLURM_SUBMIT_DIR") ||
           directives_find(&line->options, "export-file") || directives_find(&line->options, "nodefile") ||
           directives_find(&line->options, "bbf");
}

void script_place(const struct job_record *record, const struct disk *disk, const struct submit_line *line,
                  const char *rest, struct original *out)
{
    char *commanded =
        knows_command(record) && line->script ? commanded_path(record, line->script, rest) : NULL;
    struct strings directories = {0};
    list_directories(record, &directories);
    if (commanded && *commanded == '/' && *line->script != '/')
        strings_addf(&directories, "%.*s",
                     (int)MAX_OF(strlen(commanded) - strlen(without_dot(line->script)) - 1, 1), commanded);
    struct place best = {0};
    bool has_rival = false;
    VEC_EACH (directory, &directories) {
        struct place place = try_directory(record, disk, line, commanded, *directory);
        has_rival |= place.fit > FIT_NOT && best.fit > FIT_NOT && !str_eq(place.script, best.script);
        /* Of two that fit, the one further up has a --chdir that leads here, which is seldom chance. */
        bool better = place.fit > best.fit || (place.fit == FIT_HERE && !str_eq(place.script, best.script));
        free(better ? best.path : place.path);
        free(better ? best.script : place.script);
        best = better ? place : best;
    }
    const char *work_dir = record->job->detail->work_dir;
    out->directory = path_resolve("/", str_or(best.directory, work_dir));
    out->script_path = best.path;
    out->script = best.script;
    const char *name = str_or(commanded, str_or(line->script, "/"));
    bool is_named = *name == '/' || (best.fit == FIT_ANYWHERE && *name != '.' && !commanded &&
                                     path_same("/", out->directory, work_dir));
    if (has_rival || (best.fit < FIT_HERE && !is_named))
        doubt_raise(&out->doubt,
                    xasprintf(_("Slurm does not keep where sbatch ran, so %s may be another script than the "
                                "job's."),
                              str_or(best.path, name)));
    else if (best.fit < FIT_HERE && needs_directory(line, best.script))
        doubt_raise(&out->doubt, xstrdup(_("Slurm does not keep where sbatch ran, and the job uses that "
                                           "directory.")));
    strings_free(&directories);
    free(commanded);
}
