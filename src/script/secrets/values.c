/* Values that follow a name: where they end, and whether they are secret. */
#include "script/secrets/scan.h"

#include "script/shell_lines.h"
#include "util/str.h"

#define KEYWORDS \
    "true false yes no on off none null nil na n/a auto default required optional str string unset"
#define LIKELY_VARIABLES "token password passwd pwd key secret auth credentials self"
#define FILE_ENDINGS "json txt pem key yaml yml cfg conf ini env py sh crt pub dat lic csv toml gpg keytab"

static size_t name_len(const char *at)
{
    size_t len = 0;
    while (is_alnum(at[len]) || at[len] == '_')
        len++;
    return len;
}

/* A password may hold punctuation, so that ends a bare value only where no more of the value follows. */
static bool ends_bare_value(const char *at)
{
    if ((unsigned char)*at <= ' ' || str_starts(at, "</") || str_starts(at, "\\\"") ||
        str_starts(at, "\\\n") || str_starts(at, "\\\r"))
        return true;
    if (is_one_of(*at, ",;&")) {
        const char *next = at + 1;
        while (is_name_letter(*next))
            next++;
        return *next == '=' || (next == at + 1 && !is_one_of(*next, "!@#$%^*"));
    }
    return is_one_of(*at, "'\"`)]}<>|") && !is_alnum(at[1]);
}

struct span value_at(const char *at)
{
    at += str_starts(at, "\\\"") || str_starts(at, "$'") || (is_one_of(*at, "br") && is_one_of(at[1], "'\""));
    bool escaped = *at == '"' && at[-1] == '\\';
    size_t len = 0;
    if (is_one_of(*at, "'\"")) {
        char quote = *at;
        at += at[1] == quote && at[2] == quote ? 3 : 1;
        while (len < SCAN_REACH && at[len] && at[len] != '\n' && at[len] != quote)
            len += 1U + (at[len] == '\\' && at[len + 1] && !escaped && quote == '"');
        if (at[len] == quote && !is_alnum(at[len + 1]))
            return (struct span){at, len - (escaped && len && at[len - 1] == '\\')};
        len = at[len] == quote ? len : 0; /* it goes on outside the quotes, or they were never closed */
    }
    while (len < SCAN_REACH && !ends_bare_value(at + len))
        len += 1U + (at[len] == '\\' && (unsigned char)at[len + 1] >= ' ');
    return (struct span){at, len};
}

static bool is_number(struct span value)
{
    return strspn(value.at, "0123456789.,+-e%") >= value.len;
}

static bool is_path(struct span value)
{
    const char *dot = memrchr(value.at, '.', value.len);
    if (dot && span_listed((struct span){dot + 1, (size_t)(value.at + value.len - dot - 1)}, FILE_ENDINGS))
        return true;
    return str_starts(value.at, "~/") || str_starts(value.at, "./") || str_starts(value.at, "../") ||
           (*value.at == '/' && memchr(value.at + 1, '/', value.len - 1) && !looks_random(value));
}

/* Letters with digits or odd signs, and not a name such as layer1.weight or run_2_final. */
static bool looks_like_password(struct span value)
{
    enum { SHORTEST = 6, SHORTEST_OF_LETTERS = 16 };
    size_t joints = 0;
    size_t signs = 0;
    for (size_t i = 0; i < value.len; i++) {
        if (is_one_of(value.at[i], " ([{,") || (is_one_of(value.at[i], "./:") && !looks_random(value)))
            return false;
        joints += value.at[i] == '_';
        signs += is_one_of(value.at[i], "!@#%^&*+");
    }
    size_t letters = span_count(value, isalpha);
    size_t digits = span_count(value, isdigit);
    if (letters == value.len)
        return letters >= SHORTEST_OF_LETTERS &&
               (span_count(value, islower) == letters || looks_random(value));
    return value.len >= SHORTEST && letters >= 2 && (digits || signs) && (joints < 2 || digits >= 3);
}

/* Not port@host, a licence's name such as BSD-3-Clause, or a product's such as matlab2023b. */
static bool looks_like_product_key(struct span value)
{
    enum { SHORTEST = 8, SHORTEST_NUMBER = 10, SHORTEST_IN_GROUPS = 14 };
    size_t digits = span_count(value, isdigit);
    size_t joints = value.len - span_count(value, isalnum);
    if (looks_random(value))
        return !span_holds(value, "@") && !span_holds(value, ".");
    if (value.len < SHORTEST || strcspn(value.at, "@./:,_") < value.len ||
        (islower((unsigned char)value.at[1]) && digits == 4 && span_holds(value, "20")))
        return false;
    if (digits + joints == value.len)
        return digits >= SHORTEST_NUMBER;
    return digits >= (joints ? 3 : 1) || (value.len >= SHORTEST_IN_GROUPS && joints >= 2 &&
                                          !span_count(value, islower) && (value.len + 1) % (joints + 1) == 0);
}

bool value_is_secret(struct span value, enum certainty certainty)
{
    enum { SHORTEST_NUMBER = 6 };
    if (!certainty || !span_count(value, isalnum) || span_listed(value, KEYWORDS) || span_holds(value, "***"))
        return false;
    char last = value.at[value.len - 1];
    if ((*value.at == '<' && (last == '>' || value.at[value.len] == '>')) || str_starts(value.at, "\\033[") ||
        (*value.at == '[' && last == ']') || is_path(value))
        return false;
    if (certainty <= MAYBE_SECRET)
        return certainty == MAYBE_SECRET ? looks_like_password(value) : looks_like_product_key(value);
    return certainty == SURELY_SECRET || !is_number(value) ||
           (value.len >= SHORTEST_NUMBER && span_count(value, isdigit) == value.len);
}

/* Whether VALUE is filled in by the shell or a template. The variable that it names holds the secret. */
static bool is_expanded(struct scan *scan, struct span *value, enum certainty certainty)
{
    const char *at = value->at;
    if (*at != '$')
        return is_one_of(*at, "`{(") ||
               (str_starts(at, "\\$") && (is_one_of(at[2], "{(") || str_starts(at + 2, "HOME"))) ||
               str_starts(at, "%s") || str_starts(at, "%(");
    bool in_braces = at[1] == '{';
    struct span name = {at + 1 + in_braces, name_len(at + 1 + in_braces)};
    const char *after = name.at + name.len;
    if (in_braces && (str_starts(after, ":-") || str_starts(after, ":="))) {
        *value = value_at(after + 2);
        return is_one_of(*value->at, "$`\\");
    }
    if (at[-1] == '\'' && !in_braces && span_count(name, islower) && span_count(name, isdigit))
        return false;
    if (name.len && certainty > MAYBE_SECRET && after + in_braces >= at + value->len &&
        !isdigit((unsigned char)*name.at))
        scan_note_variable(scan, name);
    return true;
}

/* A program gets the word that the shell makes of it, and may print that. */
static void remember_unquoted(struct scan *scan, struct span value)
{
    char *word =
        xstrndup(value.at - is_one_of(value.at[-1], "'\""), value.len + is_one_of(value.at[-1], "'\""));
    const char *at = word;
    char *plain = shell_word(&at);
    if (!*at || is_one_of(*at, ";&|<>"))
        scan_remember(scan, (struct span){plain, strlen(plain)});
    free(plain);
    free(word);
}

static struct span without_full_stop(struct span value)
{
    return (struct span){value.at, value.len - (value.len && value.at[value.len - 1] == '.')};
}

void scan_take(struct scan *scan, struct span value, enum certainty certainty)
{
    if (!value.len || is_expanded(scan, &value, certainty) || !value_is_secret(value, certainty))
        return;
    scan_hide(scan, value);
    scan_remember(scan, value);
    scan_remember(scan, without_full_stop(value));
    if (strcspn(value.at, "\\'\";&|<>") < value.len)
        remember_unquoted(scan, value);
}

/* As in a traceback: token=args.token, key = load(path). */
static bool is_code(struct span name, struct span value, bool spaced)
{
    size_t len = strspn(value.at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.");
    struct span word = {value.at, len};
    if (is_one_of(value.at[len], "([{") && (len || span_count(name, islower)))
        return true;
    bool in_source = spaced || is_one_of(value.at[value.len], ",)");
    return in_source && len == value.len &&
           (span_holds(word, ".") || span_holds(word, "_") || span_listed(word, LIKELY_VARIABLES));
}

/* As in "invalid token: expired" and "password: Permission denied". */
static bool is_prose(struct span value, enum certainty certainty)
{
    enum { MAX_WORD = 13 };
    size_t len = value.len - (value.len && is_one_of(value.at[value.len - 1], ".:!"));
    struct span word = {value.at, len};
    if (len > MAX_WORD || span_count(word, isalpha) < len || span_count(word, isupper) > 1)
        return false;
    const char *next = skip_gap(value.at + value.len);
    return (certainty < SURELY_SECRET && len < 8) || is_alnum(*next) ||
           span_listed(word, "expired invalid missing incorrect unauthorized forbidden denied");
}

static size_t sign_len(const char *at)
{
    static const char *const signs[] = {"<-", "=>", ":=", ":-", "?=", "=", ":"};
    if (str_starts(at, "==") || str_starts(at, "::") || str_starts(at, "://"))
        return 0;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (*at == *signs[i] && str_starts(at, signs[i]))
            return strlen(signs[i]);
    return 0;
}

static void take_assigned(struct scan *scan, struct span name, const char *sign, enum certainty certainty)
{
    const char *after = sign + sign_len(sign);
    const char *start = skip_gap(after);
    bool spaced = start > after && *after != '\\';
    if (scan_next_line(scan, name, after, certainty))
        return;
    if (*sign == '=' && sign == name.at + name.len && spaced && !span_count(name, islower))
        certainty = MIN_OF(certainty, MAYBE_SECRET); /* TOKEN= command */
    struct span value = value_at(start);
    if (*sign == ':' && span_listed(value, "str string") && *skip_gap(start + value.len) == '=') /* a type */
        value = value_at(start = skip_gap(skip_gap(start + value.len) + 1));
    if (value.at == start && (is_code(name, value, spaced) || (*sign == ':' && is_prose(value, certainty))))
        return;
    if (span_listed((struct span){value.at, name_len(value.at)}, AUTHORIZATION_SCHEMES) &&
        value.at[name_len(value.at)] == ' ')
        return; /* forms.c takes what follows */
    bool in_query = name.at > scan->text && is_one_of(name.at[-1], "?&");
    if (certainty == MAYBE_SECRET &&
        (in_query || scan_follows(scan, name.at, 2, "login connect authenticate")))
        certainty = LIKELY_SECRET;
    scan_take(scan, value, certainty);
}

/* Past "is", "provided:" or "for NAME:". */
static const char *skip_linking_words(const char *at)
{
    struct span word = {at, name_len(at)};
    const char *next = skip_gap(at + word.len);
    if (span_listed(word, "for"))
        next += strcspn(next, ": \n");
    if (*next == ':' && span_count(word, islower) == word.len)
        return skip_gap(next + 1);
    return span_listed(word, "is was") ? next : at;
}

/* With no sign between them, only some names are sure to be followed by their value. */
static void take_following(struct scan *scan, struct span name, const char *at, enum certainty certainty)
{
    bool sets = *name.at == '-' || scan_follows(scan, name.at, 1, "setenv") ||
                (span_listed(name, "pass") && scan_follows(scan, name.at, 1, "quote literal")) || /* ftp */
                (!span_count(name, islower) && scan_follows(scan, name.at, 2, "set env")) ||
                (span_listed(name, "password") && scan_follows(scan, name.at, 2, "login") &&
                 !scan_follows(scan, name.at, 1, "login and or with")); /* the last is .netrc */
    if (!sets && certainty == MAYBE_SECRET && scan_follows(scan, name.at, 1, "api access secret license"))
        certainty = LIKELY_SECRET;
    at = sets ? at : skip_linking_words(at);
    if (!is_one_of(*at, "-<>|&;#") && (sets || (certainty > MAYBE_SECRET && !span_count(name, isdigit))))
        scan_take(scan, sets ? value_at(at) : without_full_stop(value_at(at)),
                  sets ? certainty : MAYBE_SECRET);
}

/* ["--token", "VALUE"] and setdefault("TOKEN", "VALUE"), but not any list of words. */
static void take_listed(struct scan *scan, struct span name, const char *at, enum certainty certainty)
{
    bool sets =
        *name.at == '-' || scan_follows(scan, name.at, 1, "setdefault getenv get putenv setenv define");
    if (is_one_of(*at, "'\"") && at[1] != '-' && (sets || certainty > MAYBE_SECRET))
        scan_take(scan, value_at(at), sets ? certainty : MAYBE_SECRET);
}

void scan_named(struct scan *scan, struct span name)
{
    const char *end = name.at + name.len;
    const char *closed = end + strspn(end, "\\\"']");
    closed += *closed == '}' && scan_follows(scan, name.at, 1, "env"); /* Perl's $ENV{NAME} */
    if (str_starts(end, "\\\n"))
        closed = end;
    const char *next = skip_gap(closed);
    bool assigns = sign_len(next) > 0;
    if (!assigns && next == closed && !is_one_of(*next, ",>\r\n"))
        return;
    enum certainty certainty = name_certainty(name);
    if (certainty < LIKELY_SECRET && scan_knows_variable(scan, name) &&
        (*end == '=' || scan_follows(scan, name.at, 1, "setenv")))
        certainty = LIKELY_SECRET;
    char before = (char)(name.at > scan->text ? name.at[-1] : ' ');
    if (!certainty || (before == '$' && !assigns) || (before == '/' && *next != '='))
        return;
    if (span_listed(name, "--secret-id") && scan_follows(scan, name.at, 4, "secretsmanager"))
        return; /* there it is only the secret's name */
    scan_name_then_value(scan, name, certainty);
    if (assigns)
        take_assigned(scan, name, next, certainty);
    else if (*end == '>' && before == '<' && !scan_next_line(scan, name, end + 1, certainty))
        scan_take(scan, value_at(end + 1), certainty);
    else if (*next == ',' && closed > end)
        take_listed(scan, name, skip_gap(next + 1), certainty);
    else if (next > closed)
        take_following(scan, name, next, certainty);
}
