#include "show/pages/answer_page.h"

#include "show/draw/widgets.h"
#include "show/pages/cause_page.h"
#include "util/i18n.h"
#include "util/sentences.h"
#include "util/str.h"

#include <stdlib.h>

/* The cause that is worth showing, or NULL. */
static const struct cause *cause_of(const struct verdict *verdict)
{
    const struct cause *cause = verdict->assessment.cause;
    bool planned = verdict->facts.verdicts[RULE_timeout] == SEVERITY_INFO;
    return cause && cause->code != CAUSE_CANCELLED && !planned ? cause : NULL;
}

/* Whether FINDING tells of the same ending as the cause does. */
static bool repeats_cause(const struct verdict *verdict, const struct finding *finding)
{
    const struct cause *cause = cause_of(verdict);
    return cause && (str_listed("failed hidden-failure crashed-running", finding->code) ||
                     (str_eq(finding->code, "timeout") && cause->code == CAUSE_TIME_LIMIT) ||
                     (str_eq(finding->code, "oom") && cause->code == CAUSE_OUT_OF_MEMORY));
}

static bool advises_on(const struct verdict *verdict, enum finding_topic topic)
{
    const int64_t *values = verdict->sizing.values;
    return topic == ABOUT_MEMORY ? values[SIZED_MEM] || values[SIZED_MEM_PER_CPU]
                                 : topic == ABOUT_TIME && values[SIZED_TIME];
}

/* What Slurm's state hides is said before the cause. */
static void draw_surprise(struct page *page, const struct verdict *verdict)
{
    enum job_state state = verdict->facts.job->state;
    VEC_EACH (finding, &verdict->assessment.findings) {
        if (repeats_cause(verdict, finding) && (state == STATE_COMPLETED || state == STATE_RUNNING)) {
            bool says_more = str_eq(finding->code, "crashed-running") ||
                             (page->verbose && str_eq(finding->code, "hidden-failure"));
            page_wrapf(page, severity_style(finding_alarm(finding)), "%.*s",
                       (int)sentences_len(finding->message, 1 + says_more), finding->message);
            return;
        }
    }
}

static void draw_cause(struct page *page, const struct verdict *verdict, const struct answer_options *options)
{
    const struct job *job = verdict->facts.job;
    const struct cause *cause = cause_of(verdict);
    struct cause_options look = {.directory = job->detail ? job->detail->work_dir : NULL,
                                 .is_over = job->work.superseded_by || job->ran_again};
    struct buf advice = {0};
    if (advises_on(verdict, cause->code == CAUSE_OUT_OF_MEMORY ? ABOUT_MEMORY
                            : cause->code == CAUSE_TIME_LIMIT  ? ABOUT_TIME
                                                               : ABOUT_ENDING)) {
        struct buf words = {0};
        VEC_EACH (option, &verdict->advice)
            buf_join(&words, " ", *option);
        if (options->advice_inline)
            buf_printf(&advice, _("Try %s"), buf_str(&words));
        look.remedy = buf_str(&advice);
        buf_free(&words);
    }
    if (verdict->facts.verdicts[RULE_crashed_running])
        look.remedy = "";
    draw_surprise(page, verdict);
    cause_page(page, cause, &look);
    buf_free(&advice);
}

/* A mean says less than the findings that name the idle cores or nodes. */
static bool is_implied(const struct verdict *verdict, const struct finding *finding)
{
    const uint8_t *raised = verdict->facts.verdicts;
    if (str_eq(finding->code, "cpu-serial"))
        return raised[RULE_cores_idle] || raised[RULE_nodes_idle];
    return str_eq(finding->code, "cpu-low") &&
           (raised[RULE_cpu_serial] || raised[RULE_cores_idle] || raised[RULE_nodes_idle]);
}

static void draw_findings(struct page *page, const struct verdict *verdict,
                          const struct answer_options *options)
{
    const struct findings *findings = &verdict->assessment.findings;
    bool has_trouble = cause_of(verdict) || findings_worst(findings) >= SEVERITY_WARNING;
    bool is_first = !cause_of(verdict);
    VEC_EACH (finding, findings) {
        if (repeats_cause(verdict, finding)) {
            const char *caveats = finding->message + sentences_len(finding->message, 2);
            if (*caveats && str_eq(finding->code, "oom") && page_wants_more(page))
                page_wrap(page, STYLE_DIM, caveats + 1);
            continue;
        }
        bool is_minor = finding->severity < SEVERITY_WARNING && (has_trouble || !options->with_info);
        if (!page->verbose && (is_minor || is_implied(verdict, finding))) {
            page->has_more = true;
            continue;
        }
        enum finding_topic topic = finding_kinds[rule_of_code(finding->code)].topic;
        int sentences = !options->advice_inline && advises_on(verdict, topic) ? 1 : 2;
        int room = i18n_limit(options->max_words) - page_words(page) - 1;
        if (!is_first)
            sentences = MIN_OF(sentences, sentences_within(finding->message, room));
        widget_finding_cut(page, finding, sentences);
        is_first = false;
    }
}

bool answer_page(struct page *page, const struct verdict *verdict, const struct answer_options *options)
{
    const struct job *job = verdict->facts.job;
    size_t before = page->lines.len;
    if (cause_of(verdict))
        draw_cause(page, verdict, options);
    draw_findings(page, verdict, options);
    if (!verdict->assessment.cause && verdict->facts.ending == ENDING_FAILED && job->log &&
        job->log->no_cause)
        cause_page_none(page, job->log->no_cause, job->detail ? job->detail->work_dir : NULL);
    return page->lines.len > before;
}

void answer_page_all_clear(struct page *page, const struct verdict *verdict)
{
    const struct job_facts *facts = &verdict->facts;
    if (facts->figures.basis == BASIS_NOT_STARTED || facts->ending == ENDING_FAILED)
        return;
    if (facts->job->files == FACT_LOADING || verdict->assessment.waits_for)
        page_wrap(page, STYLE_DIM, _("checking..."));
    else if (!facts->figures.cpu_doubt && !facts_ran_long(facts))
        page_wrapf(page, STYLE_DIM, _("Under-use is judged only after %s of running."),
                   format_span((int64_t)facts->config->findings_min_runtime).text);
    else if (!verdict->assessment.findings.len && !facts->figures.cpu_doubt)
        page_wrap(page, STYLE_GOOD, _("Nothing is amiss."));
}
