#include "ui/view.h"

const struct view view_history = {.title = "History"};
