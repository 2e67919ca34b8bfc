#include "show/export/link.h"

#include "model/hostlist.h"
#include "util/i18n.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <time.h>

#define EACH_NODE "{node}"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz_"

struct filling {
    const struct job *job;
    struct strings nodes;
    int64_t end;
    bool open_ended;
    char *error;
};

/* All but letters, digits, "-._~" and the characters in KEPT become %XX. */
static void put_escaped(struct buf *out, const char *text, size_t len, const char *kept)
{
    for (const char *at = text; at < text + len; at++) {
        if (isascii(*at) && (isalnum((unsigned char)*at) || strchr("-._~", *at) || strchr(kept, *at)))
            buf_putc(out, *at);
        else
            buf_printf(out, "%%%02X", (unsigned char)*at);
    }
}

static void put_value(struct buf *out, const char *value)
{
    value = str_or(value, "");
    put_escaped(out, value, strlen(value), "");
}

/* FORM is what follows "start" or "end" in a placeholder. */
static bool put_time(struct buf *out, const char *form, int64_t epoch, bool is_now)
{
    time_t when = (time_t)epoch;
    struct tm parts = {0};
    char text[32] = "";
    if (str_eq(form, "_ms"))
        snprintf(text, sizeof text, "%" PRId64 "000", epoch);
    else if (str_eq(form, "_s"))
        snprintf(text, sizeof text, "%" PRId64, epoch);
    else if (!*form || str_eq(form, "_utc"))
        strftime(text, sizeof text, "%Y%m%dT%H%M%S",
                 *form ? gmtime_r(&when, &parts) : localtime_r(&when, &parts));
    else
        return false;
    buf_puts(out, is_now ? "now" : text);
    return true;
}

static bool put_placeholder(struct buf *out, const char *name, const struct filling *filling,
                            const char *node)
{
    const struct job *job = filling->job;
    struct label raw_id = format_count(job->raw_id ? job->raw_id : job->key.base);
    const char *const values[][2] = {
        {"id", job->id},
        {"raw_id", raw_id.text},
        {"name", job->name},
        {"cluster", job->cluster},
        {"user", job->user},
        {"account", job->account},
        {"partition", job->partition},
        {"node", node},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (str_eq(name, values[i][0])) {
            put_value(out, values[i][1]);
            return true;
        }
    }
    if (str_eq(name, "nodes")) {
        VEC_EACH (each, &filling->nodes) {
            buf_puts(out, each == filling->nodes.at ? "" : "%2C");
            put_value(out, *each);
        }
        return true;
    }
    if (str_starts(name, "start"))
        return put_time(out, name + strlen("start"), job->start, false);
    return str_starts(name, "end") && put_time(out, name + strlen("end"), filling->end, filling->open_ended);
}

/* Braces around anything but a lower-case word are text, as in Grafana's own JSON parameters. */
static void put_piece(struct buf *out, const char *piece, struct filling *filling, const char *node)
{
    for (const char *at = piece; *at; at++) {
        size_t len = *at == '{' ? strspn(at + 1, NAME_LETTERS) : 0;
        if (!len || at[len + 1] != '}') {
            put_escaped(out, at, 1, ":/?#[]@!$&'()*+,;=%");
            continue;
        }
        char *name = xstrndup(at + 1, len);
        if (!put_placeholder(out, name, filling, node) && !filling->error)
            filling->error =
                xasprintf(_("[grafana] url has the unknown placeholder {%s}; there are %s."), name,
                          "{start}, {end}, {start_ms}, {end_ms}, {start_s}, {end_s}, {start_utc}, "
                          "{end_utc}, {node}, {nodes}, {id}, {raw_id}, {name}, {user}, {account}, "
                          "{partition}, {cluster}");
        free(name);
        at += len + 1;
    }
}

static char *fill(const char *template, struct filling *filling)
{
    struct buf url = {0};
    char *path = xstrdup(template);
    char *fragment = path;
    strsep(&fragment, "#");
    char *query = path;
    strsep(&query, "?");
    put_piece(&url, path, filling, filling->nodes.at[0]);
    char separator = '?';
    bool refreshes = false;
    for (const char *parameter = NULL; (parameter = strsep(&query, "&"));) {
        refreshes |= str_starts(parameter, "refresh=");
        for (size_t i = 0; i < (strstr(parameter, EACH_NODE) ? filling->nodes.len : 1);
             i++, separator = '&') {
            buf_putc(&url, separator);
            put_piece(&url, parameter, filling, filling->nodes.at[i]);
        }
    }
    if (filling->open_ended && !refreshes)
        buf_printf(&url, "%crefresh=30s", separator);
    if (fragment) {
        buf_putc(&url, '#');
        put_piece(&url, fragment, filling, filling->nodes.at[0]);
    }
    free(path);
    return buf_take(&url);
}

char *link_fill(const char *template, const struct job *job, int64_t now, bool follow, char **why)
{
    bool ended = job_phase(job) == PHASE_ENDED && job->end > 0;
    /* Grafana shows nothing for a range of no length. */
    struct filling filling = {
        .job = job, .end = MAX_OF(ended ? job->end : now, job->start + 1), .open_ended = follow && !ended};
    char *url = NULL;
    if (str_empty(template))
        filling.error =
            xstrdup(_("No Grafana address is set. Put one in sjtop.conf under [grafana], such as: url = "
                      "https://HOST/d/ID/NAME?from={start_ms}&to={end_ms}&var-host={node}"));
    else if (strncasecmp(template, "https://", 8) != 0 && strncasecmp(template, "http://", 7) != 0)
        filling.error = xstrdup(_("[grafana] url must start with https:// or http://."));
    else if (job_phase(job) == PHASE_WAITING || job->start <= 0 ||
             !hostlist_expand(str_or(job->nodes, ""), &filling.nodes) || !filling.nodes.len)
        filling.error = xasprintf(_("Job %s has not run, so it has no times or nodes to link to."), job->id);
    else
        url = fill(template, &filling);
    strings_free(&filling.nodes);
    if (filling.error) {
        free(url);
        url = NULL;
    }
    if (why)
        *why = filling.error;
    else
        free(filling.error);
    return url;
}
