_toolgate() {
  local IFS=$'\n' words=("${COMP_WORDS[@]:1:COMP_CWORD}") kept=
  # Bash splits words at a colon, and replaces only what follows it.
  if [[ ${COMP_LINE:0:COMP_POINT} == *" preset:$2" ]]; then
    kept=preset:
    words+=("$kept$2")
  fi
  COMPREPLY=($("$1" candidates -- "${words[@]}"))
  COMPREPLY=("${COMPREPLY[@]#"$kept"}")
}
complete -o default -F _toolgate toolgate
