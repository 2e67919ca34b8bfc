#include "judge/failure/problem.h"

#include "util/i18n.h"

const struct problem_text problems[PROBLEM_COUNT] = {
    [PROBLEM_NONE] = {CAUSE_PROGRAM_ERROR, SIDE_UNKNOWN, NULL, NULL, NULL, NULL},
    [PROBLEM_MEMORY_LIMIT] = {CAUSE_OUT_OF_MEMORY, SIDE_USER, N_("out of memory"), NULL,
                              N_("It was killed for using more memory than it asked for."),
                              N_("Ask for more memory, with --mem or --mem-per-cpu.")},
    [PROBLEM_MEMORY_REFUSED] = {CAUSE_OUT_OF_MEMORY, SIDE_USER, N_("out of memory"), NULL,
                                N_("The program asked for memory and was refused."),
                                N_("Check that the size it asked for makes sense. If so, ask for more with "
                                   "--mem; if not, work on less data at a time.")},
    [PROBLEM_MEMORY_SIGNAL] = {CAUSE_OUT_OF_MEMORY, SIDE_USER, N_("out of memory"), NULL,
                               N_("It was killed with its memory close to the limit."),
                               N_("Ask for more memory, with --mem or --mem-per-cpu.")},
    [PROBLEM_SHARED_MEMORY] = {CAUSE_OUT_OF_MEMORY, SIDE_USER, N_("out of shared memory"), NULL,
                               N_("It ran out of shared memory, which counts as the job's memory."),
                               N_("Use fewer workers, or ask for more memory with --mem.")},
    [PROBLEM_GPU_MEMORY] =
        {CAUSE_GPU_OUT_OF_MEMORY, SIDE_USER, N_("GPU out of memory"), NULL,
         N_("The GPU's own memory was full."),
         N_("Use a smaller batch or model, or a GPU with more memory. More --mem does not help.")},
    [PROBLEM_JAVA_HEAP] = {CAUSE_HEAP_LIMIT, SIDE_USER, N_("Java heap full"), NULL,
                           N_("Java reached its own limit on memory."),
                           N_("Raise Java's -Xmx, keeping it a little under the job's memory. More --mem "
                              "alone does not help.")},
    [PROBLEM_NODE_HEAP] = {CAUSE_HEAP_LIMIT, SIDE_USER, N_("Node heap full"), NULL,
                           N_("Node.js reached its own limit on memory."),
                           N_("Raise --max-old-space-size, keeping it a little under the job's memory. More "
                              "--mem alone does not help.")},
    [PROBLEM_OWN_LIMIT] = {CAUSE_HEAP_LIMIT, SIDE_USER, N_("program's memory limit"), NULL,
                           N_("The program reached a limit on memory that is one of its own settings."),
                           N_("Raise that setting, keeping it a little under the job's memory. More --mem "
                              "alone does not help.")},
    [PROBLEM_TIME_LIMIT] = {CAUSE_TIME_LIMIT, SIDE_USER, N_("hit time limit"), NULL,
                            N_("Slurm stopped it at its time limit."),
                            N_("If it was still making progress, ask for more with --time, or have it save "
                               "its work and carry on in another job.")},
    [PROBLEM_STEP_TIME_LIMIT] = {CAUSE_TIME_LIMIT, SIDE_USER, N_("step hit time limit"), NULL,
                                 N_("One of its steps was stopped at its own time limit."),
                                 N_("Raise the --time given to srun.")},
    [PROBLEM_DEADLINE] = {CAUSE_TIME_LIMIT, SIDE_USER, N_("missed deadline"), NULL,
                          N_("It could not finish before its deadline."),
                          N_("Move --deadline, or ask for less time.")},
    [PROBLEM_CANCELLED] =
        {CAUSE_CANCELLED, SIDE_UNKNOWN, N_("cancelled"), NULL,
         N_("It was cancelled, by you, an administrator or a workflow tool."),
         N_("If you did not mean that, the job's state in sacct names the user who did it.")},
    [PROBLEM_REQUEUED] =
        {CAUSE_CANCELLED, SIDE_UNKNOWN, N_("requeued"), NULL, N_("It was stopped and put back in the queue."),
         N_("Slurm starts it again from the beginning of its script, so there is nothing to submit.")},
    [PROBLEM_PREEMPTED] =
        {CAUSE_PREEMPTED, SIDE_SITE, N_("preempted"), NULL,
         N_("It had to give way to a job of higher priority."),
         N_("Submit it again. Have it save its work as it goes, or use a partition that is not preempted.")},
    [PROBLEM_NODE_FAILED] = {CAUSE_HARDWARE_FAULT, SIDE_SITE, N_("node failed"), NULL,
                             N_("A node failed under it."),
                             N_("Submit it again. If it happens twice, tell your administrators.")},
    [PROBLEM_GPU_FAULT] =
        {CAUSE_HARDWARE_FAULT, SIDE_SITE, N_("GPU failed"), NULL, N_("A GPU or its driver failed."),
         N_("Submit it again, with --exclude for that node, and tell your administrators.")},
    [PROBLEM_STORAGE_FAULT] = {CAUSE_HARDWARE_FAULT, SIDE_SITE, N_("filesystem failed"), NULL,
                               N_("A filesystem failed to read or write."),
                               N_("Submit it again. If it happens twice, tell your administrators.")},
    [PROBLEM_FABRIC_FAULT] = {CAUSE_HARDWARE_FAULT, SIDE_SITE, N_("interconnect failed"), NULL,
                              N_("The network between its nodes failed."),
                              N_("Submit it again. If it happens twice, tell your administrators.")},
    [PROBLEM_QUOTA] = {CAUSE_DISK_FULL, SIDE_USER, N_("over disk quota"), NULL,
                       N_("A quota on disk space, or on the number of files, is used up."),
                       N_("Delete files or write to scratch space. Caches in your home directory, such as "
                          "~/.cache, count too.")},
    [PROBLEM_DISK_FULL] =
        {CAUSE_DISK_FULL, SIDE_UNKNOWN, N_("disk full"), NULL, N_("The filesystem that it wrote to is full."),
         N_("Free some space or write elsewhere. If it is the node's /tmp, set TMPDIR to a larger place.")},
    [PROBLEM_PERMISSION] = {CAUSE_PERMISSION, SIDE_USER, N_("permission denied"), N_("no access to %s"),
                            N_("It has no right to use a file or directory."),
                            N_("Check the path, and its owner and mode with ls -ld. An empty variable can "
                               "turn a path into one under /.")},
    [PROBLEM_NOT_EXECUTABLE] = {CAUSE_PERMISSION, SIDE_USER, N_("not executable"), N_("cannot run %s"),
                                N_("It has no right to run a file."),
                                N_("If that is your program, make it executable with chmod +x.")},
    [PROBLEM_READ_ONLY] = {CAUSE_PERMISSION, SIDE_USER, N_("read-only filesystem"), NULL,
                           N_("It tried to write where nothing can be written from this node or container."),
                           N_("Write to scratch space instead.")},
    [PROBLEM_FILE_MISSING] = {CAUSE_FILE_MISSING, SIDE_USER, N_("file not found"), N_("no file %s"),
                              N_("A file or directory that it needs is not there."),
                              N_("Check the path. A relative one starts where the job was submitted, and "
                                 "compute nodes do not see every filesystem.")},
    [PROBLEM_LOG_UNOPENED] = {CAUSE_FILE_MISSING, SIDE_USER, N_("cannot open its log"), NULL,
                              N_("Slurm could not open the job's log, so the script never started."),
                              N_("Create the directory of --output and --error before submitting, and check "
                                 "that you can write there.")},
    [PROBLEM_COMMAND_MISSING] =
        {CAUSE_COMMAND_MISSING, SIDE_USER, N_("command not found"), N_("no command '%s'"),
         N_("A program that it starts was not found."),
         N_("Check its name, and load its module or activate its environment in the script.")},
    [PROBLEM_LIBRARY_MISSING] =
        {CAUSE_LIBRARY_MISSING, SIDE_USER, N_("library not found"), N_("no %s"),
         N_("A shared library that the program needs was not found."),
         N_("Load the modules that the program was built with. ldd PROGRAM lists what is missing.")},
    [PROBLEM_LIBRARY_VERSION] =
        {CAUSE_LIBRARY_MISSING, SIDE_USER, N_("wrong library version"), NULL,
         N_("The program found another version of a library than it was built for."),
         N_("Load the modules that the program was built with, or build it again on this cluster.")},
    [PROBLEM_PYTHON_PACKAGE] =
        {CAUSE_PACKAGE_MISSING, SIDE_USER, N_("no Python package"), N_("no Python package '%s'"),
         N_("The Python that ran does not have a package that the program imports."),
         N_("Activate the right environment in the script, or install the package there from a login node.")},
    [PROBLEM_R_PACKAGE] =
        {CAUSE_PACKAGE_MISSING, SIDE_USER, N_("no R package"), N_("no R package '%s'"),
         N_("The R that ran does not have a package that the program loads."),
         N_("Load the same R in the script as when you installed it, or install it from a login node.")},
    [PROBLEM_PACKAGE] = {CAUSE_PACKAGE_MISSING, SIDE_USER, N_("package not found"), N_("no package '%s'"),
                         N_("A package that the program loads is not installed where it looks."),
                         N_("Install it from a login node, and set up the same environment in the script.")},
    [PROBLEM_MODULE] =
        {CAUSE_MODULE_ERROR, SIDE_USER, N_("module did not load"), N_("no module %s"),
         N_("A module could not be loaded."),
         N_("Look up its name, and what must be loaded first, with module spider or module avail.")},
    [PROBLEM_MODULE_CONFLICT] =
        {CAUSE_MODULE_ERROR, SIDE_USER, N_("modules conflict"), NULL,
         N_("A module conflicts with one that is already loaded."),
         N_("Begin the script with module purge, and load modules that were built together.")},
    [PROBLEM_MODULE_FUNCTION] =
        {CAUSE_MODULE_ERROR, SIDE_USER, N_("no 'module' command"), NULL,
         N_("The job's shell does not have the module command."),
         N_("Begin the script with #!/bin/bash -l, and do not submit it with --export=NONE.")},
    [PROBLEM_CONDA_INIT] =
        {CAUSE_CONDA_ERROR, SIDE_USER, N_("conda not set up"), NULL,
         N_("conda is not set up in the job's shell, which does not read ~/.bashrc as a login does."),
         N_("Before activating, load conda's module or source its etc/profile.d/conda.sh in the script.")},
    [PROBLEM_CONDA_ENV] = {CAUSE_CONDA_ERROR, SIDE_USER, N_("no conda environment"), N_("no conda env '%s'"),
                           N_("The conda environment was not found."),
                           N_("Check its name with conda env list, or give its full path.")},
    [PROBLEM_CONDA] = {CAUSE_CONDA_ERROR, SIDE_USER, N_("conda failed"), NULL,
                       N_("conda could not set up the environment."),
                       N_("Create the environment on a login node, and only activate it in the job.")},
    [PROBLEM_CONTAINER] =
        {CAUSE_CONTAINER_ERROR, SIDE_USER, N_("container did not start"), NULL,
         N_("The container could not be started."),
         N_("Check the image's path, and that every directory that it binds exists on the compute nodes.")},
    [PROBLEM_CONTAINER_GPU] = {CAUSE_CONTAINER_ERROR, SIDE_USER, N_("container has no GPU"), NULL,
                               N_("The job has a GPU, but its container was started without one."),
                               N_("Add --nv, or --rocm for AMD, to the container's command.")},
    [PROBLEM_NO_GPU] = {CAUSE_NO_GPU, SIDE_USER, N_("no GPU asked for"), NULL,
                        N_("The program needs a GPU, and the job asked for none."),
                        N_("Ask for one with --gpus=1 or --gres=gpu:1, in a partition that has them.")},
    [PROBLEM_MAYBE_NO_GPU] =
        {CAUSE_NO_GPU, SIDE_USER, N_("found no GPU"), NULL,
         N_("The program found no GPU or no driver, as happens in a job that asks for none."),
         N_("Ask for one with --gpus=1 or --gres=gpu:1, in a partition that has them.")},
    [PROBLEM_GPU_UNSEEN] =
        {
            CAUSE_PROGRAM_ERROR, SIDE_UNKNOWN, N_("cannot see its GPU"), NULL,
            N_("The job asked for a GPU, but the program found none."),
            N_("Check that the program was built for GPUs and that nothing sets CUDA_VISIBLE_DEVICES. If "
               "nvidia-smi fails in the job too, tell your administrators.")},
    [PROBLEM_OLD_DRIVER] = {CAUSE_LIBRARY_MISSING, SIDE_USER, N_("CUDA newer than driver"), NULL,
                            N_("The program was built for a newer CUDA than the node's driver supports."),
                            N_("Use a build for the CUDA version that nvidia-smi shows on that node.")},
    [PROBLEM_WRONG_CPU] =
        {CAUSE_WRONG_HARDWARE, SIDE_USER, N_("built for another CPU"), NULL,
         N_("The program uses instructions that this node's CPU does not have."),
         N_("Build it on that kind of node or without -march=native, or choose nodes with --constraint.")},
    [PROBLEM_WRONG_GPU] = {CAUSE_WRONG_HARDWARE, SIDE_USER, N_("built for another GPU"), NULL,
                           N_("The program was not built for this model of GPU."),
                           N_("Ask for another type of GPU, or use a build that supports this one.")},
    [PROBLEM_TOO_MANY_TASKS] = {CAUSE_LAUNCH_MISMATCH, SIDE_USER, N_("more tasks than asked for"), NULL,
                                N_("The launcher wants more tasks, CPUs, memory or GPUs than the job has."),
                                N_("Make its counts agree with the #SBATCH lines, or leave them out so that "
                                   "it takes them from Slurm.")},
    [PROBLEM_INHERITED] = {CAUSE_LAUNCH_MISMATCH, SIDE_USER, N_("clashing SLURM_ variables"), NULL,
                           N_("srun got settings that do not fit this job, as happens when it is submitted "
                              "from inside another."),
                           N_("Submit it from a login shell, or unset the inherited SLURM_ variables, such "
                              "as SLURM_CPU_BIND, before srun.")},
    [PROBLEM_LAYOUT] =
        {CAUSE_LAUNCH_MISMATCH, SIDE_USER, N_("tasks do not fit the job"), NULL,
         N_("The program expects other numbers of tasks, threads or GPUs than the job gave it."),
         N_("Make the program's counts agree with --ntasks, --cpus-per-task and --gpus.")},
    [PROBLEM_MPI_SETUP] = {CAUSE_MPI_SETUP, SIDE_UNKNOWN, N_("MPI did not start"), NULL,
                           N_("MPI could not start its ranks or connect them."),
                           N_("Load the MPI that the program was built with, and start it as your site "
                              "advises: with mpirun, or srun --mpi=pmix or pmi2.")},
    [PROBLEM_PORT] = {CAUSE_PORT_IN_USE, SIDE_USER, N_("port in use"), NULL,
                      N_("Another process on the node already uses its network port."),
                      N_("Give each job a port of its own, made from $SLURM_JOB_ID, and start only one "
                         "server in the job.")},
    [PROBLEM_RANK_LOST] = {CAUSE_RANK_LOST, SIDE_UNKNOWN, N_("a rank stopped answering"), NULL,
                           N_("Its ranks lost touch with one of their number, and none says why."),
                           N_("Look for a rank that is silent or takes another path through the code. If it "
                              "follows one node, tell your administrators.")},
    [PROBLEM_NO_NETWORK] = {CAUSE_NO_NETWORK, SIDE_USER, N_("no network"), NULL,
                            N_("It could not reach another machine. Compute nodes often have no internet."),
                            N_("Download what it needs on a login node first, or use your site's proxy.")},
    [PROBLEM_LICENCE] = {CAUSE_LICENCE, SIDE_UNKNOWN, N_("no licence"), NULL,
                         N_("The program could not get a licence."),
                         N_("If all are in use, try later, or ask for one with --licenses where your site "
                            "counts them. Otherwise ask your administrators.")},
    [PROBLEM_SYNTAX] = {CAUSE_SCRIPT_SYNTAX, SIDE_USER, N_("error in the script"), NULL,
                        N_("The shell could not make sense of a script."),
                        N_("Mend that line; bash -n SCRIPT checks it without running it. Bash's own syntax "
                           "needs #!/bin/bash.")},
    [PROBLEM_UNSET] = {CAUSE_SCRIPT_SYNTAX, SIDE_USER, N_("variable not set"), N_("$%s is not set"),
                       N_("A script uses a variable that is not set."), N_("Set it, or check its spelling.")},
    [PROBLEM_LINE_ENDS] = {CAUSE_SCRIPT_SYNTAX, SIDE_USER, N_("Windows line ends"), NULL,
                           N_("A script has Windows line ends."), N_("Convert it with dos2unix.")},
    [PROBLEM_INTERPRETER] =
        {CAUSE_SCRIPT_SYNTAX, SIDE_USER, N_("bad #! line"), NULL,
         N_("A script could not be started with the interpreter that its first line names."),
         N_("Correct its #! line, and check that it has no Windows line ends.")},
    [PROBLEM_SEGFAULT] = {CAUSE_CRASH, SIDE_USER, N_("segfault"), NULL,
                          N_("The program crashed on a bad memory access."),
                          N_("Check its input, and try ulimit -s unlimited. If the code is yours, build it "
                             "with -g -fsanitize=address to find the line.")},
    [PROBLEM_BUS_ERROR] = {CAUSE_CRASH, SIDE_UNKNOWN, N_("bus error"), NULL,
                           N_("The program crashed with a bus error."),
                           N_("Check that no file that it uses, the program included, changed while it ran. "
                              "A lack of memory or a full /dev/shm can also do this.")},
    [PROBLEM_ARITHMETIC] = {CAUSE_CRASH, SIDE_USER, N_("arithmetic error"), NULL,
                            N_("The program crashed on an arithmetic error, such as a division by zero."),
                            N_("Check its input. If the code is yours, build it with -g to find the line.")},
    [PROBLEM_ABORTED] = {CAUSE_CRASH, SIDE_USER, N_("aborted"), NULL, N_("The program aborted."),
                         N_("Read what it printed last, and check its input.")},
    [PROBLEM_KILLED] =
        {CAUSE_CRASH, SIDE_UNKNOWN, N_("killed"), NULL,
         N_("The program was killed, and nothing says by what. A lack of memory is the usual reason."),
         N_("Compare its memory with what it asked for, and try more with --mem.")},
    [PROBLEM_SIGNAL] = {CAUSE_CRASH, SIDE_UNKNOWN, N_("ended by a signal"), N_("ended by %s"),
                        N_("It ended on a signal that it did not handle."),
                        N_("If the script uses --signal, handle that signal with trap.")},
    [PROBLEM_ERROR] =
        {CAUSE_PROGRAM_ERROR, SIDE_USER, N_("program error"), "%s",
         N_("The program stopped with an error of its own."),
         N_("Start from the error that is quoted, and check the input and the code that it names.")},
    [PROBLEM_UNEXPLAINED] =
        {CAUSE_PROGRAM_ERROR, SIDE_UNKNOWN, N_("program gave up"), N_("%s failed"),
         N_("The program reports that part of its work failed, but not why."),
         N_("Read the lines before this one, and any log that the program keeps itself.")},
};
