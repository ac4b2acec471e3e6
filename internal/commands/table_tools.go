package commands

// toolPrograms have subcommands. What matters is which flags come with a value,
// since that value is then no subcommand and excuses nothing.
func toolPrograms() map[string]*program {
	return map[string]*program{
		"git": git(),
		"kubectl oc": {flags: flags{
			text: "-n --namespace --context --cluster --user --kubeconfig -s --server --token --as --as-group --request-timeout " +
				"-v -o --output -l --selector --field-selector -c --container --grace-period --timeout --cache-dir",
			noValue: "-A --all-namespaces --all --force --wait --ignore-not-found --insecure-skip-tls-verify --dry-run -h --help -i -t",
		}},
		"helm": {flags: flags{text: "-n --namespace --kube-context --kubeconfig --set --version", noValue: "--debug", runs: "--post-renderer"}},
		"terraform tofu terragrunt": {wholeWords: true, complete: true, flags: flags{
			folder: "-chdir", text: "-var -var-file -target -replace -state -backup -lock-timeout -parallelism -backend-config", written: "-out",
		}},
		"pulumi": {flags: flags{
			text: "-C --cwd -s --stack -m --message -t --target -c --config --color -v --verbose", noValue: "-y --yes --non-interactive",
		}},
		"gh": {flags: flags{
			text: "-R --repo -X --method -H --header -f --raw-field -q --jq -t --title -b --body -m --message -n --notes --json --hostname",
			read: "--body-file --notes-file --input", noValue: "--yes",
		}},
		"npm": {abbreviates: true, flags: flags{
			text:    "-w --workspace -C --prefix --registry --tag --access --otp --loglevel --userconfig --cache --scope -m --message",
			noValue: "-g --global -s --silent -q --quiet -y --yes -f --force --workspaces --verbose --if-present --json --dry-run",
			runs:    "--script-shell --node-options",
		}},
		"pnpm": {flags: flags{
			text:    "-F --filter -C --dir --registry --tag --access --otp --loglevel --reporter --publish-branch",
			noValue: "-r --recursive -w --workspace-root -g --global -s --silent --parallel --stream --if-present",
		}},
		"yarn bun": {flags: flags{
			text: "--cwd --filter --registry --tag --access --otp --new-version --message", noValue: "-s --silent --verbose --offline",
		}},
		"cargo": {toolchains: true, flags: flags{
			text:    "-C -Z --color -p --package --manifest-path --registry --index --token --target --target-dir -F --features -j --jobs",
			noValue: "-v --verbose -q --quiet --locked --frozen --offline",
			runs:    "--config",
		}},
		"twine": {flags: flags{text: "-r --repository --repository-url -u --username -p --password -c --comment --config-file"}},
		"go": {wholeWords: true, complete: true, flags: flags{
			folder: "-C", text: "-run -skip -bench -tags -count -timeout", runs: "-exec -toolexec -vettool", written: "-o -coverprofile",
		}},
		"docker podman": {flags: flags{
			text: "-H --host --context --config --log-level --env-file -e --env --name --format --filter", noValue: "-D --debug --rm --tls",
		}},
		"aws": {flags: flags{text: "--profile --region --output --query --endpoint-url", noValue: "--debug --no-cli-pager --recursive"}},
	}
}
