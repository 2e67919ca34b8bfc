#include "judge/failure/forms.h"

#include "util/alloc.h"

#define FORM(role, problem, pattern) \
    { \
        ROLE_##role, PROBLEM_##problem, pattern \
    }

const struct form forms[] = {
    /* Lines that only look like errors, however they go on. */
    FORM(HARMLESS, NONE, "^\\++ [a-z./\\[]"),
    FORM(HARMLESS, NONE, "NCCL INFO"),
    FORM(HARMLESS, NONE,
         "\\.\\.\\. ?(ok|yes|no|passed)$|[ :]passed( +\\[.*)?$|^[^:]*(: )?if you (see|get|encounter|run "
         "into)"),
    FORM(HARMLESS, NONE, "^(except|raise|catch|throw|echo|print)[ (]"),

    /* Slurm's own lines. Their prefix changes between releases, so none is matched. */
    FORM(STOP, TIME_LIMIT, "\\*\\*\\* JOB .* DUE TO TIME LIMIT"),
    FORM(STOP, PREEMPTED, "\\*\\*\\* (JOB|STEP) .* DUE TO PREEMPTION"),
    FORM(STOP, NODE_FAILED, "\\*\\*\\* (JOB|STEP) .* DUE TO NODE FAIL"),
    FORM(STOP, REQUEUED, "\\*\\*\\* (JOB|STEP) .* DUE TO JOB REQUEUE"),
    FORM(STOP, NODE_FAILED, "\\*\\*\\* (JOB|STEP) .* UNCORRECTABLE MEMORY ERROR"),
    FORM(SEQUEL, NONE, "\\*\\*\\* (JOB|STEP) .* (DUE TO TASK FAILURE|STEPD TERMINATED|FAILED \\(non-zero)"),
    FORM(STOP, CANCELLED, "\\*\\*\\* JOB .*CANCELLED AT"),
    FORM(STOP, STEP_TIME_LIMIT, "\\*\\*\\* STEP .* DUE TO TIME LIMIT"),
    FORM(SEQUEL, CANCELLED, "\\*\\*\\* STEP .*CANCELLED AT"),
    FORM(STOP, TIME_LIMIT, "^(srun|salloc): .*has exceeded its time limit"),
    FORM(FATAL, MEMORY_LIMIT, "detected \\d+ oom.kill event"),
    FORM(FATAL, MEMORY_LIMIT, "exceeded (job |step |job step |virtual )?memory limit( \\(|, being|$)"),
    FORM(ERROR, MEMORY_LIMIT, "exceeded (job|step) memory limit at some point"),
    FORM(FATAL, MEMORY_LIMIT, "^srun: error: .*: out of memory"),
    FORM(FATAL, NODE_FAILED, "^srun: error: node failure on"),
    FORM(FATAL, NODE_FAILED,
         "^srun: error: .*(prolog failed|nodes .* are still not ready|something is wrong with the boot)"),
    FORM(FATAL, LOG_UNOPENED, "error: could not open std(out|err) file"),
    FORM(HARMLESS, NONE, "couldn't chdir to .*going to /tmp instead"),
    FORM(FATAL, INHERITED, "cpu binding outside of job step allocation"),
    FORM(FATAL, INHERITED, "unable to satisfy cpu bind request"),
    FORM(FATAL, INHERITED, "SLURM_.* are mutually exclusive"),
    FORM(FATAL, INHERITED, "cpus.per.task set by two different environment variables"),
    FORM(FATAL, TOO_MANY_TASKS,
         "unable to create (job )?step.*: (more processors|requested node conf|memory required|invalid "
         "generic|invalid trackable|node count|task count|requested cpu|invalid node)"),
    FORM(FATAL, TOO_MANY_TASKS,
         "^srun: error: (only allocated \\d+ nodes|.*more processors requested|.*invalid (generic "
         "resource|gres))"),
    FORM(FATAL, TOO_MANY_TASKS,
         "^srun: error: unable to allocate resources: (requested node|more proc|node count)"),
    FORM(FATAL, MPI_SETUP,
         "^srun: error: .*(invalid mpi (plugin|type)|plugin name for mpi/|cannot create context for mpi)"),
    FORM(FATAL, INTERPRETER,
         "execve\\(\\): .*(slurm_script: (no such|permission)|bad interpreter|exec format error)"),
    FORM(FATAL, COMMAND_MISSING, "execve\\(\\): (()[^:]+): no such file"),
    FORM(FATAL, NOT_EXECUTABLE, "execve\\(\\): (()[^:]+): permission denied"),
    FORM(HARMLESS, NONE, "^srun: job .*(step creation (temporarily|still) disabled|queued and waiting)"),
    FORM(HARMLESS, NONE,
         "error: .*(_is_a_lwp|is_a_lwp|unable to (unlink|remove|destroy)|cannot read from cgroup|problem "
         "deleting step cgroup|unable to create tmpdir|setting tmpdir to|task/cgroup: unable to add)"),

    /* Warnings and notes. */
    FORM(HEADING, GPU_MEMORY, "nccl warn .*out of memory"),
    FORM(HINT, GPU_MEMORY, "ran out of memory trying to allocate .*current allocation summary"),
    FORM(ERROR, PORT, "server socket has failed to (bind|listen).*address already in use"),
    FORM(ERROR, MODULE, "^lmod warning: .*(failed to find|unknown|not found)"),
    FORM(ERROR, MODULE_CONFLICT, "^warning: .*cannot be loaded due to (a conflict|missing prereq)"),
    FORM(SEQUEL, NONE, "sending process \\d+ closing signal"),
    FORM(HARMLESS, NONE,
         "^[^A-Za-z]*(WARNING|Warning|warning|WARN|Warn|INFO|Info|DEBUG|NOTE|Note|note|NOTICE|Hint|HINT)\\b"),
    FORM(HARMLESS, NONE, "^[^ ]*( [^ ]+)?[]:|-] *\\[?(WARNING|[Ww]arning|WARN|INFO|DEBUG)\\b"),
    FORM(HARMLESS, NONE, "^([^ ]+ )?[A-Za-z.]*Warning:"),
    FORM(HARMLESS, NONE, "\\b(NCCL|UCX) +WARN"),
    FORM(HARMLESS, NONE, "^[WI](\\d{4} | [a-z_/]+.*\\.cc:\\d+\\])"),
    FORM(HARMLESS, NONE, "unable to register cu(dnn|fft|blas) factory"),
    FORM(HARMLESS, NONE, "failed call to cuinit"),
    FORM(HARMLESS, NONE, "ld\\.so: object .* ignored"),
    FORM(HARMLESS, NONE, "no version information available"),
    FORM(HARMLESS, NONE, "the following floating-point exceptions are signalling"),
    FORM(HARMLESS, NONE, "pip's dependency resolver does not"),
    FORM(HARMLESS, NONE,
         "^(rm|rmdir|kill|pkill|tput|stty|mesg|which|/usr/bin/which|du|find|chmod|chgrp|lsb_release):"),
    FORM(HARMLESS, NONE, "^mkdir: .*file exists"),
    FORM(HARMLESS, NONE,
         "setlocale|cannot set terminal process group|no job control in this shell|ulimit: .*cannot "
         "modify|kill: .*no such process"),
    FORM(HARMLESS, NONE, "^fatal: (not a git repository|no names found|detected dubious)"),
    FORM(HARMLESS, NONE, "error: xdg_runtime_dir"),
    FORM(HARMLESS, NONE, "mca_base_component_repository_open.*\\(ignored\\)"),
    FORM(HARMLESS, NONE,
         "^(standard |std\\.? |mean |rms |relative |absolute |max |test |train |training |validation |total "
         ")*error( rate| estimate| norm)? *[:=] *[-+]?[\\d.]+(e[-+]?\\d+)?( *%|$|,| +\\+| +[a-z]+ "
         "*[:=])|^error +-?\\d*\\.\\d+"),
    FORM(HARMLESS, NONE, "^errors? *[:=] *(none|null|no|false|nan)?$"),

    /* Modules, conda and containers. */
    FORM(FATAL, MODULE_FUNCTION, "(^|: )(module|ml): (command )?not found"),
    FORM(FATAL, MODULE_FUNCTION, "command not found: (module|ml)$"),
    FORM(FATAL, MODULE_CONFLICT,
         "lmod has detected the following error: +(cannot load module|you can only have one|a different "
         "version)"),
    FORM(HEADING, MODULE, "lmod has detected the following error"),
    FORM(FATAL, MODULE, "unable to locate a modulefile for '(()[^']+)"),
    FORM(FATAL, MODULE_CONFLICT,
         "error.*(conflicts with the currently loaded|cannot be loaded due to a conflict|module cannot be "
         "loaded due|conflicting .* is loaded)"),
    FORM(FATAL, MODULE,
         "error.*(depends on one of the module|load of requirement .* failed|cannot be loaded due to missing "
         "prereq|magic cookie '#%module)"),
    FORM(FATAL, MODULE, "^(module error|[^ ]+\\(\\d+\\):error:\\d+:)"),
    FORM(FATAL, MODULE, "the following module\\(s\\) are unknown"),
    FORM(FATAL, MODULE, "module\\(s\\).* exist but cannot be loaded"),
    FORM(FATAL, CONDA_INIT, "run '(conda|mamba|micromamba)( shell)? init' before"),
    FORM(FATAL, CONDA_INIT, "shell has not been properly configured to use"),
    FORM(FATAL, CONDA_INIT, "(^|: )(conda|mamba|micromamba): (command )?not found"),
    FORM(FATAL, CONDA_INIT, "(: activate|/conda\\.sh|conda[^ ]*/bin/activate): no such file"),
    FORM(FATAL, CONDA_INIT, "libmamba +shell not initialized"),
    FORM(FATAL, CONDA_INIT, "mamba' is running as a subprocess and can't modify"),
    FORM(FATAL, CONDA_ENV, "could not find (conda )?environment: (()[^ ]+)"),
    FORM(FATAL, CONDA_ENV, "not a conda environment: (()[^ ]+)"),
    FORM(FATAL, CONDA_ENV, "(cannot activate, prefix does not exist|no prefix found) at: (()[^ ]+)"),
    FORM(FATAL, NO_NETWORK, "condahttperror: http 000"),
    FORM(FATAL, CONDA,
         "^(packagesnotfounderror|resolvepackagenotfound|unsatisfiableerror|libmambaunsatisfiableerror|"
         "directorynotacondaenvironmenterror|nowritable(envs|pkgs)direrror)"),
    FORM(FATAL, COMMAND_MISSING, "^FATAL: +\"(()[^\"]+)\": executable file not found"),

    /* The GPU. A missing driver's library comes before other libraries. */
    FORM(FATAL, GPU_MEMORY, "\\b(cuda|hip|xpu|mps backend) out of memory"),
    FORM(ERROR, GPU_MEMORY, "(cuda|hip|gpu|cufft|cudnn|cublas|cusolver|cusparse|device).*out of memory"),
    FORM(ERROR, GPU_MEMORY, "out of memory.*\\b(gpu|cuda|device)"),
    FORM(ERROR, GPU_MEMORY, "(cuda|hip)_?error_?(out_?of_?memory|memoryallocation)"),
    FORM(ERROR, GPU_MEMORY, "(cublas|cudnn|cufft|cusparse|cusolver|rocblas)_(status_)?alloc(ation)?_failed"),
    FORM(ERROR, GPU_MEMORY, "resource_?exhausted.*(out of memory|oom|allocat)"),
    FORM(ERROR, GPU_MEMORY, "oom when allocating tensor"),
    FORM(ERROR, GPU_MEMORY, "(cupy|torch)[a-z.]*\\.outofmemoryerror"),
    FORM(ERROR, GPU_MEMORY, "(cudamalloc|hipmalloc|cumemalloc)[a-z]*.*(fail|error)"),
    FORM(ERROR, GPU_MEMORY, "HSA_STATUS_ERROR_OUT_OF_RESOURCES"),
    FORM(HINT, GPU_MEMORY,
         "(not enough|insufficient|out of|failed to allocate) (free )?(gpu|device|cuda|video) memory"),
    FORM(HINT, GPU_MEMORY,
         "no available memory for the cache blocks|available kv cache memory|stored in kv cache"),
    FORM(HINT, GPU_MEMORY, "kokkos.*(cuda|hip).*failed to allocate"),
    FORM(ERROR, GPU_FAULT, "uncorrectable (ecc|nvlink|memory)"),
    FORM(ERROR, GPU_FAULT, "ecc_?(error_?)?uncorrectable"),
    FORM(ERROR, GPU_FAULT,
         "gpu is lost|fallen off the bus|gpu requires reset|double.bit ecc|gpu hang\\b|hw exception by gpu"),
    FORM(ERROR, GPU_FAULT, "nvrm: xid"),
    FORM(ERROR, GPU_FAULT, "unable to determine the device handle for gpu"),
    FORM(ERROR, GPU_FAULT, "driver/library version mismatch"),
    FORM(HINT, GPU_FAULT, "(error 802|cuda.*): system not yet initialized"),
    FORM(HINT, GPU_FAULT, "peer gpu memory over nvlink or a hardware error"),
    FORM(ERROR, WRONG_GPU, "no kernel image is available"),
    FORM(ERROR, WRONG_GPU,
         "no_?binary_?for_?gpu|nokernelimagefordevice|hsa_status_error_invalid_isa|unable to find code "
         "object for all"),
    FORM(HINT, WRONG_GPU, "invalid device function"),
    FORM(HINT, WRONG_GPU,
         "only supports? .*(ampere|gpus with compute)|compute capability.*(at least|not supported|not "
         "compatible|or (higher|newer|above))|(requires?|minimum).* (compute "
         "capability|sm_?\\d\\d)|unsupported gpu architecture|device does not support "
         "bfloat16|cublas_status_arch_mismatch"),
    FORM(ERROR, OLD_DRIVER, "driver version is insufficient for cuda"),
    FORM(ERROR, OLD_DRIVER, "nvidia driver on your system is too old"),
    FORM(ERROR, OLD_DRIVER, "unsupported_ptx_version|ptx was compiled with an unsupported"),
    FORM(ERROR, LAYOUT, "invalid device ordinal"),
    FORM(ERROR, LAYOUT, "duplicate gpu detected"),
    FORM(HINT, LAYOUT, "you requested gpu.*but your machine only has: \\[\\d"),
    FORM(ERROR, NO_GPU, "no (cuda|hip|rocm)[- ](gpus are available|capable device)"),
    FORM(ERROR, NO_GPU, "found no nvidia driver"),
    FORM(ERROR, NO_GPU, "(cuda|hip)_?error_?no_?device"),
    FORM(ERROR, NO_GPU, "(libcuda|libnvidia-ml)\\.so[.\\d]*: cannot open"),
    FORM(ERROR, NO_GPU, "nvidia-smi has failed because"),
    FORM(FATAL, NO_GPU, "nvidia-smi: (command )?not found"),
    FORM(ERROR, NO_GPU, "^no devices were found"),
    FORM(HINT, NO_GPU, "cuda.is_available\\(\\) is false"),
    FORM(HINT, NO_GPU,
         "\\bno (supported |compatible |visible |usable |available )?(gpus?|cuda)( devices?| backend)?s? "
         "?(is |was |were |are )?(found|available|detected|devices)"),
    FORM(HINT, NO_GPU,
         "(cuda|gpus?)( device)? (is |are )?(not available|unavailable|not found|not detected)"),
    FORM(HINT, NO_GPU,
         "unable to initialize backend '(cuda|gpu|rocm)|no platforms that are instances of gpu|machine only "
         "has: \\[\\]|no gpu is detected|none (were|was) "
         "detected|nvml.*driver.?not.?loaded|(find|detect|locate) (any|a) (cuda|gpu)|cuda driver (library "
         "cannot be found|not found)"),

    /* Memory. */
    FORM(
        FATAL, JAVA_HEAP,
        "outofmemoryerror.*(java heap|gc overhead|metaspace|direct buffer|requested array|compressed class)"),
    FORM(FATAL, NODE_HEAP, "javascript heap out of memory"),
    FORM(FATAL, NODE_HEAP, "fatal javascript (oom|out of memory)"),
    FORM(HINT, OWN_LIMIT,
         "vector memory (exhausted|limit)|exceeds maximum array size "
         "preference|future\\.globals\\.maxsize|increase maxcore|galloc: +could not allocate"),
    FORM(FATAL, MEMORY_REFUSED, "insufficient memory for the java runtime"),
    FORM(FATAL, MEMORY_REFUSED, "could not reserve enough space for"),
    FORM(ERROR, ERROR, "outofmemoryerror: unable to create (new )?native thread"),
    FORM(FATAL, JAVA_HEAP, "java\\.lang\\.outofmemoryerror"),
    FORM(ERROR, SHARED_MEMORY, "(insufficient|out of|unable to allocate) shared memory"),
    FORM(ERROR, SHARED_MEMORY, "unable to (write to|mmap).* </torch_"),
    FORM(FATAL, MEMORY_REFUSED, "^[a-z_.]*memoryerror\\b"),
    FORM(ERROR, MEMORY_REFUSED, "std::bad_alloc"),
    FORM(ERROR, MEMORY_REFUSED,
         "(cannot|can't|could not|couldn't|unable to|failed to) (re)?allocate (enough |sufficient |the "
         "|requested )?(memory|vector|[\\d.]+ ?([kmgtpe]i?b|bytes))"),
    FORM(FATAL, MEMORY_REFUSED, "memory allocation of \\d+ bytes failed"),
    FORM(FATAL, MEMORY_REFUSED, "^out of memory(!|\\.| during| in |$)"),
    FORM(ERROR, MEMORY_REFUSED,
         "insufficient virtual memory|allocation would exceed memory limit|memory exhausted|error allocating "
         "\\d+ bytes"),
    FORM(FATAL, MEMORY_LIMIT, "^(memory cgroup )?out of memory: kill"),
    FORM(HINT, MEMORY_REFUSED,
         "out.?of.?memory|(not enough|insufficient) (free )?(memory|ram)\\b|(memory "
         "allocation|[mc]alloc|realloc)[a-z()]* (has )?(fail|error)|(cannot|could not|failed to|unable to) "
         "(re)?allocate|running low on memory|\\benomem\\b"),

    /* Space and rights. */
    FORM(ERROR, QUOTA, "(disk|disc) quota exceeded"),
    FORM(ERROR, DISK_FULL, "no space left on device"),
    FORM(ERROR, DISK_FULL, "file size limit exceeded"),
    FORM(HINT, QUOTA, "\\bedquot\\b|errno[ =:]*122\\b|(disk|storage|file|inode) quota|system error -122"),
    FORM(HINT, DISK_FULL,
         "\\benospc\\b|errno[ =:]*28\\b|disk (is |may be )?full|(not enough|insufficient|out of) (free "
         ")?(disk|storage) space|erroneous write"),
    FORM(ERROR, READ_ONLY, "read-only file system"),
    FORM(ERROR, STORAGE_FAULT,
         "input/output error|stale (nfs )?file handle|transport endpoint shutdown|remote i/o error"),
    FORM(ERROR, FABRIC_FAULT,
         "retry exceeded error|transport retry count(er)? exceeded|ibv_wc_retry_exc_err|machine check "
         "exception"),

    /* Containers, after the errors that can be what stopped one. */
    FORM(ERROR, NO_NETWORK, "dial tcp.*(timeout|unreachable|no such host|no route)"),
    FORM(FATAL, CONTAINER,
         "^FATAL: .*(container|image|mount|\\.sif|\\.simg|[Ww]hile "
         "|SIF|namespace|overlay|docker://|oci|squash|loop dev|starter)"),
    FORM(FATAL, CONTAINER, "^(FATAL:   |ERROR  : |ABORT  : )[A-Za-z]"),
    FORM(FATAL, CONTAINER, "error: pyxis:"),
    FORM(FATAL, CONTAINER,
         "docker daemon|^docker: error|^ch-run\\[\\d+\\]: error|^shifter: .*fail|failed to lookup .*image"),

    /* The shell. */
    FORM(FATAL, LINE_ENDS, "(\\\\r'|\\^M): (command not found|bad interpreter|No such file)"),
    FORM(FATAL, LINE_ENDS, "(\\\\r'|\\\\r.?: No such file)$"),
    FORM(FATAL, LINE_ENDS, "contains DOS line breaks"),
    FORM(FATAL, INTERPRETER, ": bad interpreter"),
    FORM(FATAL, INTERPRETER, "cannot execute: required file not found"),
    FORM(FATAL, SYNTAX,
         "(line \\d+|: \\d+): (syntax error|unexpected eof while|.*bad substitution|.*: ambiguous "
         "redirect|.*syntax error(:| in expression)|.*not a valid identifier|.*bad variable name|set: "
         "illegal option|(source|\\[\\[|declare|shopt): not found)"),
    FORM(ERROR, SYNTAX,
         "(line \\d+|: \\d+): \\[+: .*(expected|too many arguments|missing|unexpected operator)"),
    FORM(FATAL, SYNTAX,
         ":\\d+: parse error near|^(illegal variable name|badly placed \\(\\)'s|unmatched '?[\"'`]'?|if: "
         "expression syntax)\\.$"),
    FORM(FATAL, UNSET, ": (()[a-z_\\d]+): (unbound variable|parameter (null or )?not set)"),
    FORM(FATAL, UNSET, "^(()[a-z_\\d]+): undefined variable\\.$"),
    FORM(FATAL, WRONG_CPU, "cannot execute binary file|exec format error"),
    FORM(FATAL, COMMAND_MISSING, "command not found: (()[^ ]+)$"),
    FORM(FATAL, COMMAND_MISSING, "(()[^ :]+): command not found"),
    FORM(FATAL, COMMAND_MISSING, ": \\d+: (exec: )?(()[^ :]+): not found$"),
    FORM(FATAL, COMMAND_MISSING, "exec: (()[^ :]+): not found$"),
    FORM(FATAL, COMMAND_MISSING,
         "^(/usr/bin/|/bin/)?(env|time|nohup|timeout|xargs|taskset|stdbuf|nice|make(\\[\\d+\\])?): (cannot "
         "run |failed to (run command|execute) )?'?(()[^ :']+)'?: no such file"),
    FORM(FATAL, COMMAND_MISSING,
         "(execvp error on file|cannot run program|can't exec) \"?(()[^ \"]+).*no such file"),
    FORM(FATAL, COMMAND_MISSING,
         "(mpirun|mpiexec|prterun|orterun) was unable to (find the specified executable|launch the specified "
         "application)"),
    FORM(HINT, COMMAND_MISSING,
         "executable (file )?not found|not (found )?(in|on) (your |the )?\\$?path\\b|spawn [^ ]+ enoent"),
    FORM(FATAL, NOT_EXECUTABLE, "(line \\d+|: \\d+): (()\\./[^ :]+): permission denied"),

    /* Libraries and packages. */
    FORM(FATAL, LIBRARY_MISSING, "error while loading shared libraries: (()[^ :]+)"),
    FORM(ERROR, LIBRARY_MISSING, "(()[^ :'\"]+): cannot open shared object file"),
    FORM(ERROR, LIBRARY_VERSION, "version [`'](()[^' ]+)' not found"),
    FORM(
        ERROR, LIBRARY_VERSION,
        "symbol lookup error|undefined symbol:|relocation error|unsupportedclassversionerror|kernel too old"),
    FORM(ERROR, LIBRARY_MISSING, "unsatisfiedlinkerror|mkl fatal error: cannot load"),
    FORM(ERROR, LIBRARY_MISSING, "ld: cannot find (()-l[^ :]+)"),
    FORM(HINT, LIBRARY_MISSING,
         "(could not|unable to|failed to|cannot) (load|find|locate) (the )?(dynamic |shared "
         ")?(library|lib[a-z_\\d]+\\.so)"),
    FORM(ERROR, PYTHON_PACKAGE, "no module named '?(()[a-z_\\d]+)"),
    FORM(ERROR, PYTHON_PACKAGE,
         "(no package metadata was found for |distributionnotfound: the '|missing optional dependency "
         "')(()[a-z_\\d-]+)"),
    FORM(HINT, PYTHON_PACKAGE, "importerror: .*(requires|pip install|not installed|please install)"),
    FORM(HINT, R_PACKAGE, "there is no package called '(()[^']+)"),
    FORM(HINT, R_PACKAGE,
         "package '(()[^']+)'.* (could not be (found|loaded)|is not installed|but .* is required)"),
    FORM(FATAL, PACKAGE, "can't locate (()[^ ]+)\\.pm in @inc"),
    FORM(FATAL, PACKAGE,
         "package (()[a-z_\\d]+) (\\[[^ ]+\\] )?(not found in current path|is required but does not seem)"),
    FORM(FATAL, PACKAGE, "cannot find (module|package) '(()[^'/.][^']*)'"),
    FORM(FATAL, PACKAGE, "cannot load such file -- (()[^ ]+)"),
    FORM(ERROR, PACKAGE,
         "(noclassdeffounderror|classnotfoundexception|could not find or load main class):? (()[^ ]+)"),

    /* Launchers and MPI. */
    FORM(FATAL, TOO_MANY_TASKS, "there are not enough slots available"),
    FORM(FATAL, TOO_MANY_TASKS, "all nodes which are allocated for this job are already filled"),
    FORM(FATAL, TOO_MANY_TASKS,
         "a request was made to bind|binding more processes than cpus|more processes than the ppr|requested "
         "more processes than|a request for multiple cpus-per-proc"),
    FORM(HINT, LAYOUT, "does not match the number of (tasks|nodes)"),
    FORM(HINT, LAYOUT,
         "you set .--ntasks=|number of (mpi )?(processes|processors|ranks|tasks|procs|gpus).* (does not "
         "match|must be|is not (a multiple|divisible|equal)|exceeds)|specified \\d+ processors but job was "
         "started|!= physical proc|processor partitions do not "
         "match|omp_num_threads.*conflict|conflict.*omp_num_threads|simultaneous processes "
         "spawned|world.size.*(match|larger than|divisible)|no domain decomposition for \\d+ ranks|more "
         "(gpus|workers|cores) than|your choice of .*(mpi rank|threads)|threads requested .*conflict"),
    FORM(FATAL, MPI_SETUP, "appears to have been direct launched using"),
    FORM(FATAL, MPI_SETUP, "was not built with slurm's pmi"),
    FORM(ERROR, MPI_SETUP, "(pmi2?_init|pmix_init|pmi2?_[a-z_]+).*(fail|returned|error)"),
    FORM(ERROR, MPI_SETUP, "pmi server not found"),
    FORM(ERROR, MPI_SETUP, "(OPAL|ORTE|PRTE) ERROR: (Unreachable|Not initialized|Error)"),
    FORM(FATAL, MPI_SETUP,
         "(orte|prte) (was unable to reliably start|has detected an attempt to run as root|does not know how "
         "to route)"),
    FORM(FATAL, MPI_SETUP, "(orte|prte) daemon has unexpectedly failed after launch"),
    FORM(FATAL, MPI_SETUP, "it looks like .*init failed for some reason"),
    FORM(FATAL, MPI_SETUP,
         "pmii_singinit: |write_line error; fd=-1|missing hostname or invalid host/port description"),
    FORM(FATAL, MPI_SETUP, "unable to reach each other for"),
    FORM(ERROR, MPI_SETUP,
         "unable to run bstrap_proxy|ofi [a-z_]+(\\(\\))? failed|error setting up the "
         "bootstrap|hydu_sock_connect.*unable to|no components were able to be opened in the pml"),
    FORM(SEQUEL, MPI_SETUP, "(error occurred|fatal error) in (p?mpi_init|internal_init|mpir_init)"),
    FORM(SEQUEL, NONE, "local abort before mpi_init"),
    FORM(ERROR, PORT, "address already in use|eaddrinuse"),
    FORM(HINT, PORT, "port .*(is already (in use|allocated|being used)|is in use)"),

    /* Licences and the internet. */
    FORM(ERROR, LICENCE,
         "licen[sc]e (checkout failed|manager error|server (machine )?(is down|does not|not respond)|(has "
         ")?expired|check.?out (error|fail))"),
    FORM(ERROR, LICENCE, "(flexnet|flexlm|ansys)( licensing| license manager)? error"),
    FORM(ERROR, LICENCE, "unable to .*(flexnet|flexlm|lmgrd)|no such feature exists"),
    FORM(ERROR, LICENCE, "licensed number of users already reached"),
    FORM(ERROR, LICENCE,
         "(unable to|failed to|cannot|could not|can't) (check ?out|obtain|acquire|get|connect "
         "to|find|contact|open) [^.]{0,40}licen[sc]e"),
    FORM(HINT, LICENCE,
         "\\blicen[sc](e|es|ing)\\b.*(error|fail|expired|invalid|not "
         "(found|available|valid)|unavailable|denied|exceeded|in use)"),
    FORM(HINT, LICENCE, "(no|not enough|insufficient|invalid|too large for) [^.]{0,30}licen[sc]e"),
    FORM(ERROR, NO_NETWORK,
         "network is unreachable|temporary failure in name resolution|name or service not "
         "known|unknownhostexception|nameresolutionerror|enetunreach|eai_again|getaddrinfo enotfound"),
    FORM(ERROR, NO_NETWORK, "(could not|couldn't|unable to|failed to) resolve (host|proxy|')"),
    FORM(ERROR, NO_NETWORK,
         "(couldn't|could not|failed to|unable to|cannot|couldn't) (connect to|reach|open url) "
         ".*(https?:|ftp:|port (443|80)\\b|on the hub)"),
    FORM(ERROR, NO_NETWORK,
         "^connecting to .*failed: (connection|no route)|^curl: \\((5|6|7|28)\\)|^ssh: connect to host [^ "
         "]+\\.[a-z]+ .*timed out"),
    FORM(HINT, NO_NETWORK,
         "https(connectionpool)?.*(timed out|max retries exceeded)|urlopen error.*(timed out|refused|no "
         "route)|connecttimeout|proxyerror|internet connection|cannot open url|cannot open the connection to "
         "'(http|ftp)|unable to access index for|timeout was reached|failed to establish a new connection"),

    /* What follows from another rank's end, or from a signal sent from outside. */
    FORM(SEQUEL, RANK_LOST,
         "collective operation timeout|watchdog caught|watchdog got stuck|nccl operations have failed or "
         "timed out|nccl communicator was aborted|ncclremoteerror|remote process exited|nccl "
         "timeout|monitoredbarrier"),
    FORM(SEQUEL, RANK_LOST,
         "connection (closed|reset) by (remote )?peer|timed out waiting \\d+ms for (recv|send)|socket "
         "timeout|timed out (after .* waiting for clients|initializing process "
         "group)|diststoreerror|distnetworkerror|rendezvous(timeout|connection)error|lost communication with "
         "a remote daemon|barrier timed out"),
    FORM(SEQUEL, NONE,
         "sigterm|signalexception|keyboardinterrupt|killed by signal: terminated|broken "
         "pipe|brokenpipeerror|signal:? 15\\b|received (the )?(term|int) signal|error \\((78|69)\\)|process "
         "group watchdog thread terminated|taking the entire process down"),
    FORM(SEQUEL, NONE, "(^|: |\\d )terminated( |$)(  |$)"),

    /* Signals. The shell, srun, MPI and each runtime word them in their own way. */
    FORM(FATAL, WRONG_CPU,
         "illegal instruction( \\(|$|  |:|\\.|,)|\\bsigill\\b|signal:? \\(?4\\b|illegal operand|caught "
         "illegal operation"),
    FORM(
        FATAL, WRONG_CPU,
        "please verify that both the operating system and the processor|cpu isa level is lower|was not built "
        "to run (in|on)|(cpu|processor|machine) does not support|compiled to use .* instructions, but"),
    FORM(FATAL, SEGFAULT,
         "segmentation (fault|violation)( ?[^ a-z]|$|  | occurred| detected| encountered| at | in | on "
         ")|exception - access violation|\\bsigsegv\\b|(caught |: )segfault\\b|signal:? \\(?11\\b|exit "
         "(code|status):? 139\\b|exitcode *: -11\\b"),
    FORM(FATAL, ABORTED,
         "double free or corruption|(free|malloc|realloc|munmap_chunk)\\(\\): "
         "(invalid|corrupt|double|unaligned|memory corr)|corrupted (size vs|double-linked)|stack smashing "
         "detected|buffer overflow detected|glibc detected|error: addresssanitizer"),
    FORM(FATAL, BUS_ERROR, "\\bbus error|\\bsigbus\\b|signal:? \\(?7\\b"),
    FORM(FATAL, ARITHMETIC,
         "floating.point exception( \\(|$|  |:| -)|\\bsigfpe\\b[^ ]|signal:? \\(?(8\\b|sigfpe)|floating "
         "(divide by zero|invalid|overflow)"),
    FORM(SEQUEL, ABORTED, "(^|: |\\d )Aborted( \\(core dumped\\)| +[^ ]*$|$|  )"),
    FORM(SEQUEL, ABORTED, "\\bsigabrt\\b|signal:? \\(?6\\b|error \\(76\\): abort"),
    FORM(SEQUEL, KILLED, "(^|: |\\d )Killed($|  )"),
    FORM(SEQUEL, KILLED,
         "\\bsigkill\\b|signal:? \\(?9\\b|exit (code|status):? (137|-9)\\b|exitcode *: -9\\b"),

    /* What a launcher or a workflow says once a program has failed. */
    FORM(SEQUEL, NONE,
         "^srun: (error: .*(exited with exit code|application launch failed|timed out waiting for job "
         "step|task launch for)|job step aborted|terminating|force terminated|first task exited)"),
    FORM(SEQUEL, UNEXPLAINED, "mpi_abort was invoked|application called mpi_abort|called mpi_abort"),
    FORM(SEQUEL, NONE,
         "primary job +terminated normally|detected that one or more processes exited|has exited due to "
         "process rank|bad termination of one of|mpi_errors_are_fatal|more process(es)? ha(s|ve) sent "
         "help|mpi/pmix.*error|pmix error|\\[(proxy|mpiexec)[:@]"),
    FORM(SEQUEL, UNEXPLAINED,
         "childfailederror|calledprocesserror|processraisedexception|processexitedexception|"
         "brokenprocesspool|terminatedworkererror|returned non-zero exit status|exited unexpectedly|failed "
         "\\(exitcode|conda run .* failed"),
    FORM(SEQUEL, UNEXPLAINED,
         "^(error in rule (()[^ :]+)|error executing (process|rule)|error ~ error "
         "executing|ruleexception|workflowerror:$)"),
    FORM(SEQUEL, NONE,
         "exiting because a job execution failed|at least one job did not complete|^execution halted|^error "
         "termination|^make(\\[\\d+\\])?: \\*\\*\\* .*error \\d|^compilation terminated|^collect2: "
         "error|^begin failed--|^compilation failed in require|^command error:|^ *error_file: |^ *traceback "
         ": "),

    /* Files. */
    FORM(FATAL, FILE_MISSING, "^missing input files for rule|^missinginputexception"),
    FORM(ERROR, PERMISSION, "permission denied|operation not permitted|accessdeniedexception|\\beacces\\b"),
    FORM(HINT, PERMISSION,
         "not writ(e)?able|no write (access|permission)|do not have (write )?permission|permission to access "
         "file denied"),
    FORM(FATAL, FILE_MISSING, "cannot find module '(()[/.][^']*)'"),
    FORM(ERROR, FILE_MISSING,
         "no such file or directory|filenotfound(error|exception)|nosuchfileexception|unable to access "
         "jarfile|\\benoent\\b"),
    FORM(HINT, FILE_MISSING,
         "no such file|(file|directory|folder|path|dir)\\b.* (not found|not exist|doesn't exist|not be "
         "found|is missing)|(cannot|can't|could not|couldn't|unable to|fail(ed)? to) (find|locate) (the "
         ")?([a-z]+ )?(file|directory)|missing input file|[^ ]*(/[^ ]+|\\.[a-z\\d]+)['\"]? (does not "
         "exist|doesn't exist|not found)|cannot change working directory|no (incar|poscar|potcar|kpoints) "
         "found"),
    FORM(HINT, FILE_MISSING,
         "(cannot|can't|could not|couldn't|unable to|fail(ed)? to) open (the )?((input |data )?file|.* for "
         "reading)"),

    /* General forms, for errors of any other kind. */
    FORM(FATAL, ERROR,
         "(line \\d+|^[^ ]*(sh|slurm_script)(: \\d+)?): .*: (no such file|permission denied|is a "
         "directory|not a directory|disk quota|no space left|read-only file)"),
    FORM(FATAL, ERROR, "^[^ ]*(sh|slurm_script): \\d+: (cannot |cd: can't|\\.: )"),
    FORM(FATAL, ERROR,
         "^[a-z./][^ :]*: (cannot|can't|error (writing|reading)|write (error|failed)|failed to)"),
    FORM(FATAL, ERROR, "^[^ :]*python[\\d.]*: (no module|error while)"),
    FORM(FATAL, ERROR, "^ERROR( on proc \\d+)?: .*\\([^ ]+\\.(cpp|h):\\d+\\)$"),
    FORM(HEADING, ERROR,
         "^ *(-+> )?(fatal error|foam fatal (io )?error|error in user input|inconsistency in user input|file "
         "input/output error|system i/o error|range checking error|assertion failed|software inconsistency "
         "error|internal error \\(bug\\)|feature not implemented|a user error has occurred)[: ]*(\\([^ "
         "]+\\))?$"),
    FORM(HEADING, ERROR, "^ *error in routine .*:$"),
    FORM(HEADING, ERROR, "^Error (in|using) .*(:|\\))$"),
    FORM(HEADING, ERROR, "^Error using [^ ]+$"),
    FORM(HEADING, ERROR, "^terminate called after throwing"),
    FORM(HEADING, ERROR, "^thread '.*' .*panicked at .*:$"),
    FORM(HEADING, ERROR, "^[a-z]+(error|exception) in (file|line) .*:$"),
    FORM(FATAL, ERROR, "^Error in .* :"),
    FORM(FATAL, ERROR,
         "^(terminate called|thread '.*' .*panicked at|panic: |exception in thread \"main\"|uncaught "
         "|unhandled exception)"),
    FORM(FATAL, ERROR,
         "fortran runtime error|^forrtl: (severe|error)|^error stop|^operating system "
         "error|^fio-f-|^lib-\\d+ : unrecoverable"),
    FORM(FATAL, ERROR, "assertion .*failed"),
    FORM(FATAL, ERROR, "^[^a-z]*(fatal( error)?|critical error|a user error has occurred)\\b *[]:!(-]"),
    FORM(FATAL, ERROR, "(^|[]: ])fatal( error)?(:| in )"),
    FORM(FATAL, ERROR, "^ERROR: (LoadError|[A-Za-z.]+(Error|Exception))"),
    FORM(FATAL, ERROR, ":\\d+(:\\d+)?: error:"),
    FORM(FATAL, ERROR, "^[^ :]+: error: (the following arguments|unrecognized arg|argument )"),
    FORM(FATAL, ERROR,
         "error termination (via|request)|i refuse to continue|very bad news|orca finished by error|exiting "
         "because of fatal|\\[abort\\]|an error occurred in mpi_|petsc error|exited with "
         "error(s|\\(s\\))?\\.?$|memory access fault by gpu|^execution of .* aborted due to"),
    FORM(FATAL, ERROR, "^F(\\d{4} | [a-z_/]+.*\\.cc:\\d+\\])"),
    FORM(FATAL, ERROR,
         "^(undefined function|unrecognized function or variable|index exceeds (the number "
         "of|matrix|array)|not enough input arguments)"),
    FORM(ERROR, ERROR, "^[^ ].* at [^ ]+ line \\d+(, <[^ ]*> (line|chunk) \\d+)?\\.$"),
    FORM(ERROR, ERROR,
         "^(Caused by: |Exception in thread \"[^\"]*\" )?(()[A-Za-z_][A-Za-z_\\d.$]*(Error|Exception))( "
         "\\[[A-Z_]+\\])?(:|$)"),
    FORM(ERROR, ERROR,
         "^[^a-z\\d]*(error|critical|severe)\\b *(\\d+ *)?([]:!*(~|-]|in |while |at |on "
         "|reading|writing|opening|loading|during|occurred)"),
    FORM(ERROR, ERROR, "^[^ ]+( [^ ]+)?:? \\[?(ERROR|CRITICAL|FATAL)\\b"),
    FORM(ERROR, ERROR, "^[^a-z\\d]*(ERROR|FATAL) "),
    FORM(ERROR, ERROR, "^[^ ]+( [^ ]+)?(:|\\]) error\\b *[:!]"),
    FORM(ERROR, ERROR, "^\\[E::|^[A-Z][A-Za-z/]+ Error: "),
    FORM(ERROR, ERROR, "(cuda|hip|nccl|cudnn|cublas|mpi|gpuassert)[ _]?(runtime )?(error|failure|assert):"),
    FORM(ERROR, ERROR, "^ *what\\(\\): "),
    FORM(ERROR, ERROR, "^ *STOP +([1-9]|.*[Ee]rror)"),
    FORM(ERROR, ERROR,
         "^(\\[[^ ]+\\] |[^ ]+: )*(cannot|can't|could not|couldn't|unable to|fail(ed)? to) "
         "(open|read|write|find|create|allocate|load|locate)"),

    /* Last words, which count only where the run is known to have failed. */
    FORM(HINT, ERROR,
         "\\b(error|failed|failure|invalid|cannot|unable to|aborting|not converge|diverged|must be|unknown "
         "[a-z]+)\\b"),
};

const size_t form_count = COUNT_OF(forms);
