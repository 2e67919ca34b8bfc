#include "judge/stack_groups.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/buf.h"
#include "util/i18n.h"
#include "util/map.h"
#include "util/str.h"
#include "util/units.h"

enum { GROUPS_IN_SUMMARY = 3 };

static char *key_of(const struct stack *stack)
{
    struct buf key = {0};
    buf_printf(&key, "%d %s %s", stack->rank >= 0, stack->program, stack->method);
    VEC_EACH (frame, &stack->frames)
        buf_join(&key, "\n", *frame);
    /* A rank that waits in MPI spins and naps by turns. */
    if (stack_mpi_call(stack))
        return buf_take(&key);
    buf_printf(&key, "\n%s %s ", stack->state, str_or(stack->call, stack->wait_channel));
    /* out.17 and out.18 are each rank's own copy of one thing. */
    for (const char *at = stack->file; *at; at++)
        if (!isdigit((unsigned char)*at))
            buf_putc(&key, *at);
    return buf_take(&key);
}

static int by_rank(const void *left, const void *right)
{
    const struct stack *a = *(const struct stack *const *)left;
    const struct stack *b = *(const struct stack *const *)right;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a, b);
}

/* Between groups of one size, the odd one is outside MPI, or else asleep. */
static int oddness(const struct stack *stack)
{
    return 2 * !stack_mpi_call(stack) + (*stack->state != 'R');
}

static int odd_first(const void *left, const void *right)
{
    const struct stack_group *a = left;
    const struct stack_group *b = right;
    const struct stack *one = a->members.at[0];
    const struct stack *other = b->members.at[0];
    if ((one->rank < 0) != (other->rank < 0))
        return one->rank < 0 ? 1 : -1;
    if (a->members.len != b->members.len)
        return COMPARE(a->members.len, b->members.len);
    return oddness(one) != oddness(other) ? COMPARE(oddness(other), oddness(one))
                                          : by_rank((const void *)&one, (const void *)&other);
}

static char *say_who(const struct stack_group *group)
{
    const struct stack *first = group->members.at[0];
    size_t count = group->members.len;
    if (first->rank >= 0)
        return count == 1 ? xasprintf(_("rank %lld on %s"), (long long)first->rank, first->node)
                          : xasprintf(ngettext("%zu rank", "%zu ranks", count), count);
    return count == 1 ? xasprintf(_("%s on %s"), first->program, first->node)
                      : xasprintf(ngettext("%zu process of %s", "%zu processes of %s", count), count,
                                  first->program);
}

static char *say_where(const struct stack_group *group)
{
    const struct stack *first = group->members.at[0];
    bool in_python = str_eq(first->method, "py-spy") && first->frames.len;
    if (*first->state == 'T' || *first->state == 't')
        return xstrdup(_("stopped by a signal or a debugger"));
    if (!stack_mpi_call(first) && *first->file && (!in_python || *first->file == '/'))
        return xasprintf(group->files_differ ? _("in %s() of files such as %s") : _("in %s() of %s"),
                         first->call, first->file);
    if (!stack_mpi_call(first) && !in_python && *first->call)
        return xasprintf(_("in %s()"), first->call);
    if (first->frames.len)
        return xasprintf(_("in %s"), first->frames.at[0]);
    if (*first->state == 'R')
        return xstrdup(_("on a CPU"));
    if (*first->wait_channel)
        return xasprintf(_("in the kernel's %s"), first->wait_channel);
    return xstrdup(*first->state == 'D' ? _("waiting for I/O") : _("asleep"));
}

static void describe(struct stack_group *group)
{
    VEC_SORT(&group->members, by_rank);
    struct map nodes = {0};
    VEC_EACH (member, &group->members) {
        group->files_differ |= !str_eq((*member)->file, group->members.at[0]->file);
        if (!map_get(&nodes, (*member)->node))
            strings_add(&group->nodes, (*member)->node);
        map_put(&nodes, (*member)->node, group);
    }
    map_free(&nodes);
    group->who = say_who(group);
    group->where = say_where(group);
}

struct keyed {
    char *key;
    const struct stack *stack;
};

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct keyed *)a)->key, ((const struct keyed *)b)->key);
}

void stack_groups_of(struct stack_groups *groups, const struct stacks *stacks)
{
    VEC(struct keyed) all = {0};
    VEC_EACH (stack, stacks)
        VEC_PUSH(&all, ((struct keyed){key_of(stack), stack}));
    VEC_SORT(&all, by_key);
    for (size_t i = 0; i < all.len; i++) {
        if (!i || !str_eq(all.at[i].key, all.at[i - 1].key))
            VEC_PUSH(groups, (struct stack_group){0});
        VEC_PUSH(&groups->at[groups->len - 1].members, all.at[i].stack);
    }
    VEC_EACH (keyed, &all)
        free(keyed->key);
    VEC_FREE(&all);
    VEC_EACH (group, groups)
        describe(group);
    VEC_SORT(groups, odd_first);
}

char *stack_groups_summary(const struct stack_groups *groups)
{
    if (!groups->len)
        return xstrdup(_("The job has no process to look at."));
    struct buf text = {0};
    size_t told = MIN_OF(groups->len, GROUPS_IN_SUMMARY);
    for (size_t i = 0; i < told; i++)
        buf_printf(&text, "%s%s %s", i ? "; " : "", groups->at[i].who, groups->at[i].where);
    if (told < groups->len)
        buf_printf(&text, ngettext("; and %zu more group", "; and %zu more groups", groups->len - told),
                   groups->len - told);
    return buf_take(&text);
}

void stack_groups_free(struct stack_groups *groups)
{
    VEC_EACH (group, groups) {
        VEC_FREE(&group->members);
        strings_free(&group->nodes);
        free(group->who);
        free(group->where);
    }
    VEC_FREE(groups);
}
