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
    return $result
}

function _memdeck_w_names {
    reply=(${(f)"$(__MEMDECK__ contexts --names 2>/dev/null)"})
}

function _memdeck_w_complete {
    local -a reply
    _memdeck_w_names
    compadd -a reply
}

# compdef exists once compinit has run; without that, zsh uses the older compctl.
if (( $+functions[compdef] )); then
    compdef _memdeck_w_complete /w
else
    compctl -K _memdeck_w_names /w
fi
