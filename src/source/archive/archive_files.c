#include "source/archive/archive_files.h"

#include "source/script_file.h"
#include "util/file_write.h"
#include "util/intern.h"
#include "util/loop.h"
#include "util/path_text.h"
#include "util/paths.h"
#include "util/str.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Below the promised 2,000 files and 50 MB by what writers add between two checks. */
    MAX_FILES = 1900,
    MAX_BYTES = 44000000,
    MAX_ADDED_FILES = 20,
    MAX_ADDED_BYTES = 1000000,
    MAX_CLOCK_ERROR_S = 5,
    MAX_REQUEUED_S = 30 * DAY,
};

enum { KIND_SEEN = 'J', KIND_SUBMITTED = 'S', KIND_NOTE = 'N' };

struct archive_key archive_key_of(const struct job *job)
{
    bool restarted = job->detail && parse_count(str_or(job->detail->restarts, "")) > 0;
    return (struct archive_key){.cluster = job->cluster,
                                .id = job->key.base,
                                .submit = job->submit,
                                .requeued = job->ran_before || job->resized || restarted};
}

static char *path_of(struct archive_files *files, const char *name)
{
    if (!files->directory)
        files->directory = path_in_state("archive/1");
    return files->directory ? path_join(files->directory, name) : NULL;
}

static void list_names(struct archive_files *files)
{
    char *path = path_of(files, ".");
    DIR *directory = path ? opendir(path) : NULL;
    strings_free(&files->names);
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        if (str_starts(entry->d_name, "jobs-") || str_starts(entry->d_name, "script-") ||
            str_starts(entry->d_name, ".sjtop-"))
            strings_add(&files->names, entry->d_name);
    if (directory)
        closedir(directory);
    free(path);
}

/* Its words will be run, so another user's file is not believed. */
static void read_file(struct archive_files *files, const char *name, struct buf *text)
{
    char *path = path_of(files, name);
    struct stat about;
    if (path && lstat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_uid == geteuid())
        buf_read_file(text, path, MAX_BYTES);
    free(path);
}

static void forget_lines(struct archive_files *files)
{
    for (size_t i = 0; i < ARCHIVE_IDS_PER_FILE; i++)
        VEC_FREE(&files->lines[i]);
    buf_free(&files->text);
}

static void load_lines(struct archive_files *files, uint32_t id)
{
    uint32_t first = id - id % ARCHIVE_IDS_PER_FILE;
    if (files->has_lines && files->first_id == first)
        return;
    if (!files->has_lines)
        list_names(files);
    forget_lines(files);
    files->has_lines = true;
    files->first_id = first;
    char *prefix = xasprintf("jobs-%" PRIu32 "-", first);
    VEC_EACH (name, &files->names)
        if (str_starts(*name, prefix)) {
            read_file(files, *name, &files->text);
            buf_putc(&files->text, '\n');
        }
    free(prefix);
    for (size_t at = 0, len; at < files->text.len; at += len + 1) {
        struct checked_line line;
        len = strcspn(files->text.data + at, "\n");
        files->text.data[at + len] = '\0';
        int64_t place = line_parse(files->text.data + at, &line) ? parse_count(line.name) - first : -1;
        if (place >= 0 && place < ARCHIVE_IDS_PER_FILE)
            VEC_PUSH(&files->lines[place], line);
    }
}

/* Adds each value that LINE has for KEY. */
static void values_of(const struct checked_line *line, const char *key, struct strings *values)
{
    size_t len = strlen(key);
    for (const char *at = line->words; *at; at = strchrnul(at, ' '), at += *at != '\0') {
        if (strncmp(at, key, len) != 0 || at[len] != '=')
            continue;
        strings_addf(values, "%.*s", (int)strcspn(at + len + 1, " "), at + len + 1);
        line_decode(values->at[values->len - 1]);
    }
}

static char *value_of(const struct checked_line *line, const char *key)
{
    struct strings values = {0};
    values_of(line, key, &values);
    char *value = values.len ? xstrdup(values.at[0]) : NULL;
    strings_free(&values);
    return value;
}

static int64_t count_of(const struct checked_line *line, const char *key)
{
    char *text = value_of(line, key);
    int64_t count = text ? parse_count(text) : UNKNOWN;
    free(text);
    return count;
}

static bool is_about(const struct checked_line *line, const struct archive_key *key)
{
    char *cluster = value_of(line, "cluster");
    bool same_cluster = !cluster || !key->cluster || str_eq_caseless(cluster, key->cluster);
    free(cluster);
    int64_t error_s = line->kind == KIND_SUBMITTED ? MAX_CLOCK_ERROR_S : 0;
    int64_t from = count_of(line, "submit");
    int64_t until = MAX_OF(from, count_of(line, "until"));
    return same_cluster && from > 0 && key->submit >= from - error_s &&
           key->submit - error_s - (key->requeued ? MAX_REQUEUED_S : 0) <= until;
}

static void take_text(const struct checked_line *line, const char *key, const char **member)
{
    char *value = *member ? NULL : value_of(line, key);
    if (value)
        intern_set(member, value);
    free(value);
}

bool archive_files_read(struct archive_files *files, const struct archive_key *key, struct archived *out)
{
    static const char best_first[] = {KIND_SUBMITTED, KIND_SEEN};
    bool found = false;
    load_lines(files, key->id);
    for (size_t i = 0; i < COUNT_OF(best_first); i++) {
        VEC_EACH (line, &files->lines[key->id - files->first_id]) {
            if (line->kind != best_first[i] || !is_about(line, key))
                continue;
            found = true;
#define X(member) take_text(line, #member, &out->member);
            ARCHIVED_TEXTS(X)
#undef X
            if (!out->words.len && out->directory) {
                values_of(line, "word", &out->words);
                values_of(line, "variable", &out->variables);
            }
        }
    }
    return found;
}

static char *name_script(const char *text)
{
    return xasprintf("script-%016" PRIx64 "-%zu", str_hash(text, strlen(text)), strlen(text));
}

const char *archive_files_script(struct archive_files *files, const char *name)
{
    if (!name || strchr(name, '/'))
        return NULL;
    if (str_eq(name, files->script_name))
        return files->script;
    struct buf text = {0};
    read_file(files, name, &text);
    char *true_name = name_script(buf_str(&text));
    intern_set(&files->script_name, name);
    intern_set(&files->script, str_eq(name, true_name) ? text.data : NULL);
    free(true_name);
    buf_free(&text);
    return files->script;
}

struct aged_file {
    char *path;
    int64_t written_ns, bytes;
};

static int newest_first(const void *a, const void *b)
{
    int64_t one = ((const struct aged_file *)a)->written_ns;
    int64_t other = ((const struct aged_file *)b)->written_ns;
    return (one < other) - (one > other);
}

static void drop_oldest(struct archive_files *files)
{
    VEC(struct aged_file) all = {0};
    list_names(files);
    VEC_EACH (name, &files->names) {
        struct stat about = {0};
        char *path = path_of(files, *name);
        lstat(path, &about);
        VEC_PUSH(&all, ((struct aged_file){path, about.st_mtim.tv_sec * 1000000000LL + about.st_mtim.tv_nsec,
                                           MAX_OF(about.st_size, about.st_blocks * 512)}));
    }
    VEC_SORT(&all, newest_first);
    int64_t bytes = 0;
    for (size_t i = 0; i < all.len; i++) {
        /* One that is too large by itself is damaged, and must not push the others out. */
        bool is_damaged = all.at[i].bytes > MAX_BYTES;
        bytes += is_damaged ? 0 : all.at[i].bytes;
        if (is_damaged || i >= MAX_FILES || bytes > MAX_BYTES)
            unlink(all.at[i].path);
        free(all.at[i].path);
    }
    VEC_FREE(&all);
    files->added_files = files->added_bytes = 0;
}

static void put_value(struct buf *line, const char *key, const char *value)
{
    if (!value)
        return;
    buf_printf(line, " %s=", key);
    line_encode(line, value, strlen(value));
}

static void put_script(struct archive_files *files, const char *script, struct buf *line)
{
    char *name = name_script(script);
    char *path = path_of(files, name);
    struct buf text = {.data = (char *)script, .len = strlen(script)};
    /* One that is used again counts as new. */
    bool stored =
        str_eq(archive_files_script(files, name), script) && utimensat(AT_FDCWD, path, NULL, 0) == 0;
    if (!stored && path && text.len <= MAX_SCRIPT && file_replace(path, &text) == 0) {
        stored = true;
        intern_set(&files->script, script);
        files->added_files++;
        files->added_bytes += text.len;
    }
    put_value(line, "script_name", stored ? name : NULL);
    free(path);
    free(name);
}

static void begin_line(struct buf *line, const struct archive_key *key, char kind)
{
    line_begin(line, format_count(key->id).text, kind);
    put_value(line, "cluster", key->cluster);
    put_value(line, "submit", format_count(key->submit).text);
    put_value(line, "until", key->until ? format_count(key->until).text : NULL);
}

/* Appending is atomic among the processes of one host, but not over NFS, so each host has its own files. */
static bool append_line(struct archive_files *files, uint32_t id, struct buf *line)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    char *name = xasprintf("jobs-%" PRIu32 "-%s", id - id % ARCHIVE_IDS_PER_FILE, host);
    char *path = path_of(files, name);
    line_end(line, 0);
    files->added_files += path && access(path, F_OK) != 0;
    files->added_bytes += line->len;
    bool written = path && file_append(path, line) == 0;
    if (files->added_files >= MAX_ADDED_FILES || files->added_bytes >= MAX_ADDED_BYTES)
        drop_oldest(files);
    free(path);
    free(name);
    buf_free(line);
    return written;
}

bool archive_files_add(struct archive_files *files, const struct archive_key *key,
                       const struct archived *facts)
{
    struct buf line = {0};
    begin_line(&line, key, key->until ? KIND_SUBMITTED : KIND_SEEN);
    if (facts->script)
        put_script(files, facts->script, &line);
#define X(member) put_value(&line, #member, facts->member);
    ARCHIVED_TEXTS(X)
#undef X
    VEC_EACH (word, &facts->words)
        put_value(&line, "word", *word);
    VEC_EACH (variable, &facts->variables)
        put_value(&line, "variable", *variable);
    return append_line(files, key->id, &line);
}

char *archive_note_read(struct archive_files *files, const struct job *run, const char *name)
{
    struct archive_key key = {.cluster = run->cluster, .id = run->key.base, .submit = run->submit};
    const struct checked_line *latest = NULL;
    load_lines(files, key.id);
    VEC_EACH (line, &files->lines[key.id - files->first_id]) {
        if (line->kind != KIND_NOTE)
            continue;
        char *id = value_of(line, "run");
        char *its_name = value_of(line, "name");
        if (str_eq(id, run->id) && str_eq(its_name, name) && is_about(line, &key) &&
            (!latest || count_of(line, "at") >= count_of(latest, "at")))
            latest = line;
        free(id);
        free(its_name);
    }
    return latest ? value_of(latest, "text") : NULL;
}

bool archive_note_write(struct archive_files *files, const struct job *run, const char *name,
                        const char *text)
{
    struct archive_key key = archive_key_of(run);
    struct buf line = {0};
    begin_line(&line, &key, KIND_NOTE);
    put_value(&line, "run", run->id);
    put_value(&line, "at", format_count(clock_now()).text);
    put_value(&line, "name", name);
    put_value(&line, "text", text);
    files->has_lines = false;
    return append_line(files, key.id, &line);
}

void archive_files_close(struct archive_files *files)
{
    if (files->added_bytes)
        drop_oldest(files);
    forget_lines(files);
    strings_free(&files->names);
    intern_release(files->script_name);
    intern_release(files->script);
    free(files->directory);
    *files = (struct archive_files){0};
}
