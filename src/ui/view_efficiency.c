#include "ui/view.h"

const struct view view_efficiency = {.title = "Efficiency"};
