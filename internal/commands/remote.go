package commands

import (
	"regexp"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/shell"
)

var (
	// remoteFlags have a value that says where to connect.
	remoteFlags = map[string][]string{
		"curl": {"--url", "-x", "--proxy", "--preproxy", "--socks5", "--socks5-hostname", "--connect-to", "--resolve"},
		"scp":  {"-J"},
		"git":  {"--repo"},
		"gh":   {"--hostname"},
	}
	// These take a value, which is not the host. That of a jump option is one on the way to it.
	sshOptions    = strings.Fields("-b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w")
	netcatOptions = strings.Fields("-i -p -q -s -w -X -x")
	jumpOptions   = []string{"-J", "-x"}

	// amount is the value of a flag that the tables lack, such as --limit-rate 100k. A longer number is an IP address.
	amount = regexp.MustCompile(`^\d{1,5}(?:\.\d+)?[a-zA-Z]?$`)
	// remotePath is a URL, or scp's host:path.
	remotePath = regexp.MustCompile(`^[^/:\s]+:`)
)

// Remotes lists the URLs and hosts that the command fetches from or sends to.
// A name that stands for one, such as git's origin, is none.
func (v *Invocation) Remotes() []string {
	var remotes []string
	for _, f := range v.flags {
		if f.hasValue && slices.Contains(remoteFlags[v.name], f.name) {
			remotes = append(remotes, f.value.Text)
		}
	}
	return append(remotes, v.remoteOperands()...)
}

func (v *Invocation) remoteOperands() []string {
	switch v.name {
	case "curl", "wget":
		return textsOf(v.operands, func(text string) bool { return !amount.MatchString(text) })
	case "ssh", "sftp":
		return v.hosts(sshOptions)
	case "nc", "ncat", "netcat":
		return v.hosts(netcatOptions)
	case "ftp", "telnet":
		return v.hosts(nil)
	case "http", "https", "xh", "aria2c":
		return textsOf(v.operands, isLinkLike)
	case "scp", "rsync":
		return textsOf(v.operands, remotePath.MatchString)
	case "gh":
		return textsOf(v.operands, func(text string) bool { return strings.Contains(text, "://") })
	case "git":
		return v.gitRemotes()
	default:
		return nil
	}
}

// isLinkLike tells a URL from a method, or from an item such as name=value.
func isLinkLike(text string) bool {
	host, _, _ := strings.Cut(text, "/")
	return !strings.Contains(host, "=") && (strings.ContainsAny(host, ".:") || strings.Contains(host, shell.Unknown))
}

// hosts are the first operand, after which come a port or a command, and any host on the way to it.
func (v *Invocation) hosts(options []string) (hosts []string) {
	for _, o := range v.operands {
		isValue := slices.Contains(options, o.after)
		if !isValue || slices.Contains(jumpOptions, o.after) {
			hosts = append(hosts, o.Text)
		}
		if !isValue {
			break
		}
	}
	return hosts
}

func (v *Invocation) gitRemotes() []string {
	if len(v.operands) < 2 {
		return nil
	}
	switch v.operands[0].Text {
	case "push", "fetch", "pull", "ls-remote", "clone": // refs follow the repository
		isRemote := func(text string) bool { return remotePath.MatchString(text) || strings.Contains(text, shell.Unknown) }
		repository := slices.IndexFunc(v.operands[1:], func(o operand) bool { return !amount.MatchString(o.Text) })
		return textsOf(v.operands[1:repository+2], isRemote)
	case "remote", "submodule", "config":
		return textsOf(v.operands, remotePath.MatchString)
	default:
		return nil
	}
}

func textsOf(operands []operand, keep func(string) bool) (texts []string) {
	for _, o := range operands {
		if keep(o.Text) {
			texts = append(texts, o.Text)
		}
	}
	return texts
}
