/* A cause, which may be NULL, on its way back from a child: see wire/pack.h. */
#ifndef SJTOP_WIRE_CAUSE_PACK_H
#define SJTOP_WIRE_CAUSE_PACK_H

#include "model/cause.h"

void pack_cause(const struct cause *cause);
struct cause *unpack_cause(const char **from);

#endif
