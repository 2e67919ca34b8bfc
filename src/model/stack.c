#include "model/stack.h"

#include <ctype.h>
#include <string.h>

#include "util/str.h"

void stacks_free(struct stacks *stacks)
{
    VEC_EACH (stack, stacks)
        strings_free(&stack->frames);
    VEC_FREE(stacks);
}

/* MPI_Allreduce for that, for PMPI_Allreduce, and for Fortran's mpi_allreduce_ and pmpi_allreduce_f08_. */
static bool name_mpi_call(const char *name, char out[STACK_TEXT_SIZE])
{
    const char *bare = name + (tolower((unsigned char)*name) == 'p');
    bool is_c = str_starts(bare, "MPI_");
    if (strpbrk(name, " (") || !(is_c || (str_starts(bare, "mpi_") && str_ends(name, "_"))))
        return false;
    str_copy(out, STACK_TEXT_SIZE, bare);
    size_t len = strlen(out);
    while (!is_c && len > strlen("mpi_") && out[len - 1] == '_')
        out[--len] = '\0';
    if (str_ends(out, "_f08"))
        out[len - strlen("_f08")] = '\0';
    for (size_t i = 0; i <= strlen("mpi_") && out[i]; i++)
        out[i] = (char)toupper((unsigned char)out[i]);
    return true;
}

void stack_add_frame(struct stack *stack, const char *name)
{
    char text[STACK_TEXT_SIZE];
    if (name_mpi_call(name, text))
        strings_free(&stack->frames);
    else
        str_copy(text, sizeof text, name);
    if (*text && stack->frames.len < STACK_MAX_FRAMES)
        strings_add(&stack->frames, text);
}

const char *stack_mpi_call(const struct stack *stack)
{
    return stack->frames.len && str_starts(stack->frames.at[0], "MPI_") ? stack->frames.at[0] : NULL;
}

bool stack_same_frames(const struct stack *a, const struct stack *b)
{
    bool same = a->frames.len == b->frames.len;
    for (size_t i = 0; same && i < a->frames.len; i++)
        same = str_eq(a->frames.at[i], b->frames.at[i]);
    return same;
}
