#include "util/actions.h"

#include "util/i18n.h"

#include <stddef.h>

const struct action_kind action_kinds[ACTION_COUNT] = {{"", "", IN_VIEW, false, NULL, NULL},
#define X(name, ...) {__VA_ARGS__},
                                                       ACTIONS(X)
#undef X
};

const char *action_place_title(enum action_place place)
{
    static const char *const titles[PLACE_COUNT] = {
        N_("On some screens"), N_("In a table"), N_("Looking at the job"),
        N_("Acting on the job (each change asks first)"), N_("Everywhere")};
    return _(titles[place]);
}
