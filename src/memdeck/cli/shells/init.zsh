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
    return $result
}

# Given the command's words, sets `reply` to lines of a kind, a text and its help, parted by tabs.
function _memdeck_ask {
    [[ $1 != /w ]] || set -- memdeck __W__ "${@:2}"
    reply=(${(f)"$(__MEMDECK__ __complete zsh "${@:2}" 2>/dev/null)"})
}

function _memdeck_complete {
    local line typed=$PREFIX
    local -a reply fields folders described
    [[ $compstate[quote] == \' ]] || typed=${typed//(#b)\\(?)/$match[1]}
    _memdeck_ask "${(@Q)words[1,CURRENT-1]}" "$typed"
    local settled=${(M)typed##(*/|-[^=]#=)}
    case $reply[1] in
    file*) compset -P 1 '-*='; _files; return ;;
    dir*) compset -P 1 '-*='; _files -/; return ;;
    esac
    compset -P '*/' || compset -P 1 '-*='
    for line in $reply; do
        fields=("${(@ps:\t:)line}")
        line=${fields[2]:$#settled}
        if [[ $line == */ ]]; then
            folders+=("$line")
        else
            described+=("${${line//\\/\\\\}//:/\\:}${fields[3]:+:$fields[3]}")
        fi
    done
    # -U: memdeck has matched them already, in any case.
    compadd -U -i "$IPREFIX" -S '' -a folders
    _describe memdeck described -U -i "$IPREFIX" || (( compstate[nmatches] ))
}

function _memdeck_compctl {
    local line at
    local -a typed lines
    read -cA typed
    read -cn at
    _memdeck_ask "${(@Q)typed[1,at-1]}" "${(Q)1}"
    lines=(${(M)reply:#plain*})
    reply=()
    for line in $lines; do
        line=${${(ps:\t:)line}[2]}
        [[ $line == */ ]] && reply+=("${(q)line}") || reply+=("${(q)line} ")
    done
}

# compdef exists once compinit has run; without that, zsh uses the older compctl.
if (( $+functions[compdef] )); then
    compdef _memdeck_complete memdeck /w
else
    compctl -Q -S '' -K _memdeck_compctl + -f memdeck
    compctl -Q -S '' -K _memdeck_compctl /w
fi
