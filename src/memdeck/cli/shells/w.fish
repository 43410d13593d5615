function memdeck-w --description 'Switch memdeck context'
    set -l file (command mktemp); or return
    __MEMDECK__ w --cd-file $file $argv
    set -l result $status
    read -lz directory <$file
    command rm -f -- $file
    if test -n "$directory"
        cd $directory; or return
    end
    return $result
end

function __memdeck_w_names
    __MEMDECK__ contexts --names 2>/dev/null
end

# A fish function cannot have a slash in its name.
abbr --add -- /w memdeck-w
complete --command memdeck-w --no-files --arguments '(__memdeck_w_names)'
