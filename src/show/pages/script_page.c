#include "show/pages/script_page.h"

#include "script/secrets/secrets.h"
#include "show/draw/diff.h"
#include "show/draw/widgets.h"
#include "util/i18n.h"
#include "util/path_text.h"
#include "util/str.h"

enum { MAX_LINES = 60 };

static const char *path_of(const struct job *job)
{
    return str_or(job->archived ? job->archived->script_path : NULL, job->script_path);
}

static const char *text_now(const struct job *job)
{
    return str_or(job->archived ? job->archived->script_now : NULL, job->script);
}

/* Accounting adds a newline. */
static bool same_text(const char *submitted, const char *now)
{
    return str_starts(submitted, now) && (!submitted[strlen(now)] || str_eq(submitted + strlen(now), "\n"));
}

static bool differs(const struct job *job, const char *submitted)
{
    return submitted && path_of(job) && !job_saved_files(job) &&
           (!text_now(job) || !same_text(submitted, text_now(job)));
}

static void draw_line(struct page *page, size_t *count, enum style style, const char *line)
{
    if (++*count > MAX_LINES)
        return;
    page_pad(page, 2);
    page_wrapf(page, style, "%.*s", (int)strcspn(line, "\r\n"), line);
}

static void draw_rest(struct page *page, size_t count)
{
    if (count > MAX_LINES)
        page_wrapf(page, STYLE_INFO, _("Only the first %d lines are shown."), MAX_LINES);
}

static void say_of_path(struct page *page, const struct job *job, const char *format)
{
    char *path = paths_made_relative(path_of(job), job->detail ? job->detail->work_dir : NULL);
    page_wrapf(page, STYLE_INFO, format, path);
    free(path);
}

bool script_page_changes(struct page *page, const struct job *job, const char *submitted)
{
    if (!differs(job, submitted))
        return false;
    page_pad(page, 1);
    say_of_path(page, job, text_now(job) ? _("%s has changed since:") : _("%s is gone."));
    if (!text_now(job))
        return true;
    struct buf diff = {0};
    size_t count = 0;
    diff_write(&diff, "", submitted, text_now(job));
    for (const char *end = strstr(buf_str(&diff), "\n@@"); end; end = strchr(end + 1, '\n'))
        if (end[1] == '-' || end[1] == '+')
            draw_line(page, &count, end[1] == '-' ? STYLE_DIM : STYLE_GOOD, end + 1);
    draw_rest(page, count);
    buf_free(&diff);
    return true;
}

void script_page_report(struct page *page, const struct job *job)
{
    const char *submitted = job_script_archived(job);
    if (!differs(job, submitted))
        return;
    if (!page_wants_more(page)) {
        say_of_path(page, job, text_now(job) ? _("%s has changed since.") : _("%s is gone."));
        return;
    }
    size_t count = 0;
    widget_heading(page, _("The script as it was submitted"));
    for (const char *line = submitted; *line; line = strchrnul(line, '\n'), line += *line != '\0')
        draw_line(page, &count, STYLE_PLAIN, line);
    draw_rest(page, count);
    page_newline(page);
    script_page_changes(page, job, submitted);
}

static size_t export_len(const char *word)
{
    return str_starts(word, "--export") ? strlen("--export") : 0;
}

/* The exact WORDS, or else those of Slurm's LINE. They are masked as one text, since the word before can be
 * what makes a secret of the next. */
static void write_command(struct json *json, struct secrets *secrets, const struct strings *words,
                          const char *line)
{
    struct strings copies = {0};
    struct buf text = {0};
    VEC_EACH (word, words)
        strings_add(&copies, *word);
    if (!words->len)
        strings_split(&copies, str_or(line, ""), " ");
    /* With --export blanked, only the secrets among its values are masked, and not all of them. */
    VEC_EACH (word, &copies)
        buf_printf(&text, "%*s%s ", (int)export_len(*word), "", *word + export_len(*word));
    secrets_learn(secrets, text.data);
    secrets_mask(secrets, text.data);
    const char *masked = text.data ? text.data : "";
    json_array(json, "command");
    VEC_EACH (word, &copies) {
        size_t len = strlen(*word);
        size_t kept = export_len(*word);
        memcpy(*word + kept, masked + kept, len - kept);
        masked += len + 1;
        json_string(json, NULL, *word);
    }
    json_end_array(json);
    buf_free(&text);
    strings_free(&copies);
}

void script_page_json(struct json *json, const struct job *job)
{
    static const struct archived unknown;
    const struct archived *archived = job->archived ? job->archived : &unknown;
    const char *line = job->detail ? job->detail->submit_line : NULL;
    const char *script = str_or(archived->script, text_now(job));
    if (!line && !script && !archived->words.len) {
        json_null(json, "submission");
        return;
    }
    struct buf diff = {0};
    if (differs(job, archived->script) && text_now(job))
        diff_write(&diff, path_of(job), archived->script, text_now(job));
    struct secrets *secrets = secrets_new();
    secrets_learn(secrets, script);
    secrets_learn(secrets, text_now(job));
    json_object(json, "submission");
    write_command(json, secrets, &archived->words, line);
    json_bool(json, "exact", archived->words.len);
    json_string(json, "directory", str_or(archived->directory, job->detail ? job->detail->work_dir : NULL));
    char *masked = script ? secrets_masked(secrets, script) : NULL;
    json_string(json, "script", masked);
    json_bool(json, "script_is_original", archived->script || (job->script && !job->script_changed));
    json_string(json, "script_path", path_of(job));
    secrets_mask(secrets, diff.data);
    json_string(json, "script_diff", diff.data);
    json_string(json, "dependency", archived->dependency);
    json_string(json, "retry_of", archived->retry_of);
    json_end_object(json);
    buf_free(&diff);
    free(masked);
    secrets_free(secrets);
}
