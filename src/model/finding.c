#include "model/finding.h"

#include "util/str.h"

struct finding *findings_add(struct findings *list, const char *code, enum severity severity,
                             const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct finding *finding = VEC_ADD(list);
    *finding = (struct finding){code, severity, 0, xstrdup(code), xvasprintf(format, args)};
    va_end(args);
    return finding;
}

void finding_set_brief(struct finding *finding, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *brief = xvasprintf(format, args);
    va_end(args);
    free(finding->brief);
    finding->brief = brief;
}

void findings_add_copy(struct findings *list, const struct finding *finding)
{
    struct finding copy = *finding;
    copy.brief = xstrdup(finding->brief);
    copy.message = xstrdup(finding->message);
    VEC_PUSH(list, copy);
}

const struct finding *findings_get(const struct findings *list, const char *code)
{
    VEC_EACH (finding, list)
        if (str_eq(finding->code, code))
            return finding;
    return NULL;
}

static void finding_clear(struct finding *finding)
{
    free(finding->brief);
    free(finding->message);
}

void findings_drop(struct findings *list, const char *codes)
{
    size_t kept = 0;
    VEC_EACH (finding, list) {
        if (str_listed(codes, finding->code))
            finding_clear(finding);
        else
            list->at[kept++] = *finding;
    }
    list->len = kept;
}

void findings_sort(struct findings *list)
{
    /* By insertion, since qsort need not keep the order of equals. */
    for (size_t i = 1; i < list->len; i++) {
        struct finding moving = list->at[i];
        size_t to = i;
        for (; to && list->at[to - 1].severity < moving.severity; to--)
            list->at[to] = list->at[to - 1];
        list->at[to] = moving;
    }
}

enum severity findings_worst(const struct findings *list)
{
    enum severity worst = SEVERITY_NONE;
    VEC_EACH (finding, list)
        if (finding->severity > worst)
            worst = finding->severity;
    return worst;
}

void findings_free(struct findings *list)
{
    VEC_EACH (finding, list)
        finding_clear(finding);
    VEC_FREE(list);
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {"none", "info", "warning", "critical"};
    return names[severity];
}
