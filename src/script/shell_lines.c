#include "script/shell_lines.h"

#include "util/buf.h"
#include "util/str.h"

#include <stdint.h>

#define KEYWORDS "if then else elif do while until ! {"

enum { DEEPEST = 32 };

struct lexer {
    struct shell_commands *commands;
    const char *at;
    int line;
    struct shell_command command;
    bool past_keywords; /* in this command */
    bool after_test;    /* after && or || */
    bool list_goes_on;  /* after |, && or ||, even over a newline */
    /* For the script and each open group or loop, the first command that an & would put in the background. */
    struct {
        size_t first;
        bool in_brackets;
    } lists[DEEPEST];
    size_t depth;
    char *delimiter; /* of the here-document that begins on the next line */
    size_t owner;    /* the command that it belongs to */
};

static void free_command(struct shell_command *command)
{
    strings_free(&command->words);
    strings_free(&command->redirected);
    strings_free(&command->inner);
    free(command->here_document);
}

static void end_command(struct lexer *lexer)
{
    if (lexer->command.words.len)
        VEC_PUSH(lexer->commands, lexer->command);
    else
        free_command(&lexer->command);
    lexer->command = (struct shell_command){0};
    lexer->past_keywords = false;
}

static void open_list(struct lexer *lexer, bool in_brackets)
{
    lexer->depth += lexer->depth + 1 < DEEPEST;
    lexer->lists[lexer->depth].first = lexer->commands->len;
    lexer->lists[lexer->depth].in_brackets = in_brackets;
}

/* The length of a backslash with the end of its line, or 0. */
static size_t continuation_at(const char *at)
{
    return str_starts(at, "\\\n") ? 2 : str_starts(at, "\\\r\n") ? 3 : 0;
}

/* The character that closes the bracket or backquote at AT, or the end of the text. */
static const char *closing(const char *at)
{
    char open = *at;
    int close = open == '(' ? ')' : open == '{' ? '}' : open;
    char quote = 0;
    for (int depth = 1; *++at;) {
        if (*at == '\\' && at[1] && quote != '\'')
            at++;
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = (char)(quote ? 0 : *at);
        else if (!quote && !(depth += *at == close ? -1 : *at == open))
            break;
    }
    return at;
}

static bool opens_substitution(const char *at, char quote)
{
    return quote != '\'' && (*at == '`' || str_starts(at, "$(") || str_starts(at, "${") ||
                             (!quote && (str_starts(at, "<(") || str_starts(at, ">("))));
}

static char *read_word(struct lexer *lexer)
{
    struct buf word = {0};
    char quote = 0;
    size_t quoted_from = SIZE_MAX;
    const char *at = lexer->at;
    while (*at) {
        if (opens_substitution(at, quote)) {
            const char *open = at + (*at != '`');
            const char *close = closing(open);
            strings_addf(&lexer->command.inner, "%.*s", (int)(close - open - 1), open + 1);
            close += *close != '\0';
            buf_add(&word, at, (size_t)(close - at));
            at = close;
        } else if (!quote && strchr(" \t\r\n;&|()<>", *at)) {
            break;
        } else if (quote ? *at == quote : *at == '"' || *at == '\'') {
            quoted_from = quoted_from < word.len ? quoted_from : word.len;
            quote = (char)(quote ? 0 : *at);
            at++;
        } else if (quote != '\'' && continuation_at(at)) {
            at += continuation_at(at);
        } else {
            at += *at == '\\' && at[1] && quote != '\'';
            buf_putc(&word, *at++);
        }
    }
    if (quoted_from < word.len)
        strings_add(&lexer->command.inner, word.data + quoted_from);
    for (; lexer->at < at; lexer->at++)
        lexer->line += *lexer->at == '\n';
    return buf_take(&word);
}

char *shell_word(const char **text)
{
    struct lexer lexer = {.at = *text};
    char *word = read_word(&lexer);
    free_command(&lexer.command);
    *text = lexer.at;
    return word;
}

static void read_here_document(struct lexer *lexer)
{
    struct buf text = {0};
    while (*lexer->at) {
        size_t len = strcspn(lexer->at, "\n");
        char *line = xstrndup(lexer->at, len);
        lexer->at += len + (lexer->at[len] == '\n');
        lexer->line++;
        const char *trimmed = str_trim(line);
        bool last = str_eq(trimmed, lexer->delimiter);
        if (!last)
            buf_printf(&text, "%s\n", trimmed);
        free(line);
        if (last)
            break;
    }
    if (lexer->owner < lexer->commands->len && !lexer->commands->at[lexer->owner].here_document)
        lexer->commands->at[lexer->owner].here_document = buf_take(&text);
    buf_free(&text);
    free(lexer->delimiter);
    lexer->delimiter = NULL;
}

static void read_redirection(struct lexer *lexer)
{
    bool is_errors = *lexer->at == '2';
    lexer->at += strspn(lexer->at, "0123456789");
    const char *sign = lexer->at;
    size_t len = strspn(lexer->at, "<>&|");
    bool opens_document = len == 2 && str_starts(lexer->at, "<<");
    lexer->at += len + strspn(lexer->at + len, opens_document ? "- \t" : " \t");
    char *target = read_word(lexer);
    if (opens_document) {
        free(lexer->delimiter);
        lexer->delimiter = target;
        lexer->owner = lexer->commands->len;
    } else {
        strings_add(&lexer->command.redirected, target);
        free(target);
        const char *kept = lexer->command.redirected.at[lexer->command.redirected.len - 1];
        if (len == 1 && *sign == '<')
            lexer->command.reads = kept;
        else if (!is_errors && (len == 1 || (len == 2 && *sign == '&')))
            lexer->command.overwrites = kept;
    }
}

static void read_operator(struct lexer *lexer)
{
    char sign = *lexer->at;
    bool doubled = str_starts(lexer->at, "&&") || str_starts(lexer->at, "|&");
    lexer->command.names_function |= str_starts(lexer->at, "()");
    lexer->after_test = str_starts(lexer->at, "&&") || str_starts(lexer->at, "||") ||
                        (lexer->after_test && (sign == '|' || !lexer->command.words.len));
    lexer->at += 1 + doubled;
    end_command(lexer);
    lexer->list_goes_on = doubled || sign == '|' || (sign == '\n' && lexer->list_goes_on);
    if (sign == '(') {
        open_list(lexer, true);
    } else if (sign == ')') { /* which also ends a pattern of "case" */
        lexer->depth -= lexer->lists[lexer->depth].in_brackets;
    } else if (!lexer->list_goes_on) {
        for (size_t *first = &lexer->lists[lexer->depth].first; *first < lexer->commands->len; ++*first)
            lexer->commands->at[*first].in_background |= sign == '&';
    }
    lexer->line += sign == '\n';
    if (sign == '\n' && lexer->delimiter)
        read_here_document(lexer);
}

static void add_word(struct lexer *lexer)
{
    if (!lexer->command.words.len)
        lexer->command.line = lexer->line;
    if (str_starts(lexer->at, "\\ ") && strchr("#\n", lexer->at[1 + strspn(lexer->at + 1, " \t")]))
        lexer->command.cut_short = true;
    char *word = read_word(lexer);
    lexer->command.names_function |= !lexer->command.words.len && str_eq(word, "function");
    if ((!lexer->past_keywords || lexer->command.names_function) &&
        str_listed("{ if case for select while until", word))
        open_list(lexer, false);
    else if (!lexer->past_keywords && lexer->depth && str_listed("} fi esac done", word))
        lexer->depth--;
    lexer->command.conditional |= lexer->depth || lexer->after_test;
    lexer->past_keywords |= !str_listed(KEYWORDS, word);
    lexer->list_goes_on = false;
    strings_add(&lexer->command.words, word);
    free(word);
}

static void step(struct lexer *lexer)
{
    const char *at = lexer->at;
    const char *sign = at + strspn(at, "0123456789");
    if (*at == '#') {
        lexer->at += strcspn(at, "\n");
    } else if (strchr(" \t\r", *at)) {
        lexer->at++;
    } else if (continuation_at(at)) {
        lexer->at += continuation_at(at);
        lexer->line++;
    } else if (((*sign == '<' || *sign == '>') && sign[1] != '(') || str_starts(at, "&>")) {
        read_redirection(lexer);
    } else if (strchr("\n;&|()", *at)) {
        read_operator(lexer);
    } else {
        add_word(lexer);
    }
}

void shell_read(struct shell_commands *commands, const char *text, int first_line)
{
    struct lexer lexer = {.commands = commands, .at = text, .line = first_line};
    while (*lexer.at)
        step(&lexer);
    end_command(&lexer);
    free(lexer.delimiter);
}

void shell_free(struct shell_commands *commands)
{
    VEC_EACH (command, commands)
        free_command(command);
    VEC_FREE(commands);
}

char *const *shell_program(const struct shell_command *command)
{
    char *const *word = command->words.at;
    while (word[1] && (str_listed("time exec env nohup nice command " KEYWORDS, *word) || strchr(*word, '=')))
        word++;
    return word;
}
