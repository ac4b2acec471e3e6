// Package commands knows what common programs make of their arguments: which
// words are flags, values and operands, and which name files that are read,
// written or deleted. It matches commands against patterns such as "git push -f".
//
// # Flags
//
// Each flag of a pattern must be given, in any order, cluster or position before
// "--". A long flag may be abbreviated. A flag's value is neither a flag nor an
// operand; where the tables do not know a program, both readings are tried. A
// flag in ${name:+--force} counts as given, but excuses nothing. Nor does one
// that is switched off, as in --dry-run=false or --no-dry-run.
//
// # Files
//
// Reading is showing or sending the content, so ls, cp, source, --env-file,
// export $(cat file) and a search pattern do not read. Opening adds copying,
// archiving and any argument of an unknown program, but not ls, test, echo,
// ssh -i or source. The source of mv and the target of rsync --delete are
// deleted, and deleting dir/* counts as deleting dir.
//
// A hidden folder that is searched, copied or archived stands for its files,
// and find -name for the files that it would find. A home folder is ~, $HOME,
// /root, /home/NAME or /Users/NAME. apply_patch in a command is read as a patch.
//
// # Unknown programs
//
// An unknown program may be a wrapper, so rules also judge the commands that its
// separate words spell: "retry 3 git push -f", "doppler run -- cat .env". Other
// text in one quoted word stays data. A rule with only a program's name needs
// "--" before that name, and an allow list never lists a command in this way.
package commands
