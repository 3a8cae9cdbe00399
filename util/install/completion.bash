# Bash completion for all of fwtrace's programs. It reads their --help, so it is never out of date.

# The lines under the headings of a command's --help that start with a word.
_fwtrace_section() {
	local heading=$1
	shift
	"${1/#\~/$HOME}" "${@:2}" --help 2>/dev/null | sed -n "/^$heading.*:\$/,/^\$/s/^  *//p"
}

# The placeholder for an option's value, such as FILE or records|trace; nothing for a flag.
_fwtrace_value() {
	local option=$1 line
	shift
	while read -r line; do
		line=${line%%  *}
		if [[ " ${line/,/} " == *" $option "* && ${line##* } != -* ]]; then
			echo "${line##* }"
		fi
	done < <(_fwtrace_section Options "$@")
}

# If COMPREPLY is left empty, bash completes file names.
_fwtrace() {
	local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local command=("${COMP_WORDS[0]}") choices='' value=''

	# Bash splits --use=trace into three words.
	[[ $word != = ]] || word=
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	if [[ ${command[0]##*/} == fwtrace ]] && ((COMP_CWORD > 1)) && [[ $previous != help ]]; then
		command+=("${COMP_WORDS[1]}")
	fi
	[[ $previous != -* ]] || value=$(_fwtrace_value "$previous" "${command[@]}")

	if [[ $value == DEVICE ]]; then
		choices=$(compgen -G '/dev/ttyUSB*'; compgen -G '/dev/ttyACM*'
			compgen -G '/dev/serial/by-id/*')
	elif [[ $value == *'|'* ]]; then
		choices=${value//|/ }
	elif [[ -z $value && $word == -* ]]; then
		choices=$(_fwtrace_section Options "${command[@]}" |
			sed -n 's/^\(-., \)\{0,1\}\(--[a-z0-9-]*\).*/\2/p')
	elif [[ -z $value ]]; then
		choices=$(_fwtrace_section Commands "${command[@]}" | cut -d ' ' -f 1)
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o bashdefault -o default -F _fwtrace fwtrace genprof log2dress etm2human fwtrace-vboard
