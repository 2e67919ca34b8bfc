#include "script/directives.h"

#include "util/buf.h"
#include "util/str.h"
#include "util/units.h"

#define BLANKS " \t\r\f\v"

struct word {
    char *text;
    size_t start, end;
    int line, component;
    bool open_quote;
};

struct words {
    VEC_OF(struct word);
    bool escapes_space; /* a backslash keeps a space in a word only from Slurm 24.05 */
};

/* Reads the word at AT and returns its end. An unquoted # starts a comment, even inside a word. */
static const char *read_word(const char *at, struct word *word, bool escapes_space)
{
    struct buf text = {0};
    char quote = 0;
    for (; *at && *at != '\n' && (quote || !strchr(BLANKS "#", *at)); at++) {
        if (*at == '\\' && !strchr("\r\n", at[1]) && (quote || escapes_space || at[1] != ' '))
            buf_putc(&text, *++at);
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = (char)(quote ? 0 : *at);
        else if (*at != '\\')
            buf_putc(&text, *at);
    }
    word->open_quote = quote != 0;
    word->text = buf_take(&text);
    return at;
}

static void free_words(struct words *words)
{
    VEC_EACH (word, words)
        free(word->text);
    VEC_FREE(words);
}

static void read_words(struct directives *list, struct words *words, const char *script, const char *at,
                       int line)
{
    for (bool first = true; *(at += strspn(at, BLANKS)) && *at != '\n' && *at != '#'; first = false) {
        struct word word = {.start = (size_t)(at - script), .line = line, .component = list->components - 1};
        at = read_word(at, &word, words->escapes_space);
        word.end = (size_t)(at - script);
        bool divides =
            first && (strcasecmp(word.text, "hetjob") == 0 || strcasecmp(word.text, "packjob") == 0);
        bool ends_line = !*word.text && !word.open_quote; /* to sbatch, "" is the end of the line */
        list->components += divides;
        if (divides || ends_line)
            free(word.text);
        else
            VEC_PUSH(words, word);
        if (ends_line)
            return;
    }
}

static void find_words(struct directives *list, struct words *words, const char *script)
{
    const char *at = str_after_bom(script);
    for (int line = 1; *at; line++) {
        const char *first = at + strspn(at, BLANKS);
        if (str_starts(at, "#SBATCH") || str_starts(at, "#SLURM ")) {
            read_words(list, words, script, at + 7, line);
        } else if (*first && *first != '#' && *first != '\n') {
            list->command_line = line;
            break;
        }
        at += strcspn(at, "\n");
        at += *at == '\n';
    }
    list->body_start = (size_t)(at - script);
}

static struct directive *add(struct directives *list, const struct word *word,
                             const struct sbatch_option *option)
{
    VEC_PUSH(list, ((struct directive){.option = option,
                                       .fault = option ? FAULT_NONE : FAULT_UNKNOWN,
                                       .word = xstrdup(word->text),
                                       .line = word->line,
                                       .component = word->component,
                                       .start = word->start,
                                       .end = word->end,
                                       .last_word = word->start}));
    return &list->at[list->len - 1];
}

/* JOINED points into the word, or is NULL. Returns whether NEXT, which may be NULL, was used up. */
static bool take_value(struct directive *directive, const struct word *word, const char *joined,
                       const struct word *next)
{
    enum value_kind kind = directive->option ? directive->option->kind : VALUE_TEXT;
    if (joined) {
        directive->value = xstrdup(joined);
        if (kind == VALUE_NONE)
            directive->fault = FAULT_EXTRA_VALUE;
        return false;
    }
    if (kind == VALUE_NONE || kind == VALUE_OPTIONAL)
        return false;
    bool is_option = next && next->text[0] == '-' && (next->line != word->line || !directive->option);
    if (!next || is_option || next->component != word->component) {
        if (directive->option)
            directive->fault = FAULT_NO_VALUE;
        return false;
    }
    directive->value = xstrdup(next->text);
    directive->last_word = next->start;
    directive->end = next->end;
    if (next->open_quote)
        directive->fault = FAULT_OPEN_QUOTE;
    return true;
}

static bool read_option(struct directives *list, const struct word *word, const struct word *next,
                        int version)
{
    const char *text = word->text;
    if (word->open_quote || text[0] != '-' || !text[1]) {
        add(list, word, NULL)->fault = word->open_quote ? FAULT_OPEN_QUOTE : FAULT_STRAY;
        return false;
    }
    if (text[1] == '-') {
        char *name = xstrndup(text + 2, strcspn(text + 2, "="));
        struct directive *directive = add(list, word, sbatch_option_named(name, version));
        free(name);
        const char *equals = strchr(text, '=');
        return take_value(directive, word, equals ? equals + 1 : NULL, next);
    }
    for (const char *at = text + 1; *at; at++) {
        const struct sbatch_option *option = sbatch_option_lettered(*at);
        struct directive *directive = add(list, word, option);
        if (!option || option->kind != VALUE_NONE || at - text > 8)
            return take_value(directive, word, at[1] ? at + 1 : NULL, next);
    }
    return false;
}

void directives_read(struct directives *list, const char *script, int version)
{
    *list = (struct directives){.components = 1};
    struct words words = {.escapes_space = version <= 0 || version >= 2405};
    find_words(list, &words, script);
    for (size_t i = 0; i < words.len; i++)
        i += read_option(list, &words.at[i], i + 1 < words.len ? &words.at[i + 1] : NULL, version);
    free_words(&words);
}

const struct directive *directives_find(const struct directives *list, const char *name)
{
    const struct directive *last = NULL;
    VEC_EACH (directive, list)
        if (!directive->component && !directive->fault && str_eq(directive->option->name, name))
            last = directive;
    return last;
}

const char *directives_value(const struct directives *list, const char *name)
{
    const struct directive *directive = directives_find(list, name);
    return directive ? directive->value : NULL;
}

static bool sets_memory(const struct directive *directive)
{
    return directive->option && str_listed("mem mem-per-cpu mem-per-gpu", directive->option->name);
}

void directives_lay_over(struct directives *all, const struct directives *later)
{
    VEC_EACH (directive, later) {
        for (size_t i = all->len; sets_memory(directive) && i-- > 0;)
            if (sets_memory(&all->at[i]))
                VEC_REMOVE(all, i);
        VEC_PUSH(all, *directive);
    }
}

void directives_free(struct directives *list)
{
    VEC_EACH (directive, list) {
        free(directive->word);
        free(directive->value);
    }
    VEC_FREE(list);
}

static bool may_hold_spaces(const struct directive *directive)
{
    return directive->option && directive->option->kind == VALUE_TEXT &&
           !str_listed("account partition qos reservation clusters", directive->option->name);
}

void submit_line_read(struct submit_line *line, const char *text)
{
    *line = (struct submit_line){.options.components = 1, .certain = !str_empty(text)};
    struct words words = {0};
    for (size_t at = 0, end; text && text[at += strspn(text + at, " ")]; at = end) {
        end = at + strcspn(text + at, " ");
        VEC_PUSH(&words, ((struct word){.text = xstrndup(text + at, end - at), .start = at, .end = end}));
    }
    const struct directive *last = NULL;
    size_t i = 1;
    for (; i < words.len && *words.at[i].text == '-' && !line->wrapped; i++) {
        const struct word *next = i + 1 < words.len ? &words.at[i + 1] : NULL;
        bool took_next = read_option(&line->options, &words.at[i], next, UNKNOWN);
        last = &line->options.at[line->options.len - 1];
        line->certain &= !last->fault;
        i += took_next && last->option;
        if (!last->fault && str_eq(last->option->name, "wrap"))
            line->wrapped = xstrdup(text + last->end - strlen(last->value));
    }
    if (!line->wrapped && i < words.len)
        line->script = xstrdup(words.at[i].text);
    while (line->script && ++i < words.len)
        strings_add(&line->arguments, words.at[i].text);
    if (line->wrapped ? strstr(line->wrapped, " -") != NULL
                      : last && line->arguments.len && may_hold_spaces(last))
        line->certain = false;
    free_words(&words);
}

void submit_line_of_words(struct submit_line *line, const struct strings *argv)
{
    *line = (struct submit_line){.options.components = 1, .certain = true};
    size_t i = 1;
    for (; i < argv->len && argv->at[i] && argv->at[i][0] == '-' && !str_listed("- --", argv->at[i]); i++) {
        struct word word = {.text = argv->at[i], .start = i, .end = i + 1};
        struct word next = {.text = argv->at[i + 1], .start = i + 1, .end = i + 2};
        bool took_next = read_option(&line->options, &word, next.text ? &next : NULL, UNKNOWN);
        struct directive *last = &line->options.at[line->options.len - 1];
        i += took_next && last->option;
        last->end = i + 1;
    }
    const char *wrapped = directives_value(&line->options, "wrap");
    line->wrapped = wrapped ? xstrdup(wrapped) : NULL;
    i += i < argv->len && str_eq(argv->at[i], "--");
    if (i < argv->len)
        line->script = xstrdup(argv->at[i]);
    while (++i < argv->len)
        strings_add(&line->arguments, argv->at[i]);
}

char *submit_line_wrap_script(const struct submit_line *line)
{
    if (!line->wrapped)
        return NULL;
    return xasprintf("#!/bin/sh\n# This script was created by sbatch --wrap.\n\n%s\n", line->wrapped);
}

void submit_line_free(struct submit_line *line)
{
    directives_free(&line->options);
    free(line->script);
    strings_free(&line->arguments);
    free(line->wrapped);
}
