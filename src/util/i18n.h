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

#define _(message) gettext(message)
#define N_(message) message /* NOLINT(bugprone-macro-parentheses): must stay a literal */

#endif
