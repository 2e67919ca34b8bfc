/* Marks messages for translation. Without gettext they stay in English. */
#ifndef SJTOP_UTIL_I18N_H
#define SJTOP_UTIL_I18N_H

#ifdef ENABLE_NLS
#include <libintl.h>
#else
#include <locale.h> /* some libcs declare gettext there, which must come before the macros */
#define gettext(message) (message)
#define ngettext(one, many, count) ((count) == 1 ? (one) : (many))
#endif

/* Takes the user's language, with the catalogues in DIRECTORY. */
void i18n_start(const char *directory);
/* gettext, less its search where the language has no catalogue: that is a tenth of a long report's time. */
const char *translate(const char *message) __attribute__((format_arg(1)));

/* A limit on words or columns that is set for English. A translation may take a third more. */
int i18n_limit(int english);

#define _(message) translate(message)
#define N_(message) message /* NOLINT(bugprone-macro-parentheses): must stay a literal */

#endif
