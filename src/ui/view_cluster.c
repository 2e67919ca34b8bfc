#include "ui/view.h"

const struct view view_cluster = {.title = "Cluster"};
