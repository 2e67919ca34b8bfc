#include "ui/view.h"

const struct view view_processes = {.title = "Processes"};
