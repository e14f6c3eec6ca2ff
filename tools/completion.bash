# Bash completion for prmi and sidlc.

# Bash makes three words of --client=c.
_prmi_wants_language() {
    local option=${COMP_WORDS[COMP_CWORD - 1]}
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $option == --client || $option == --server ]]
}

_prmi() {
    local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} before=${COMP_WORDS[COMP_CWORD - 1]} offers names
    names=$(prmi ls 2>/dev/null | awk '$NF == "alive" { print $1 }')
    if ((COMP_CWORD == 1)); then
        offers="$(prmi --help | awk '/^  [a-z]/ { print $1 }') --help --version"
    elif [[ $command == new ]] && _prmi_wants_language; then
        offers='c cxx fortran python' word=${word#=}
    elif [[ $command == run && $before == --hosts ]]; then
        offers=$(compgen -A hostname)
    elif [[ $command == run && $before =~ ^(run|:|--|--launcher|[0-9]+[KMGT]?)$ && $word && $word != [-.]* && $word != */* ]]; then
        offers=$(compgen -c -- "$word")
    elif [[ $word == -* ]]; then
        offers="--help $(prmi "$command" --help 2>/dev/null | grep -Eo -- '--[a-z-]+')"
    elif [[ $command == plan && $before =~ ^--(from|to)$ && $word != @* ]]; then
        offers='block cyclic'
    elif [[ $command == call ]] && grep -qxF -- "$before" <<<"$names"; then
        offers=$(prmi describe --json "$before" 2>/dev/null | sed -n 's/^ *"name": "\([A-Za-z0-9_]*\)",$/\1/p')
    elif [[ $command =~ ^(call|describe|status|stop)$ && ($before == "$command" || $before == --json) ]]; then
        offers=$names
    fi
    # compgen -W would expand what a name holds.
    COMPREPLY=()
    local offer
    while read -r offer; do
        [[ ! $offer || $offer != "$word"* ]] || COMPREPLY+=("$offer")
    done < <(tr ' ' '\n' <<<"${offers:-}" | sort -u)
}

_sidlc() {
    local word=${COMP_WORDS[COMP_CWORD]}
    COMPREPLY=()
    if _prmi_wants_language; then
        mapfile -t COMPREPLY < <(compgen -W 'c cxx fortran python' -- "${word#=}")
    elif [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$(sidlc --help | grep -Eo -- '--[a-z-]+(=sidl)?' | sort -u)" -- "$word")
    fi
}

complete -o default -F _prmi prmi
complete -o default -F _sidlc sidlc
