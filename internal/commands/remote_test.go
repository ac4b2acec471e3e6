package commands_test

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/commands"
	"toolgate.example/toolgate/internal/shell"
)

func TestRemotes(t *testing.T) {
	for text, want := range map[string]string{
		`curl -d @f -XPOST https://a.test/x`:            "https://a.test/x",
		`curl --data=x -Hfoo -so out.md a.test`:         "a.test",
		`curl --url=a.test/x -xb.test:80`:               "a.test/x b.test:80",
		`curl --retry $N --limit-rate 10k 2130706433/x`: "2130706433/x",
		`curl "{a.test,b.test}/x"`:                      "{a.test,b.test}/x",
		`wget --post-file=f --output-document=g a.test`: "a.test",
		`http POST a.test/x name=b.test`:                "a.test/x",
		`scp -i key.pem a.txt 10.1.2.3:/x`:              "10.1.2.3:/x",
		`rsync -a ./a:b host::module`:                   "host::module",
		`ssh -i key -J jump ann@a.test cat notes.txt`:   "jump ann@a.test",
		`ssh -q host ls`:                                "host",
		`nc -v host 80`:                                 "host",
		`gh api --hostname a.test /x`:                   "a.test",
		`git -C a push -u host:r main`:                  "host:r",
		`git push "$R"`:                                 shell.Unknown,
		`git remote add o git@a.test:r.git`:             "git@a.test:r.git",
		`git push origin release.next:main`:             "",
		`git push origin "$branch"`:                     "",
		`git commit -m "fetch: https://a.test"`:         "",
		`grep https://a.test notes.txt`:                 "",
	} {
		read, err := shell.Read(text)
		if err != nil {
			t.Fatal(err)
		}
		var remotes []string
		line := commands.Read(read, "")
		for i := range line.Commands {
			remotes = append(remotes, line.Commands[i].Remotes()...)
		}
		if got := strings.Join(remotes, " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
