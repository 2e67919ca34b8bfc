#include "util/sentences.h"

#include <stdbool.h>

size_t sentences_len(const char *text, int count)
{
    size_t len = 0;
    bool quoted = false;
    for (int depth = 0; count > 0 && text[len]; len++) {
        quoted ^= text[len] == '"';
        depth += (text[len] == '(') - (text[len] == ')' && depth);
        count -= text[len] == '.' && text[len + 1] == ' ' && !depth && !quoted;
    }
    return len;
}

int sentences_within(const char *text, int max_words)
{
    int count = 0;
    for (size_t len = 0; text[len]; count++) {
        len = sentences_len(text, count + 1);
        if (words_in(text, len) > max_words)
            break;
    }
    return count;
}

int words_in(const char *text, size_t len)
{
    int count = 0;
    for (size_t i = 0; i < len; i++)
        count += text[i] != ' ' && (!i || text[i - 1] == ' ');
    return count;
}
