package shell

// wrapper is a program that starts the command in its arguments. Each list of
// flags is separated by spaces.
type wrapper struct {
	valued   string // flags that take a value, besides folder and script
	attached string // short flags whose value, if any, is in the same word
	folder   string // flags whose value is the command's folder
	script   string // flags whose value is a script for a shell
	split    string // flags whose value it splits into more arguments
	inert    string // flags with which it starts nothing
	shell    string // flags with which it gives its words, or else its input, to a shell

	operands  int  // its own, before the command
	anywhere  bool // flags may follow operands, and only script starts anything
	assigns   bool // NAME=VALUE may come before the command
	joins     bool // it always gives its words to a shell
	opens     bool // with no command, it starts a shell on its input
	packages  bool // the program may have a version: name@1
	elsewhere bool // the command runs in another file system
	group     bool // only its subcommands start anything
}

const (
	npmFlags = "-p --package -w --workspace --prefix --registry --cache --userconfig --loglevel --node-options"
	uvFlags  = "--with -w --with-editable --with-requirements --from -p --python --project --package --extra --group " +
		"--only-group --no-group --no-extra --env-file --index --index-url --default-index --extra-index-url " +
		"--cache-dir --config-file --color -f --find-links"
	containerFlags = "-e --env --env-file -u --user -w --workdir --detach-keys --index"
	composeFlags   = "-f --file -p --project-name --profile --env-file --project-directory"
	kubectlFlags   = "-n --namespace -c --container --context --kubeconfig --cluster --user"
	suFlags        = "-g --group -G --supp-group -s --shell -w --whitelist-environment"
)

// wrappers are by program, or by program and subcommands.
var wrappers = map[string]wrapper{
	"sudo": {
		valued: "-u --user -g --group -h --host -p --prompt -C --close-from -r --role -t --type -T --command-timeout -U --other-user -R --chroot",
		folder: "-D --chdir", inert: "-l --list -e --edit -v -V -K", shell: "-s --shell -i --login", assigns: true,
	},
	"doas":    {valued: "-u -a", inert: "-C -L", shell: "-s"},
	"pkexec":  {valued: "--user", opens: true},
	"run0":    {valued: "-u --user -g --group --setenv", folder: "-D --chdir", opens: true},
	"gosu":    {operands: 1},
	"su-exec": {operands: 1},
	"su":      {valued: suFlags, script: "-c --command --session-command", anywhere: true, opens: true},
	"runuser": {valued: suFlags + " -u --user", script: "-c --command"},
	"sg":      {script: "-c", operands: 1, joins: true},
	"setpriv": {valued: "--reuid --regid --ruid --rgid --euid --egid --groups --inh-caps --bounding-set"},

	"env":         {valued: "-u --unset -S --split-string -a --argv0 -P", folder: "-C --chdir", split: "-S --split-string", assigns: true},
	"exec":        {valued: "-a"},
	"command":     {inert: "-v -V"},
	"noglob":      {},
	"nocorrect":   {},
	"nohup":       {},
	"setsid":      {},
	"busybox":     {inert: "--list --install"},
	"toybox":      {},
	"unbuffer":    {},
	"chronic":     {},
	"eatmydata":   {},
	"torsocks":    {valued: "-u -p -a -P"},
	"proxychains": {valued: "-f"},
	"fakeroot":    {valued: "-l --lib -s -i -b", opens: true},
	"caffeinate":  {valued: "-t -w"},
	"nice":        {valued: "-n --adjustment"},
	"ionice":      {valued: "-c --class -n --classdata", inert: "-p --pid -P --pgid -u --uid"},
	"chrt":        {operands: 1, inert: "-p --pid -m"},
	"taskset":     {operands: 1, inert: "-p --pid"},
	"prlimit":     {valued: "-o --output", inert: "-p --pid"},
	"time":        {valued: "-f --format -o --output"},
	"timeout":     {valued: "-s --signal -k --kill-after", operands: 1},
	"stdbuf":      {valued: "-i --input -o --output -e --error"},
	"chroot":      {valued: "--userspec --groups", operands: 1, opens: true, elsewhere: true},
	"unshare":     {valued: "-S --setuid -G --setgid -R --root --propagation", folder: "-w --wd", opens: true},
	"nsenter":     {valued: "-t --target -S --setuid -G --setgid", opens: true},
	"systemd-run": {valued: "-u --unit -p --property -E --setenv --uid --gid --slice --description", folder: "--working-directory"},
	"flock":       {valued: "-w --wait --timeout -E --conflict-exit-code", script: "-c --command", operands: 1},
	"watch":       {valued: "-n --interval -q --equexit", attached: "-d", joins: true},
	"script":      {valued: "-I -O -B -T -E -m -o", attached: "-t", script: "-c --command", operands: 1, opens: true},
	"strace":      {valued: "-a -b -e -E -I -o -O -p -P -s -S -u -U -X --output --trace --attach --env --user"},
	"ltrace":      {valued: "-a -A -e -F -l -n -o -p -s -u -x --output"},
	"valgrind":    {},
	"xvfb-run":    {valued: "-e -f -n -p -s -w --server-args --server-num --error-file --auth-file"},
	"entr":        {shell: "-s"},
	"at":          {valued: "-q -f -t", anywhere: true, opens: true, inert: "-f -l -d -r -c"},
	"batch":       {anywhere: true, opens: true},
	"sshpass":     {valued: "-p -f -d -P"},
	"ssh": {
		valued: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w",
		inert:  "-N -G -V", operands: 1, joins: true, opens: true, elsewhere: true,
	},

	"docker":                {valued: "-H --host -c --context --config -l --log-level", group: true},
	"docker exec":           {valued: containerFlags, operands: 1, elsewhere: true},
	"docker compose":        {valued: composeFlags, group: true},
	"docker compose exec":   {valued: containerFlags, operands: 1, elsewhere: true},
	"docker container":      {group: true},
	"docker container exec": {valued: containerFlags, operands: 1, elsewhere: true},
	"docker-compose":        {valued: composeFlags, group: true},
	"docker-compose exec":   {valued: containerFlags, operands: 1, elsewhere: true},
	"podman":                {group: true},
	"podman exec":           {valued: containerFlags, operands: 1, elsewhere: true},
	"kubectl":               {valued: kubectlFlags, group: true},
	"kubectl exec":          {valued: kubectlFlags, operands: 1, elsewhere: true},

	"npx":       {valued: npmFlags, script: "-c --call", packages: true},
	"pnpx":      {valued: "--package", packages: true},
	"bunx":      {valued: "-p --package", packages: true},
	"corepack":  {packages: true},
	"cross-env": {assigns: true},
	"dotenv":    {valued: "-e -f -v"},
	"npm":       {valued: npmFlags, group: true},
	"npm exec":  {valued: npmFlags, script: "-c --call", packages: true},
	"npm x":     {valued: npmFlags, script: "-c --call", packages: true},
	"pnpm":      {valued: "-F --filter --package", folder: "-C --dir", group: true},
	"pnpm dlx":  {valued: "--package", shell: "-c --shell-mode", packages: true},
	"pnpm exec": {valued: "-F --filter", shell: "-c --shell-mode"},
	"yarn":      {folder: "--cwd", group: true},
	"yarn dlx":  {valued: "-p --package", packages: true},
	"yarn exec": {joins: true},
	"bun":       {folder: "--cwd", group: true},
	"bun x":     {valued: "-p --package", packages: true},

	"uvx":            {valued: uvFlags, folder: "--directory", packages: true},
	"uv":             {valued: uvFlags, folder: "--directory", group: true},
	"uv run":         {valued: uvFlags, folder: "--directory"},
	"uv tool":        {group: true},
	"uv tool run":    {valued: uvFlags, folder: "--directory", packages: true},
	"pipx":           {group: true},
	"pipx run":       {valued: "--spec --python --index-url --pip-args", packages: true},
	"poetry":         {valued: "-P --project", folder: "-C --directory", group: true},
	"poetry run":     {},
	"pipenv":         {valued: "--python", group: true},
	"pipenv run":     {},
	"pdm":            {group: true},
	"pdm run":        {valued: "-p --project --venv"},
	"hatch":          {valued: "-e --env", group: true},
	"hatch run":      {},
	"conda":          {group: true},
	"conda run":      {valued: "-n --name -p --prefix", folder: "--cwd"},
	"micromamba":     {group: true},
	"micromamba run": {valued: "-n --name -p --prefix", folder: "--cwd"},
	"pyenv":          {group: true},
	"pyenv exec":     {},
	"bundle":         {group: true},
	"bundle exec":    {valued: "--gemfile"},
	"rbenv":          {group: true},
	"rbenv exec":     {},
	"rustup":         {group: true},
	"rustup run":     {operands: 1},
	"asdf":           {group: true},
	"asdf exec":      {},
	"direnv":         {group: true},
	"direnv exec":    {operands: 1},
	"aws-vault":      {group: true},
	"aws-vault exec": {valued: "-d --duration --region -t --mfa-token", operands: 1},
	"nix-shell":      {script: "--run --command", anywhere: true},

	"git":                   {valued: gitFlags, folder: "-C", group: true},
	"git submodule":         {group: true},
	"git submodule foreach": {joins: true},
	"git bisect":            {group: true},
	"git bisect run":        {},
	"git rebase":            {valued: "--onto -s --strategy -X --strategy-option", script: "-x --exec", anywhere: true},
	"git difftool":          {script: "-x --extcmd", anywhere: true},
	"git filter-branch": {
		script:   "--setup --env-filter --tree-filter --index-filter --parent-filter --msg-filter --tag-name-filter",
		anywhere: true,
	},
}
