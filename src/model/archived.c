#include "model/archived.h"

#include "util/intern.h"

void archived_clear(struct archived *archived)
{
#define X(member) intern_release(archived->member);
    ARCHIVED_TEXTS(X)
#undef X
    intern_release(archived->script);
    intern_release(archived->script_now);
    strings_free(&archived->words);
    strings_free(&archived->variables);
    *archived = (struct archived){0};
}

struct archived *archived_share(struct archived *archived)
{
    if (archived)
        archived->sharers++;
    return archived;
}

void archived_free(struct archived *archived)
{
    if (!archived || archived->sharers--)
        return;
    archived_clear(archived);
    free(archived);
}
