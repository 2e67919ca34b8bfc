#include "script/as_submitted.h"

#include "script/sbatch_variables.h"
#include "util/str.h"
#include "util/units.h"

static void put_options(const struct directives *options, struct buf *out)
{
    VEC_EACH (given, options) {
        if (given->fault || str_listed("wrap wait parsable quiet verbose test-only", given->option->name) ||
            directives_find(options, given->option->name) != given)
            continue;
        buf_printf(out, "--%s%s", given->option->name, given->value ? "=\"" : "");
        for (const char *at = str_or(given->value, ""); *at; at++)
            buf_printf(out, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at == '\n' ? ' ' : *at);
        buf_puts(out, given->value ? "\" " : " ");
    }
}

bool script_as_submitted(const char *script, const struct directives *options, struct buf *out)
{
    struct directives own;
    struct buf typed = {0};
    char *text = xstrdup(script);
    directives_read(&own, script, UNKNOWN);
    put_options(options, &typed);
    VEC_EACH (directive, &own)
        VEC_EACH (given, options)
            if (!directive->fault && !given->fault && !directive->component &&
                sbatch_options_clash(given->option, directive->option))
                memset(text + directive->start, ' ', directive->end - directive->start);
    bool adds_line = !own.len && typed.len;
    size_t at = own.len ? own.at[0].start : strcspn(text, "\n");
    buf_add(out, text, at);
    buf_printf(out, "%s%s%s", adds_line ? "\n#SBATCH " : "", buf_str(&typed), text + at);
    free(text);
    buf_free(&typed);
    directives_free(&own);
    return adds_line;
}
