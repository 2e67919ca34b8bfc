#include "util/i18n.h"

#include <locale.h>
#include <stdbool.h>

static bool has_catalogue;

void i18n_start(const char *directory)
{
#ifdef ENABLE_NLS
    setlocale(LC_MESSAGES, "");
    bindtextdomain(PACKAGE, directory);
    bind_textdomain_codeset(PACKAGE, "UTF-8");
    textdomain(PACKAGE);
    /* The empty message is a catalogue's header. It is no literal, which xgettext would collect. */
    static const char header[1];
    has_catalogue = *gettext(header) != '\0';
#else
    (void)directory;
#endif
}

const char *translate(const char *message)
{
    return has_catalogue ? gettext(message) : message;
}

int i18n_limit(int english)
{
    return has_catalogue ? english * 4 / 3 : english;
}
