package postgrestest

import "testing"

func TestAServerKeepsItsDataOverACrash(t *testing.T) {
	s := Start(t)
	Exec(t, s.URL, "CREATE TABLE kept (n int)")
	s.Kill()
	if execute(s.URL, "SELECT 1") == nil {
		t.Fatal("a killed server answers")
	}
	s.Restart()
	Exec(t, s.URL, "SELECT n FROM kept")
}
