#compdef toolgate
_toolgate() {
  local -a found=(${(f)"$($words[1] candidates -- "${(@)words[2,CURRENT]}")"})
  compadd -a found || _files
}
compdef _toolgate toolgate
# Loaded from fpath, this file is the function's first call.
if [[ $funcstack[1] == _toolgate ]]; then
  _toolgate "$@"
fi
