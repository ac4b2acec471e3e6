package cohere_test

import (
	"testing"

	"toolgate.example/toolgate/internal/testutil/requesttest"
)

func TestRequestCases(t *testing.T) { requesttest.Run(t) }
