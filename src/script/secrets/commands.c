/* Programs that take a password where nothing names it. The shell's lexer finds their arguments. */
#include "script/secrets/scan.h"

#include "script/shell_lines.h"
#include "util/str.h"

enum place {
    AFTER_OPTION, /* -p X or -pX */
    IN_OPTION,    /* only -pX */
    AFTER_USER,   /* -u USER:X, with the rule's separator */
    LAST_WORD,    /* of the command, where that is no option */
    ONLY_INPUT,   /* <<< X, which any of these programs may take */
};

struct rule {
    const char *programs;
    const char *needs;   /* a word that must come first, or NULL */
    const char *options; /* short ones by their letters */
    const char *long_options;
    enum place place;
    char separator;
};

static const struct rule rules[] = {
    {"curl", NULL, "uU", "--user --proxy-user", AFTER_USER, ':'},
    {"http https", NULL, "a", "", AFTER_USER, ':'},
    {"smbclient rpcclient", NULL, "U", "--user", AFTER_USER, '%'},
    {"lftp open", NULL, "u", "", AFTER_USER, ','},
    {"mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb mariadb-dump 7z 7za rar unrar", NULL, "p", "",
     IN_OPTION, 0},
    {"sshpass mongo mongosh mongodump mongorestore mongoimport mongoexport cqlsh cypher-shell twine ncftpget "
     "ncftpput ncftp ncftpls",
     NULL, "p", "", AFTER_OPTION, 0},
    {"docker podman buildah skopeo singularity apptainer helm oras crane az oc cf synapse", "login", "p", "",
     AFTER_OPTION, 0},
    {"redis-cli", NULL, "a", "", AFTER_OPTION, 0},
    {"sqlcmd bcp zip unzip ipmitool mosquitto_pub mosquitto_sub", NULL, "P", "", AFTER_OPTION, 0},
    {"ldapsearch ldapadd ldapmodify ldapwhoami", NULL, "w", "", AFTER_OPTION, 0},
    {"openssl", NULL, "kK", "", AFTER_OPTION, 0},
    {"ssh-keygen", NULL, "NP", "", AFTER_OPTION, 0},
    {"anaconda codecov", NULL, "t", "", AFTER_OPTION, 0},
    {"wandb vault comet swanlab", "login", "", "", LAST_WORD, 0},
    {"htpasswd", "-b -bc -cb -nb -bn", "", "", LAST_WORD, 0},
    {"mc", "set", "", "", LAST_WORD, 0},
    {"iinit", NULL, "", "", LAST_WORD, 0},
    {"kinit sudo gh", NULL, "", "", ONLY_INPUT, 0},
};

enum { MAX_WORDS = 64, MAX_COMMAND = 2048 };

struct word {
    const char *start; /* in the text */
    char *plain;       /* as the program gets it */
};

struct command_words {
    struct word at[MAX_WORDS];
    size_t len;
    const char *end; /* in the text */
};

/* To the end of the command. It may be a list in a message: ['mysql', '-pX']. */
static void read_words(struct command_words *words, const char *text)
{
    size_t len = 0;
    while (len < MAX_COMMAND && text[len] &&
           (text[len] != '\n' || text[len - 1] == '\\' || (len > 1 && str_starts(text + len - 2, "\\\r"))))
        len++;
    char *line = xstrndup(text, len);
    const char *at = line;
    for (words->len = 0; words->len < MAX_WORDS && *(at = skip_gap(at)) && !is_one_of(*at, "#;&|()<>\r");) {
        struct word *word = &words->at[words->len++];
        word->start = text + (at - line);
        word->plain = shell_word(&at);
        if (is_one_of(*word->start, "'\"") && str_ends(word->plain, ","))
            word->plain[strlen(word->plain) - 1] = '\0';
    }
    words->end = text + (at - line);
    free(line);
}

static void free_words(struct command_words *words)
{
    for (size_t i = 0; i < words->len; i++)
        free(words->at[i].plain);
}

static struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

/* The value of WORDS' word I, if it is one of RULE's options. */
static struct span option_value(const struct rule *rule, const struct command_words *words, size_t i)
{
    const struct word *word = &words->at[i];
    const char *plain = word->plain;
    size_t len = strcspn(plain, "=");
    if (span_listed((struct span){plain, len}, rule->long_options))
        len += plain[len] == '=';
    else if (*plain == '-' && is_one_of(plain[1], rule->options))
        len = 2 + (plain[2] == '=');
    else if (*plain == '-' && rule->place == AFTER_USER && len == strlen(plain) && plain[1] != '-' &&
             is_one_of(plain[len - 1], rule->options)) /* curl -sSu */
        len = strlen(plain);
    else
        return (struct span){0};
    if (plain[len] && *word->start == '-')
        return value_at(word->start + len);
    if (plain[len]) {
        struct span whole = value_at(word->start);
        return whole.len > len ? (struct span){whole.at + len, whole.len - len} : (struct span){0};
    }
    bool follows = rule->place != IN_OPTION && i + 1 < words->len && *word[1].plain != '-';
    return follows ? value_at(word[1].start) : (struct span){0};
}

/* With no password, the user is a token. */
static void take_after_user(struct scan *scan, struct span pair, char separator)
{
    const char *split = pair.len ? memchr(pair.at, separator, pair.len) : NULL;
    if (!split)
        return;
    struct span password = {split + 1, (size_t)(pair.at + pair.len - split - 1)};
    if (password.len && is_one_of(*password.at, "'\""))
        password = value_at(password.at);
    else if (!password.len && pair.at[-1] != split[1] && is_one_of(split[1], "'\""))
        password = value_at(split + 1);
    scan_take(scan, password.len ? password : (struct span){pair.at, pair.len - 1}, SURELY_SECRET);
}

static void apply(struct scan *scan, const struct rule *rule, struct span program,
                  const struct command_words *words)
{
    size_t i = 0;
    while (rule->needs && i < words->len && !span_listed(span_of(words->at[i].plain), rule->needs))
        i++;
    i += rule->needs != NULL;
    if (rule->place == LAST_WORD) {
        const struct word *last = i < words->len ? &words->at[words->len - 1] : NULL;
        size_t operands = 0;
        for (; i < words->len; i++)
            operands += *words->at[i].plain != '-';
        if (last && *last->plain != '-' && !strchr(last->plain, '='))
            scan_take(scan, value_at(last->start),
                      operands == 1 && !strchr(last->plain, ':') ? LIKELY_SECRET : MAYBE_SECRET);
        return;
    }
    for (; i < words->len; i++) {
        struct span value = option_value(rule, words, i);
        if (rule->place == AFTER_USER)
            take_after_user(scan, value, rule->separator);
        else
            scan_take(scan, value, SURELY_SECRET);
        /* The rest is another command, whose -p is a port. */
        if (span_listed(program, "sshpass") &&
            (value.len || span_listed(span_of(words->at[i].plain), "ssh scp sftp rsync")))
            break;
    }
}

static bool reads_password(const char *command)
{
    static const char *const readers[] = {"password-stdin", "token-stdin", "with-token", "passphrase-fd",
                                          "sudo -S",        "kinit",       "iinit",      " login",
                                          "chpasswd",       "passwd "};
    struct span line = {command, strnlen(command, MAX_COMMAND)};
    const char *end = memchr(line.at, '\n', line.len);
    line.len = end ? (size_t)(end - line.at) : line.len;
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (span_holds(line, readers[i]))
            return true;
    return false;
}

/* echo X | docker login --password-stdin, and echo X > .token */
static void take_echoed(struct scan *scan, const struct command_words *words)
{
    const char *after = skip_gap(words->end + strspn(words->end, "|>"));
    struct span file = value_at(after);
    const char *slash = memrchr(file.at, '/', file.len);
    struct span name = slash ? (struct span){slash + 1, (size_t)(file.at + file.len - slash - 1)} : file;
    if (!words->len)
        return;
    struct span value = value_at(words->at[words->len - 1].start);
    bool to_login = *words->end == '|' && words->end[1] != '|' && reads_password(words->end);
    bool to_secret_file =
        *words->end == '>' && name_certainty(name) >= LIKELY_SECRET && !span_holds(value, " ");
    if (to_login || to_secret_file)
        scan_take(scan, value, LIKELY_SECRET);
}

static const struct rule *rule_of(struct span program)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (span_listed(program, rules[i].programs))
            return &rules[i];
    return NULL;
}

bool is_known_program(struct span word)
{
    return rule_of(word) || span_listed(word, "echo printf");
}

void scan_command(struct scan *scan, struct span program)
{
    const char *after = program.at + program.len;
    if (is_one_of(*after, "'\""))
        after += 1 + (after[1] == ',');
    if (skip_gap(after) == after || isupper((unsigned char)*program.at) || !is_known_program(program))
        return;
    const struct rule *rule = rule_of(program);
    struct command_words words;
    read_words(&words, after);
    if (rule)
        apply(scan, rule, program, &words);
    else
        take_echoed(scan, &words);
    if (rule && str_starts(words.end, "<<<") && reads_password(program.at))
        scan_take(scan, value_at(skip_gap(words.end + 3)), LIKELY_SECRET);
    free_words(&words);
}
