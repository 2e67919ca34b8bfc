#include "wire/cause_pack.h"

#include "wire/pack.h"

void pack_cause(const struct cause *cause)
{
    PACK(&(bool){cause != NULL});
    if (!cause)
        return;
    PACK(cause);
#define X(member) pack_text(cause->member);
    CAUSE_STRINGS(X)
#undef X
    PACK_VEC(&cause->evidence);
    VEC_EACH (line, &cause->evidence) {
        pack_text(line->file);
        pack_text(line->text);
    }
}

struct cause *unpack_cause(const char **from)
{
    bool present;
    UNPACK(from, &present);
    struct cause *cause = unpack_items(from, present, sizeof *cause);
    if (!cause)
        return NULL;
#define X(member) cause->member = unpack_text(from);
    CAUSE_STRINGS(X)
#undef X
    UNPACK_VEC(from, &cause->evidence);
    VEC_EACH (line, &cause->evidence) {
        line->file = unpack_text(from);
        line->text = unpack_text(from);
    }
    return cause;
}
