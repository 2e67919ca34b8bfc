#include "bridge/bridge.h"

int bridge_cluster(char *const *arguments)
{
    return arguments ? 2 : 1;
}
