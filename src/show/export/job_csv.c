#include "show/export/job_csv.h"

#include "util/str.h"
#include "util/text.h"
#include "util/units.h"

/* A spreadsheet runs a cell that starts with one of these, quoted or not; an apostrophe makes it text. */
static bool starts_formula(const char *text)
{
    text += strspn(text, " ");
    return *text && strchr("=+-@", *text);
}

void csv_text(FILE *out, const char *text, char end)
{
    const char *plain = text = text ? text : "";
    while (*plain >= ' ' && *plain < 0x7F && *plain != '"' && *plain != ',' && *plain != ';')
        plain++;
    if (!*plain && !starts_formula(text)) {
        while (text < plain)
            putc_unlocked(*text++, out);
        putc_unlocked(end, out);
        return;
    }
    fputs_unlocked(starts_formula(text) ? "\"'" : "\"", out);
    while (*text) {
        const char *start = text;
        uint32_t code = *text & 0x80 ? text_decode(&text) : (uint32_t)*text++;
        if (text_is_hidden(code))
            putc_unlocked('?', out);
        else
            while (start < text)
                putc_unlocked(*start++, out);
        /* Where the separator is a semicolon, a new cell starts after one. */
        if (code == '"' || (code == ';' && starts_formula(text)))
            putc_unlocked(code == '"' ? '"' : '\'', out);
    }
    putc_unlocked('"', out);
    putc_unlocked(end, out);
}

/* Not printf, which would take most of the time on a million rows. */
void csv_number(FILE *out, double number, bool with_hundredths)
{
    char text[32];
    char *at = text + sizeof text;
    *--at = ',';
    if (number >= 0 && number < 1e16) {
        uint64_t value = (uint64_t)llround(with_hundredths ? number * 100 : number);
        for (int place = with_hundredths ? -2 : 0; value || place < 1; place++, value /= 10) {
            *--at = (char)('0' + value % 10);
            if (place == -1)
                *--at = '.';
        }
    }
    while (at < text + sizeof text)
        putc_unlocked(*at++, out);
}

void job_csv_header(FILE *out)
{
    fputs("id,cluster,name,user,account,partition,state,basis,exit_code,node_count,cpus,gpus,start,end,"
          "elapsed_s,limit_s,"
          "mem_used_bytes,mem_alloc_bytes,cpu_s,cpu_pct,mem_pct,time_pct,gpu_pct,findings,advice\n",
          out);
}

void job_csv_row(FILE *out, const struct job_facts *facts, const char *codes, const char *advice)
{
    const struct job *job = facts->job;
    const struct efficiency *figures = &facts->figures;
    const char *const texts[] = {job->id,
                                 job->cluster,
                                 job->name,
                                 job->user,
                                 job->account,
                                 job->partition,
                                 job->state == STATE_UNKNOWN ? NULL : state_name(job->state),
                                 basis_name(figures->basis)};
    const int64_t counts[] = {job->exit_code,
                              job->node_count,
                              job->cpus,
                              job->gpus,
                              figures->basis == BASIS_NOT_STARTED ? UNKNOWN : job->start,
                              job->end,
                              job->elapsed_s,
                              job->limit_s,
                              figures->mem_used_bytes,
                              job->mem_alloc_bytes};
    const double numbers[] = {figures->cpu_s, figures->cpu_pct, figures->mem_pct, figures->time_pct,
                              figures->gpu_pct};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        csv_text(out, texts[i], ',');
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        csv_number(out, (double)counts[i], false);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        csv_number(out, numbers[i], true);
    csv_text(out, codes, ',');
    csv_text(out, advice, '\n');
}
