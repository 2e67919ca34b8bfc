#include "script/task_values.h"

#include "script/shell_lines.h"
#include "util/buf.h"
#include "util/str.h"
#include "util/units.h"

#include <ctype.h>

#define NAME_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

enum { MAX_DEPTH = 8, MAX_VARIABLES = 200 };

struct variable {
    char *name;
    struct strings items; /* empty unless it is a list */
    double value;         /* or NAN */
};

struct variables {
    VEC_OF(struct variable);
};

/* The latest of the name at *AT, which it moves past; or NULL. */
static const struct variable *variable_at(const struct variables *variables, const char **at)
{
    size_t len = strspn(*at, NAME_BYTES);
    const struct variable *found = NULL;
    VEC_EACH (variable, variables)
        found = strlen(variable->name) == len && strncmp(variable->name, *at, len) == 0 ? variable : found;
    *at += len;
    return found;
}

static double sum_at(const struct variables *variables, const char **at, int depth);

static double operand_at(const struct variables *variables, const char **at, int depth)
{
    *at += strspn(*at, " $\"");
    bool counts = str_starts(*at, "{#");
    bool has_braces = **at == '{';
    *at += has_braces + counts;
    double value = NAN;
    if (**at == '(' && depth < MAX_DEPTH) {
        ++*at;
        value = sum_at(variables, at, depth + 1);
        value = **at == ')' ? (++*at, value) : NAN;
    } else if (isdigit((unsigned char)**at)) {
        value = strtod(*at, (char **)at);
    } else {
        const struct variable *variable = variable_at(variables, at);
        if (variable && (!counts || (variable->items.len && str_starts(*at, "[@]"))))
            value = counts ? (*at += 3, (double)variable->items.len) : variable->value;
    }
    if (has_braces)
        value = **at == '}' ? (++*at, value) : NAN;
    *at += strspn(*at, " \"");
    return value;
}

static double product_at(const struct variables *variables, const char **at, int depth)
{
    double value = operand_at(variables, at, depth);
    while (**at && strchr("*/%", **at)) {
        char sign = *(*at)++;
        double other = operand_at(variables, at, depth);
        value = sign == '*' ? value * other : sign == '/' ? trunc(value / other) : fmod(value, other);
    }
    return value;
}

static double sum_at(const struct variables *variables, const char **at, int depth)
{
    double value = product_at(variables, at, depth);
    while (**at == '+' || **at == '-') {
        int sign = *(*at)++ == '+' ? 1 : -1;
        value += sign * product_at(variables, at, depth);
    }
    return value;
}

/* AT follows the parenthesis. A list with anything to expand is left empty. */
static void read_items(struct strings *items, const char *at)
{
    char *list = xstrndup(at, strcspn(at, ")"));
    for (const char *word = list; !strpbrk(list, "$`{*?#[\\;&|<>(") && *(word += strspn(word, " \t\r\n"));) {
        const char *before = word;
        char *item = shell_word(&word);
        strings_add(items, item);
        free(item);
        word += word == before;
    }
    free(list);
}

static void add_picked(struct buf *out, const struct variables *variables, const char *at, const char *end)
{
    for (; (at = memmem(at, (size_t)(end - at), "${", 2));) {
        at += 2;
        const struct variable *list = variable_at(variables, &at);
        const char *inner = at + 1;
        double index = list && *at == '[' ? sum_at(variables, &inner, 0) : NAN;
        if (list && index >= 0 && index < (double)list->items.len && *inner == ']')
            buf_printf(out, " %.31s=%.40s", list->name, list->items.at[(size_t)index]);
    }
}

char *script_task_values(const char *script, uint32_t task)
{
    struct variables variables = {0};
    struct buf out = {0};
    VEC_PUSH(&variables, ((struct variable){.name = xstrdup("SLURM_ARRAY_TASK_ID"), .value = task}));
    for (const char *at = script, *end; *(at += strspn(at, " \t\n;")) && variables.len < MAX_VARIABLES;
         at = end) {
        end = at + strcspn(at, *at == '#' ? "\n" : "\n;");
        if (*at == '#')
            continue;
        add_picked(&out, &variables, at, end);
        at += str_starts(at, "export ")       ? strlen("export ")
              : str_starts(at, "declare -a ") ? strlen("declare -a ")
                                              : 0;
        size_t len = strspn(at, NAME_BYTES);
        if (!len || (at[len] != '=' && !str_starts(at + len, "+=")))
            continue;
        struct variable variable = {.name = xstrndup(at, len), .value = NAN};
        const char *value = at + len + 1;
        if (*value == '(')
            read_items(&variable.items, value + 1);
        else if (*value == '$' || *value == '"' || isdigit((unsigned char)*value))
            variable.value = operand_at(&variables, &value, 0);
        variable.value = strchr("\r\n;#", *value) ? variable.value : NAN;
        VEC_PUSH(&variables, variable);
    }
    VEC_EACH (variable, &variables) {
        free(variable->name);
        strings_free(&variable->items);
    }
    VEC_FREE(&variables);
    return buf_take(&out);
}
