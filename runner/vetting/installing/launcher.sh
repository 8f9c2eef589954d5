# Stands in for npx, uv and their kin, which would fetch what they start. It starts what is
# installed. Above this line stand the tables `valued`, `programs` and `installed`.
me=${0##*/} here=${0%/*} given=("$@")

real() {
    local program
    while read -r program; do
        [[ $program == "$here"/* ]] || exec "$program" "${given[@]}"
    done < <(type -ap "$me")
}

absent() {
    # The real one shows which host a URL makes it contact.
    [[ "${given[*]}" =~ ://|git[+@]|github: ]] && real
    echo "$me: $1: command not found" >&2
    exit 127
}

# Takes options off the front of `words`.
options() {
    local option value
    while [[ ${words[0]} == -?* && ${words[0]} != -m ]]; do
        option=${words[0]%%=*} value=${words[0]#*=}
        if [[ ${words[0]} != *=* && " ${valued[$1]} " == *" $option "* ]]; then
            value=${words[1]} words=("${words[@]:1}")
        fi
        words=("${words[@]:1}")
        case $1$option in
            python--directory) cd "$value" || exit ;;
            node-p | node--package) package=$value ;;
            node-c | node--call) words=(sh -c "$value") package=sh; return ;;
            python--module) words=(-m "${words[@]}") ;;
            *--version | node-v | python-V) real; echo "$me 0.9.0"; exit ;;
        esac
    done
}

unversioned() {
    [[ $1 =~ ^@?[^@=\<\>~![\ ]+ ]]
    name=${BASH_REMATCH[0]:-?}
}

node_program() {
    options node
    unversioned "${words[0]}"
    local folder=$PWD/ program
    [[ -z $package ]] && program=${programs[$name]}
    [[ $program == *.?([cm])js && ! -x $program ]] && exec node "$program" "${words[@]:1}"
    [[ -n $program ]] && exec "$program" "${words[@]:1}"
    [[ $package == sh ]] && exec "${words[@]}"
    while [[ $folder == */* ]]; do
        folder=${folder%/*}
        [[ -f $folder/node_modules/.bin/$name ]] && exec "$folder/node_modules/.bin/$name" "${words[@]:1}"
    done
    program=$(type -P -- "$name") && [[ $(readlink -f "$program") == */node_modules/* ]] &&
        exec "$program" "${words[@]:1}"
    absent "$name"
}

python_program() {
    options python
    unversioned "${words[0]}"
    local program
    for program in {"$here","$PYTHONUSERBASE/bin"}/{"$name","${name//_/-}","${name//-/_}"}; do
        [[ -f $program ]] && exec "$program" "${words[@]:1}"
    done
    [[ $name == python* ]] && exec python3 "${words[@]:1}"
    absent "$name"
}

python_command() {
    options python
    case ${words[0]} in
        *://*) absent "${words[0]}" ;;
        -m | - | *.py) exec python3 "${words[@]}" ;;
        python | python3*) exec python3 "${words[@]:1}" ;;
    esac
    # A script whose first line names uv must not be started by that line again.
    [[ " ${given[*]} " == *" "@(--script|-s)" "* ]] && exec python3 "${words[@]}"
    [[ -f ${words[0]} && $(head -n 1 -- "${words[0]}") == '#!'*uv* ]] && exec python3 "${words[@]}"
    type -P -- "${words[0]}" >/dev/null && exec "${words[@]}"
    absent "${words[0]}"
}

# Succeeds for packages that are installed, as the real command would have.
add() {
    local word
    while options "$1"; word=${words[0]}; [[ -n $word ]]; do
        unversioned "$word"
        [[ " $installed " == *" ${name,,} "* && $word != *:* ]] || { real; absent "$name"; }
        words=("${words[@]:1}")
    done
    [[ -n $installed && "${given[*]}" != *://* ]] || { real; absent "$me"; }
    echo "up to date"
    exit
}

words=("$@")
case $me in
    npx | bunx | pnpx) node_program ;;
    uvx) python_program ;;
    uv) options python ;;
esac
command="$me ${words[0]}" words=("${words[@]:1}")
case $command in
    "uv tool" | "uv pip" | "yarn global") command+=" ${words[0]}" words=("${words[@]:1}") ;;
esac
case $command in
    "npm exec" | "npm x" | *" dlx") [[ $me == npm && -z $installed ]] || node_program ;;
    "uv tool run" | "pipx run") python_program ;;
    "uv run") python_command ;;
    "uv pip install" | "uv add")
        for word in "${words[@]}"; do [[ $word == --@(system|dev|script) ]] || plain+=("$word"); done
        exec python3 -m pip install "${plain[@]}" ;;
    "uv pip "*) exec python3 -m pip "${command##* }" "${words[@]}" ;;
    "uv tool install" | "pipx install") add python ;;
    "uv venv") options python; exec python3 -m venv --system-site-packages --without-pip "${words[0]:-.venv}" ;;
    "uv sync" | "uv lock") exit ;;
    @(npm|pnpm|yarn|bun)" "@(install|i|ci|add|global add)) add node ;;
    @(pnpm|yarn)" "@(run|start|test)) real; exec npm "${given[@]}" ;;
esac
real
echo "bash: $me: command not found" >&2
exit 127
