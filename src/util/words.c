#include "util/words.h"

#include "util/alloc.h"
#include "util/i18n.h"

#include <wordexp.h>

char *words_split(const char *command, const char *setting, struct strings *argv)
{
    wordexp_t words = {0};
    int error = wordexp(command, &words, WRDE_NOCMD);
    if (error == WRDE_BADCHAR || error == WRDE_CMDSUB)
        return xasprintf(
            _("%s is not run by a shell; for pipes, redirection and the like write sh -c '...'."), setting);
    if (error)
        return xasprintf(_("%s has unbalanced quotes."), setting);
    for (size_t i = 0; i < words.we_wordc; i++)
        strings_add(argv, words.we_wordv[i]);
    wordfree(&words);
    return NULL;
}
