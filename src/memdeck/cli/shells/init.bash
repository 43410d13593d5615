function /w {
    local file directory result
    file=$(command mktemp) || return
    __MEMDECK__ __W__ --cd-file "$file" "$@"
    result=$?
    IFS= read -r -d '' directory <"$file" || true
    command rm -f -- "$file"
    if [[ -n $directory ]]; then
        builtin cd -- "$directory" || return
    fi
    return "$result"
}

function _memdeck_complete {
    local kind text
    local -a asked=("${COMP_LINE:0:COMP_POINT}" "$2")
    [[ $1 != /w ]] || asked=(__W__ "${asked[@]}")
    COMPREPLY=()
    # The bash 3 of macOS has no compopt.
    while IFS=$'\t' read -r kind text _; do
        case $kind in
        file) compopt -o default ;;
        dir) compopt -o dirnames ;;
        *)
            [[ $text != */ ]] || compopt -o nospace
            # A second Tab only lists, so the folder and the quoting can be left out.
            if ((${COMP_TYPE:-0} == 63)); then
                text=${text#"${text%/?*}"/}
                text=${text//\\/}
            fi
            COMPREPLY+=("$text")
            ;;
        esac
    done < <(__MEMDECK__ __complete bash "${asked[@]}" 2>/dev/null) 2>/dev/null
}
complete -F _memdeck_complete memdeck /w
