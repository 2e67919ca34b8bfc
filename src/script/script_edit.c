#include "script/script_edit.h"

#include "script/directives.h"
#include "util/buf.h"

static bool is_memory(enum sized_option option)
{
    return option >= SIZED_MEM && option <= SIZED_MEM_PER_GPU;
}

/* sbatch refuses a job that gives its memory in two forms, so one form takes the place of another. */
static enum sized_option advised_for(const int64_t *values, enum sized_option written)
{
    for (enum sized_option option = 0; option < SIZED_COUNT; option++)
        if (values[option] && (option == written || (is_memory(option) && is_memory(written))))
            return option;
    return SIZED_COUNT;
}

static bool says_already(enum sized_option option, const char *text, int64_t value)
{
    if (option == SIZED_TIME)
        return sbatch_seconds(text) == value;
    return (is_memory(option) ? sbatch_bytes(text) : sbatch_count(text)) == value;
}

/* After the component's last directive, or else after the line that names the interpreter. */
static size_t place_for_new(const char *script, const struct directives *list, int component)
{
    size_t at = 0;
    VEC_EACH (directive, list)
        if (directive->component == component)
            at = directive->end;
    at += strcspn(script + at, "\n");
    return at + (script[at] == '\n');
}

char *script_apply(const char *script, int component, const int64_t values[SIZED_COUNT])
{
    struct directives list = {0};
    directives_read(&list, script, UNKNOWN);
    struct buf out = {0};
    size_t copied = 0;
    bool placed[SIZED_COUNT] = {0};
    VEC_EACH (directive, &list) {
        if (!directive->option || directive->fault || directive->component != component)
            continue;
        enum sized_option written = sized_option_named(directive->option->name);
        enum sized_option option = advised_for(values, written);
        if (option == SIZED_COUNT)
            continue;
        placed[option] = true;
        /* An option may have its value on the next line, and a line must not be lost. */
        bool one_line = !memchr(script + directive->start, '\n', directive->end - directive->start);
        if (option == written ? says_already(option, directive->value, values[option]) : !one_line)
            continue;
        /* The last word is written anew, without the quotes and escapes that it may have had anywhere. */
        buf_add(&out, script + copied,
                (option == written ? directive->last_word : directive->start) - copied);
        if (option != written)
            buf_printf(&out, "--%s=", sized_option_names[option]);
        else if (directive->last_word == directive->start)
            buf_add(&out, directive->word, strlen(directive->word) - strlen(directive->value));
        buf_puts(&out, sizing_value(option, values[option]).text);
        copied = directive->end;
    }
    size_t place = MAX_OF(place_for_new(script, &list, component), copied);
    buf_add(&out, script + copied, place - copied);
    const char *newline = memrchr(script, '\n', place);
    const char *line_end = newline && newline > script && newline[-1] == '\r' ? "\r\n" : "\n";
    for (enum sized_option option = 0; option < SIZED_COUNT; option++) {
        if (!values[option] || placed[option])
            continue;
        if (out.len && out.data[out.len - 1] != '\n')
            buf_puts(&out, line_end);
        buf_printf(&out, "#SBATCH --%s=%s%s", sized_option_names[option],
                   sizing_value(option, values[option]).text, line_end);
    }
    buf_puts(&out, script + place);
    directives_free(&list);
    return buf_take(&out);
}
