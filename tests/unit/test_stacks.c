/* Stacks, from the debuggers' output over the wire to their groups. */
#include "testing.h"

#include "judge/stack_groups.h"
#include "util/str.h"
#include "util/units.h"
#include "wire/stacks.h"

static struct stack *add_rank(struct stacks *stacks, int64_t rank, char state, const char *frames)
{
    struct strings names = {0};
    struct stack stack = {.pid = 100 + rank, .rank = rank, .state = {state}, .program = "solver"};
    strings_split(&names, frames, " ");
    VEC_EACH (name, &names)
        stack_add_frame(&stack, *name);
    strings_free(&names);
    VEC_PUSH(stacks, stack);
    return &stacks->at[stacks->len - 1];
}

static void reads_file(struct stack *stack, const char *file)
{
    str_copy(stack->call, sizeof stack->call, "read");
    str_copy(stack->file, sizeof stack->file, file);
}

/* Frees SENT. */
static void assert_summary(struct stacks *sent, const char *expected)
{
    struct buf text = {0};
    struct stacks stacks = {0};
    bool ended = false;
    stacks_write(&text, "cn04", sent);
    for (char *rest = text.data; !str_empty(rest);) {
        struct checked_line line;
        assert_false(ended);
        assert_true(line_parse(strsep(&rest, "\n"), &line));
        ended = stacks_read(&stacks, &line);
    }
    assert_true(ended);
    struct stack_groups groups = {0};
    stack_groups_of(&groups, &stacks);
    char *summary = stack_groups_summary(&groups);
    assert_string_equal(summary, expected);
    free(summary);
    stack_groups_free(&groups);
    stacks_free(&stacks);
    stacks_free(sent);
    buf_free(&text);
}

TEST(ranks_in_one_mpi_call_are_alike_wherever_they_spin)
{
    static const char *const waits[] = {
        "sched_yield opal_progress PMPI_Allreduce step main", "poll MPI_Allreduce step main",
        "PMPI_Wait PMPI_Allreduce pmpi_allreduce__ step main", "mpi_allreduce_f08_ step main"};
    struct stacks stacks = {0};
    for (int64_t rank = 0; rank < 64; rank++) {
        if (rank == 17)
            reads_file(add_rank(&stacks, rank, 'D', ""), "/scratch/x y");
        else
            add_rank(&stacks, rank, rank % 3 ? 'R' : 'S', waits[rank % 4]);
    }
    assert_summary(&stacks, "rank 17 on cn04 in read() of /scratch/x y; 63 ranks in MPI_Allreduce");
}

TEST(of_two_ranks_the_one_outside_mpi_is_odd_and_other_processes_come_last)
{
    struct stacks stacks = {0};
    add_rank(&stacks, UNKNOWN, 'S', "");
    add_rank(&stacks, 0, 'S', "MPI_Recv main");
    add_rank(&stacks, 1, 'R', "mpi_setup main");
    assert_summary(&stacks, "rank 1 on cn04 in mpi_setup; rank 0 on cn04 in MPI_Recv; solver on cn04 asleep");
}

TEST(numbered_files_are_alike)
{
    struct stacks stacks = {0};
    reads_file(add_rank(&stacks, 0, 'S', ""), "/in.9");
    reads_file(add_rank(&stacks, 1, 'S', ""), "/in.10");
    reads_file(add_rank(&stacks, 2, 'S', ""), "/mesh");
    assert_summary(&stacks, "rank 2 on cn04 in read() of /mesh; 2 ranks in read() of files such as /in.9");
    assert_summary(&stacks, "The job has no process to look at.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_in_one_mpi_call_are_alike_wherever_they_spin),
        cmocka_unit_test(of_two_ranks_the_one_outside_mpi_is_odd_and_other_processes_come_last),
        cmocka_unit_test(numbered_files_are_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
