#include "source/script_file.h"

#include "script/directives.h"
#include "util/buf.h"
#include "util/str.h"

#include <sys/stat.h>

char *script_file_text(const char *path)
{
    struct stat about;
    struct buf text = {0};
    if (stat(path, &about) == 0 && S_ISREG(about.st_mode) && buf_read_file(&text, path, MAX_SCRIPT) == 0 &&
        str_starts(text.data, "#!"))
        return buf_take(&text);
    buf_free(&text);
    return NULL;
}

/* The likeliest first. */
static void list_names(const struct job *job, struct strings *names)
{
    const struct job_detail *detail = job->detail;
    if (detail->command) { /* older releases put the script's arguments after it */
        strings_add(names, detail->command);
        strings_addf(names, "%.*s", (int)strcspn(detail->command, " "), detail->command);
        return;
    }
    struct submit_line line;
    submit_line_read(&line, detail->submit_line);
    if (line.script)
        strings_add(names, line.script);
    /* Slurm keeps the directory after --chdir, and the script's name starts from the one before. */
    const char *moved = directives_value(&line.options, "chdir");
    if (line.script && *line.script != '/' && moved && *moved != '/' && !strstr(moved, "..") &&
        str_ends(detail->work_dir, moved))
        strings_addf(names, "%.*s%s", (int)(strlen(detail->work_dir) - strlen(moved)), detail->work_dir,
                     line.script);
    /* An option's value with a space in it has lost its quotes, and pushes the script among the arguments. */
    VEC_EACH (word, &line.arguments)
        if (!line.certain)
            strings_add(names, *word);
    submit_line_free(&line);
    /* A job is named after its script unless it is told otherwise. */
    if (!detail->submit_line && strchr(str_or(job->name, ""), '.'))
        strings_add(names, job->name);
}

char *script_file_read(const struct job *job, char **path)
{
    struct strings names = {0};
    char *text = *path = NULL;
    if (job->archived && job->archived->script_path)
        strings_add(&names, job->archived->script_path);
    else if (job->detail && !str_eq(job->detail->batch_flag, "0"))
        list_names(job, &names);
    for (size_t i = 0; i < names.len && !text; i++) {
        const char *directory = job->detail ? job->detail->work_dir : NULL;
        const char *name = names.at[i];
        char *whole = *name == '/' || !directory ? xstrdup(name) : xasprintf("%s/%s", directory, name);
        text = *whole == '/' ? script_file_text(whole) : NULL;
        if (text)
            *path = whole;
        else
            free(whole);
    }
    strings_free(&names);
    return text;
}

bool script_file_changed(const struct job *job, const char *path)
{
    struct stat about;
    return path && job->submit > 0 && stat(path, &about) == 0 && about.st_mtime > job->submit;
}

/* The ctime also shows a file that was moved into place, or whose times were set back. */
bool script_file_is_older(const char *path, int64_t when)
{
    struct stat about;
    bool older = stat(path, &about) == 0 && about.st_ctime < when;
    char *part = xstrdup(path);
    for (char *slash; older && (slash = strrchr(part, '/')); *slash = '\0')
        older = lstat(part, &about) == 0 && (!S_ISLNK(about.st_mode) || about.st_ctime < when);
    free(part);
    return older;
}
