#include "ui/view.h"

const struct view view_live = {.title = "Live"};
