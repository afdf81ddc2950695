# bash completion for flamereport
# shellcheck shell=bash

_flamereport() {
    local commands=(
        # generated: commands
        # generated: end
    )
    # What follows each option: nothing, <text>, <file>, <directory>, or one of the words listed.
    local -A values=(
        # generated: options
        # generated: end
    )
    # bash splits --name=value into three words.
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} value=
    if [[ $word == = ]]; then
        word=
    elif [[ $before == = ]]; then
        before=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    [[ $before =~ ^-[a-z-]+$ ]] && value=${values[$before]-}

    mapfile -t COMPREPLY < <(
        case $value in
        '<text>') ;;
        '<file>') compgen -f -- "$word" ;;
        '<directory>') compgen -d -- "$word" ;;
        ?*) compgen -W "$value" -- "$word" ;;
        *)
            if [[ $word == -* ]]; then
                compgen -W "${!values[*]}" -- "$word"
            else
                ((COMP_CWORD == 1)) && compgen -W "${commands[*]}" -- "$word"
                compgen -f -- "$word"
            fi
            ;;
        esac
    )
}

complete -o filenames -F _flamereport flamereport
