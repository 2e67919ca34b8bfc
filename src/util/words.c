#include "util/words.h"

#include "util/alloc.h"
#include "util/i18n.h"

#include <string.h>
#include <unistd.h>
#include <wordexp.h>

char *words_split(const char *command, const char *setting, struct strings *argv)
{
    wordexp_t words = {0};
    /* glibc fails on "$X" where X is set and empty, and takes it where X is not set. */
    VEC(char *) filled = {0};
    char **all = environ;
    for (char **variable = all; *variable; variable++)
        if (strcspn(*variable, "=") + 1 < strlen(*variable))
            VEC_PUSH(&filled, *variable);
    VEC_PUSH(&filled, NULL);
    environ = filled.at;
    int error = wordexp(command, &words, WRDE_NOCMD);
    environ = all;
    VEC_FREE(&filled);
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
