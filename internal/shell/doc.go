// Package shell reads a command line as Bash would, and lists every simple
// command that it could run. It runs nothing and looks at no file.
//
// It follows:
//
//   - Words: quotes, escapes, braces, ~, $HOME and $PWD.
//   - Variables: assignments, arrays, export, local, IFS, set -- and shift, and
//     the output of echo, printf and pwd. "$@" is empty outside a function.
//   - Folders: cd, pushd and popd. A cd is taken to succeed unless the text tests it.
//   - Branches and loops, with each possible value. Past the limits, what differs is unknown.
//   - Commands in commands: functions, aliases, traps, sh -c, eval, xargs,
//     find -exec, python -m, and wrappers such as sudo.
//
// A variable from outside the text, or another command's output, is unknown.
// What is written around it is kept, as in "$dir/.env" or "+$branch".
package shell
