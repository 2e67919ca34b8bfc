#include "script/shell_lines.h"

#include "util/buf.h"
#include "util/str.h"

#include <ctype.h>

struct lexer {
    struct shell_commands *commands;
    const char *at;
    int line;
    struct shell_command command;
    char *delimiter; /* of the here-document that begins on the next line */
    size_t owner;    /* the command that it belongs to */
};

static void end_command(struct lexer *lexer)
{
    if (lexer->command.words.len)
        VEC_PUSH(lexer->commands, lexer->command);
    lexer->command = (struct shell_command){0};
}

static char *read_word(struct lexer *lexer)
{
    struct buf word = {0};
    char quote = 0;
    int depth = 0; /* within $( ) or ${ } */
    const char *at = lexer->at;
    for (; *at && (quote || (depth && *at != '\n') || !strchr(" \t\r\n;&|()<>", *at)); at++) {
        bool escaped = *at == '\\' && at[1] && quote != '\'';
        at += escaped;
        lexer->line += *at == '\n';
        if (!escaped && (quote ? *at == quote : *at == '"' || *at == '\'')) {
            quote = (char)(quote ? 0 : *at);
            continue;
        }
        if (!quote && *at == '$' && (at[1] == '(' || at[1] == '{')) {
            buf_putc(&word, *at++);
            depth++;
        } else if (!quote && depth) {
            depth += (*at == '(') - (*at == ')' || *at == '}');
        }
        if (!escaped || *at != '\n')
            buf_putc(&word, *at);
    }
    lexer->at = at;
    return buf_take(&word);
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
    size_t len = strspn(lexer->at, "<>&");
    bool opens_document = len == 2 && str_starts(lexer->at, "<<");
    lexer->at += len;
    if (!opens_document)
        return;
    lexer->at += strspn(lexer->at, "- \t");
    free(lexer->delimiter);
    lexer->delimiter = read_word(lexer);
    lexer->owner = lexer->commands->len;
}

static void step(struct lexer *lexer)
{
    const char *at = lexer->at;
    if (*at == '#') {
        lexer->at += strcspn(at, "\n");
    } else if (strchr(" \t\r", *at)) {
        lexer->at++;
    } else if (str_starts(at, "\\\n") || str_starts(at, "\\\r\n")) {
        lexer->at = strchr(at, '\n') + 1;
        lexer->line++;
    } else if (*at == '<' || *at == '>' || str_starts(at, "&>")) {
        read_redirection(lexer);
    } else if (strchr("\n;&|()", *at)) {
        bool doubled = str_starts(at, "&&") || str_starts(at, "|&");
        end_command(lexer);
        if (*at == '&' && !doubled && lexer->commands->len)
            lexer->commands->at[lexer->commands->len - 1].in_background = true;
        lexer->at += 1 + doubled;
        lexer->line += *at == '\n';
        if (*at == '\n' && lexer->delimiter)
            read_here_document(lexer);
    } else {
        if (!lexer->command.words.len)
            lexer->command.line = lexer->line;
        char *word = read_word(lexer);
        strings_add(&lexer->command.words, word);
        free(word);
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
    VEC_EACH (command, commands) {
        strings_free(&command->words);
        free(command->here_document);
    }
    VEC_FREE(commands);
}

bool shell_names_launcher(const char *text)
{
    static const char *const launchers[] = {"srun",  "mpirun", "mpiexec", "mpprun",   "orterun",   "prterun",
                                            "ibrun", "aprun",  "jsrun",   "charmrun", "horovodrun"};
    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        for (const char *at = text; (at = strstr(at, launchers[i])); at++)
            if ((at == text || !isalnum((unsigned char)at[-1])) &&
                !isalnum((unsigned char)at[strlen(launchers[i])]))
                return true;
    return false;
}
