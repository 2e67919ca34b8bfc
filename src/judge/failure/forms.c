#include "judge/failure/forms.h"

#include "util/alloc.h"

#define FORM(role, problem, pattern, example) \
    { \
        ROLE_##role, PROBLEM_##problem, pattern, example \
    }

const struct form forms[] = {
    /* Lines that only look like errors, however they go on. */
    FORM(HARMLESS, NONE, "^\\++ [a-z./\\[]", "+ python fit.py --on-error stop"),
    FORM(HARMLESS, NONE, "NCCL INFO",
         "n1:44:44 [0] NCCL INFO NET/Plugin : dlerror=libnccl-net.so: cannot open shared object file"),
    FORM(HARMLESS, NONE,
         "\\.\\.\\. ?(ok|yes|no|passed)$|[ :]passed( +\\[.*)?$|^[^:]*(: )?if you (see|get|encounter|run "
         "into)",
         "checking whether std::bad_alloc is thrown... yes"),
    FORM(HARMLESS, NONE, "^(except|raise|catch|throw|echo|print)[ (]",
         "raise MemoryError(\"out of memory\")"),

    /* Slurm's own lines. Their prefix changes between releases, so none is matched. */
    FORM(STOP, TIME_LIMIT, "\\*\\*\\* JOB .* DUE TO TIME LIMIT",
         "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-02T03:04:05 DUE TO TIME LIMIT ***"),
    FORM(STOP, PREEMPTED, "\\*\\*\\* (JOB|STEP) .* DUE TO PREEMPTION",
         "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-02T03:04:05 DUE TO PREEMPTION ***"),
    FORM(STOP, NODE_FAILED, "\\*\\*\\* (JOB|STEP) .* DUE TO NODE FAIL",
         "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-02T03:04:05 DUE TO NODE FAILURE ***"),
    FORM(STOP, REQUEUED, "\\*\\*\\* (JOB|STEP) .* DUE TO JOB REQUEUE",
         "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-02T03:04:05 DUE TO JOB REQUEUE ***"),
    FORM(STOP, NODE_FAILED, "\\*\\*\\* (JOB|STEP) .* UNCORRECTABLE MEMORY ERROR",
         "slurmstepd: error: *** JOB 7 ON n1 UNCORRECTABLE MEMORY ERROR AT 2026-01-02T03:04:05 ***"),
    FORM(SEQUEL, NONE, "\\*\\*\\* (JOB|STEP) .* (DUE TO TASK FAILURE|STEPD TERMINATED|FAILED \\(non-zero)",
         "slurmstepd: error: *** STEP 7.0 ON n1 CANCELLED AT 2026-01-02T03:04:05 DUE TO TASK FAILURE ***"),
    FORM(STOP, CANCELLED, "\\*\\*\\* JOB .*CANCELLED AT",
         "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-02T03:04:05 ***"),
    FORM(STOP, STEP_TIME_LIMIT, "\\*\\*\\* STEP .* DUE TO TIME LIMIT",
         "slurmstepd: error: *** STEP 7.0 ON n1 CANCELLED AT 2026-01-02T03:04:05 DUE TO TIME LIMIT ***"),
    FORM(SEQUEL, CANCELLED, "\\*\\*\\* STEP .*CANCELLED AT",
         "slurmstepd: error: *** STEP 7.0 ON n1 CANCELLED AT 2026-01-02T03:04:05 ***"),
    FORM(STOP, TIME_LIMIT, "^(srun|salloc): .*has exceeded its time limit",
         "salloc: Job 7 has exceeded its time limit and its allocation has been revoked."),
    FORM(FATAL, MEMORY_LIMIT, "detected \\d+ oom.kill event",
         "slurmstepd: error: Detected 1 oom_kill event in StepId=7.batch."),
    FORM(FATAL, MEMORY_LIMIT, "exceeded (job |step |job step |virtual )?memory limit( \\(|, being|$)",
         "slurmstepd: error: Job 7 exceeded memory limit (2100 > 2048), being killed"),
    FORM(ERROR, MEMORY_LIMIT, "exceeded (job|step) memory limit at some point",
         "slurmstepd: error: Exceeded step memory limit at some point."),
    FORM(FATAL, MEMORY_LIMIT, "^srun: error: .*: out of memory", "srun: error: n1: task 3: Out Of Memory"),
    FORM(FATAL, NODE_FAILED, "^srun: error: node failure on", "srun: error: Node failure on n2"),
    FORM(FATAL, NODE_FAILED,
         "^srun: error: .*(prolog failed|nodes .* are still not ready|something is wrong with the boot)",
         "srun: error: Nodes n[1-2] are still not ready"),
    FORM(
        ERROR, NODE_DISK,
        "slurmstepd.*error: .*/(spool|slurm)[^ ]*/job\\d+.*(read-only file|no space left|input/output error)",
        "slurmstepd: error: unlink(/var/spool/slurmd/job7/slurm_script): Input/output error"),
    FORM(
        FATAL, CONTROLLER,
        "^(srun|sbatch|salloc): error: .*(socket timed out on send|unable to contact slurm controller|zero "
        "bytes were transmitted|communication connection failure)",
        "srun: error: Unable to create step for job 7: Unable to contact slurm controller (connect failure)"),
    FORM(FATAL, LOG_UNOPENED, "error: could not open std(out|err) file",
         "slurmstepd: error: Could not open stdout file /logs/7.out: No such file or directory"),
    FORM(HARMLESS, NONE, "couldn't chdir to .*going to /tmp instead",
         "slurmstepd: error: couldn't chdir to `/gone': No such file or directory: going to /tmp instead"),
    FORM(FATAL, INHERITED, "cpu binding outside of job step allocation",
         "srun: error: CPU binding outside of job step allocation, allocated CPUs are: 0x3."),
    FORM(FATAL, INHERITED, "unable to satisfy cpu bind request",
         "srun: error: Task launch for StepId=7.0 failed on node n1: Unable to satisfy cpu bind request"),
    FORM(FATAL, INHERITED, "SLURM_.* are mutually exclusive",
         "srun: fatal: SLURM_MEM_PER_CPU, SLURM_MEM_PER_GPU, and SLURM_MEM_PER_NODE are mutually exclusive."),
    FORM(FATAL, INHERITED, "cpus.per.task set by two different environment variables",
         "srun: fatal: cpus_per_task set by two different environment variables"),
    FORM(FATAL, TOO_MANY_TASKS,
         "unable to create (job )?step.*: (more processors|requested node conf|memory required|invalid "
         "generic|invalid trackable|node count|task count|requested cpu|invalid node)",
         "srun: error: Unable to create step for job 7: Memory required by task is not available"),
    FORM(FATAL, TOO_MANY_TASKS,
         "^srun: error: (only allocated \\d+ nodes|.*more processors requested|.*invalid (generic "
         "resource|gres))",
         "srun: error: Only allocated 1 nodes asked for 2"),
    FORM(FATAL, TOO_MANY_TASKS,
         "^srun: error: unable to allocate resources: (requested node|more proc|node count)",
         "srun: error: Unable to allocate resources: Requested node configuration is not available"),
    FORM(FATAL, MPI_SETUP,
         "^srun: error: .*(invalid mpi (plugin|type)|plugin name for mpi/|cannot create context for mpi)",
         "srun: error: Invalid MPI type 'pmix', --mpi=list for acceptable types"),
    FORM(FATAL, INTERPRETER,
         "execve\\(\\): .*(slurm_script: (no such|permission)|bad interpreter|exec format error)",
         "slurmstepd: error: execve(): /var/spool/slurmd/job7/slurm_script: No such file or directory"),
    FORM(FATAL, COMMAND_MISSING, "execve\\(\\): (()[^:]+): no such file",
         "slurmstepd: error: execve(): solver: No such file or directory"),
    FORM(FATAL, NOT_EXECUTABLE, "execve\\(\\): (()[^:]+): permission denied",
         "slurmstepd: error: execve(): solver: Permission denied"),
    FORM(HARMLESS, NONE,
         "error: .*(_is_a_lwp|is_a_lwp|unable to (unlink|remove|destroy)|cannot read from cgroup|problem "
         "deleting step cgroup|unable to create tmpdir|setting tmpdir to|task/cgroup: unable to add)",
         "slurmstepd: error: Unable to create TMPDIR [/scratch/7]: Permission denied"),

    /* Warnings and notes. */
    FORM(HEADING, GPU_MEMORY, "nccl warn .*out of memory",
         "n1:44:44 [0] alloc.h:50 NCCL WARN Cuda failure 'out of memory'"),
    FORM(HINT, GPU_MEMORY, "ran out of memory trying to allocate .*current allocation summary",
         "W bfc_allocator.cc:4] GPU_0_bfc ran out of memory trying to allocate 2GiB. Current allocation "
         "summary follows."),
    FORM(ERROR, PORT, "server socket has failed to (bind|listen).*address already in use",
         "WARNING: The server socket has failed to bind to 0.0.0.0:29500 (errno: 98 - Address already in "
         "use)."),
    FORM(ERROR, MODULE, "^lmod warning: .*(failed to find|unknown|not found)",
         "Lmod Warning: Failed to find the following module(s): \"fftw/9\""),
    FORM(ERROR, MODULE_CONFLICT, "^warning: .*cannot be loaded due to a conflict",
         "WARNING: intel/24 cannot be loaded due to a conflict."),
    FORM(ERROR, MODULE_NEEDS, "^warning: .*cannot be loaded due to missing prereq",
         "WARNING: fftw/3 cannot be loaded due to missing prereq."),
    FORM(SEQUEL, NONE, "sending process \\d+ closing signal",
         "WARNING:torch.distributed.elastic:Sending process 51 closing signal SIGTERM"),
    FORM(HARMLESS, NONE,
         "^[^A-Za-z]*(WARNING|Warning|warning|WARN|Warn|INFO|Info|DEBUG|NOTE|Note|note|NOTICE|Hint|HINT)\\b",
         "WARNING: cache.bin: No such file or directory"),
    FORM(HARMLESS, NONE, "^[^ ]*( [^ ]+)?[]:|-] *\\[?(WARNING|[Ww]arning|WARN|INFO|DEBUG)\\b",
         "loader.py:40: warning: out of memory, so the cache is off"),
    FORM(HARMLESS, NONE, "^([^ ]+ )?[A-Za-z.]*Warning:", "fit.py:3: UserWarning: CUDA error: out of memory"),
    FORM(HARMLESS, NONE, "\\b(NCCL|UCX) +WARN",
         "ib_md.c:12  UCX  WARN  ibv_fork_init() failed: Cannot allocate memory"),
    FORM(HARMLESS, NONE, "^[WI](\\d{4} | [a-z_/]+.*\\.cc:\\d+\\])",
         "W0102 03:04:05.6 dso_loader.cc:64] libcudart.so: cannot open shared object file"),
    FORM(HARMLESS, NONE, "unable to register cu(dnn|fft|blas) factory",
         "ERROR: Unable to register cuDNN factory"),
    FORM(HARMLESS, NONE, "failed call to cuinit",
         "E cuda_driver.cc:2] failed call to cuInit: CUDA_ERROR_NO_DEVICE"),
    FORM(HARMLESS, NONE, "ld\\.so: object .* ignored",
         "ERROR: ld.so: object 'libtrace.so' from LD_PRELOAD cannot be preloaded: ignored."),
    FORM(HARMLESS, NONE, "the following floating-point exceptions are signalling",
         "STOP 1 The following floating-point exceptions are signalling: IEEE_DENORMAL"),
    FORM(HARMLESS, NONE, "pip's dependency resolver does not",
         "ERROR: pip's dependency resolver does not take into account all the packages"),
    FORM(HARMLESS, NONE,
         "^(rm|rmdir|kill|pkill|tput|stty|mesg|which|/usr/bin/which|du|find|chmod|chgrp|id|groups|whoami|/"
         "usr/bin/id|lsb_release):",
         "rm: cannot remove 'old.tmp': No such file or directory"),
    FORM(HARMLESS, NONE, "^mkdir: .*file exists", "mkdir: cannot create directory 'out': File exists"),
    FORM(HARMLESS, NONE,
         "setlocale|cannot set terminal process group|no job control in this shell|ulimit: .*cannot "
         "modify|kill: .*no such process",
         "bash: cannot set terminal process group (-1): Inappropriate ioctl for device"),
    FORM(HARMLESS, NONE, "^fatal: (not a git repository|no names found|detected dubious)",
         "fatal: not a git repository (or any of the parent directories): .git"),
    FORM(HARMLESS, NONE, "error: xdg_runtime_dir", "error: XDG_RUNTIME_DIR not set in the environment."),
    FORM(HARMLESS, NONE, "mca_base_component_repository_open.*\\(ignored\\)",
         "mca_base_component_repository_open: libpsm.so: cannot open shared object file (ignored)"),
    FORM(HARMLESS, NONE,
         "^(standard |std\\.? |mean |rms |relative |absolute |max |test |train |training |validation |total "
         ")*error( rate| estimate| norm)? *[:=] *[-+]?[\\d.]+(e[-+]?\\d+)?( *%|$|,| +\\+| +[a-z]+ "
         "*[:=])|^error +-?\\d*\\.\\d+",
         "Error: 0.031"),
    FORM(HARMLESS, NONE,
         "(^|[:,;(] ?|with |and |found )(0|no|zero) error(s\\b|\\(s\\))|^no [a-z]+ failed|\\berrors *[:=] "
         "*0\\b",
         "ERROR COUNT: 0 errors, 2 notes"),
    FORM(HARMLESS, NONE,
         "^([a-z][a-z\\d.]* ){1,3}errors?( \\([^)]*\\))? *[:=] *[-+]?\\d*\\.\\d+(e[-+]?\\d+)? "
         "?([a-z%]{0,4}([,;] |$))",
         "Median Error: 2.0deg, 3.7cm"),
    FORM(HARMLESS, NONE,
         "^use of uninitialized value|(is deprecated|isn't numeric.*|redefined|is experimental|possible "
         "typo|wide character in [a-z]+) at [^ ]+ line \\d",
         "Use of uninitialized value $n in addition (+) at sum.pl line 3."),
    FORM(HARMLESS, NONE, "^errors? *[:=] *(none|null|no|false|nan)?$", "Error: none"),

    /* Modules, conda and containers. */
    FORM(FATAL, MODULE_FUNCTION, "(^|: )(module|ml): (command )?not found",
         "job.sh: line 3: module: command not found"),
    FORM(FATAL, MODULE_FUNCTION, "command not found: (module|ml)$", "job.sh:3: command not found: module"),
    FORM(FATAL, MODULE_CONFLICT,
         "lmod has detected the following error: +(cannot load module \"[^\"]+\" because|you can only have "
         "one|a different version)",
         "Lmod has detected the following error: Cannot load module \"intel/24\" because these module(s) are "
         "loaded:"),
    FORM(FATAL, MODULE_NEEDS,
         "cannot load module \"[^\"]+\"(\\. +at\\b| without)|module\\(s\\).* exist but cannot "
         "be|error.*(depends on one of the module|cannot be loaded due to missing prereq)",
         "Lmod has detected the following error: Cannot load module \"fftw/3\" without these module(s) "
         "loaded:"),
    FORM(HEADING, MODULE, "lmod has detected the following error", "Lmod has detected the following error:"),
    FORM(FATAL, MODULE, "unable to locate a modulefile for '(()[^']+)",
         "ERROR: Unable to locate a modulefile for 'fftw/9'"),
    FORM(FATAL, MODULE_CONFLICT,
         "error.*(conflicts with the currently loaded|cannot be loaded due to a conflict|module cannot be "
         "loaded due|conflicting .* is loaded)",
         "ERROR: Module cannot be loaded due to a conflict."),
    FORM(FATAL, MODULE, "error.*(load of requirement .* failed|magic cookie '#%module)",
         "ERROR: Load of requirement gcc/9 failed"),
    FORM(FATAL, MODULE, "^(module error|[^ ]+\\(\\d+\\):error:\\d+:)",
         "Module ERROR: invalid command name \"setenf\""),
    FORM(FATAL, MODULE, "the following module\\(s\\) are unknown",
         "The following module(s) are unknown: \"fftw/9\""),
    FORM(FATAL, CONDA_INIT, "run '(conda|mamba|micromamba)( shell)? init' before",
         "CondaError: Run 'conda init' before 'conda activate'"),
    FORM(FATAL, CONDA_INIT, "shell has not been properly configured to use",
         "CommandNotFoundError: Your shell has not been properly configured to use 'conda activate'."),
    FORM(FATAL, CONDA_INIT, "(^|: )(conda|mamba|micromamba): (command )?not found",
         "job.sh: line 3: conda: command not found"),
    FORM(FATAL, CONDA_INIT, "(: activate|/conda\\.sh|conda[^ ]*/bin/activate): no such file",
         "job.sh: line 3: /opt/etc/profile.d/conda.sh: No such file or directory"),
    FORM(FATAL, CONDA_INIT, "libmamba +shell not initialized", "critical libmamba Shell not initialized"),
    FORM(FATAL, CONDA_INIT, "mamba' is running as a subprocess and can't modify",
         "'micromamba' is running as a subprocess and can't modify the parent shell."),
    FORM(FATAL, ACTIVATE, "/bin/activate: no such file",
         "job.sh: line 3: venv/bin/activate: No such file or directory"),
    FORM(FATAL, CONDA_ENV, "could not find (conda )?environment: (()[^ ]+)",
         "EnvironmentNameNotFound: Could not find conda environment: tides"),
    FORM(FATAL, CONDA_ENV, "not a conda environment: (()[^ ]+)",
         "EnvironmentLocationNotFound: Not a conda environment: /envs/tides"),
    FORM(FATAL, CONDA_ENV, "(cannot activate, prefix does not exist|no prefix found) at: (()[^ ]+)",
         "critical libmamba Cannot activate, prefix does not exist at: /envs/tides"),
    FORM(FATAL, NO_NETWORK, "condahttperror: http 000", "CondaHTTPError: HTTP 000 CONNECTION FAILED"),
    FORM(FATAL, CONDA,
         "^(packagesnotfounderror|resolvepackagenotfound|unsatisfiableerror|libmambaunsatisfiableerror|"
         "directorynotacondaenvironmenterror|nowritable(envs|pkgs)direrror)",
         "PackagesNotFoundError: The following packages are not available from current channels:"),
    FORM(FATAL, COMMAND_MISSING, "^FATAL: +\"(()[^\"]+)\": executable file not found",
         "FATAL:   \"solver\": executable file not found in $PATH"),

    /* The GPU. A missing driver's library comes before other libraries. */
    FORM(FATAL, GPU_MEMORY, "\\b(cuda|hip|xpu|mps backend) out of memory",
         "RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB"),
    FORM(ERROR, GPU_MEMORY, "(cuda|hip|gpu|cufft|cudnn|cublas|cusolver|cusparse|device).*out of memory",
         "cuFFT plan failed: out of memory"),
    FORM(ERROR, GPU_MEMORY, "out of memory.*\\b(gpu|cuda|device)", "Out of memory on GPU 0"),
    FORM(ERROR, GPU_MEMORY, "(cuda|hip)_?error_?(out_?of_?memory|memoryallocation)",
         "status is cudaErrorMemoryAllocation"),
    FORM(ERROR, GPU_MEMORY, "(cublas|cudnn|cufft|cusparse|cusolver|rocblas)_(status_)?alloc(ation)?_failed",
         "CUBLAS_STATUS_ALLOC_FAILED when calling cublasCreate(handle)"),
    FORM(ERROR, GPU_MEMORY, "resource_?exhausted.*(out of memory|oom|allocat)",
         "RESOURCE_EXHAUSTED: failed to allocate request for 4.00GiB"),
    FORM(ERROR, GPU_MEMORY, "oom when allocating tensor", "OOM when allocating tensor with shape[64,512]"),
    FORM(ERROR, GPU_MEMORY, "(cupy|torch)[a-z.]*\\.outofmemoryerror",
         "cupy.cuda.memory.OutOfMemoryError: 4,096 bytes"),
    FORM(ERROR, GPU_MEMORY, "(cudamalloc|hipmalloc|cumemalloc)[a-z]*.*(fail|error)",
         "cudaMalloc of the grid failed"),
    FORM(ERROR, GPU_MEMORY, "HSA_STATUS_ERROR_OUT_OF_RESOURCES",
         "Queue aborting with HSA_STATUS_ERROR_OUT_OF_RESOURCES"),
    FORM(HINT, GPU_MEMORY,
         "(not enough|insufficient|out of|failed to allocate) (free )?(gpu|device|cuda|video) memory",
         "Not enough GPU memory for this grid"),
    FORM(HINT, GPU_MEMORY,
         "no available memory for the cache blocks|available kv cache memory|stored in kv cache",
         "ValueError: No available memory for the cache blocks."),
    FORM(HINT, GPU_MEMORY, "kokkos.*(cuda|hip).*failed to allocate",
         "Kokkos::Cuda failed to allocate the view \"forces\""),
    FORM(ERROR, GPU_FAULT, "uncorrectable (ecc|nvlink|memory)",
         "CUDA error: uncorrectable ECC error encountered"),
    FORM(ERROR, GPU_FAULT, "ecc_?(error_?)?uncorrectable",
         "cuStreamSynchronize gave CUDA_ERROR_ECC_UNCORRECTABLE"),
    FORM(ERROR, GPU_FAULT,
         "gpu is lost|fallen off the bus|gpu requires reset|double.bit ecc|gpu hang\\b|hw exception by gpu",
         "GPU 2 has fallen off the bus"),
    FORM(ERROR, GPU_FAULT, "nvrm: xid", "NVRM: Xid (PCI:0000:3b:00): 79"),
    FORM(ERROR, GPU_FAULT, "unable to determine the device handle for gpu",
         "Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error"),
    FORM(ERROR, GPU_FAULT, "driver/library version mismatch",
         "Failed to initialize NVML: Driver/library version mismatch"),
    FORM(HINT, GPU_FAULT, "(error 802|cuda.*): system not yet initialized",
         "Error 802: system not yet initialized"),
    FORM(HINT, GPU_FAULT, "peer gpu memory over nvlink or a hardware error",
         "CUDA error: Invalid access of peer GPU memory over nvlink or a hardware error"),
    FORM(ERROR, WRONG_GPU, "no kernel image is available",
         "CUDA error: no kernel image is available for execution on the device"),
    FORM(ERROR, WRONG_GPU,
         "no_?binary_?for_?gpu|nokernelimagefordevice|hsa_status_error_invalid_isa|unable to find code "
         "object for all",
         "hipErrorNoBinaryForGpu"),
    FORM(HINT, WRONG_GPU, "invalid device function", "CUDA error: invalid device function"),
    FORM(HINT, WRONG_GPU,
         "only supports? .*(ampere|gpus with compute)|compute capability.*(at least|not supported|not "
         "compatible|or (higher|newer|above))|(requires?|minimum).* (compute "
         "capability|sm_?\\d\\d)|unsupported gpu architecture|device does not support "
         "bfloat16|cublas_status_arch_mismatch",
         "RuntimeError: FlashAttention only supports Ampere GPUs or newer."),
    FORM(ERROR, OLD_DRIVER, "driver version is insufficient for cuda",
         "CUDA driver version is insufficient for CUDA runtime version"),
    FORM(ERROR, OLD_DRIVER, "nvidia driver on your system is too old",
         "The NVIDIA driver on your system is too old (found version 11040)."),
    FORM(ERROR, OLD_DRIVER, "unsupported_ptx_version|ptx was compiled with an unsupported",
         "the provided PTX was compiled with an unsupported toolchain"),
    FORM(ERROR, LAYOUT, "invalid device ordinal", "CUDA error: invalid device ordinal"),
    FORM(ERROR, LAYOUT, "duplicate gpu detected",
         "Duplicate GPU detected : rank 0 and rank 1 both on CUDA device 3b000"),
    FORM(HINT, LAYOUT, "you requested gpu.*but your machine only has: \\[\\d",
         "You requested gpu: [0, 1] But your machine only has: [0]"),
    FORM(ERROR, GPU_ACCESS, "illegal memory access was encountered|cuda_?error_?illegal_?address",
         "CUDA error: an illegal memory access was encountered"),
    FORM(ERROR, NO_GPU, "no (cuda|hip|rocm)[- ](gpus are available|capable device)",
         "RuntimeError: No CUDA GPUs are available"),
    FORM(ERROR, NO_GPU, "found no nvidia driver", "RuntimeError: Found no NVIDIA driver on your system."),
    FORM(ERROR, NO_GPU, "(cuda|hip)_?error_?no_?device", "cuInit gave CUDA_ERROR_NO_DEVICE"),
    FORM(ERROR, NO_GPU, "(libcuda|libnvidia-ml)\\.so[.\\d]*: cannot open",
         "libcuda.so.1: cannot open shared object file: No such file or directory"),
    FORM(ERROR, NO_GPU, "nvidia-smi has failed because",
         "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver."),
    FORM(FATAL, NO_GPU, "nvidia-smi: (command )?not found", "job.sh: line 3: nvidia-smi: command not found"),
    FORM(ERROR, NO_GPU, "^no devices were found", "No devices were found"),
    FORM(HINT, NO_GPU, "cuda.is_available\\(\\) is false",
         "RuntimeError: Cannot load the weights, since torch.cuda.is_available() is False."),
    FORM(HINT, NO_GPU,
         "\\bno (supported |compatible |visible |usable |available )?(gpus?|cuda)( devices?| backend)?s? "
         "?(is |was |were |are )?(found|available|detected|devices)",
         "RuntimeError: No supported gpu backend found!"),
    FORM(HINT, NO_GPU, "(cuda|gpus?)( device)? (is |are )?(not available|unavailable|not found|not detected)",
         "AssertionError: CUDA is not available"),
    FORM(HINT, NO_GPU,
         "unable to initialize backend '(cuda|gpu|rocm)|no platforms that are instances of gpu|machine only "
         "has: \\[\\]|no gpu is detected|none (were|was) "
         "detected|nvml.*driver.?not.?loaded|(find|detect|locate) (any|a) (cuda|gpu)|cuda driver (library "
         "cannot be found|not found)",
         "RuntimeError: Unable to initialize backend 'cuda'"),

    /* Memory. */
    FORM(FATAL, NODE_HEAP, "javascript heap out of memory",
         "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory"),
    FORM(FATAL, NODE_HEAP, "fatal javascript (oom|out of memory)",
         "# Fatal javascript OOM in GC during deserialization"),
    FORM(HINT, OWN_LIMIT,
         "vector memory (exhausted|limit)|exceeds maximum array size "
         "preference|future\\.globals\\.maxsize|increase maxcore|galloc: +could not allocate",
         "Error: vector memory exhausted (limit reached?)"),
    FORM(HINT, OWN_LIMIT,
         "(re-?run|increase|raise|specify|at least|larger).* "
         "--[a-z_-]*(limit[a-z]*ram|max[a-z_-]*mem|mem[a-z_-]*limit)",
         "Please increase the value of --max-memory"),
    FORM(ERROR, LOCKED_MEMORY, "ibv_(reg_mr|create_cq|create_qp).*(cannot allocate memory|locked memory)",
         "ibv_create_cq failed: Cannot allocate memory"),
    FORM(HINT, LOCKED_MEMORY, "max locked memory *[^ (]|locked memory limit|ulimit -l\\b|\\bmemlock\\b",
         "ERROR: the memlock limit is too low"),
    FORM(FATAL, MEMORY_REFUSED, "insufficient memory for the java runtime",
         "# There is insufficient memory for the Java Runtime Environment to continue."),
    FORM(FATAL, MEMORY_REFUSED, "could not reserve enough space for",
         "Could not reserve enough space for object heap"),
    FORM(ERROR, ERROR, "outofmemoryerror: unable to create (new )?native thread",
         "java.lang.OutOfMemoryError: unable to create native thread"),
    FORM(FATAL, JAVA_HEAP, "java\\.lang\\.outofmemoryerror", "java.lang.OutOfMemoryError: Java heap space"),
    FORM(ERROR, SHARED_MEMORY, "(insufficient|out of|unable to allocate) shared memory",
         "The workers may be out of shared memory."),
    FORM(ERROR, SHARED_MEMORY, "unable to (write to|mmap).* </torch_",
         "RuntimeError: unable to write to file </torch_51_7>"),
    FORM(FATAL, MEMORY_REFUSED, "^[a-z_.]*memoryerror\\b", "MemoryError"),
    FORM(ERROR, MEMORY_REFUSED, "std::bad_alloc", "what():  std::bad_alloc"),
    FORM(ERROR, MEMORY_REFUSED,
         "(cannot|can't|could not|couldn't|unable to|failed to) (re)?allocate (enough |sufficient |the "
         "|requested )?(memory|vector|[\\d.]+ ?([kmgtpe]i?b|bytes))",
         "Error: cannot allocate vector of size 7.5 Gb"),
    FORM(FATAL, MEMORY_REFUSED, "memory allocation of \\d+ bytes failed",
         "memory allocation of 4096 bytes failed"),
    FORM(FATAL, MEMORY_REFUSED, "^out of memory(!|\\.| during| in |$)", "Out of memory!"),
    FORM(ERROR, MEMORY_REFUSED,
         "insufficient virtual memory|allocation would exceed memory limit|memory exhausted|error allocating "
         "\\d+ bytes",
         "sort: memory exhausted"),
    FORM(FATAL, MEMORY_LIMIT, "^(memory cgroup )?out of memory: kill",
         "Memory cgroup out of memory: Killed process 51 (solver)"),
    FORM(HINT, MEMORY_REFUSED,
         "out.?of.?memory|(not enough|insufficient) (free )?(memory|ram)\\b|(memory "
         "allocation|[mc]alloc|realloc)[a-z()]* (has )?(fail|error)|(cannot|could not|failed to|unable to) "
         "(re)?allocate|running low on memory|\\benomem\\b",
         "ERROR: not enough memory for the index"),

    /* Space and rights. */
    FORM(ERROR, QUOTA, "(disk|disc) quota exceeded", "cp: error writing 'a.dat': Disk quota exceeded"),
    FORM(ERROR, DISK_FULL, "no space left on device", "OSError: [Errno 28] No space left on device"),
    FORM(ERROR, DISK_FULL, "file size limit exceeded",
         "job.sh: line 3: 51 File size limit exceeded ./solver"),
    FORM(HINT, QUOTA, "\\bedquot\\b|errno[ =:]*122\\b|(disk|storage|file|inode) quota|system error -122",
         "ERROR: write gave errno = 122"),
    FORM(HINT, DISK_FULL,
         "\\benospc\\b|errno[ =:]*28\\b|disk (is |may be )?full|(not enough|insufficient|out of) (free "
         ")?(disk|storage) space|erroneous write",
         "ERROR: not enough disk space"),
    FORM(ERROR, READ_ONLY, "read-only file system",
         "OSError: [Errno 30] Read-only file system: '/opt/cache'"),
    FORM(ERROR, STORAGE_FAULT,
         "input/output error|stale (nfs )?file handle|transport endpoint shutdown|remote i/o error",
         "cat: a.dat: Stale file handle"),
    FORM(ERROR, FABRIC_FAULT,
         "retry exceeded error|transport retry count(er)? exceeded|ibv_wc_retry_exc_err|machine check "
         "exception",
         "Transport retry count exceeded on mlx5_0:1/IB"),

    /* Containers, after the errors that can be what stopped one. */
    FORM(ERROR, NO_NETWORK, "dial tcp.*(timeout|unreachable|no such host|no route)",
         "dial tcp 192.0.2.1:443: i/o timeout"),
    FORM(FATAL, CONTAINER,
         "^FATAL: .*(container|image|mount|\\.sif|\\.simg|[Ww]hile "
         "|SIF|namespace|overlay|docker://|oci|squash|loop dev|starter)",
         "FATAL: could not open image /images/a.sif"),
    FORM(FATAL, CONTAINER, "^(FATAL:   |ERROR  : |ABORT  : )[A-Za-z]", "FATAL:   permission denied"),
    FORM(FATAL, CONTAINER, "error: pyxis:", "slurmstepd: error: pyxis: couldn't start container"),
    FORM(FATAL, CONTAINER,
         "docker daemon|^docker: error|^ch-run\\[\\d+\\]: error|^shifter: .*fail|failed to lookup .*image",
         "Cannot connect to the Docker daemon. Is it running?"),

    /* The shell. */
    FORM(FATAL, LINE_ENDS, "(\\\\r'|\\^M): (command not found|bad interpreter|No such file)",
         "job.sh: line 2: $'\\r': command not found"),
    FORM(FATAL, LINE_ENDS, "(\\\\r'|\\\\r.?: No such file)$",
         "job.sh: line 9: syntax error near unexpected token `$'do\\r'"),
    FORM(FATAL, LINE_ENDS, "contains DOS line breaks",
         "sbatch: error: Batch script contains DOS line breaks (\\r\\n)"),
    FORM(FATAL, INTERPRETER, ": bad interpreter",
         "job.sh: ./fit.py: /opt/python: bad interpreter: No such file or directory"),
    FORM(FATAL, INTERPRETER, "cannot execute: required file not found",
         "job.sh: line 3: ./fit.py: cannot execute: required file not found"),
    FORM(FATAL, SYNTAX,
         "(line \\d+|: \\d+): (syntax error|unexpected eof while|.*bad substitution|.*: ambiguous "
         "redirect|.*syntax error(:| in expression)|.*not a valid identifier|.*bad variable name|set: "
         "illegal option|(source|\\[\\[|declare|shopt): not found)",
         "job.sh: line 9: syntax error: unexpected end of file"),
    FORM(ERROR, SYNTAX,
         "(line \\d+|: \\d+): \\[+: .*(expected|too many arguments|missing|unexpected operator)",
         "job.sh: line 3: [: 4: unary operator expected"),
    FORM(FATAL, SYNTAX,
         ":\\d+: parse error near|^(illegal variable name|badly placed \\(\\)'s|unmatched '?[\"'`]'?|if: "
         "expression syntax)\\.$",
         "job.sh:3: parse error near `done'"),
    FORM(FATAL, UNSET, ": (()[a-z_\\d]+): (unbound variable|parameter (null or )?not set)",
         "job.sh: line 3: SAMPLE: unbound variable"),
    FORM(FATAL, UNSET, "^(()[a-z_\\d]+): undefined variable\\.$", "SAMPLE: Undefined variable."),
    FORM(FATAL, CONTINUATION, "(line \\d+|: \\d+): (--?[a-z][^ ]*| ): ((command )?not found|no such file)",
         "job.sh: line 4: --seed: command not found"),
    FORM(FATAL, CONTINUATION,
         "slurm_script: (line )?\\d+: [^ ]+\\.(f(ast)?[aq](\\.gz)?|bam|csv|tsv|json|ya?ml): command not "
         "found|slurm_script: (line )?\\d+: [^ ]+\\.(f(ast)?[aq](\\.gz)?|bam): permission denied",
         "slurm_script: line 4: reads_2.fastq: Permission denied"),
    FORM(FATAL, SCRIPT_COPY,
         "(can't|cannot) open (file )?'?(()[^ ']*/(spool|slurm)[^ ]*/job\\d+/[^ ':]+)|: (()[^ "
         "]*/(spool|slurm)[^ ]*/job\\d+/[^ :]+): no such file",
         "python: can't open file '/var/spool/slurmd/job7/fit.py': [Errno 2] No such file or directory"),
    FORM(FATAL, FILE_MISSING, "^[^ ]*(sh|slurm_script): \\d+: (\\.: |cd: )?can't (open|cd to) (()[^ ]+)$",
         "job.sh: 3: cd: can't cd to run7"),
    FORM(FATAL, WRONG_CPU, "cannot execute binary file|exec format error",
         "job.sh: line 3: ./solver: cannot execute binary file: Exec format error"),
    FORM(FATAL, COMMAND_MISSING, "command not found: (()[^ ]+)$", "job.sh:3: command not found: solver"),
    FORM(FATAL, COMMAND_MISSING, "(()[^ :]+): command not found",
         "job.sh: line 3: solver: command not found"),
    FORM(FATAL, COMMAND_MISSING, ": \\d+: (exec: )?(()[^ :]+): not found$", "job.sh: 3: solver: not found"),
    FORM(FATAL, COMMAND_MISSING, "exec: (()[^ :]+): not found$", "job.sh: line 3: exec: solver: not found"),
    FORM(FATAL, COMMAND_MISSING,
         "^(/usr/bin/|/bin/)?(env|time|nohup|timeout|xargs|taskset|stdbuf|nice|make(\\[\\d+\\])?): (cannot "
         "run |failed to (run command|execute) )?'?(()[^ :']+)'?: no such file",
         "/usr/bin/env: 'python': No such file or directory"),
    FORM(FATAL, COMMAND_MISSING,
         "(execvp error on file|cannot run program|can't exec) \"?(()[^ \"]+).*no such file",
         "Cannot run program \"solver\": error=2, No such file or directory"),
    FORM(FATAL, COMMAND_MISSING,
         "(mpirun|mpiexec|prterun|orterun) was unable to (find the specified executable|launch the specified "
         "application)",
         "mpirun was unable to find the specified executable file, and therefore"),
    FORM(HINT, COMMAND_MISSING,
         "executable (file )?not found|not (found )?(in|on) (your |the )?\\$?path\\b|spawn [^ ]+ enoent",
         "ERROR: samtools is not in your PATH"),
    FORM(FATAL, NOT_EXECUTABLE, "(line \\d+|: \\d+): (()\\./[^ :]+): permission denied",
         "job.sh: line 3: ./solver: Permission denied"),

    /* Libraries and packages. */
    FORM(FATAL, LIBRARY_MISSING, "error while loading shared libraries: (()[^ :]+)",
         "./solver: error while loading shared libraries: libfftw3.so.3: cannot open shared object file"),
    FORM(ERROR, LIBRARY_MISSING, "(()[^ :'\"]+): cannot open shared object file",
         "ImportError: libGL.so.1: cannot open shared object file: No such file or directory"),
    FORM(ERROR, LIBRARY_VERSION, "version [`'](()[^' ]+)' not found",
         "./solver: /lib64/libm.so.6: version `GLIBC_2.29' not found"),
    FORM(ERROR, LIBRARY_VERSION,
         "symbol lookup error|undefined symbol:|relocation error|unsupportedclassversionerror|kernel too old",
         "./solver: symbol lookup error: libgrid.so: undefined symbol: grid_new"),
    FORM(ERROR, LIBRARY_MISSING, "unsatisfiedlinkerror|mkl fatal error: cannot load",
         "java.lang.UnsatisfiedLinkError: no grid in java.library.path"),
    FORM(ERROR, LIBRARY_MISSING, "ld: cannot find (()-l[^ :]+)", "/usr/bin/ld: cannot find -lfftw3"),
    FORM(HINT, LIBRARY_MISSING,
         "(could not|unable to|failed to|cannot) (load|find|locate) (the )?(dynamic |shared "
         ")?(library|lib[a-z_\\d]+\\.so)",
         "ERROR: could not load library libcudnn"),
    FORM(ERROR, OWN_MODULE,
         "no module named "
         "'?(()(src|lib|utils?|models?|configs?|common|core|data|dataset|helpers?|scripts|modules|main|train|"
         "tools|app))(['.]|$)",
         "ModuleNotFoundError: No module named 'utils'"),
    FORM(ERROR, SUBMODULE, "no module named '(()[a-z_\\d]+\\.[a-z_\\d.]+)'",
         "ModuleNotFoundError: No module named 'scipy.weave'"),
    FORM(ERROR, PYTHON_PACKAGE, "no module named '?(()[a-z_\\d]+)",
         "ModuleNotFoundError: No module named 'scipy'"),
    FORM(ERROR, PYTHON_PACKAGE,
         "(no package metadata was found for |distributionnotfound: the '|missing optional dependency "
         "')(()[a-z_\\d-]+)",
         "ImportError: Missing optional dependency 'openpyxl'."),
    FORM(HINT, PYTHON_PACKAGE, "importerror: .*(requires|pip install|not installed|please install)",
         "ImportError: This reader requires h5py"),
    FORM(HINT, R_PACKAGE, "there is no package called '(()[^']+)",
         "Error in library(sf) : there is no package called 'sf'"),
    FORM(HINT, R_PACKAGE,
         "package '(()[^']+)'.* (could not be (found|loaded)|is not installed|but .* is required)",
         "Error: package 'sp' required by 'raster' could not be found"),
    FORM(FATAL, PACKAGE, "can't locate (()[^ ]+)\\.pm in @inc", "Can't locate Bio/Seq.pm in @INC"),
    FORM(FATAL, PACKAGE,
         "package (()[a-z_\\d]+) (\\[[^ ]+\\] )?(not found in current path|is required but does not seem)",
         "ERROR: ArgumentError: Package Plots not found in current path."),
    FORM(FATAL, PACKAGE, "cannot find (module|package) '(()[^'/.][^']*)'",
         "Error: Cannot find module 'yargs'"),
    FORM(FATAL, PACKAGE, "cannot load such file -- (()[^ ]+)", "cannot load such file -- bio (LoadError)"),
    FORM(ERROR, PACKAGE,
         "(noclassdeffounderror|classnotfoundexception|could not find or load main class):? (()[^ ]+)",
         "Error: Could not find or load main class Solver"),

    /* Launchers and MPI. */
    FORM(FATAL, TOO_MANY_TASKS, "there are not enough slots available",
         "There are not enough slots available in the system to satisfy the 8"),
    FORM(FATAL, TOO_MANY_TASKS, "all nodes which are allocated for this job are already filled",
         "All nodes which are allocated for this job are already filled."),
    FORM(FATAL, TOO_MANY_TASKS,
         "a request was made to bind|binding more processes than cpus|more processes than the ppr|requested "
         "more processes than|a request for multiple cpus-per-proc",
         "A request was made to bind to that would result in binding more"),
    FORM(HINT, LAYOUT, "does not match the number of (tasks|nodes)",
         "ValueError: devices=4 does not match the number of tasks per node"),
    FORM(HINT, LAYOUT,
         "you set .--ntasks=|number of (mpi )?(processes|processors|ranks|tasks|procs|gpus).* (does not "
         "match|must be|is not (a multiple|divisible|equal)|exceeds)|specified \\d+ processors but job was "
         "started|!= physical proc|processor partitions do not "
         "match|omp_num_threads.*conflict|conflict.*omp_num_threads|simultaneous processes "
         "spawned|world.size.*(match|larger than|divisible)|no domain decomposition for \\d+ ranks|more "
         "(gpus|workers|cores) than|your choice of .*(mpi rank|threads)|threads requested .*conflict",
         "ERROR: the number of ranks must be a square"),
    FORM(FATAL, MPI_SETUP, "appears to have been direct launched using",
         "The application appears to have been direct launched using \"srun\","),
    FORM(FATAL, MPI_SETUP, "was not built with slurm's pmi",
         "but OMPI was not built with SLURM's PMI support and therefore cannot"),
    FORM(ERROR, MPI_SETUP, "(pmi2?_init|pmix_init|pmi2?_[a-z_]+).*(fail|returned|error)",
         "PMI2_Init failed to initialize. Return code: 14"),
    FORM(ERROR, MPI_SETUP, "pmi server not found", "MPI startup(): PMI server not found."),
    FORM(ERROR, MPI_SETUP, "(OPAL|ORTE|PRTE) ERROR: (Unreachable|Not initialized|Error)",
         "OPAL ERROR: Unreachable in file ext3x_client.c at line 112"),
    FORM(FATAL, MPI_SETUP,
         "(orte|prte) (was unable to reliably start|has detected an attempt to run as root|does not know how "
         "to route)",
         "ORTE was unable to reliably start one or more daemons."),
    FORM(FATAL, MPI_SETUP, "(orte|prte) daemon has unexpectedly failed after launch",
         "An ORTE daemon has unexpectedly failed after launch and before"),
    FORM(FATAL, MPI_SETUP, "it looks like .*init failed for some reason",
         "It looks like MPI_INIT failed for some reason; your parallel process is"),
    FORM(FATAL, MPI_SETUP,
         "pmii_singinit: |write_line error; fd=-1|missing hostname or invalid host/port description",
         "write_line error; fd=-1 buf=:cmd=abort exitcode=1"),
    FORM(FATAL, MPI_SETUP, "unable to reach each other for",
         "At least one pair of MPI processes are unable to reach each other for"),
    FORM(ERROR, MPI_SETUP,
         "unable to run bstrap_proxy|ofi [a-z_]+(\\(\\))? failed|error setting up the "
         "bootstrap|hydu_sock_connect.*unable to|no components were able to be opened in the pml",
         "No components were able to be opened in the pml framework."),
    FORM(SEQUEL, MPI_SETUP, "(error occurred|fatal error) in (p?mpi_init|internal_init|mpir_init)",
         "*** An error occurred in MPI_Init"),
    FORM(SEQUEL, NONE, "local abort before mpi_init", "Local abort before MPI_INIT completed"),
    FORM(ERROR, PEER,
         "(nccl|socketstartconnect|gloo|\\bbtl|\\bucx|c10d|connect(\\(\\))? to "
         "(10|172|192\\.168)\\.\\d).*(network is unreachable|no route to host|destination is unreachable)",
         "connect() to 10.0.0.2:1024 failed: No route to host"),
    FORM(HINT, LOCAL_SERVER, "(localhost|127\\.0\\.0\\.1).*(connection refused|failed to establish a new)",
         "ERROR: localhost:6379: Connection refused"),
    FORM(ERROR, PORT, "address already in use|eaddrinuse", "OSError: [Errno 98] Address already in use"),
    FORM(HINT, PORT, "port .*(is already (in use|allocated|being used)|is in use)",
         "ERROR: port 8888 is already in use"),

    /* Licences and the internet. */
    FORM(ERROR, LICENCE,
         "licen[sc]e (checkout failed|manager error|server (machine )?(is down|does not|not respond)|(has "
         ")?expired|check.?out (error|fail))",
         "License checkout failed."),
    FORM(ERROR, LICENCE, "(flexnet|flexlm|ansys)( licensing| license manager)? error",
         "FlexNet Licensing error:-15,570"),
    FORM(ERROR, LICENCE, "unable to .*(flexnet|flexlm|lmgrd)|no such feature exists",
         "No such feature exists."),
    FORM(ERROR, LICENCE, "licensed number of users already reached",
         "Licensed number of users already reached."),
    FORM(ERROR, LICENCE,
         "(unable to|failed to|cannot|could not|can't) (check ?out|obtain|acquire|get|connect "
         "to|find|contact|open) [^.]{0,40}licen[sc]e",
         "Could not obtain a solver licence"),
    FORM(HINT, LICENCE,
         "\\blicen[sc](e|es|ing)\\b.*(error|fail|expired|invalid|not "
         "(found|available|valid)|unavailable|denied|exceeded|in use)",
         "ERROR: the license is invalid"),
    FORM(HINT, LICENCE, "(no|not enough|insufficient|invalid|too large for) [^.]{0,30}licen[sc]e",
         "ERROR: model too large for a size-limited license"),
    FORM(ERROR, NO_NETWORK,
         "network is unreachable|temporary failure in name resolution|name or service not "
         "known|unknownhostexception|nameresolutionerror|enetunreach|eai_again|getaddrinfo enotfound",
         "OSError: [Errno 101] Network is unreachable"),
    FORM(ERROR, NO_NETWORK, "(could not|couldn't|unable to|failed to) resolve (host|proxy|')",
         "fatal: Could not resolve host: example.org"),
    FORM(ERROR, NO_NETWORK,
         "(couldn't|could not|failed to|unable to|cannot|couldn't) (connect to|reach|open url) "
         ".*(https?:|ftp:|port (443|80)\\b|on the hub)",
         "OSError: We couldn't connect to 'https://example.org' to load this file"),
    FORM(ERROR, NO_NETWORK,
         "^connecting to .*failed: (connection|no route)|^curl: \\((5|6|7|28)\\)|^ssh: connect to host [^ "
         "]+\\.[a-z]+ .*timed out",
         "curl: (28) Operation took too long"),
    FORM(HINT, NO_NETWORK,
         "https(connectionpool)?.*(timed out|max retries exceeded)|urlopen error.*(timed out|refused|no "
         "route)|connecttimeout|proxyerror|internet connection|cannot open url|cannot open the connection to "
         "'(http|ftp)|unable to access index for|timeout was reached|failed to establish a new connection",
         "ERROR: HTTPSConnectionPool(host='example.org', port=443): Read timed out."),

    /* What follows from another rank's end, or from a signal sent from outside. */
    FORM(SEQUEL, RANK_LOST,
         "collective operation timeout|watchdog caught|watchdog got stuck|nccl operations have failed or "
         "timed out|nccl communicator was aborted|ncclremoteerror|remote process exited|nccl "
         "timeout|monitoredbarrier",
         "Watchdog caught collective operation timeout"),
    FORM(SEQUEL, RANK_LOST,
         "connection (closed|reset) by (remote )?peer|timed out waiting \\d+ms for (recv|send)|socket "
         "timeout|timed out (after .* waiting for clients|initializing process "
         "group)|diststoreerror|distnetworkerror|rendezvous(timeout|connection)error|lost communication with "
         "a remote daemon|barrier timed out",
         "RuntimeError: Connection closed by peer"),
    FORM(SEQUEL, NONE,
         "sigterm|signalexception|keyboardinterrupt|killed by signal: terminated|broken "
         "pipe|brokenpipeerror|signal:? 15\\b|received (the )?(term|int) signal|error \\((78|69)\\)|process "
         "group watchdog thread terminated|taking the entire process down",
         "BrokenPipeError: [Errno 32] Broken pipe"),
    FORM(SEQUEL, NONE, "(^|: |\\d )terminated( |$)(  |$)", "srun: error: n1: task 0: Terminated"),

    /* Signals. The shell, srun, MPI and each runtime word them in their own way. */
    FORM(FATAL, WRONG_CPU,
         "illegal instruction( \\(|$|  |:|\\.|,)|\\bsigill\\b|signal:? \\(?4\\b|illegal operand|caught "
         "illegal operation",
         "job.sh: line 3: 51 Illegal instruction (core dumped) ./solver"),
    FORM(
        FATAL, WRONG_CPU,
        "please verify that both the operating system and the processor|cpu isa level is lower|was not built "
        "to run (in|on)|(cpu|processor|machine) does not support|compiled to use .* instructions, but",
        "./solver: CPU ISA level is lower than required"),
    FORM(FATAL, SEGFAULT,
         "segmentation (fault|violation)( ?[^ a-z]|$|  | occurred| detected| encountered| at | in | on "
         ")|exception - access violation|\\bsigsegv\\b|(caught |: )segfault\\b|signal:? \\(?11\\b|exit "
         "(code|status):? 139\\b|exitcode *: -11\\b",
         "job.sh: line 3: 51 Segmentation fault (core dumped) ./solver"),
    FORM(FATAL, ABORTED,
         "double free or corruption|(free|malloc|realloc|munmap_chunk)\\(\\): "
         "(invalid|corrupt|double|unaligned|memory corr)|corrupted (size vs|double-linked)|stack smashing "
         "detected|buffer overflow detected|glibc detected|error: addresssanitizer",
         "free(): invalid pointer"),
    FORM(FATAL, BUS_ERROR, "\\bbus error|\\bsigbus\\b|signal:? \\(?7\\b",
         "job.sh: line 3: 51 Bus error (core dumped) ./solver"),
    FORM(FATAL, ARITHMETIC,
         "floating.point exception( \\(|$|  |:| -)|\\bsigfpe\\b[^ ]|signal:? \\(?(8\\b|sigfpe)|floating "
         "(divide by zero|invalid|overflow)",
         "job.sh: line 3: 51 Floating point exception (core dumped) ./solver"),
    FORM(SEQUEL, ABORTED, "(^|: |\\d )Aborted( \\(core dumped\\)| +[^ ]*$|$|  )",
         "job.sh: line 3: 51 Aborted (core dumped) ./solver"),
    FORM(SEQUEL, ABORTED, "\\bsigabrt\\b|signal:? \\(?6\\b|error \\(76\\): abort",
         "Program received signal SIGABRT: Process abort signal."),
    FORM(SEQUEL, KILLED, "(^|: |\\d )Killed($|  )", "srun: error: n1: task 0: Killed"),
    FORM(SEQUEL, KILLED, "\\bsigkill\\b|signal:? \\(?9\\b|exit (code|status):? (137|-9)\\b|exitcode *: -9\\b",
         "rank 3 exited on signal 9"),

    /* What a launcher or a workflow says once a program has failed. */
    FORM(SEQUEL, NONE,
         "^srun: (error: .*(exited with exit code|application launch failed|timed out waiting for job "
         "step|task launch for)|job step aborted|terminating|force terminated|first task exited)",
         "srun: error: n1: task 0: Exited with exit code 1"),
    FORM(SEQUEL, UNEXPLAINED,
         "mpi_abort was invoked|application called mpi_abort|called mpi_abort|bad termination of one of",
         "MPI_ABORT was invoked on rank 0 in communicator MPI_COMM_WORLD"),
    FORM(SEQUEL, NONE,
         "primary job +terminated normally|detected that one or more processes exited|has exited due to "
         "process rank|mpi_errors_are_fatal|more process(es)? ha(s|ve) sent help|mpi/pmix.*error|pmix "
         "error|\\[(proxy|mpiexec)[:@]",
         "Primary job  terminated normally, but 1 process returned"),
    FORM(SEQUEL, UNEXPLAINED,
         "childfailederror|calledprocesserror|processraisedexception|processexitedexception|"
         "brokenprocesspool|terminatedworkererror|returned non-zero exit status|exited unexpectedly|failed "
         "\\(exitcode|conda run .* failed|^command '\\['",
         "Command 'solver' returned non-zero exit status 1."),
    FORM(SEQUEL, UNEXPLAINED,
         "^(error in rule (()[^ :]+)|error executing (process|rule)|error ~ error "
         "executing|ruleexception|workflowerror:$)",
         "Error in rule align:"),
    FORM(SEQUEL, NONE,
         "exiting because a job execution failed|at least one job did not complete|^execution halted|^error "
         "termination(\\.|$)|^make(\\[\\d+\\])?: \\*\\*\\* .*error \\d|^compilation terminated|^collect2: "
         "error|^begin failed--|^compilation failed in require|^command error:|^ *error_file: |^ *traceback "
         ": ",
         "Execution halted"),

    /* Files. */
    FORM(FATAL, FILE_MISSING, "^missing input files for rule|^missinginputexception",
         "Missing input files for rule align:"),
    FORM(ERROR, ERROR, "permission denied \\((publickey|gssapi|password)",
         "git@example.org: Permission denied (publickey)."),
    FORM(ERROR, PERMISSION, "permission denied|operation not permitted|accessdeniedexception|\\beacces\\b",
         "PermissionError: [Errno 13] Permission denied: '/out'"),
    FORM(HINT, PERMISSION,
         "not writ(e)?able|no write (access|permission)|do not have (write )?permission|permission to access "
         "file denied",
         "ERROR: the directory /out is not writable"),
    FORM(FATAL, FILE_MISSING, "cannot find module '(()[/.][^']*)'",
         "Error: Cannot find module '/work/fit.js'"),
    FORM(ERROR, FILE_MISSING,
         "no such file or directory|filenotfound(error|exception)|nosuchfileexception|unable to access "
         "jarfile|\\benoent\\b",
         "cat: a.dat: No such file or directory"),
    FORM(HINT, FILE_MISSING,
         "no such file|(file|directory|folder|path|dir)\\b.* (not found|not exist|doesn't exist|not be "
         "found|is missing)|(cannot|can't|could not|couldn't|unable to|fail(ed)? to) (find|locate) (the "
         ")?([a-z]+ )?(file|directory)|missing input file|[^ ]*(/[^ ]+|\\.[a-z\\d]+)['\"]? (does not "
         "exist|doesn't exist|not found)|cannot change working directory|no (incar|poscar|potcar|kpoints) "
         "found|(cannot|can't|could not|couldn't|unable to) (find|locate) '?\\.*/",
         "ERROR: the file mesh.dat does not exist"),
    FORM(HINT, FILE_MISSING,
         "(cannot|can't|could not|couldn't|unable to|fail(ed)? to) open (the )?((input |data |genome |index "
         "|config |parameter )?file|.* for reading)",
         "ERROR: cannot open mesh.dat for reading"),

    /* Compilers. */
    FORM(FATAL, BUILD,
         "^([^ "
         "]*/"
         ")?(g?cc|[gc]\\+\\+|cc1(plus)?|clang(\\+\\+)?|nvcc|gfortran|f951|i(cc|cpc|cx|fort|fx)|mpi(cc|cxx|"
         "f90))( fatal +:|: (fatal )?error)|\\.(c|cc|cpp|cxx|cu|cuh|h|hpp|f|f90)(:\\d+:\\d+|\\(\\d+\\)): "
         "(fatal |catastrophic )?error\\b|: undefined reference to ",
         "grid.c:12:5: error: expected ';' before 'return'"),

    /* General forms, for errors of any other kind. */
    FORM(FATAL, ERROR,
         "(line \\d+|^[^ ]*(sh|slurm_script)(: \\d+)?): .*: (no such file|permission denied|is a "
         "directory|not a directory|disk quota|no space left|read-only file)",
         "job.sh: line 3: out: Is a directory"),
    FORM(FATAL, ERROR, "^[^ ]*(sh|slurm_script): \\d+: (cannot |cd: can't|\\.: )",
         "job.sh: 3: cannot create out/a.dat: Directory nonexistent"),
    FORM(FATAL, ERROR,
         "^[a-z./][^ :]*: (cannot|can't|error (writing|reading)|write (error|failed)|failed to)",
         "convert: cannot parse the geometry"),
    FORM(FATAL, ERROR, "^[^ :]*python[\\d.]*: (no module|error while)",
         "/usr/bin/python3: Error while finding module specification for 'a.b'"),
    FORM(FATAL, ERROR, "^ERROR( on proc \\d+)?: .*\\([^ ]+\\.(cpp|h):\\d+\\)$",
         "ERROR: Lost atoms: original 400 current 398 (src/thermo.cpp:488)"),
    FORM(HEADING, ERROR,
         "^ *(-+> )?(fatal error|foam fatal (io )?error|error in user input|inconsistency in user input|file "
         "input/output error|system i/o error|range checking error|assertion failed|software inconsistency "
         "error|internal error \\(bug\\)|feature not implemented|a user error has occurred)[: ]*(\\([^ "
         "]+\\))?$",
         "Fatal error:"),
    FORM(HEADING, ERROR, "^ *error in routine .*:$", "     Error in routine cdiaghg (3):"),
    FORM(HEADING, ERROR, "ERROR:? in file [^ ]+ at line \\d+$", "ERROR: in file predict.pl at line 12"),
    FORM(HEADING, ERROR, "^Error (in|using) .*(:|\\))$", "Error in solve.default(a) :"),
    FORM(HEADING, ERROR, "^Error using [^ ]+$", "Error using horzcat"),
    FORM(HEADING, ERROR, "^terminate called after throwing",
         "terminate called after throwing an instance of 'std::out_of_range'"),
    FORM(HEADING, ERROR, "^thread '.*' .*panicked at .*:$", "thread 'main' panicked at src/main.rs:4:5:"),
    FORM(HEADING, ERROR, "^[a-z]+(error|exception) in (file|line) .*:$",
         "NameError in file Snakefile, line 3:"),
    FORM(FATAL, ERROR,
         "^Error in .* :", "Error in log(\"a\") : non-numeric argument to mathematical function"),
    FORM(FATAL, ERROR,
         "^(terminate called|thread '.*' .*panicked at|panic: |exception in thread \"main\"|uncaught "
         "|unhandled exception)",
         "panic: assignment to entry in nil map"),
    FORM(FATAL, ERROR,
         "fortran runtime error|^forrtl: (severe|error)|^error stop|^operating system "
         "error|^fio-f-|^lib-\\d+ : unrecoverable",
         "Fortran runtime error: End of file"),
    FORM(FATAL, ERROR, "assertion .*failed", "solver: grid.c:12: main: Assertion `n > 0' failed."),
    FORM(FATAL, ERROR, "^[^a-z]*(fatal( error)?|critical error|a user error has occurred)\\b *[]:!(-]",
         "FATAL! The grid has no cells"),
    FORM(FATAL, ERROR, "(^|[]: ])fatal( error)?(:| in )", "solver: fatal: the grid has no cells"),
    FORM(FATAL, ERROR, "^ERROR: (LoadError|[A-Za-z.]+(Error|Exception))",
         "ERROR: LoadError: UndefVarError: `x` not defined"),
    FORM(FATAL, ERROR, ":\\d+(:\\d+)?: error:", "model.stan:12: error: unknown type"),
    FORM(FATAL, ERROR, "^[^ :]+: error: (the following arguments|unrecognized arg|argument )",
         "fit.py: error: unrecognized arguments: --sed"),
    FORM(FATAL, ERROR,
         "error termination (via|request)|i refuse to continue|very bad news|orca finished by error|exiting "
         "because of .*error|\\[abort\\]|an error occurred in mpi_|petsc error|exited with "
         "error(s|\\(s\\))?\\.?$|memory access fault by gpu|^execution of .* aborted due to",
         "Error termination via Lnk1e in l502.exe"),
    FORM(FATAL, ERROR, "^F(\\d{4} | [a-z_/]+.*\\.cc:\\d+\\])",
         "F0102 03:04:05.6 grid.cc:12] Check failed: n > 0"),
    FORM(FATAL, ERROR,
         "^(undefined function|unrecognized function or variable|index exceeds (the number "
         "of|matrix|array)|not enough input arguments)",
         "Unrecognized function or variable 'x'."),
    FORM(ERROR, ERROR, "^[^ ].* at [^ ]+ line \\d+(, <[^ ]*> (line|chunk) \\d+)?\\.$",
         "Illegal division by zero at sum.pl line 3."),
    FORM(ERROR, ERROR,
         "^(Caused by: |Exception in thread \"[^\"]*\" )?(()[A-Za-z_][A-Za-z_\\d.$]*(Error|Exception))( "
         "\\[[A-Z_]+\\])?(:|$)",
         "KeyError: 'rate'"),
    FORM(ERROR, ERROR,
         "^[^a-z\\d]*(error|critical|severe)\\b *(\\d+ *)?([]:!*(~|,-]|in |while |at |on "
         "|reading|writing|opening|loading|during|occurr?ed)",
         "Error: the grid has no cells"),
    FORM(ERROR, ERROR, "^[^ ]+( [^ ]+)?:? \\[?(ERROR|CRITICAL|FATAL)\\b",
         "solver ERROR the grid has no cells"),
    FORM(ERROR, ERROR, "^[^a-z\\d]*(ERROR|FATAL) ", "ERROR the grid has no cells"),
    FORM(ERROR, ERROR, "^[^ ]+( [^ ]+)?(:|\\]) error\\b *[:!]", "solver: error: the grid has no cells"),
    FORM(ERROR, ERROR, "^.{0,14}\\d\\d:\\d\\d:\\d\\d[^A-Za-z]*([A-Z]{3,4}[^A-Za-z]+)?(ERROR|FATAL)\\b",
         "Jan 02 03:04:05 ... FATAL ERROR, exiting"),
    FORM(ERROR, ERROR,
         "^an? (unexpected )?(error|exception) (has )?occurr?ed\\b|^error [a-z]+ing .*:|^ *\\[exception "
         "type: ",
         "An error occurred while the grid was built"),
    FORM(ERROR, ERROR, "^\\[E::|^[A-Z][A-Za-z/]+ Error: ", "[E::hts_open] the header is damaged"),
    FORM(ERROR, ERROR, "(cuda|hip|nccl|cudnn|cublas|mpi|gpuassert)[ _]?(runtime )?(error|failure|assert):",
         "at grid.cu:12 CUDA error: invalid argument"),
    FORM(ERROR, ERROR, "^ *what\\(\\): ", "what():  vector::at"),
    FORM(ERROR, ERROR, "^ *STOP +([1-9]|.*[Ee]rror)", "STOP 3"),
    FORM(ERROR, ERROR,
         "^(\\[[^ ]+\\] |[^ ]+: )*(cannot|can't|could not|couldn't|unable to|fail(ed)? to) "
         "(open|read|write|find|create|allocate|load|locate)",
         "Cannot read the header"),

    /* A program that will not go on need not call that an error. */
    FORM(REFUSAL, USAGE, "^ *usage *:? *$|^ *usage *: +[a-z./<]|^synopsis:?$", "Usage: solver GRID STEPS"),
    FORM(REFUSAL, ERROR,
         "(already exists|is not "
         "empty).*(please|--force|--overwrite|choose|remove|delete|refus|abort|exiting|will not|won.t)",
         "Directory out already exists, please choose another"),
    FORM(REFUSAL, ERROR,
         "\\bis not an? (readable|valid|regular|directory|file|supported|recogni[sz]ed)\\b|^([^ ]+: "
         ")?(unknown|unrecogni[sz]ed|invalid|illegal|missing( required)?) "
         "(option|argument|command|parameter)|^(please|you must) (specify|provide|supply|give) ",
         "grid.dat is not a valid mesh"),
    FORM(REFUSAL, ERROR,
         "^([a-z./][^ ]* ){1,3}failed( \\(?[1-9]\\d{0,2}\\)?| with (exit|error|return|status|code) [a-z "
         "]*[1-9]\\d*)?[.!]*$",
         "meshing failed 2"),
    FORM(REFUSAL, ERROR,
         "(\\bnot?\\b|invalid|missing|must|cannot).*[.,;!:-] *(exiting|aborting|quitting)( "
         "now)?[.!]*$|^(aborting|refusing to)\\b",
         "No reads were given, exiting."),

    /* Last words, which count only where the run is known to have failed. */
    FORM(HINT, ERROR,
         "\\b(error|failed|failure|invalid|cannot|unable to|aborting|not converge|diverged|must be|unknown "
         "[a-z]+)\\b",
         "the fit did not converge"),
};

const size_t form_count = COUNT_OF(forms);
