// Package postgrestest runs a real PostgreSQL for a test. Without one it skips
// the test, unless TOOLGATE_E2E=required.
package postgrestest

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Password is that of every user.
const Password = "hunter2"

// A Server is a test's own, which it may stop. It listens on loopback.
type Server struct {
	// Addr is host:port and URL is the address of a store, whose user owns
	// nothing but a schema. Both outlast a restart.
	Addr, URL string

	t       testing.TB
	cluster *cluster
}

// shared is the server of the tests that do not stop theirs. It ends with the process.
var shared = sync.OnceValues(func() (*cluster, error) {
	c, err := newCluster(nil)
	if err != nil {
		return nil, err
	}
	return c, c.start(nil)
})

// URL returns the address of a new store, on a server that the package's tests share.
func URL(t testing.TB) string {
	t.Helper()
	require(t)
	c, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	return c.newUser(t)
}

// Start runs a server until the test ends, with any settings, such as "fsync=off".
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	require(t)
	c, err := newCluster(settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.remove)
	s := &Server{Addr: c.addr, t: t, cluster: c}
	s.Restart()
	s.URL = c.newUser(t)
	return s
}

// Stop shuts the server down in good order.
func (s *Server) Stop() { s.cluster.stop() }

// Kill crashes the server: its processes exit at once and write nothing more,
// so that the next start recovers from the log.
func (s *Server) Kill() { s.cluster.kill() }

// Restart stops the server if it runs, starts it on the same port and data
// with any further settings, and waits until it answers.
func (s *Server) Restart(settings ...string) {
	s.t.Helper()
	s.Stop()
	if err := s.cluster.start(settings); err != nil {
		s.t.Fatal(err)
	}
}

// RestartAsStandby makes the server a standby, until SELECT pg_promote().
func (s *Server) RestartAsStandby() {
	s.t.Helper()
	s.Stop()
	if err := s.cluster.markStandby(); err != nil {
		s.t.Fatal(err)
	}
	s.Restart()
}

// AdminURL is the superuser's address.
func (s *Server) AdminURL() string { return s.cluster.url(superuser) }

// Exec runs SQL as the user in url.
func Exec(t testing.TB, url, sql string) {
	t.Helper()
	if err := execute(url, sql); err != nil {
		t.Fatal(err)
	}
}

func execute(url, sql string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}

// newUser returns the URL of a user with a schema of its name, which
// PostgreSQL searches first.
func (c *cluster) newUser(t testing.TB) string {
	t.Helper()
	name := "u" + strings.ToLower(rand.Text())
	Exec(t, c.url(superuser), fmt.Sprintf("CREATE USER %s PASSWORD '%s'; CREATE SCHEMA AUTHORIZATION %[1]s", name, Password))
	return c.url(name)
}

func (c *cluster) url(user string) string {
	return "postgres://" + user + ":" + Password + "@" + c.addr + "/postgres?sslmode=disable"
}
