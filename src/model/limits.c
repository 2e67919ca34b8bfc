#include "model/limits.h"

#include "util/str.h"

enum { DEEPEST_ACCOUNT = 64 };

void limits_free(struct limits *limits)
{
    VEC_EACH (holder, &limits->holders) {
        VEC_EACH (limit, &holder->limits) {
            free(limit->key);
            free(limit->tres);
            free(limit->whom);
        }
        VEC_FREE(&holder->limits);
        free(holder->qos);
        free(holder->account);
        free(holder->user);
        free(holder->partition);
        free(holder->parent);
    }
    VEC_FREE(&limits->holders);
}

const struct holder *limits_qos(const struct limits *limits, const char *name)
{
    VEC_EACH (holder, &limits->holders)
        if (holder->qos && str_eq_caseless(holder->qos, name))
            return holder;
    return NULL;
}

const struct holder *limits_association(const struct limits *limits, const char *user, const char *account,
                                        const char *partition)
{
    const struct holder *general = NULL;
    VEC_EACH (holder, &limits->holders) {
        if (holder->qos || !str_eq(holder->user, user) ||
            !(account ? str_eq_caseless(holder->account, account) : holder->is_default))
            continue;
        if (str_eq(holder->partition, partition))
            return holder;
        if (!holder->partition)
            general = holder;
    }
    return general;
}

const struct holder *limits_parent(const struct limits *limits, const struct holder *association)
{
    const char *account = association->user ? association->account : association->parent;
    const struct holder *parent = account ? limits_association(limits, NULL, account, NULL) : NULL;
    return parent == association ? NULL : parent;
}

bool limits_is_under(const struct limits *limits, const char *account, const char *ancestor)
{
    for (int depth = 0; account && depth < DEEPEST_ACCOUNT; depth++) {
        if (str_eq_caseless(account, ancestor))
            return true;
        const struct holder *holder = limits_association(limits, NULL, account, NULL);
        account = holder ? holder->parent : NULL;
    }
    return false;
}

void limits_accounts_under(const struct limits *limits, const char *account, struct strings *out)
{
    const struct holder *top = limits_association(limits, NULL, account, NULL);
    size_t first = out->len;
    strings_add(out, top ? top->account : account);
    /* A tree has no more accounts than there are records, whatever its parents say. */
    for (size_t i = first; i < out->len && out->len - first <= limits->holders.len; i++)
        VEC_EACH (holder, &limits->holders)
            if (holder != top && holder->account && !holder->user && str_eq(holder->parent, out->at[i]))
                strings_add(out, holder->account);
}
