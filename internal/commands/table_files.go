package commands

// textPrograms show what is in files.
func textPrograms() map[string]*program {
	shows := each(Reads)
	return map[string]*program{
		"cat tac rev nl more most zcat bzcat xzcat zless zmore strings hexdump hd od expand unexpand fmt pr": gnu(shows, nil),
		"comm sdiff colordiff column paste join look iconv view vi vim nvim nano emacs ed ex":                gnu(shows, nil),

		"head tail ghead gtail": gnu(shows, flags{text: "-n -c --lines --bytes --pid -s"}),
		"less":                  gnu(shows, flags{text: "-p --pattern", written: "-o -O --log-file"}),
		"bat batcat":            gnu(shows, flags{text: "-l --language -r --line-range --style --theme", runs: "--pager"}),
		"cut":                   gnu(shows, flags{text: "-d -f -c -b --delimiter --fields --characters --bytes"}),
		"fold":                  gnu(shows, flags{text: "-w --width"}),
		"base64 base32 basenc":  gnu(shows, flags{text: "-w --wrap", written: "-o --output"}),
		"diff":                  gnu(shows, flags{text: "-x --exclude -I -U -C --label", read: "--from-file --to-file"}),
		"sort shuf": gnu(shows, flags{
			text: "-k -t -S -T --key --field-separator", written: "-o --output", runs: "--compress-program",
		}),
		"uniq": gnu(inputThenOutput, flags{text: "-f -s -w"}),
		"xxd":  {files: inputThenOutput, complete: true, wholeWords: true, flags: flags{text: "-c -g -l -s -o -n -len -cols"}},

		"grep egrep fgrep zgrep ggrep": gnu(searches("-L"), grepFlags),
		"rg": {files: searches("--files"), complete: true, flags: flags{
			pattern: "-e --regexp", script: "-f --file", include: "-g --glob --iglob", runs: "--pre --hostname-bin",
			text: "-A -B -C -m -t -T -r -j -M -E -d --after-context --before-context --context --max-count --type --type-not " +
				"--type-add --replace --threads --max-columns --max-depth --max-filesize --encoding --color --colors --sort --sortr --ignore-file",
		}},
		"ag ack": {files: searches("-L"), complete: true, flags: flags{text: "-A -B -C -m -G --ignore --ignore-dir", runs: "--pager"}},
		"sed gsed": gnu(sedFiles, flags{
			pattern: "-e --expression", script: "-f --file", attached: "-i --in-place", text: "-l --line-length",
		}),
		"awk gawk mawk nawk": gnu(awkFiles, flags{pattern: "-e --source", script: "-f --file", text: "-F -v -i --field-separator --assign"}),
		"jq":                 {files: edits(), complete: true, flags: flags{script: "-f --from-file", text: "--arg --argjson --indent"}},
		"yq":                 {files: edits("-i", "--inplace"), complete: true, flags: flags{script: "--from-file", text: "-o -p -I"}},

		"wc md5sum sha1sum sha256sum sha512sum shasum cksum cmp read mapfile readarray": {files: noFiles, quiet: true},
	}
}

var grepFlags = flags{
	pattern: "-e --regexp",
	script:  "-f --file",
	include: "--include",
	text:    "-A -B -C -m -d -D --after-context --before-context --context --max-count --exclude --exclude-dir --exclude-from --label",
	noValue: "--quiet --count --files-with-matches --files-without-match",
}

// filePrograms copy, write and delete files, or only look at their names.
func filePrograms() map[string]*program {
	const target = "-t --target-directory -S --suffix"
	return map[string]*program{
		"ls dir stat file du df test [ realpath readlink dirname basename which type whereis locate": gnu(noFiles, nil),
		"echo printf cd pushd popd mkdir chmod chown chgrp export unset local declare set tr seq":    gnu(noFiles, nil),
		"source . true false : sleep pwd kill man tldr info help apropos whatis":                     gnu(noFiles, nil),

		"date": gnu(dateSets, flags{text: "-d --date -r --reference -f --file -v -s --set", attached: "-I"}),
		"xargs": {files: noFiles, complete: true, abbreviates: true, flagsFirst: true, flags: flags{
			read: "-a --arg-file", text: "-d -E -I -J -L -n -P -s --delimiter --max-args --max-procs", attached: "-e -i -l",
		}},

		"fdisk sfdisk cfdisk gdisk": gnu(partitions("-l", "--list", "-d", "--dump", "-J", "--json"), nil),
		"sgdisk parted":             gnu(partitions("-p", "--print", "-l", "--list", "-i", "--info"), nil),

		"tree":      gnu(noFiles, flags{text: "-L -I -P", written: "-o"}),
		"fd fdfind": {files: noFiles, complete: true, flags: flags{text: "-e -t -d -E", runs: "-x -X --exec --exec-batch"}},
		"find gfind": {files: findFiles, complete: true, wholeWords: true, flags: flags{
			text:    "-name -iname -path -ipath -wholename -regex -iregex -type -perm -size -mtime -mmin -atime -ctime -newer -user -printf",
			written: "-fprint -fprint0 -fprintf -fls",
		}},

		"rm grm":                        gnu(each(Deletes), flags{noValue: "--recursive --force --dir"}),
		"rmdir unlink trash rimraf":     gnu(each(Deletes), nil),
		"shred":                         gnu(each(Deletes), flags{text: "-n -s --iterations --size --random-source"}),
		"tee sponge":                    gnu(each(Writes), nil),
		"touch":                         gnu(each(Writes), flags{text: "-d -r -t --date --reference"}),
		"truncate":                      gnu(each(Writes), flags{text: "-s -r --size --reference"}),
		"mkfs mke2fs mkswap blkdiscard": gnu(each(Writes), flags{text: "-t -L --type"}),
		"wipefs":                        gnu(each(Writes), flags{text: "-t -o --types --offset"}),
		"dd":                            gnu(ddFiles, nil),

		"cp gcp ln": gnu(copies(Opens), flags{text: target}),
		"mv gmv":    gnu(copies(Deletes), flags{text: target}),
		"install":   gnu(copies(Opens), flags{text: target + " -m -o -g --mode --owner --group", noValue: "--strip", runs: "--strip-program"}),

		"gzip gunzip bzip2 bunzip2 xz unxz zstd": gnu(compresses, nil),

		"zip":   {files: zipFiles, flags: flags{text: "-P"}},
		"unzip": gnu(each(Opens), flags{written: "-d", text: "-x -P"}),
		"tar gtar bsdtar": {files: tarFiles, complete: true, abbreviates: true, bareCluster: true, flags: flags{
			folder:  "-C --directory",
			text:    "-f --file -T --files-from -X --exclude --exclude-from --transform --strip-components --owner --group",
			runs:    "-I --use-compress-program --to-command --checkpoint-action",
			noValue: "--create --extract --append --update --to-stdout --checkpoint",
		}},

		"apply_patch applypatch": gnu(appliesPatch, nil),
		"patch":                  gnu(patchFiles, flags{folder: "-d --directory", text: "-p -i --input --strip", written: "-o --output"}),
	}
}

// networkPrograms send and fetch files.
func networkPrograms() map[string]*program {
	curlSaves := func(v *Invocation) bool { return v.has("-O", "--remote-name", "--remote-name-all") }
	wgetSaves := func(v *Invocation) bool { return !v.has("-O", "--output-document", "--spider") }
	return map[string]*program{
		"curl": gnu(downloads(curlSaves), flags{
			upload:  "-d --data --data-binary --data-ascii --data-urlencode --json -F --form -H --header",
			read:    "-T --upload-file",
			written: "-o --output -D --dump-header -c --cookie-jar --trace --trace-ascii --stderr",
			folder:  "--output-dir",
			text: "-X --request -u --user -A --user-agent -e --referer -b --cookie -m --max-time -w --write-out -x --proxy -E --cert " +
				"-K --config -r --range -C --key --cacert --netrc-file --data-raw --form-string --retry --connect-timeout --proto",
			noValue: "--head --netrc --remote-name",
		}),
		"wget": gnu(downloads(wgetSaves), flags{
			read:    "--post-file --body-file -i --input-file",
			written: "-O --output-document -o --output-file -a --append-output",
			folder:  "-P --directory-prefix",
			text:    "-U -T -t --user-agent --header --post-data --timeout --tries --method",
			runs:    "-e --execute --use-askpass",
		}),
		"ssh sftp ssh-add ssh-keygen ssh-copy-id ssh-keyscan": {files: noFiles},

		"scp": gnu(copies(Opens), flags{text: "-i -P -F -J -l -c", runs: "-o -S"}),
		"rsync": {files: rsyncFiles, complete: true, flags: flags{
			text: "-f --filter --exclude --include --exclude-from --include-from --files-from --chmod --chown --port --bwlimit",
			runs: "-e --rsh --rsync-path",
		}},
	}
}
