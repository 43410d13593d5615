function /w {
    local file directory result
    file=$(command mktemp) || return
    __MEMDECK__ w --cd-file "$file" "$@"
    result=$?
    IFS= read -r -d '' directory <"$file" || true
    command rm -f -- "$file"
    if [[ -n $directory ]]; then
        builtin cd -- "$directory" || return
    fi
    return "$result"
}

function _memdeck_w_complete {
    local name typed=${COMP_WORDS[COMP_CWORD]//\\/}
    COMPREPLY=()
    while IFS= read -r name; do
        if [[ $name == "$typed"* ]]; then
            COMPREPLY+=("$(printf '%q' "$name")")
        fi
    done < <(__MEMDECK__ contexts --names 2>/dev/null)
}
complete -F _memdeck_w_complete /w
