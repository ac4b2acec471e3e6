package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"toolgate.example/toolgate/internal/testutil/valkeytest"
)

func startValkey(t *testing.T, flags ...string) (*valkeytest.Server, *redis.Client) {
	server := valkeytest.Start(t, flags...)
	client := redis.NewClient(&redis.Options{Addr: server.Addr})
	t.Cleanup(func() { client.Close() })
	return server, client
}

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, address := range []string{
		"redis://:hunter2@127.0.0.1:port", "redis://:1/hunter2@127.0.0.1", "redis://:1#hunter2@127.0.0.1",
		"redis://:1?hunter2@127.0.0.1", "redis://:hunter2%@127.0.0.1", "valkey://:hunter2@127.0.0.1", "redis:/:hunter2@127.0.0.1",
	} {
		if client, err := newClient(address); err == nil {
			client.Close()
			t.Fatalf("%s is taken for a URL", address)
		}
		_, err := Open(t.Context(), address, time.Now)
		fails(t, err, "URL is not valid")
		if strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the password is shown: %v", err)
		}
	}
}

func TestAPassword(t *testing.T) {
	server := valkeytest.Start(t, "--requirepass", "a/b#c")
	succeeds(t, put(t.Context(), open(t, "redis://:a%2Fb%23c@"+server.Addr+"/3"), "key", "value"))
	fails(t, put(t.Context(), open(t, "redis://:wrong@"+server.Addr), "key", "value"), "WRONGPASS")
}

func TestAValkeyThatCanForgetIsRefused(t *testing.T) {
	server := valkeytest.Start(t)
	running := open(t, server.URL)
	for name, value := range map[string]string{
		"maxmemory-policy": "volatile-lru", "appendonly": "no", "appendfsync": "everysec", "no-appendfsync-on-rewrite": "yes",
	} {
		server.Restart("--"+name, value)
		_, err := Open(t.Context(), server.URL, time.Now)
		fails(t, err, name+" "+value)
		fails(t, put(t.Context(), running, "key", "value"), name+" "+value)
	}
	server.Restart()
	succeeds(t, put(t.Context(), running, "key", "value"))
}

func TestEvictionIsFoundWhereConfigIsForbidden(t *testing.T) {
	server := valkeytest.Start(t, "--rename-command", "CONFIG", "", "--maxmemory-policy", "volatile-lru")
	_, err := Open(t.Context(), server.URL, time.Now)
	fails(t, err, "maxmemory-policy volatile-lru")
}

func TestAClusterIsRefused(t *testing.T) {
	_, port, _ := net.SplitHostPort(closedAddress(t))
	_, err := Open(t.Context(), valkeytest.Start(t, "--cluster-enabled", "yes", "--cluster-port", port).URL, time.Now)
	fails(t, err, "cluster-enabled yes")
}

func closedAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	succeeds(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// What a writable replica takes, its primary never sees.
func TestAReplicaIsDownUntilItIsPromoted(t *testing.T) {
	host, port, _ := net.SplitHostPort(valkeytest.Start(t).Addr)
	replica, client := startValkey(t, "--replicaof", host, port, "--replica-read-only", "no")
	s := open(t, replica.URL)
	fails(t, put(t.Context(), s, "key", "value"), "it is a replica")
	succeeds(t, client.Do(t.Context(), "REPLICAOF", "NO", "ONE").Err())
	succeeds(t, put(t.Context(), s, "key", "value"))
}

func TestAnACLTakesNoPartOfAChange(t *testing.T) {
	manual, err := os.ReadFile("../../docs/store.md")
	succeeds(t, err)
	server, client := startValkey(t)
	permit := func(rules string) {
		var command []any
		for word := range strings.FieldsSeq(rules) {
			command = append(command, word)
		}
		succeeds(t, client.Do(t.Context(), command...).Err())
	}
	permit(string(regexp.MustCompile(`(?m)^ACL SETUSER .*$`).Find(manual)))
	s := open(t, "redis://toolgate:PASSWORD@"+server.Addr+"/1")
	change := func(tx Tx) error {
		tx.Delete("i/old")
		tx.Put("i/new", []byte("value"), tx.Now().Add(time.Hour))
		return nil
	}
	succeeds(t, s.Update(t.Context(), "", change))
	view(t, s, func(tx Tx) int { return len(tx.List(Ordered, orderedEnd, 9)) + tx.Count(Ordered, orderedEnd, 9) })
	if refused := client.ACLLog(t.Context(), 1).Val(); len(refused) > 0 {
		t.Errorf("the manual's ACL refused %+v", refused[0])
	}
	update(t, s, func(tx Tx) {
		tx.Put("i/old", []byte("value"), forever)
		tx.Delete("i/new")
	})
	for _, command := range []string{"del", "zadd", "zrem"} {
		permit("ACL SETUSER toolgate -" + command)
		fails(t, s.Update(t.Context(), "", change), command)
		expect(t, s, "i/old", "value")
		expect(t, s, "i/new", "")
		permit("ACL SETUSER toolgate +" + command)
	}
}

func TestHiddenSettingsGetAWarning(t *testing.T) {
	defer log.SetOutput(os.Stderr)
	for _, flags := range [][]string{
		{"--rename-command", "CONFIG", ""},
		{"--user", "default", "on", "nopass", "~toolgate:*", "+@all", "-config"},
	} {
		var logged bytes.Buffer
		log.SetOutput(&logged)
		s := open(t, valkeytest.Start(t, flags...).URL)
		succeeds(t, put(t.Context(), s, "i/key", "value"))
		if n := strings.Count(logged.String(), "does not show its settings"); n != 1 {
			t.Errorf("%v: got %d warnings, want 1", flags, n)
		}
	}
}

func TestAnUnknownFormatInValkeyIsRefusedUntouched(t *testing.T) {
	server, client := startValkey(t)
	running := open(t, server.URL)
	fails(t, running.Update(t.Context(), "", func(tx Tx) error {
		tx.Put("i/key", []byte("value"), tx.Now().Add(time.Hour))
		return client.Set(t.Context(), headerName, "toolgate 2 ID", 0).Err()
	}), `format "2"`)
	_, err := Open(t.Context(), server.URL, time.Now)
	fails(t, err, `format "2"`)
	if keys := client.Keys(t.Context(), "*").Val(); len(keys) != 1 || client.Get(t.Context(), headerName).Val() != "toolgate 2 ID" {
		t.Errorf("Valkey was changed, and holds %q", keys)
	}
}

func TestValkeyKeepsItsIDUntilItIsFlushed(t *testing.T) {
	server, client := startValkey(t)
	server.Stop()
	s := open(t, server.URL)
	fails(t, put(t.Context(), s, "key", "value"), "connection refused")
	server.Restart()
	eventually(t, "Valkey is back", func() bool { return put(t.Context(), s, "key", "value") == nil })
	id := view(t, s, Tx.StoreID)

	server.Kill()
	server.Restart()
	expect(t, s, "key", "value")
	if view(t, open(t, server.URL), Tx.StoreID) != id {
		t.Error("a restart changed the id")
	}
	succeeds(t, client.FlushAll(t.Context()).Err())
	fails(t, put(t.Context(), s, "key", "value"), "flushed")
	if view(t, open(t, server.URL), Tx.StoreID) == id {
		t.Error("the id outlasted a flush")
	}
}

func TestAFullValkeyTakesNoPartOfAChange(t *testing.T) {
	server, client := startValkey(t)
	s := open(t, server.URL)
	succeeds(t, put(t.Context(), s, "old", "value"))
	succeeds(t, client.ConfigSet(t.Context(), "maxmemory", "1").Err())
	fails(t, s.Update(t.Context(), "", func(tx Tx) error {
		tx.Delete("old")
		tx.Put("new", []byte("value"), forever)
		return nil
	}), "OOM")
	expect(t, s, "old", "value")
	succeeds(t, client.ConfigSet(t.Context(), "maxmemory", "0").Err())
	succeeds(t, put(t.Context(), s, "new", "value"))
}

func TestAnOutcomeOfTornReadsIsNotReturned(t *testing.T) {
	server := valkeytest.Start(t)
	s := open(t, server.URL)
	other := open(t, server.URL)
	succeeds(t, s.Update(t.Context(), "", func(tx Tx) error {
		a := tx.Get("a")
		update(t, other, func(tx Tx) {
			tx.Put("a", []byte("1"), forever)
			tx.Put("b", []byte("1"), forever)
		})
		if !bytes.Equal(a, tx.Get("b")) {
			return errors.New("a and b differ")
		}
		return nil
	}))
}

// relay passes connections on to a server, and asks pass before each answer. If not, it hangs up.
func relay(t *testing.T, server string, pass func() bool) (url string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	succeeds(t, err)
	t.Cleanup(func() { listener.Close() })
	serve := func(near net.Conn) {
		defer near.Close()
		far, err := net.Dial("tcp", server)
		if err != nil {
			return
		}
		defer far.Close()
		go io.Copy(far, near) //nolint:errcheck // it ends with either side
		for answer := make([]byte, 4096); ; {
			n, err := far.Read(answer)
			if err != nil || !pass() {
				return
			}
			_, _ = near.Write(answer[:n])
		}
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go serve(near)
		}
	}()
	return "redis://" + listener.Addr().String()
}

func TestACommitWhoseAnswerIsLostIsNotSentAgain(t *testing.T) {
	var lose atomic.Bool
	s := open(t, relay(t, valkeytest.Start(t).Addr, func() bool { return !lose.Swap(false) }))
	v, _ := s.(*valkey)
	v.stop() // or the answer that is lost may be the sweep's
	v.background.Wait()
	succeeds(t, put(t.Context(), s, "key", "x"))
	fails(t, s.Update(t.Context(), "", func(tx Tx) error {
		value := tx.Get("key")
		tx.Put("key", append(value, 'x'), forever)
		lose.Store(len(value) == 1)
		return nil
	}), "EOF")
	expect(t, s, "key", "xx")
}

func TestAWaitForValkeyEndsWithTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var hang atomic.Bool
	s := open(t, relay(t, valkeytest.Start(t).Addr, func() bool {
		if hang.Load() {
			cancel()
			<-t.Context().Done()
		}
		return true
	}))
	hang.Store(true)
	if err := put(ctx, s, "key", "value"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
