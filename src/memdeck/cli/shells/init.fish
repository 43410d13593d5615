function memdeck-w --description 'Switch memdeck context'
    set -l file (command mktemp); or return
    __MEMDECK__ __W__ --cd-file $file $argv
    set -l result $status
    read -lz directory <$file
    command rm -f -- $file
    if test -n "$directory"
        cd $directory; or return
    end
    return $result
end

function __memdeck_complete
    set -l words (commandline -opc)
    set -l token (commandline -ct)
    set -l typed (string unescape -- $token; or string unescape -- (string sub -e -1 -- $token))
    set -l option (string match -r -- '^-[^=]*=' $token)
    set -l value (string replace -r -- '^-[^=]*=' '' $token)
    contains -- $words[1] /w memdeck-w; and set words memdeck __W__ $words[2..]
    for line in (__MEMDECK__ __complete fish $words[2..] "$typed" 2>/dev/null)
        set -l fields (string split \t -- $line)
        switch $fields[1]
            case file
                string join \n -- "$option"(__fish_complete_path $value)
            case dir
                string join \n -- "$option"(__fish_complete_directories $value)
            case '*'
                printf '%s\t%s\n' $fields[2..3]
        end
    end
end

# A fish function cannot have a slash in its name.
abbr --add -- /w memdeck-w
complete --command memdeck --command memdeck-w --erase
complete --command memdeck --command memdeck-w --no-files --arguments '(__memdeck_complete)'
