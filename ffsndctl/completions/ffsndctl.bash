# Completion of ffsndctl for bash. ffsndctl itself says what may come next.
# shellcheck shell=bash

_ffsndctl() {
	local line=${COMP_LINE:0:COMP_POINT} words=() answers=() answer
	# Not COMP_WORDS, which is also split at "=". xargs undoes quotes, and runs nothing in them.
	mapfile -t words < <(xargs printf '%s\n' <<<"$line" 2>/dev/null)
	[[ -n $2 || $line == *[=:] ]] || words+=("")
	mapfile -t answers < <("${1/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)

	COMPREPLY=()
	if [[ ${answers[0]:-} == :files ]]; then
		compopt -o default 2>/dev/null
		return 0
	fi
	# Readline replaces only the part after the "=".
	local kept=${words[-1]%"$2"}
	for answer in "${answers[@]%%$'\t'*}"; do
		COMPREPLY+=("${answer#"$kept"}")
	done
}

complete -F _ffsndctl ffsndctl
