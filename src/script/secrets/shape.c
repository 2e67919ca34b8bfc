/* Secrets that nothing names: long words that look random. A checksum or a hash in a path looks the same, so
 * a word in one letter case stays where its place says that it is one. */
#include "script/secrets/scan.h"

#include "util/str.h"

enum { SHORTEST_RANDOM = 20, SHORTEST_IN_ONE_CASE = 24 };

#define BEFORE_HASH \
    "commit commits checkout revision rev sha sha1 sha256 sha512 md5 md5sum sha256sum hash checksum digest " \
    "git " \
    "version build blob tree resolve raw archive snapshots etag fingerprint uuid id gpu mig module head " \
    "image instance"

static bool is_small(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

static bool is_capital(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* The length of the number, capitalised word or run of letters in one case that starts at AT. */
static size_t piece_len(const char *at, const char *end)
{
    const char *next = at + 1;
    bool (*is_same)(char) = is_digit(*at)                                      ? is_digit
                            : is_small(*at) || (next < end && is_small(*next)) ? is_small
                                                                               : is_capital;
    while (next < end && is_same(*next) && !(is_same == is_capital && next + 1 < end && is_small(next[1])))
        next++;
    return (size_t)(next - at);
}

static bool can_be_spoken(struct span piece)
{
    size_t vowels = 0;
    for (size_t i = 0; i < piece.len; i++)
        vowels += is_one_of(piece.at[i], "aeiouyAEIOUY");
    return piece.len >= 3 && (vowels * 5 >= piece.len || is_digit(*piece.at));
}

/* Names are made of words and numbers. Random text changes between digits and cases every other character. */
bool looks_random(struct span word)
{
    enum { FEWEST_DIFFERENT = 9 };
    size_t pieces = 0;
    size_t spoken = 0;
    size_t different = 0;
    bool seen[128] = {0};
    for (size_t i = 0; i < word.len; i++) {
        different += !seen[word.at[i] & 127];
        seen[word.at[i] & 127] = true;
    }
    for (const char *at = word.at, *end = at + word.len; at < end;) {
        struct span piece = {at, is_alnum(*at) ? piece_len(at, end) : 0};
        pieces += piece.len > 0;
        spoken += can_be_spoken(piece) ? piece.len : 0;
        at += piece.len ? piece.len : 1;
    }
    size_t len = span_count(word, isalnum);
    size_t capitals = span_count(word, isupper);
    size_t smalls = span_count(word, islower);
    if (len < SHORTEST_RANDOM - 4 || different < FEWEST_DIFFERENT)
        return false;
    if (capitals && smalls)
        return (word.len - len) * 8 <= word.len && capitals * 8 >= len && smalls * 8 >= len &&
               pieces * 7 >= len * 2 &&
               (spoken * 5 <= len * 3 || (pieces * 5 >= len * 2 && spoken * 4 <= len * 3));
    bool is_hex = span_count(word, isxdigit) == len;
    bool unspoken = spoken * 4 <= len * 3 || (pieces * 5 >= len && spoken * 8 <= len * 7);
    return len == word.len && (is_hex ? pieces * 8 >= len : pieces * 6 >= len && unspoken);
}

/* What services put at the start of the keys that they issue. */
bool is_issued_key(struct span word)
{
    static const char *const starts[] = {"ghp_",   "gho_",  "ghs_",  "ghu_",      "ghr_",     "github_pat_",
                                         "glpat-", "hf_",   "sk-",   "sk_live_",  "sk_test_", "xoxb-",
                                         "xoxp-",  "xoxa-", "xapp-", "AKIA",      "ASIA",     "AIza",
                                         "eyJ",    "pypi-", "npm_",  "dckr_pat_", "nvapi-",   "wandb_v1_"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (str_starts(word.at, starts[i]))
            return word.len >= SHORTEST_RANDOM &&
                   span_count(word, isupper) + span_count(word, isdigit) >= 4 &&
                   (word.at[2] != '_' || !memchr(word.at + 3, '_', word.len - 3));
    return false;
}

static bool is_uuid(struct span word)
{
    return word.len == 36 && span_count(word, isxdigit) == 32 && word.at[8] == '-' && word.at[13] == '-' &&
           word.at[18] == '-' && word.at[23] == '-';
}

static bool has_extension(struct span word)
{
    return word.at[word.len] == '.' && is_alnum(word.at[word.len + 1]);
}

static bool is_hash(const struct scan *scan, struct span word, bool in_path)
{
    const char *after = word.at + word.len;
    return in_path || has_extension(word) || str_starts(word.at, "0x") ||
           (str_starts(after, "  ") &&
            (word.at == scan->text || word.at[-1] == '\n')) || /* as sha256sum prints */
           scan_follows(scan, word.at, 3, BEFORE_HASH);
}

static struct span run_of(const char *at, const char *also)
{
    size_t len = 0;
    while (is_alnum(at[len]) || is_one_of(at[len], also))
        len++;
    return (struct span){at, len};
}

static void hide_if_random(struct scan *scan, struct span word, bool in_path)
{
    bool mixed = span_count(word, isupper) && span_count(word, islower);
    size_t joints = word.len - span_count(word, isalnum);
    if ((in_path || has_extension(word)) && joints * 14 > word.len) /* a sample's or a run's name */
        return;
    if (word.len >= (mixed ? SHORTEST_RANDOM : SHORTEST_IN_ONE_CASE) &&
        (looks_random(word) || is_uuid(word)) && (mixed || !is_hash(scan, word, in_path)))
        scan_hide(scan, word);
}

static struct span web_token_at(const char *at)
{
    struct span token = run_of(at, "_-");
    for (int parts = 1; parts < 5 && at[token.len] == '.' && is_name_letter(at[token.len + 1]); parts++)
        token.len += 1 + run_of(at + token.len + 1, "_-").len;
    return token;
}

/* NAME has no slash. */
static void scan_name(struct scan *scan, struct span name, bool in_path)
{
    if (name.len < SHORTEST_RANDOM || str_starts(name.at, "_Z") ||
        str_starts(name.at, "__Z")) /* C++ symbols */
        return;
    if (is_issued_key(name)) {
        name = *name.at == 'e' ? web_token_at(name.at) : name;
        scan_hide(scan, name);
        return;
    }
    hide_if_random(scan, name, in_path);
    for (const char *at = name.at; at < name.at + name.len; at++) {
        struct span word = run_of(at, "");
        if (word.len < name.len)
            hide_if_random(scan, word, in_path);
        at += word.len;
    }
}

/* Base64 has slashes, but none of its parts is a directory's name. */
static bool is_base64(struct span run)
{
    for (const char *at = run.at; at < run.at + run.len; at++) {
        struct span part = run_of(at, "+");
        if (is_one_of(at[part.len], "_-") ||
            (part.len >= 3 && span_count(part, islower) == part.len && can_be_spoken(part)))
            return false;
        at += part.len;
    }
    return span_count(run, isupper) && span_count(run, islower) && looks_random(run);
}

static void scan_token(struct scan *scan, struct span token)
{
    bool has_slash = span_holds(token, "/");
    bool in_path = (has_slash && !span_holds(token, "http://") && !span_holds(token, "https://")) ||
                   (!has_slash && span_holds(token, ".") && span_holds(token, "-")); /* zlib-1.3-HASH */
    for (const char *at = token.at; at < token.at + token.len; at++) {
        struct span run = run_of(at, "_-+/");
        bool is_whole = run.len >= SHORTEST_RANDOM && is_base64(run);
        if (is_whole)
            scan_hide(scan, run);
        for (const char *part = at; !is_whole && part < run.at + run.len; part++) {
            struct span name = run_of(part, "_-");
            scan_name(scan, name, in_path);
            part += name.len;
        }
        at += run.len;
    }
}

void scan_shapes(struct scan *scan, size_t len)
{
    for (const char *at = scan->text; at < scan->text + len; at++) {
        struct span token = run_of(at, "_-+/.:@~");
        if (token.len >= SHORTEST_RANDOM)
            scan_token(scan, token);
        at += token.len;
    }
}
