/* What a view is told of a key or a click. */
#ifndef SJTOP_UI_INPUT_H
#define SJTOP_UI_INPUT_H

#include "util/actions.h"

struct input {
    int action;
    int line, column; /* of a click, on the view's page */
};

#endif
