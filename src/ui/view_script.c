#include "ui/view.h"

const struct view view_script = {.title = "script"};
