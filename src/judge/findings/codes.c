#include "judge/findings/codes.h"

#include "util/i18n.h"
#include "util/str.h"

const struct finding_kind finding_kinds[RULE_COUNT] = {
#define X(name, code, topic, severity, needs, excused, ...) \
    {code, ABOUT_##topic, SEVERITY_##severity, needs, excused},
    JOB_FINDINGS(X)
#undef X
};

/* Those of `sjtop check`. */
static const char *const script_codes[] = {
    "script-format", "directive-ignored",  "unknown-option",   "duplicate-option", "bad-value",
    "no-time",       "output-dir-missing", "output-clash",     "mem-no-unit",      "mail-incomplete",
    "tasks-unused",  "threads-mismatch",   "multi-prog-ranks", "gpu-untyped",      "over-limit",
    "script-syntax", "path-missing",       "no-wait",          "mem-mismatch",     "over-budget",
};

enum rule rule_of_code(const char *code)
{
    enum rule rule = 0;
    while (rule < RULE_COUNT && !str_eq(finding_kinds[rule].code, code))
        rule++;
    return rule;
}

struct finding *findings_raise(struct findings *list, enum rule rule)
{
    struct finding *finding = VEC_ADD(list);
    *finding = (struct finding){.code = finding_kinds[rule].code, .severity = finding_kinds[rule].severity};
    return finding;
}

static const char *nearest_code(const char *word)
{
    const char *nearest = script_codes[0];
    for (size_t i = 0; i < RULE_COUNT + COUNT_OF(script_codes); i++) {
        const char *code = i < RULE_COUNT ? finding_kinds[i].code : script_codes[i - RULE_COUNT];
        if (str_distance(word, code) < str_distance(word, nearest))
            nearest = code;
    }
    return nearest;
}

char *finding_codes_check(const char *list)
{
    struct strings words = {0};
    char *message = NULL;
    strings_split(&words, list, ", ");
    VEC_EACH (word, &words)
        if (!message && !str_eq(*word, nearest_code(*word)))
            message = xasprintf(_("[findings] ignore names \"%s\", which is no finding. Did you mean %s?"),
                                *word, nearest_code(*word));
    strings_free(&words);
    return message;
}
