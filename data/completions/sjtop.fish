# Fish completion for sjtop. Put this file in a directory of $fish_complete_path.
# Commands, options and the kinds of their values come from sjtop --help.

# Prints the lines of the help, each with the indented ones that go on from it.
function __sjtop_help --argument-names program
    set -l text (env LC_ALL=C $program $argv[2..] --help 2>/dev/null | string collect)
    string replace -ra '(?<=[^\n])\n {4,}' '  ' -- "$text"
end

function __sjtop_values --argument-names program kind current
    switch $kind
        case '*|*'
            string split '|' -- $kind
        case WHEN
            printf '%s\n' 1h 12h 1d 7d 30d
        case 'USER*'
            __fish_complete_users
        case 'PARTITION*'
            timeout 3 sinfo -h -o %R 2>/dev/null
        case 'ACCOUNT*'
            timeout 3 sshare -UnP -o Account 2>/dev/null | string trim
        case NODE
            timeout 3 sinfo -h -N -o %N 2>/dev/null
        case JOB
            timeout 3 $program list --since 24h --ids 2>/dev/null
            # A log's name will do for a job.
            string match -qr '^[^0-9]' -- $current; and __fish_complete_path $current
        case FILE SCRIPT 'DIR*'
            __fish_complete_path $current
    end
end

function __sjtop_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    contains -- -- $words; and return
    set -l help (__sjtop_help $program | string split \n)
    set -l commands (string replace -rf '^  sjtop ([a-z]+).*?  +(\S.*)' '$1\t$2' -- $help | string replace -a '  ' ' ')
    set -l command
    for word in $words[2..]
        test -z "$command"; and contains -- $word (string split -f1 \t -- $commands); and set command $word
    end
    test -n "$command"; and set help (__sjtop_help $program $command | string split \n)

    set -l previous (string escape --style=regex -- $words[-1])
    set -l kind (string replace -rf "^  (?=-)(?:-., )?$previous(?:, --[a-z-]+)? (\S+).*" '$1' -- $help)
    if test -n "$kind"
        __sjtop_values $program $kind[1] "$current"
    else if string match -q -- '-*' "$current"
        string replace -rf '^  (?:-., )?(--[a-z-]+).*?  +(\S.*)' '$1\t$2' -- $help | string replace -a '  ' ' '
    else if test -z "$command"; and not string match -qr '^[0-9]' -- "$current"
        printf '%s\n' $commands
    else if string match -qr '^[0-9]' -- $words[-1]; and string match -q '*JOB [SCRIPT]*' -- $help
        __sjtop_values $program SCRIPT "$current"
    else
        set kind (string replace -rf "^  sjtop (?:$command )?\[?([A-Z]+).*" '$1' -- $help)
        __sjtop_values $program "$kind[1]" "$current"
    end
end

complete -c sjtop -f -a '(__sjtop_complete)'
