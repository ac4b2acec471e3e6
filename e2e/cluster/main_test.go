package cluster_test

import (
	"log"
	"testing"

	"toolgate.example/toolgate/e2e/cluster"
)

func TestMain(m *testing.M) {
	if err := cluster.Main(m); err != nil {
		log.Fatal(err)
	}
}
