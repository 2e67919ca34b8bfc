#include "source/archive/archive_load.h"

#include "source/archive/archive.h"
#include "source/script_file.h"
#include "util/child.h"
#include "util/intern.h"
#include "util/str.h"
#include "wire/pack.h"

#include <stdio.h>

enum { READ_TIMEOUT_MS = 2000, WRITES_TIMEOUT_MS = 2000, WRITES_POLL_MS = 5 };

enum answer { ANSWER_NONE, ANSWER_FOUND, ANSWER_WITH_LAST_SCRIPT };

struct request {
    struct archive *archive;
    struct jobs jobs; /* borrowed, in the order of their ids */
    bool with_file;
    struct query *whole;
    struct child *child;
    struct timer timer;
    int64_t reads_by_ms;
    query_done *on_done;
    void *context;
};

static bool follows_sibling(const struct request *request, size_t index)
{
    struct job *const *at = request->jobs.at + index;
    return index && at[0]->key.base == at[-1]->key.base && at[0]->submit == at[-1]->submit;
}

static void pack_strings(const struct strings *list)
{
    PACK(&list->len);
    VEC_EACH (text, list)
        pack_text(*text);
}

static void unpack_strings(const char **from, struct strings *list)
{
    size_t count;
    UNPACK(from, &count);
    while (count--) {
        char *text = unpack_text(from);
        strings_add(list, str_or(text, ""));
        free(text);
    }
}

static const char *unpack_interned(const char **from)
{
    char *text = unpack_text(from);
    const char *interned = intern(text);
    free(text);
    return interned;
}

/* In the child. */
static int read_archive(void *context)
{
    const struct request *request = context;
    struct archive_files files = {0};
    const char *last_name = NULL;
    for (size_t i = 0; i < request->jobs.len; i++) {
        struct archive_key key = archive_key_of(request->jobs.at[i]);
        struct archived found = {0};
        enum answer answer = ANSWER_NONE;
        if (!follows_sibling(request, i) && archive_files_read(&files, &key, &found))
            answer = last_name && found.script_name == last_name ? ANSWER_WITH_LAST_SCRIPT : ANSWER_FOUND;
        PACK(&answer);
        if (answer == ANSWER_NONE)
            continue;
        last_name = found.script_name;
        pack_text(answer == ANSWER_FOUND ? archive_files_script(&files, last_name) : NULL);
        pack_text(request->with_file && found.script_path ? script_file_text(found.script_path) : NULL);
#define X(member) pack_text(found.member);
        ARCHIVED_TEXTS(X)
#undef X
        pack_strings(&found.words);
        pack_strings(&found.variables);
        fflush(stdout);
    }
    return 0;
}

static void complete_detail(struct job *job)
{
    const struct archived *archived = job->archived;
    if (!job->detail || (job->key.kind == ID_HET && job->key.index))
        return;
    bool adds_logs = job->detail->from_accounting && !job->detail->std_out && archived->std_out;
    bool adds_line = !job->detail->submit_line && archived->words.len;
    if (!adds_logs && !adds_line)
        return;
    struct job_detail *detail = job_detail_copy(job->detail);
    if (adds_logs) {
        free(detail->std_err);
        detail->std_out = xstrdup(archived->std_out);
        detail->std_err = archived->std_err ? xstrdup(archived->std_err) : NULL;
    }
    if (adds_line) {
        struct buf line = {0};
        VEC_EACH (word, &archived->words)
            buf_join(&line, " ", *word);
        detail->submit_line = buf_take(&line);
        detail->accounting_read = true;
    }
    job_detail_free(job->detail);
    job->detail = detail;
}

static void finish(void *context)
{
    struct request *request = context;
    request->on_done(request->context, &(struct query_result){.errors = "", .output = ""});
    query_cancel(request->whole);
}

static void archive_read(void *context, const struct child_result *result)
{
    struct request *request = context;
    const char *from = result->output;
    const char *last_script = NULL;
    request->child = NULL;
    if (result->timed_out && !request->with_file)
        archive_note_hang(request->archive);
    for (size_t i = 0; i < request->jobs.len && result->status == 0; i++) {
        struct job *job = request->jobs.at[i];
        enum answer answer;
        UNPACK(&from, &answer);
        archived_free(job->archived);
        job->archived =
            follows_sibling(request, i) ? archived_share(request->jobs.at[i - 1]->archived) : NULL;
        if (answer != ANSWER_NONE) {
            struct archived *found = job->archived = xcalloc(1, sizeof *found);
            found->script = unpack_interned(&from);
            last_script = found->script = answer == ANSWER_FOUND ? found->script : intern_share(last_script);
            found->script_now = unpack_interned(&from);
#define X(member) found->member = unpack_interned(&from);
            ARCHIVED_TEXTS(X)
#undef X
            unpack_strings(&from, &found->words);
            unpack_strings(&from, &found->variables);
        }
        if (job->archived)
            complete_detail(job);
    }
    finish(request);
}

static void release(void *context)
{
    struct request *request = context;
    child_abandon(request->child);
    timer_stop(&request->timer);
    VEC_FREE(&request->jobs);
    free(request);
}

static int by_id(const void *a, const void *b)
{
    return job_id_compare(&(*(struct job *const *)a)->key, &(*(struct job *const *)b)->key);
}

/* The first answer about a job must know what later ones will, so its record and script are written first. */
static void read_after_writes(void *context)
{
    struct request *request = context;
    if (archive_write_now(request->archive) && clock_awake_ms() < request->reads_by_ms)
        timer_start(&request->timer, WRITES_POLL_MS, read_after_writes, request);
    else if (archive_is_usable(request->archive))
        request->child = child_start(&(struct child_spec){.run = read_archive,
                                                          .deadline_ms = READ_TIMEOUT_MS,
                                                          .keeps_output = true,
                                                          .on_exit = archive_read,
                                                          .context = request});
    else
        finish(request);
}

static struct query *start(struct slurm *slurm, const struct jobs *jobs, bool with_file, query_done *on_done,
                           void *context)
{
    struct request *request = xmalloc(sizeof *request);
    *request = (struct request){
        .archive = slurm->archive, .with_file = with_file, .on_done = on_done, .context = context};
    VEC_EACH (job, jobs)
        if (str_eq((*job)->user, slurm->user))
            jobs_add(&request->jobs, *job);
    VEC_SORT(&request->jobs, by_id);
    request->reads_by_ms = clock_awake_ms() + WRITES_TIMEOUT_MS;
    timer_start(&request->timer, 0, request->jobs.len ? read_after_writes : finish, request);
    return request->whole = query_of_parts(release, request);
}

struct query *archive_load(struct slurm *slurm, const struct jobs *jobs, query_done *on_done, void *context)
{
    return start(slurm, jobs, false, on_done, context);
}

struct query *archive_load_with_file(struct slurm *slurm, struct job *job, query_done *on_done, void *context)
{
    return start(slurm, &(struct jobs){.at = &job, .len = 1}, true, on_done, context);
}
