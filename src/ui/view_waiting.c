#include "ui/view.h"

const struct view view_waiting = {.title = "Waiting"};
